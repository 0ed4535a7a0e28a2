// The rules of docs/architecture.md, held against the source itself.
#include "harness/scratch.hpp"

#include <algorithm>
#include <gmock/gmock.h>
#include <regex>

namespace pgo_build::test {
namespace {

const Strings layers =
    split("support journal engine cmake toolchain profile pipeline report plan build buildsys "
          "workload pgo bolt measure ship project recipe tune cli",
          ' ');

struct Line {
  std::string layer;
  std::string place;
  std::string text;
};

std::vector<Line> source_lines() {
  std::vector<Line> lines;
  for (const fs::path& root : {checkout_path("src"), checkout_path("include/pgo_build")}) {
    for (const fs::path& file : files_under(root)) {
      const fs::path name = file.lexically_relative(root);
      if (name.extension() == ".cpp" || name.extension() == ".hpp")
        for_each_line(file, [&](std::string_view text) {
          lines.push_back({*name.begin(), name, std::string(trim(text))});
        });
    }
  }
  return lines;
}

std::ptrdiff_t height_of(const std::string& layer) {
  return std::ranges::find(layers, layer) - layers.begin();
}

bool is_feature(const Line& line) {
  return height_of(line.layer) >= height_of("plan") && contains(layers, line.layer);
}

TEST(Layers, IncludeOnlyThoseBelowThem) {
  constexpr std::string_view start = "#include \"pgo_build/";
  std::size_t includes = 0;
  for (const Line& line : source_lines()) {
    if (!line.text.starts_with(start))
      continue;
    ++includes;
    const std::string used = split(line.text.substr(start.size()), '/').at(0);
    if (line.layer == "parse_cache") {
      EXPECT_THAT(used, testing::AnyOf("support", "parse_cache")) << line.place;
      continue;
    }
    if (line.layer == "wrapper") {
      EXPECT_THAT(used, testing::AnyOf("support", "journal", "parse_cache", "wrapper"))
          << line.place;
      continue;
    }
    EXPECT_THAT(layers, testing::Contains(line.layer));
    EXPECT_LE(height_of(used), height_of(line.layer)) << line.place << ": " << line.text;
  }
  EXPECT_GT(includes, 300U);
}

TEST(Layers, AreThoseOfTheManualFromTheTopDown) {
  const std::string manual = read_file(checkout_path("docs/architecture.md"));
  std::size_t below = std::string::npos;
  for (const std::string& layer : layers) {
    const std::size_t row = manual.find("\n| `" + layer + "` |");
    EXPECT_LT(row, below) << layer;
    below = row;
  }
}

TEST(Layers, LeaveDeletingToTheOutFolder) {
  const std::regex deletion(R"(fs::remove(_all)?\(|::(unlink|rmdir)(at)?\()");
  for (const Line& line : source_lines())
    EXPECT_FALSE(is_feature(line) && contains(line.text, "::") &&
                 std::regex_search(line.text, deletion))
        << line.place << ": " << line.text;
}

TEST(Layers, LeaveNinjasPrivateFilesAlone) {
  for (const Line& line : source_lines())
    EXPECT_FALSE(contains(line.text, ".ninja_")) << line.place << ": " << line.text;
}

TEST(Layers, KnowTheBuildSystemOnlyInItsAdapter) {
  for (const Line& line : source_lines()) {
    // The pipeline has keys for each, and LLVM is always built by CMake.
    if (contains(Strings{"buildsys", "cmake", "pipeline"}, line.layer) ||
        line.place.starts_with("project/llvm/"))
      continue;
    for (const char* name :
         {"ProjectKind::Meson", "ProjectKind::Make", "CodeModel", "cached_value(",
          "buildsys/cmake/", "buildsys/afresh/", "meson.build", "build.ninja"})
      EXPECT_FALSE(contains(line.text, name)) << line.place << ": " << line.text;
  }
}

TEST(Layers, KnowLlvmsProductsOnlyInItsAdapter) {
  for (const Line& line : source_lines()) {
    // The command line names LLVM's flags, and the others know clang as a compiler.
    if (!is_feature(line) || contains({"cli", "plan", "buildsys", "tune"}, line.layer) ||
        line.place.starts_with("project/llvm/"))
      continue;
    for (const char* product : {"\"clang\"", "\"stage1", "tblgen", "llvm-driver", "is_toolchain"})
      EXPECT_FALSE(contains(line.text, product)) << line.place << ": " << line.text;
  }
}

} // namespace
} // namespace pgo_build::test
