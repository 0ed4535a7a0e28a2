// ${target:NAME}, ${source} and the other placeholders in a workload's text.
#pragma once

#include "pgo_build/pipeline/pipeline.hpp"
#include "pgo_build/pipeline/shell_line.hpp"

namespace pgo_build {

struct Placeholders {
  std::function<std::string(const std::string& name)> target;
  std::string source;
  std::string build;
  std::string work;
  std::string jobs;
  std::string cc;
  std::string cxx;
  std::string link_flags;
  std::function<std::string()> bin = [] { return ""; };
};

/// `$${` becomes `${`; an unknown or unclosed placeholder is bad input.
std::string expand(std::string_view text, const Placeholders& values);

/// Like `expand`, but quotes each value so that /bin/sh reads it back unchanged, whether the
/// placeholder stands bare, in single or double quotes, or in a command substitution.
std::string expand_for_shell(std::string_view line, const Placeholders& values);

/// The same, with the words that may name files.
ShellLine expand_shell_line(std::string_view line, const Placeholders& values);

/// What a workload can reach, going by its kind and its placeholders.
struct WorkloadUses {
  Strings targets;     ///< The NAME of each ${target:NAME}, without repeats.
  std::string started; ///< The one of them with which its command begins, if any.
  bool tree = false;   ///< By ${build}, or since it runs the project's tests.
  bool bin = false;
  bool jobs = false;
  bool link_flags = false;
};

WorkloadUses uses_of(const Workload& workload);

} // namespace pgo_build
