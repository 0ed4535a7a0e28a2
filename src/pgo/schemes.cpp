// The list of the ways to do PGO.
#include "pgo_build/pgo/scheme.hpp"
#include "pgo_build/pgo/stored.hpp"

#include <algorithm>

namespace pgo_build {

// One line a scheme, in the order of --help. The first for a kind of profile reads stored ones.
#define PGO_BUILD_SCHEMES                                                                          \
  clang_counter_scheme(), gcc_scheme(), context_sensitive_scheme(), sample_scheme(),               \
      contextual_scheme()

PgoScheme PGO_BUILD_SCHEMES;

namespace {

const std::vector<PgoScheme>& schemes() {
  static const std::vector<PgoScheme> all{PGO_BUILD_SCHEMES};
  return all;
}

} // namespace

Strings pgo_mode_names() {
  Strings names;
  for (const PgoScheme& scheme : schemes())
    append_new(names, {scheme.name});
  names.emplace_back(no_pgo);
  return names;
}

std::string pgo_mode_for(const fs::path& profile) {
  const fs::path file = profile_in(profile);
  const std::string kind = fs::is_regular_file(file) ? profile_kind(file) : "";
  const auto found = std::ranges::find(schemes(), kind, &PgoScheme::profile_kind);
  return found == schemes().end() ? default_pgo : found->name;
}

const PgoScheme& scheme_of_mode(const std::string& mode) {
  return *std::ranges::find(schemes(), mode, &PgoScheme::name);
}

LtoMode default_lto_of(const std::string& mode) {
  const auto found = std::ranges::find(schemes(), mode, &PgoScheme::name);
  return found == schemes().end() ? LtoMode::Project : found->default_lto;
}

const PgoScheme& scheme_for(const std::string& mode, const Toolchain& compiler) {
  for (const PgoScheme& scheme : schemes())
    if (scheme.name == mode && scheme.compiler == compiler.family)
      return scheme;
  throw bad_input("GCC cannot do --pgo " + mode, "leave it out, or give --compiler a clang");
}

} // namespace pgo_build
