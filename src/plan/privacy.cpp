#include "pgo_build/plan/privacy.hpp"

#include "pgo_build/cmake/variables.hpp"
#include "pgo_build/support/quote.hpp"

#include <algorithm>
#include <fnmatch.h>

namespace pgo_build {
namespace {

bool fits_any(std::string_view patterns, const std::string& text) {
  return std::ranges::any_of(split(patterns, ' '), [&](const std::string& pattern) {
    return ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
  });
}

bool is_switch_value(const std::string& value) {
  return contains({"", "0", "1", "on", "off", "true", "false", "yes", "no"}, to_lower(value));
}

bool is_existing_path(const fs::path& path) {
  std::error_code absent;
  return path.is_absolute() && fs::exists(path, absent);
}

bool holds_flags(const std::string& name) {
  return fits_any("CMAKE_*_FLAGS* PGO_BUILD_*OPTIONS* *FLAGS c_*args cpp_*args", name);
}

/// Only a macro's value, or a word that is no option, can be anything at all.
bool is_harmless_flag(const std::string& flag) {
  if (flag.starts_with("-D"))
    return !contains(flag, "=") || is_switch_value(flag.substr(flag.find('=') + 1)) ||
           flag.starts_with("-D_FORTIFY_SOURCE=");
  return flag.starts_with("-Wp,") || contains(flag, "defsym")
             ? false
             : flag.starts_with('-') || flag.starts_with('@') || flag.starts_with('/');
}

bool is_harmless_value(const std::string& name, const std::string& value) {
  constexpr std::string_view choices =
      "CMAKE_BUILD_TYPE CMAKE_*_STANDARD CMAKE_SYSTEM_NAME CMAKE_SYSTEM_PROCESSOR CMAKE_*_COMPILER "
      "CMAKE_*_COMPILER_TARGET CMAKE_INSTALL_PREFIX CMAKE_INSTALL_*DIR CMAKE_PROJECT_*INCLUDE* "
      "LLVM_*TARGETS_TO_BUILD LLVM_ENABLE_* LLVM_USE_* LLVM_*DISTRIBUTION* LLVM_*_TARGETS "
      "LLVM_DEFAULT_TARGET_TRIPLE LLVM_BUILD_* CLANG_DEFAULT_* COMPILER_RT_SANITIZERS_TO_BUILD "
      "PGO_BUILD_LTO PGO_BUILD_QUICK_LINKS PGO_BUILD_SHIPPED_PROJECTS PGO_BUILD_UNINSTRUMENTED "
      "buildtype optimization default_library c_std cpp_std CC CXX";
  if (holds_flags(name))
    return std::ranges::all_of(shell_split(value), is_harmless_flag);
  return is_switch_value(value) || fits_any(choices, name) ||
         std::ranges::all_of(split(value, ';'), is_existing_path);
}

bool is_harmless_word(const std::string& word, const fs::path& base) {
  const auto holds_only = [&](std::string_view letters, std::size_t from) {
    return word.find_first_not_of(letters, from) == std::string::npos;
  };
  const bool is_option = (word.size() == 2 && word[0] == '-') ||
                         (word.starts_with("--") && holds_only("abcdefghijklmnopqrstuvwxyz-", 2));
  const std::size_t close = word.find('}');
  const bool is_placeholder = word.starts_with("${") && close != std::string::npos &&
                              (close + 1 == word.size() || word[close + 1] == '/');
  return is_option || is_placeholder || holds_only("<>|&;", 0) ||
         (word.size() < 10 && holds_only("0123456789", 0)) || is_existing_path(base / word) ||
         !find_program(word).empty();
}

bool is_harmless_line(const std::string& line, const fs::path& base) {
  return std::ranges::all_of(shell_split(line),
                             [&](const std::string& word) { return is_harmless_word(word, base); });
}

std::string line_of(const Workload& workload) {
  if (const auto* run = std::get_if<RunWork>(&workload.work))
    return shell_join(run->args);
  if (const auto* ctest = std::get_if<TestWork>(&workload.work))
    return shell_join(ctest->args);
  const auto* shell = std::get_if<ShellWork>(&workload.work);
  return shell == nullptr ? "" : shell->line;
}

/// Where the files that its command names are looked for.
fs::path folder_of(const Workload& workload) {
  return contains(workload.cwd, "${") ? workload.base : workload.base / workload.cwd;
}

/// Apart from the system's own folders.
bool holds_absolute_path(const std::string& text) {
  const std::string rest = replace_all(replace_all(" " + text, "/usr/", "usr/"), "/dev/", "dev/");
  return contains(rest, " -I/") || contains(rest, " -L/") ||
         std::ranges::any_of(std::string_view(" \"'=<>:;,@"),
                             [&](char before) { return contains(rest, std::string{before, '/'}); });
}

/// Replaces a folder's path where it is the whole of a path, or its start.
std::string spell_folder(const std::string& text, const fs::path& folder, const std::string& name) {
  const std::string path = folder;
  if (!folder.has_relative_path())
    return text;
  std::string result;
  std::size_t from = 0;
  for (std::size_t at = 0; (at = text.find(path, from)) != std::string::npos;) {
    const std::size_t end = at + path.size();
    const bool is_whole = end == text.size() || contains("/ \"';:,=\\", text.substr(end, 1));
    result += text.substr(from, at - from) + (is_whole ? name : path);
    from = end;
  }
  return result + text.substr(from);
}

} // namespace

std::string without_places(std::string text, const Request& request, const fs::path& checkout) {
  if (!is_within(request.source, request.out))
    text = spell_folder(text, request.out, "${out}");
  text = spell_folder(text, request.source, "${source}");
  text = spell_folder(text, request.out, "${out}");
  text = spell_folder(text, checkout,
                      "${source}/" + checkout.lexically_relative(request.source).string());
  return spell_folder(text, environment("HOME"), "${home}");
}

std::string shareable_value(const std::string& name, const std::string& value,
                            const Request& request, const fs::path& checkout) {
  const auto shown = [&](const std::string& text, bool is_harmless) {
    const std::string spelt = without_places(text, request, checkout);
    const bool is_own_place = spelt.starts_with("${out}") || name == "CMAKE_INSTALL_PREFIX";
    return is_own_place || (is_harmless && !holds_absolute_path(spelt)) ? spelt : not_shown;
  };
  if (!holds_flags(name))
    return shown(value, is_harmless_value(name, value));
  Strings flags;
  for (const std::string& flag : shell_split(value))
    flags.push_back(shown(flag, is_harmless_flag(flag)));
  return join(flags, " ");
}

std::string shareable_command(const Workload& workload, const Request& request,
                              const fs::path& checkout) {
  const std::string line = line_of(workload);
  const std::string spelt = without_places(line, request, checkout);
  const bool is_shown = !std::holds_alternative<TestWork>(workload.work) &&
                        is_harmless_line(line, folder_of(workload)) && !holds_absolute_path(spelt);
  return is_shown ? spelt : "";
}

void PrivateValues::add(const Request& request) {
  const Pipeline& pipeline = request.pipeline;
  const auto add_settings = [&](const ProjectSettings& settings) {
    add(settings.defines);
    add_arguments(settings.configure_args);
    add_arguments(settings.build_args);
    add({{"CMAKE_C_FLAGS", shell_join(settings.cflags)},
         {"CMAKE_EXE_LINKER_FLAGS", shell_join(settings.ldflags)}});
  };
  add_settings(pipeline.settings);
  for (const auto& [stage, settings] : pipeline.stages)
    add_settings(settings);
  for (const char* name : {"CFLAGS", "CXXFLAGS", "LDFLAGS"})
    add({{"CMAKE_C_FLAGS", environment(name)}});
  add_command(shell_join(request.project.launcher), "/");
  add_command(shell_join(request.project.remote), "/");
  add_command(shell_join(pipeline.emulator), "/");
  for (const auto* list : {&pipeline.train, &pipeline.benchmark, &pipeline.check}) {
    for (const Workload& workload : *list) {
      add_command(line_of(workload), folder_of(workload));
      add_environment(workload.env);
      if (const auto* build = std::get_if<BuildWork>(&workload.work))
        add(build->defines);
      if (const auto& service = workload.service)
        for (const Strings& args : {service->run, service->ready, service->stop})
          add_command(shell_join(args), folder_of(workload));
    }
  }
}

void PrivateValues::add(const Definitions& definitions) {
  for (const auto& [key, value] : definitions) {
    if (is_harmless_value(variable_name(key), value))
      continue;
    add_text(value, key + "=");
    if (!holds_flags(variable_name(key)))
      continue;
    for (const std::string& flag : shell_split(value))
      if (const std::size_t start = flag.find('=') + 1; !is_harmless_flag(flag))
        add_text(flag.substr(start), flag.substr(0, start));
  }
}

void PrivateValues::add_arguments(const Strings& args) {
  for (const std::string& arg : args)
    if (const std::size_t equals = arg.find('='); equals != std::string::npos)
      add({{arg.substr(0, equals), arg.substr(equals + 1)}});
    else if (!is_harmless_word(arg, "/"))
      add_text(arg);
}

void PrivateValues::add_environment(const Environment& env) {
  for (const auto& [name, value] : env)
    if (!is_existing_path(value))
      add_text(value);
}

void PrivateValues::add_command(const std::string& line, const fs::path& base) {
  if (is_harmless_line(line, base))
    return;
  has_command_ = true;
  add_text(line);
  for (const std::string& word : shell_split(line))
    if (const std::size_t start = word.find('=') + 1; !is_harmless_word(word, base))
      add_text(word.substr(start), word.substr(0, start));
}

void PrivateValues::add_text(const std::string& text, const std::string& before) {
  // A shorter one would turn up by chance in ordinary words.
  constexpr std::size_t least_alone = 8;
  const std::string start = text.size() < least_alone ? before : "";
  if (text.empty() || (text.size() < least_alone && before.empty()))
    return;
  for (const std::string& form : {text, replace_all(text, "'", R"('\'')")})
    texts_.emplace(form.size(), std::pair(start + form, start + not_shown));
}

std::string PrivateValues::hide_in(const std::string& text) const {
  Strings lines = split(text, '\n');
  // Its placeholders are expanded there, so the line is not found as it was given.
  for (std::string& line : lines)
    if (has_command_ && trim(line).starts_with("command: "))
      line = line.substr(0, line.find(':')) + ": " + not_shown;
  std::string hidden = has_command_ ? join(lines, "\n") : text;
  for (const auto& [size, change] : texts_)
    hidden = replace_all(hidden, change.first, change.second);
  return hidden;
}

RunReport PrivateValues::hide_in(RunReport report) const {
  const auto hide = [&](std::string& text) { text = hide_in(text); };
  hide(report.command);
  hide(report.error);
  hide(report.emulator);
  std::ranges::for_each(report.warnings, hide);
  for (RunReport::Variant& variant : report.variants)
    hide(variant.dropped);
  for (StepResult& step : report.steps) {
    hide(step.reason);
    std::ranges::for_each(step.warnings, hide);
    if (!step.error)
      continue;
    std::ranges::for_each(step.error->evidence, hide);
    step.error = Error(step.error->code, hide_in(std::string(step.error->what())),
                       hide_in(step.error->fix), step.error->evidence)
                     .of_kind(step.error->kind);
  }
  return report;
}

} // namespace pgo_build
