// The text of --help-all. The man page and the completions are made from it, so its layout must not
// change with CLI11's version.
#pragma once

#include <string>

namespace CLI {
class App;
}

namespace pgo_build {

/// `name` is the whole command, such as "pgo-build profile merge". Unless `all` is set, the main
/// command shows only its common flags, and examples.
std::string help_text(const CLI::App& command, const std::string& name, bool all);

} // namespace pgo_build
