// Finds the way to do PGO that a request or a profile calls for.
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/pgo/stored.hpp"

#include <algorithm>

namespace pgo_build {

Strings pgo_mode_names() {
  Strings names;
  for (const PgoScheme& scheme : all_schemes())
    append_new(names, {scheme.name});
  names.emplace_back(no_pgo);
  return names;
}

std::string pgo_mode_for(const fs::path& profile) {
  // Modes may share a format, as the context-sensitive one does with the plain one.
  if (const Json origin =
          is_export(profile) ? try_parse_json(read_file(profile / origin_name)) : Json();
      origin.contains("pgo") && std::ranges::any_of(all_schemes(), [&](const PgoScheme& scheme) {
        return origin["pgo"] == scheme.name;
      }))
    return origin["pgo"];
  const fs::path file = profile_in(profile);
  const std::string kind = fs::is_regular_file(file) ? profile_kind(file) : "";
  const auto found = std::ranges::find(all_schemes(), kind, &PgoScheme::profile_kind);
  return found == all_schemes().end() ? default_pgo : found->name;
}

const PgoScheme& scheme_of_mode(const std::string& mode) {
  return *std::ranges::find(all_schemes(), mode, &PgoScheme::name);
}

bool has_scheme(const std::string& mode, CompilerFamily compiler) {
  return std::ranges::any_of(all_schemes(), [&](const PgoScheme& scheme) {
    return scheme.name == mode && scheme.compiler == compiler;
  });
}

LtoMode default_lto_of(const std::string& mode) {
  const auto found = std::ranges::find(all_schemes(), mode, &PgoScheme::name);
  return found == all_schemes().end() ? LtoMode::Project : found->default_lto;
}

std::string what_needs_clang(const Request& request) {
  const Pipeline& pipeline = request.pipeline;
  if (!request.uses_pgo())
    return "";
  if (!has_scheme(pipeline.pgo, CompilerFamily::Gcc))
    return "--pgo " + pipeline.pgo;
  if (pipeline.continuous && request.trains_pgo())
    return "\"continuous\"";
  Paths stored = files_under(profile_in(request.pgo.use_profile));
  for (const Workload& workload : pipeline.train)
    if (const auto* work = std::get_if<ProfileWork>(&workload.work);
        request.trains_pgo() && work != nullptr && workload.only != TrainOnly::Bolt)
      for (const std::string& path : work->paths)
        std::ranges::copy(
            files_under(workload.base / replace_all(path, "${source}", request.source.string())),
            std::back_inserter(stored));
  const auto is_gccs = [](const fs::path& file) { return file.extension() == ".gcda"; };
  return stored.empty() || std::ranges::any_of(stored, is_gccs) ? ""
                                                                : "anything with clang's profile";
}

const PgoScheme& scheme_for(const std::string& mode, const Toolchain& compiler) {
  for (const PgoScheme& scheme : all_schemes())
    if (scheme.name == mode && scheme.compiler == compiler.family)
      return scheme;
  throw bad_input("GCC cannot do --pgo " + mode, "leave it out, or give --compiler a clang");
}

} // namespace pgo_build
