#include "pgo_build/cli/make_request.hpp"

#include "pgo_build/buildsys/kinds.hpp"
#include "pgo_build/cli/patches.hpp"
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/pipeline/pipeline_file.hpp"
#include "pgo_build/pipeline/reader.hpp"
#include "pgo_build/project/llvm/llvm_project.hpp"
#include "pgo_build/project/llvm/tree.hpp"
#include "pgo_build/recipe/reading.hpp"
#include "pgo_build/support/machine.hpp"

namespace pgo_build {
namespace {

struct ChosenPipeline {
  Document document;
  fs::path folder; ///< The project, as the flags name it. Empty if the file decides.
  fs::path file;   ///< Empty unless the pipeline is from one.
};

fs::path named_folder(const BuildArguments& given) {
  return given.llvm_dir.empty() ? given.source_dir : given.llvm_dir;
}

ChosenPipeline from_file(const fs::path& file, const fs::path& folder) {
  return {load_document(file, pgo_mode_names()), folder.empty() ? folder : real_path(folder),
          real_path(file)};
}

ChosenPipeline from_flags_alone(const fs::path& folder) {
  return {{{{"version", 1}, {"train", Keys::array()}}, fs::current_path()}, folder};
}

ChosenPipeline choose_pipeline(const BuildArguments& given) {
  if (!given.llvm_dir.empty() && !given.source_dir.empty())
    throw bad_input("--llvm-dir and --source-dir both name the source", "give only one of them");
  const fs::path folder = real_path(named_folder(given).empty() ? "." : named_folder(given));
  if (!fs::is_directory(folder))
    throw bad_input("the source folder " + folder.string() + " does not exist",
                    "correct --source-dir or --llvm-dir");
  if (contains(builtin_pipeline_names(), given.pipeline) && !fs::is_regular_file(given.pipeline))
    return {builtin_document(given.pipeline, folder), folder};
  if (!given.pipeline.empty() && !fs::exists(given.pipeline))
    throw bad_input("the pipeline " + given.pipeline + " does not exist",
                    "name a file, or one of: " + join(builtin_pipeline_names(), ", "));
  if (!given.pipeline.empty())
    return from_file(given.pipeline, named_folder(given));
  if (!given.llvm_dir.empty())
    return {builtin_document("llvm", folder), folder};
  if (fs::exists(folder / "pgo-build.json"))
    return from_file(folder / "pgo-build.json", {});
  if (!given.targets.empty() && !given.train.empty())
    return from_flags_alone(folder);
  if (!LlvmTree::find(folder).empty())
    return {builtin_document("llvm", folder), folder};
  if (!given.targets.empty())
    return from_flags_alone(folder);
  throw bad_input(
      "nothing says what to build in " + folder.string(), "use one of these ways",
      {"pgo-build --target app --train '${target:app} ARGS'   CMake, Meson or make",
       "pgo-build init                                        writes pgo-build.json",
       "pgo-build --pipeline FILE                             a pipeline file elsewhere",
       "pgo-build --llvm-dir DIR                              an LLVM checkout"});
}

fs::path folder_in_file(const Pipeline& pipeline) {
  if (pipeline.source)
    return real_path(*pipeline.source);
  const bool is_elsewhere =
      pipeline.kind == ProjectKind::Llvm && LlvmTree::find(pipeline.base).empty();
  return is_elsewhere ? fs::current_path() : pipeline.base;
}

fs::path source_in(const fs::path& folder, const Pipeline& pipeline) {
  if (pipeline.kind == ProjectKind::Llvm) {
    fs::path llvm = LlvmTree::find(folder);
    if (llvm.empty())
      throw bad_input(
          folder.string() + " is not an LLVM checkout",
          "give --llvm-dir the monorepo's root, or its llvm/ folder",
          {"it lacks include/llvm or cmake/modules/AddLLVM.cmake, and so does its llvm/"});
    return llvm;
  }
  require_project(folder, pipeline);
  return folder;
}

} // namespace

fs::path out_folder_of(const BuildArguments& given) {
  return real_path(given.request.out.empty() ? named_folder(given) / "out" : given.request.out);
}

Request make_request(const BuildArguments& given) {
  ChosenPipeline choice = choose_pipeline(given);
  if (!given.llvm_flag.empty() && to_lower(choice.document.keys.value("kind", "")) != "llvm")
    throw bad_input(given.llvm_flag + " is only for LLVM, and this is a plain project",
                    "leave it out; --compiler chooses the compiler");
  const fs::path in_file = choice.document.base / choice.document.keys.value("source", "");
  choose_kind(given, choice.folder.empty() ? in_file : choice.folder, choice.document);
  apply_flags(given, choice.document);
  Request request = given.request;
  request.pipeline = read_pipeline(choice.document, pgo_mode_names());
  request.document = std::move(choice.document);
  request.pipeline_file = choice.file;
  const fs::path folder = choice.folder.empty() ? folder_in_file(request.pipeline) : choice.folder;
  request.source = source_in(folder, request.pipeline);
  if (request.out.empty())
    request.out = real_path(folder / "out");
  if (request.pipeline.kind == ProjectKind::Llvm && !given.targets.empty())
    fit_install_to_targets(request.pipeline);
  complete_pipeline(request);
  if (find_program("ninja").empty())
    request.generator = Generator::Make;
  request.build_jobs = request.jobs_given ? request.jobs : usable_cores();
  request.jobs = request.project.remote.empty() ? request.build_jobs
                                                : std::min(request.build_jobs, usable_cores());
  request.dry_run = request.dry_run || given.graph;
  return request;
}

} // namespace pgo_build
