// The files of caches/ and pipelines/, compiled into the program.
#pragma once

#include <map>
#include <string_view>

namespace pgo_build {

/// Contents by name, such as "pipelines/llvm.json".
const std::map<std::string_view, std::string_view>& embedded_files();

} // namespace pgo_build
