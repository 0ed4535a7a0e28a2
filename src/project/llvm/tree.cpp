#include "pgo_build/project/llvm/tree.hpp"

#include "pgo_build/toolchain/toolchain.hpp"

#include <algorithm>

namespace pgo_build {
namespace {

/// The words of the first `set(VARIABLE ...)` in a CMake file.
Strings words_set_in(const fs::path& file, const std::string& variable) {
  std::string text;
  if (fs::is_regular_file(file))
    for_each_line(file, [&](std::string_view line) {
      text.append(line.substr(0, line.find('#'))).append(" ");
    });
  const std::string start = "set(" + variable + " ";
  const std::size_t at = text.find(start);
  if (at == std::string::npos)
    return {};
  text = text.substr(at + start.size(), text.find(')', at) - at - start.size());
  std::ranges::replace_if(text, [](char c) { return c == ';' || c == '"' || c == '\t'; }, ' ');
  return split(text, ' ');
}

} // namespace

fs::path LlvmTree::find(const fs::path& folder) {
  for (const fs::path& llvm : {folder, folder / "llvm"})
    if (fs::exists(llvm / "include/llvm") && fs::exists(llvm / "cmake/modules/AddLLVM.cmake"))
      return llvm;
  return {};
}

std::string LlvmTree::version() const {
  for (const fs::path& file :
       {llvm_.parent_path() / "cmake/Modules/LLVMVersion.cmake", llvm_ / "CMakeLists.txt"}) {
    Strings numbers;
    for (const std::string part : {"MAJOR", "MINOR", "PATCH"})
      append(numbers, words_set_in(file, "LLVM_VERSION_" + part));
    if (!numbers.empty())
      return join(numbers, ".");
  }
  return "";
}

unsigned LlvmTree::major() const { return major_of(version()); }

bool LlvmTree::has_inside(const std::string& project) const {
  return fs::is_directory(llvm_ / "tools" / project) ||
         fs::is_directory(llvm_ / "projects" / project);
}

bool LlvmTree::has(const std::string& project) const {
  return has_inside(project) || fs::is_directory(llvm_.parent_path() / project);
}

Strings LlvmTree::listed(const std::string& variable) const {
  return words_set_in(llvm_ / "CMakeLists.txt", variable);
}

Paths LlvmTree::sources(const fs::path& folder) const {
  const std::string project = *folder.begin();
  const fs::path parent = has_inside(project) ? llvm_ / "tools" : llvm_.parent_path();
  Paths files = files_under((project == "llvm" ? llvm_ : parent / project) /
                            folder.lexically_relative(project));
  std::erase_if(files, [](const fs::path& file) { return file.extension() != ".cpp"; });
  return files;
}

bool LlvmTree::compiler_rt_is_a_runtime() const {
  return major() > 19 && !has_inside("compiler-rt");
}

} // namespace pgo_build
