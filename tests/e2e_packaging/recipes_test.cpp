// The recipes of docs/shipping.md, taken from that page.
#include "harness/shipped.hpp"

namespace pgo_build::test {
namespace {

using testing::HasSubstr;

std::string recipe_in(const std::string& language) {
  const std::string page = read_file(checkout_path("docs/shipping.md"));
  const std::string fence = "```" + language + "\n";
  const std::size_t start = page.find(fence, page.find("## Packaging")) + fence.size();
  return page.substr(start, page.find("```", start) - start);
}

std::string run_in(const Project& project, const Strings& args) {
  return output_of(
      {.args = args,
       .cwd = project.source,
       .env = {{"PATH", built_program("pgo-build").parent_path().string() + ":/usr/bin:/bin"},
               {"GITHUB_STEP_SUMMARY", ""}}});
}

TEST(Recipes, ADebianPackage) {
  const Project project;
  project.cmake(R"cmake(include(GNUInstallDirs)
add_executable(app main.c)
target_compile_definitions(app PRIVATE DATA="${CMAKE_INSTALL_FULL_DATADIR}")
install(TARGETS app)
install(FILES app.conf DESTINATION ${CMAKE_INSTALL_FULL_SYSCONFDIR})
install(DIRECTORY DESTINATION ${CMAKE_INSTALL_FULL_SYSCONFDIR}/app.d)
install(CODE [[file(CREATE_LINK /usr/bin/app $ENV{DESTDIR}/etc/app.link SYMBOLIC)]]))cmake");
  project.edit("main.c", "return 0;", "return puts(DATA) < 0;");
  project.write("app.conf", "setting\n");
  project.write("debian/rules", recipe_in("make"));
  fs::permissions(project.source / "debian/rules", fs::perms::owner_exec, fs::perm_options::add);
  project.write("debian/control", R"(Source: app
Maintainer: Test <test@example.invalid>
Build-Depends: debhelper-compat (= 13)
Rules-Requires-Root: no

Package: app
Architecture: any
Description: test
)");
  project.write("debian/changelog",
                "app (1.0) unstable; urgency=low\n\n  * Test.\n\n"
                " -- Test <test@example.invalid>  Thu, 01 Jan 2026 00:00:00 +0000\n");
  run_in(project,
         {"sh", "-ec", "debian/rules binary; dpkg-deb --extract ../app_1.0_*.deb ../root"});

  const fs::path root = project.scratch / "root";
  EXPECT_EQ(printed(root / "usr/bin/app"), sum_for_1000 + std::string("/usr/share\n"));
  EXPECT_TRUE(is_bolted(root / "usr/bin/app"));
  EXPECT_THAT(read_file(root / "usr/bin/app"), testing::Not(HasSubstr(project.source.string())));
  EXPECT_EQ(read_file(root / "etc/app.conf"), "setting\n");
  EXPECT_TRUE(fs::is_directory(root / "etc/app.d"));
  EXPECT_EQ(fs::read_symlink(root / "etc/app.link"), "/usr/bin/app");
  EXPECT_EQ(read_json(project.source / "debian/out/report.json")["warnings"], Json::array());
}

TEST(Recipes, APybind11Wheel) {
  const Project project;
  project.cmake("find_package(pybind11 REQUIRED)\npybind11_add_module(fast fast.cpp)\n"
                "install(TARGETS fast DESTINATION .)",
                "CXX");
  project.write("fast.cpp", R"(#include <pybind11/pybind11.h>
PYBIND11_MODULE(fast, module) {
  module.def("half", [](int value) { return value % 2 == 0 ? value / 2 : throw std::domain_error("odd"); });
}
)");
  project.write("train.py", "import fast\nfor n in range(1000): fast.half(2 * n)\n");
  project.write("pgo-build.json", recipe_in("json"));
  project.write("setup.py", recipe_in("python"));
  run_in(project, {"sh", "-ec",
                   "python3 -m pip wheel --no-build-isolation --no-index .\n"
                   "python3 -m zipfile -e fast-1.0-cp*.whl ../site"});

  const fs::path site = project.scratch / "site";
  EXPECT_EQ(output_of({.args = {"/usr/bin/python3", "-c",
                                "import fast\ntry: print(fast.half(8)); fast.half(7)\n"
                                "except ValueError as error: print(error)"},
                       .cwd = site}),
            "4\nodd\n");
  const fs::path module = files_under(site).back();
  EXPECT_TRUE(is_bolted(module)) << module;
  EXPECT_FALSE(has_section(module, ".symtab"));
}

} // namespace
} // namespace pgo_build::test
