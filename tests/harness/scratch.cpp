#include "harness/scratch.hpp"

#include <stdexcept>

namespace pgo_build::test {

fs::path Scratch::write(const fs::path& name, std::string_view contents) const {
  write_file(path() / name, contents);
  return path() / name;
}

fs::path checkout_path(const fs::path& name) { return PGO_BUILD_SOURCE_DIR / name; }

fs::path built_program(const std::string& name) {
  const fs::path chosen = environment("PGO_BUILD_TEST_BIN");
  return (chosen.empty() ? fs::path(PGO_BUILD_BINARY_DIR) / "bin" : chosen) / name;
}

fs::path llvm_tool(int version, const std::string& name) {
  fs::path tool = fs::path("/usr/lib/llvm-" + std::to_string(version)) / "bin" / name;
  if (!fs::exists(tool))
    throw std::runtime_error(tool.string() + " is not installed; README.md says what tests need");
  return tool;
}

std::string output_of(const Command& command) {
  const Captured result = capture(command);
  if (!result.status.ok())
    throw std::runtime_error(command.to_shell() + " " + result.status.describe() + "\n" +
                             result.out + result.err);
  return result.out;
}

std::string git(const fs::path& folder, const Strings& args) {
  Command command{.args = {"git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"},
                  .cwd = folder};
  append(command.args, args);
  return output_of(command);
}

void commit_all(const fs::path& folder) {
  git(folder, {"init", "--initial-branch=main"});
  git(folder, {"add", "."});
  git(folder, {"commit", "--allow-empty", "--message=Next"});
}

} // namespace pgo_build::test
