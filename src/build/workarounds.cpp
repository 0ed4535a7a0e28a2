#include "pgo_build/build/workarounds.hpp"

#include <fmt/format.h>

namespace pgo_build {

Strings workarounds(const fs::path& tree) {
  const fs::path file = tree / workarounds_name;
  return fs::exists(file) ? split(read_file(file), '\n') : Strings();
}

bool run_experiment(const Command& command, StepContext& context, const LineSink& listen) {
  context.quiet = true;
  const bool passed = context.run(command, {.on_line = listen}).ok();
  context.quiet = false;
  context.log(fmt::format("experiment {}: {}", passed ? "passed" : "failed", command.to_log()));
  return passed;
}

void TargetFlags::keep(const std::string& description) const {
  Strings descriptions = workarounds(tree_);
  descriptions.push_back(description);
  write_file(tree_ / workarounds_name, join(descriptions, "\n"));
  write_file(tree_ / configured_marker_name, "");
}

} // namespace pgo_build
