// One configure, as a value.
#pragma once

#include "pgo_build/support/command.hpp"

namespace pgo_build {

enum class Generator : std::uint8_t { Ninja, Make };

using CacheValues = std::map<std::string, std::string>;

/// A file for `cmake -C`, and the variables that it sets.
struct InitialCache {
  fs::path file;
  CacheValues values;
};

/// The NAME of a key that may be NAME:TYPE. A key such as SUBPROJECT:option stays whole.
std::string variable_name(const std::string& key);

class CmakeInvocation {
public:
  CmakeInvocation() = default;
  CmakeInvocation(Generator generator, fs::path source, fs::path build)
      : generator(generator), source(std::move(source)), build(std::move(build)) {}

  /// Sets NAME or NAME:TYPE, replacing an earlier value.
  void add_flag(const std::string& key, std::string value);
  /// Like `add_flag`, but a variable that is already set, by a cache too, is bad input.
  void add_new_flag(const std::string& key, std::string value);
  /// Sets a variable unless a definition or a cache does.
  void add_default(const std::string& key, std::string value);
  void remove_flag(const std::string& name) { definitions_.erase(name); }
  /// Appends to the C and C++ flags, after the user's own from a definition, a cache, or CFLAGS and
  /// CXXFLAGS.
  void add_cflags(const Strings& flags) { append(cflags_, flags); }
  /// The same for the flags of executables, modules and shared libraries, and LDFLAGS.
  void add_ldflags(const Strings& flags) { append(ldflags_, flags); }
  /// Appends to any other variable that holds flags, after what a definition or a cache gave it.
  void extend_flags(const std::string& name, const Strings& flags);
  void add_cache(InitialCache cache) { caches_.push_back(std::move(cache)); }

  /// What a definition, or else a cache, gives the variable.
  [[nodiscard]] std::optional<std::string> value(const std::string& name) const;
  /// The CMAKE_EXE_LINKER_FLAGS that the configure will end up with.
  [[nodiscard]] std::string program_ldflags() const;
  [[nodiscard]] const std::vector<InitialCache>& caches() const { return caches_; }

  /// The same for equal values, in whatever order the definitions were made.
  [[nodiscard]] Strings to_args() const;
  [[nodiscard]] Command to_command() const { return {.args = to_args(), .cwd = build, .env = env}; }

  Generator generator = Generator::Ninja;
  fs::path source;
  fs::path build;
  Environment env;       ///< For the configure, and for the build.
  Environment build_env; ///< For the build alone.

private:
  struct Definition {
    std::string key;
    std::string value;
  };

  [[nodiscard]] std::string after_own(const std::string& name, const std::string& otherwise,
                                      const Strings& flags) const;

  std::vector<InitialCache> caches_;
  std::map<std::string, Definition> definitions_;
  Strings cflags_;
  Strings ldflags_;
};

} // namespace pgo_build
