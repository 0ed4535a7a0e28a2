#include "pgo_build/project/llvm/tree.hpp"

#include "pgo_build/toolchain/toolchain.hpp"

#include <algorithm>

namespace pgo_build {

fs::path LlvmTree::find(const fs::path& folder) {
  for (const fs::path& llvm : {folder, folder / "llvm"})
    if (fs::exists(llvm / "include/llvm") && fs::exists(llvm / "cmake/modules/AddLLVM.cmake"))
      return llvm;
  return {};
}

std::string LlvmTree::version() const {
  for (const fs::path& file :
       {llvm_.parent_path() / "cmake/Modules/LLVMVersion.cmake", llvm_ / "CMakeLists.txt"}) {
    const std::string text = fs::is_regular_file(file) ? read_file(file) : "";
    Strings numbers;
    for (const std::string part : {"MAJOR", "MINOR", "PATCH"}) {
      const std::string start = "set(LLVM_VERSION_" + part + " ";
      if (const std::size_t at = text.find(start); at != std::string::npos)
        numbers.emplace_back(
            trim(text.substr(at + start.size(), text.find(')', at) - at - start.size())));
    }
    if (!numbers.empty())
      return join(numbers, ".");
  }
  return "";
}

bool LlvmTree::has_inside(const std::string& project) const {
  return fs::is_directory(llvm_ / "tools" / project) ||
         fs::is_directory(llvm_ / "projects" / project);
}

bool LlvmTree::has(const std::string& project) const {
  return has_inside(project) || fs::is_directory(llvm_.parent_path() / project);
}

std::ptrdiff_t LlvmTree::backend_sources() const {
  return std::ranges::count(files_under(llvm_ / "lib/Target"), ".cpp", &fs::path::extension);
}

bool LlvmTree::compiler_rt_is_a_runtime() const {
  return major_of(version()) > 19 && !has_inside("compiler-rt");
}

} // namespace pgo_build
