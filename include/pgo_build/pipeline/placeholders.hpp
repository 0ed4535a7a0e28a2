// ${target:NAME}, ${source}, ${build}, ${work} and ${jobs} in a workload's text.
#pragma once

#include "pgo_build/pipeline/pipeline.hpp"

namespace pgo_build {

struct Placeholders {
  std::function<std::string(const std::string& name)> target;
  std::string source;
  std::string build;
  std::string work;
  std::string jobs;
};

/// `$${` becomes `${`; an unknown or unclosed placeholder is bad input.
std::string expand(std::string_view text, const Placeholders& values);

/// Like `expand`, but quotes each value so that /bin/sh reads it back unchanged, whether the
/// placeholder stands bare, in single or double quotes, or in a command substitution.
std::string expand_for_shell(std::string_view line, const Placeholders& values);

/// The expanded words of a shell line that the shell would take literally, and so may name files.
Strings plain_words(std::string_view line, const Placeholders& values);

/// What stands between the braces of each placeholder anywhere in the workload, without repeats.
Strings placeholders_in(const Workload& workload);

} // namespace pgo_build
