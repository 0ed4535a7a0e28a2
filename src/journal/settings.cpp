#include "pgo_build/journal/settings.hpp"

#include "pgo_build/journal/journal.hpp"
#include "pgo_build/support/quote.hpp"

namespace pgo_build {
namespace {

/// caches/stage-flags.cmake writes it too.
constexpr std::string_view settings_heading = "pgo-build settings 1";

} // namespace

fs::path WrapperSettings::file_in(const fs::path& tree) {
  return tree / wrapper_folder_name / "settings";
}

WrapperSettings WrapperSettings::read(const fs::path& tree) {
  const fs::path file = file_in(tree);
  const Strings lines = is_plain_file(file) ? split(read_file(file), '\n') : Strings();
  WrapperSettings settings;
  settings.is_sound_ = !lines.empty() && lines.front() == settings_heading && lines.back() == "end";
  for (const std::string& line : lines)
    if (const std::size_t equals = line.find('=');
        settings.is_sound_ && equals != std::string::npos)
      settings.values_[line.substr(0, equals)] = line.substr(equals + 1);
  return settings;
}

std::string WrapperSettings::text(const std::string& name) const {
  return has(name) ? values_.at(name) : "";
}

Strings WrapperSettings::words(const std::string& name) const { return shell_split(text(name)); }

std::map<std::string, Strings> WrapperSettings::of_targets() const {
  std::map<std::string, Strings> found;
  for (const auto& [name, value] : values_)
    if (contains(name, ":"))
      found[name] = shell_split(value);
  return found;
}

void WrapperSettings::set(const std::string& name, const Strings& words) {
  if (words.empty())
    values_.erase(name);
  else
    values_[name] = shell_join(words);
}

std::string WrapperSettings::contents() const {
  std::string text = std::string(settings_heading) + "\n";
  for (const auto& [name, value] : values_)
    text.append(name).append("=").append(value).append("\n");
  return text + "end\n";
}

} // namespace pgo_build
