// Declaring flags. Each feature's are in a file of their own.
#pragma once

#include "pgo_build/cli/arguments.hpp"

namespace CLI {
class App;
}

namespace pgo_build {

/// Declares the flags of one command, under the heading of `group`.
class FlagTable {
public:
  using Take = std::function<void(const std::string&)>;

  explicit FlagTable(CLI::App& app) : app_(app) {}

  /// `take` gets each value in turn, so where it assigns, the last one wins.
  void add(const std::string& name, const std::string& kind, const std::string& help,
           const Take& take);
  void action(const std::string& name, const std::string& help, const std::function<void()>& take);

  template <typename Text>
  void value(const std::string& name, const std::string& kind, Text& place,
             const std::string& help) {
    add(name, kind, help, [&place](const std::string& value) { place = value; });
  }
  /// The path becomes absolute, with its symbolic links resolved.
  void path(const std::string& name, const std::string& kind, fs::path& place,
            const std::string& help);
  void list(const std::string& name, const std::string& kind, Strings& place,
            const std::string& help);
  /// In any letter case; `take` gets it in lower case.
  void choice(const std::string& name, const Strings& choices, const std::string& help,
              const Take& take);
  /// Above 0.
  void number(const std::string& name, const std::string& kind, const std::string& help,
              const std::function<void(double)>& take);
  /// NAME=VALUE, -DNAME=VALUE, NAME:TYPE=VALUE or a bare NAME; the last of a name wins.
  void definitions(const std::string& name, Definitions& place, const std::string& help);

  template <typename Value>
  void flag(const std::string& name, Value& place, Value value, const std::string& help) {
    action(name, help, [&place, value] { place = value; });
  }

  std::string group = "Options";
  /// Hears the name of each flag that was declared while it was set, if that flag is given.
  Take on_use;

private:
  CLI::App& app_;
};

using KeyChange = std::function<void(Document&, const std::string& value)>;

/// What a flag does with its value if it has a key in the pipeline.
FlagTable::Take patching(BuildArguments& given, const KeyChange& change);
FlagTable::Take setting_key(BuildArguments& given, const std::string& key);
FlagTable::Take setting_path(BuildArguments& given, const std::string& key);
/// For a key that holds a list.
FlagTable::Take adding_to(BuildArguments& given, const std::string& key);
/// For a flag without a value.
std::function<void()> switching(BuildArguments& given, const std::string& key, bool on);

void add_project_flags(FlagTable& flags, BuildArguments& given);
void add_llvm_flags(FlagTable& flags, BuildArguments& given);
void add_pgo_flags(FlagTable& flags, BuildArguments& given);
void add_bolt_flags(FlagTable& flags, BuildArguments& given);
void add_measure_flags(FlagTable& flags, BuildArguments& given);
void add_ship_flags(FlagTable& flags, BuildArguments& given);
void add_tune_flags(FlagTable& flags, BuildArguments& given);
void add_running_flags(FlagTable& flags, BuildArguments& given);

} // namespace pgo_build
