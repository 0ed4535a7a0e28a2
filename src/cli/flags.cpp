#include "pgo_build/cli/flags.hpp"

#include "pgo_build/cli/patches.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cmath>
#include <fmt/format.h>

namespace pgo_build {

void FlagTable::add(const std::string& name, const std::string& kind, const std::string& help,
                    const Take& take) {
  const auto take_each = [name, take, used = on_use](const Strings& values) {
    for (const std::string& value : values) {
      if (value.empty())
        throw bad_input(name + " was given an empty value", "give it one, or leave it out");
      take(value);
    }
    if (used)
      used(name);
    return true;
  };
  app_.add_option(name, CLI::callback_t(take_each), help)
      ->type_name(kind)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->group(group);
}

void FlagTable::action(const std::string& name, const std::string& help,
                       const std::function<void()>& take) {
  const auto act = [name, take, used = on_use] {
    take();
    if (used)
      used(name);
  };
  app_.add_flag_callback(name, act, help)->group(group);
}

void FlagTable::path(const std::string& name, const std::string& kind, fs::path& place,
                     const std::string& help) {
  add(name, kind, help, [&place](const std::string& value) { place = real_path(value); });
}

void FlagTable::list(const std::string& name, const std::string& kind, Strings& place,
                     const std::string& help) {
  add(name, kind, help + " (repeatable)",
      [&place](const std::string& value) { place.push_back(value); });
}

void FlagTable::choice(const std::string& name, const Strings& choices, const std::string& help,
                       const Take& take) {
  add(name, join(choices, "|"), help, [name, choices, take](const std::string& value) {
    if (!contains(choices, to_lower(value)))
      throw bad_input(name + " cannot be \"" + value + "\"", "choose from " + join(choices, ", "));
    take(to_lower(value));
  });
}

void FlagTable::number(const std::string& name, const std::string& kind, const std::string& help,
                       const std::function<void(double)>& take) {
  add(name, kind, help, [name, take](const std::string& value) {
    char* end = nullptr;
    const double number = std::strtod(value.c_str(), &end);
    if (*end != '\0' || !std::isfinite(number) || number <= 0 || number > 1e6)
      throw bad_input(name + " cannot be \"" + value + "\"",
                      "give a number above 0, up to a million");
    take(number);
  });
}

void FlagTable::definitions(const std::string& name, Definitions& place, const std::string& help) {
  add(name, "NAME=VALUE", help + " (repeatable)", [name, &place](const std::string& argument) {
    const std::string text = argument.substr(argument.starts_with("-D") ? 2 : 0);
    const std::size_t equals = text.find('=');
    const std::string key = text.substr(0, equals);
    if (variable_name(key).empty() || key.starts_with('-'))
      throw bad_input(
          fmt::format("{} {} is not a definition", name.substr(name.rfind(',') + 1), argument),
          "write NAME=VALUE or -DNAME=VALUE; pgo-build chooses CMake's other options");
    std::erase_if(place,
                  [&](const auto& old) { return variable_name(old.first) == variable_name(key); });
    place[key] = equals == std::string::npos ? "" : text.substr(equals + 1);
  });
}

FlagTable::Take patching(BuildArguments& given, const KeyChange& change) {
  return [&given, change](const std::string& value) {
    given.patches.emplace_back([change, value](Document& document) { change(document, value); });
  };
}

FlagTable::Take setting_key(BuildArguments& given, const std::string& key) {
  return patching(
      given, [key](Document& document, const std::string& value) { document.keys[key] = value; });
}

FlagTable::Take setting_path(BuildArguments& given, const std::string& key) {
  return patching(given, [key](Document& document, const std::string& path) {
    document.keys[key] = document.spell(fs::absolute(path).lexically_normal());
  });
}

FlagTable::Take adding_to(BuildArguments& given, const std::string& key) {
  return patching(given, [key](Document& document, const std::string& item) {
    add_new_item(document.keys[key], item);
  });
}

std::function<void()> switching(BuildArguments& given, const std::string& key, bool on) {
  return [&given, key, on] {
    given.patches.emplace_back([key, on](Document& document) { document.keys[key] = on; });
  };
}

} // namespace pgo_build
