#include "pgo_build/cmake/invocation.hpp"

#include "pgo_build/support/error.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>

namespace pgo_build {

std::string variable_name(const std::string& key) {
  const std::size_t colon = key.find(':');
  const std::string rest = colon == std::string::npos ? "" : key.substr(colon + 1);
  const bool is_type = contains({"bool", "filepath", "path", "string"}, rest) ||
                       std::ranges::none_of(rest, [](char letter) { return letter >= 'a'; });
  return is_type ? key.substr(0, colon) : key;
}

void CmakeInvocation::add_flag(const std::string& key, std::string value) {
  definitions_[variable_name(key)] = {key, std::move(value)};
}

void CmakeInvocation::add_new_flag(const std::string& key, std::string value) {
  if (this->value(variable_name(key)))
    throw bad_input(variable_name(key) + " is set by pgo-build itself", "remove that definition");
  add_flag(key, std::move(value));
}

void CmakeInvocation::add_default(const std::string& key, std::string value) {
  if (!this->value(variable_name(key)))
    add_flag(key, std::move(value));
}

std::optional<std::string> CmakeInvocation::value(const std::string& name) const {
  if (const auto defined = definitions_.find(name); defined != definitions_.end())
    return defined->second.value;
  for (const InitialCache& cache : caches_)
    if (const auto cached = cache.values.find(name); cached != cache.values.end())
      return cached->second;
  return std::nullopt;
}

void CmakeInvocation::extend_flags(const std::string& name, const Strings& flags) {
  add_flag(name, after_own(name, "", flags));
}

std::string CmakeInvocation::after_own(const std::string& name, const std::string& otherwise,
                                       const Strings& flags) const {
  const std::string own(trim(value(name).value_or(otherwise)));
  return own + (own.empty() || flags.empty() ? "" : " ") + shell_join(flags);
}

std::string CmakeInvocation::program_ldflags() const {
  return after_own("CMAKE_EXE_LINKER_FLAGS", environment("LDFLAGS"), ldflags_);
}

Strings CmakeInvocation::to_args() const {
  CmakeInvocation whole = *this;
  const auto extend = [&](const std::string& name, const char* variable, const Strings& flags) {
    // CMake reads the environment variable only when the definition is absent.
    if (!flags.empty())
      whole.add_flag(name, after_own(name, environment(variable), flags));
  };
  extend("CMAKE_C_FLAGS", "CFLAGS", cflags_);
  extend("CMAKE_CXX_FLAGS", "CXXFLAGS", cflags_);
  for (const std::string kind : {"EXE", "MODULE", "SHARED"})
    extend("CMAKE_" + kind + "_LINKER_FLAGS", "LDFLAGS", ldflags_);
  // From 4.2 on, CMake can name the folders of objects by hashes, which its File API does not give.
  constexpr const char* object_folders = "CMAKE_INTERMEDIATE_DIR_STRATEGY";
  if (value(object_folders) || !environment(object_folders).empty())
    whole.add_flag(object_folders, "FULL");

  Strings args{"cmake", "-G", generator == Generator::Ninja ? "Ninja" : "Unix Makefiles"};
  append(args, {"-S", source, "-B", build});
  for (const InitialCache& cache : caches_)
    append(args, {"-C", cache.file});
  for (const auto& [name, definition] : whole.definitions_) {
    // CMake drops trailing blanks, and one pair of single quotes around the whole value.
    const std::string& text = definition.value;
    const bool shielded = text.ends_with(' ') || text.ends_with('\t') ||
                          (text.starts_with('\'') && text.ends_with('\''));
    args.push_back("-D" + definition.key + "=" + (shielded ? "'" + text + "'" : text));
  }
  return args;
}

} // namespace pgo_build
