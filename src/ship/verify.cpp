#include "pgo_build/ship/verify.hpp"

#include "pgo_build/build/native_code.hpp"
#include "pgo_build/support/elf.hpp"
#include "pgo_build/toolchain/toolchain.hpp"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>

namespace pgo_build {
namespace {

void verify_not_instrumented(const fs::path& file, const std::string& name) {
  const ElfInfo info = read_elf(file);
  bool instrumented =
      info.sections.contains("__llvm_prf_cnts") || info.sections.contains(".bolt.instr.counters");
  // A large program's symbols are costly to read, and GCC's instrumentation has no section.
  constexpr std::uintmax_t large = 50 << 20;
  if (fs::file_size(file) < large)
    for_each_function_symbol(file, [&](std::string_view symbol) {
      instrumented = instrumented || symbol == "__gcov_init";
    });
  if (instrumented)
    throw failure(name + " is instrumented, and would ship slow",
                  "take the profiling or coverage flags out of the project and of CFLAGS");
}

bool is_in_a_tree(const fs::path& file, const Plan& plan) {
  return std::ranges::any_of(plan.trees(), [&](const std::string& name) {
    return is_within(file, real_path(plan.layout.tree(name))) &&
           !(plan.compiler_tree && plan.compiler_tree->name == name);
  });
}

bool must_start_alone(const Request& request) {
  return request.ship.rehearse &&
         std::ranges::none_of(request.pipeline.train, [](const Workload& workload) {
           return workload.env.contains("LD_LIBRARY_PATH");
         });
}

void verify_libraries(const fs::path& file, const std::string& name, const Plan& plan,
                      StepContext& context) {
  if (plan.tools.compiler.cross) { // This machine's loader cannot tell what it would load.
    for (const std::string& folder : read_elf(file).run_path)
      if (is_in_a_tree(folder, plan))
        throw failure(fmt::format("{} has the build folder {} in its RPATH", name, folder),
                      "set an INSTALL_RPATH that starts with $ORIGIN");
    return;
  }
  for (const auto& [library, place] : loaded_libraries(file)) {
    const std::string missing =
        fmt::format("{} needs {}, which the loader does not find", name, library);
    // A library's needs may be met by the program that loads it.
    if (place.empty() && !contains(name, ".so") && must_start_alone(plan.request))
      throw Error(ExitCode::GateFailed, missing,
                  "give it an INSTALL_RPATH, or set LD_LIBRARY_PATH for this run; --no-rehearsal "
                  "ships it anyway",
                  {});
    if (place.empty())
      context.warn(missing + "; set an INSTALL_RPATH that starts with $ORIGIN, or LD_LIBRARY_PATH");
    else if (is_in_a_tree(real_path(place), plan))
      throw failure(fmt::format("{} would load {} from the build tree", name, place.string()),
                    "install that library, and set an INSTALL_RPATH that starts with $ORIGIN");
  }
}

bool holds_text(const fs::path& file, const std::string& text) {
  bool found = false;
  std::string window;
  // Debug info and notes record the flags of the build, which name its folders to no effect.
  (is_elf(file) ? for_each_loaded_block : for_each_block)(file, [&](std::string_view block) {
    window = window.substr(window.size() - std::min(window.size(), text.size())) += block;
    found = found || ::memmem(window.data(), window.size(), text.data(), text.size()) != nullptr;
  });
  return found;
}

/// Such a path works only on this machine, and only while the out folder stays.
void look_for_out_folder(const Plan& plan, const Prefix& prefix, StepContext& context) {
  const std::string final_folder = plan.layout.final_folder();
  // __FILE__ names the sources, which may lie in the out folder.
  const std::string any_folder = is_within(plan.request.source, plan.layout.out)
                                     ? final_folder
                                     : plan.layout.out.string() + "/";
  Strings names;
  for (const fs::path& file : files_under(prefix.root)) {
    // An archive's objects record the flags of the build too.
    const std::string& text = is_archive(file) ? final_folder : any_folder;
    if (fs::is_symlink(file) ? contains(fs::read_symlink(file).string(), text)
                             : fs::is_regular_file(file) && holds_text(file, text))
      names.push_back(file.lexically_relative(prefix.root));
  }
  if (names.empty())
    return;
  constexpr std::size_t most_named = 5;
  const std::size_t others = names.size() - std::min(names.size(), most_named);
  names.resize(names.size() - others);
  const std::string cause = fmt::format(
      "the out folder's path is written into {}{}, and is wrong wherever final/ is copied to",
      join(names, ", "), others > 0 ? fmt::format(" and {} more files", others) : "");
  const std::string fix = plan.request.pipeline.prefix.empty()
                              ? "if it is the install prefix, give the real one with --prefix"
                              : "look for where the project uses its build folder's path";
  if (!plan.request.ship.package.empty())
    throw failure(cause + "; so it cannot be packaged", fix);
  context.warn(cause + "; " + fix);
}

struct Verify {
  const Plan& plan;
  Prefix prefix;
  fs::path work;

  [[nodiscard]] Commands preview() const {
    return plan.project->preview_smoke_tests(work / "moved", work);
  }

  void describe(Inputs& inputs) const {
    inputs.commands(preview());
    if (!plan.request.ship.package.empty())
      inputs.value("--package", "given");
    if (!must_start_alone(plan.request))
      inputs.value("the leave to ship a program that does not start", "given");
  }

  Outcome<> run(StepContext& context) const {
    context.out().make_empty(work);
    verify_prefix(plan, prefix.linked_at(work / "moved", context.out()), work, context);
    look_for_out_folder(plan, prefix, context);
    context.out().discard(work);
    return {};
  }
};

} // namespace

void verify_prefix(const Plan& plan, const Prefix& prefix, const fs::path& work,
                   StepContext& context) {
  for (const auto& [product, name] : prefix.products) {
    const fs::path file = prefix.file_of(product);
    context.log("checking " + name.string());
    if (!fs::exists(file) || !is_within(file, real_path(prefix.root)))
      throw failure(name.string() + " does not survive a move of the install prefix",
                    "let the install rules make relative symbolic links");
    if (holds_bitcode(file))
      throw failure(name.string() + " holds bitcode, which other linkers cannot use",
                    "build with --lto=off");
    if (is_elf(file)) {
      verify_not_instrumented(file, name);
      verify_libraries(file, name, plan, context);
    }
  }
  plan.project->smoke_test(prefix.root, work, context);
}

StepId add_verify(Plan& plan, const Shipment& shipment) {
  const Step step{"final.verify", {shipment.prepared}};
  return plan.graph.add(
      step, [&plan, shipment, work = plan.layout.work(step.id)](const Results& results) {
        return Verify{plan, shipment.prefix(results), work};
      });
}

} // namespace pgo_build
