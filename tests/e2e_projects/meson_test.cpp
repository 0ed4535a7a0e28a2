// Meson projects, as people write them.
#include "harness/shipped.hpp"
#include "pgo_build/support/elf.hpp"

#include <elf.h>

namespace pgo_build::test {
namespace {

TEST(Meson, ASubprojectGetsItsOptionsTheProfileAndTheParseCache) {
  const Project project(Builder::Meson);
  project.edit("main.c", " { return value * value + 3; }", ";");
  project.write("subprojects/work/meson_options.txt",
                "option('a', type: 'integer', value: 0)\noption('b', type: 'integer', value: 0)\n");
  project.write("subprojects/work/meson.build", R"(project('work', 'cpp')
    library = static_library('work', 'work.cpp', cpp_args: '-DADD=@0@'.format(get_option('a') + get_option('b'))))");
  project.write("subprojects/work/work.cpp",
                "extern \"C\" unsigned work(unsigned v) { return v * v + ADD; }\n");
  project.meson(
      R"(app = executable('app', 'main.c', link_with: subproject('work').get_variable('library'), install: true)
    test('loop', app, args: '1000')
    install_data('main.c', install_dir: 'share'))");
  project.pipeline(R"({"train": [{"test": []}], "check_targets": ["test"]})");
  const Ran ran = project.succeed({"-D", "work:a=1", "-D", "work:b=2", "--bolt=instrument"});
  EXPECT_EQ(ran.warnings(), "");
  EXPECT_EQ(ran.report["profile_applied"], 1.0);
  EXPECT_EQ(ran.report["parse_cache"]["reused"], 1);
  EXPECT_EQ(project.count_of("work"), 1000);
  EXPECT_EQ(printed(project.out / "final/bin/app"), sum_for_1000);
  EXPECT_TRUE(fs::exists(project.out / "final/share/main.c"));
}

TEST(Meson, WhatItLacksIsRefusedBeforeAnyBuild) {
  const Project project(Builder::Meson);
  EXPECT_TRUE(ends_with(project.run({"--target=ap", "--train=true"}), 2, {"did you mean \"app\""}));
  EXPECT_TRUE(ends_with(project.run({"--check-target=test"}), 2, {"it has none"}));
  EXPECT_TRUE(ends_with(project.run({"--make-arg=V=1"}), 2, {"builds with meson"}));
  EXPECT_TRUE(ends_with(project.run({"--preset=release"}), 2, {"only for CMake"}));
  EXPECT_TRUE(ends_with(project.run({"--kind=make"}), 2, {"has no configure or makefile"}));
}

TEST(Meson, ACrossFileChoosesTheCompilerAndTheEmulator) {
  const Project project(Builder::Meson);
  project.write("arm.ini", R"([constants]
triple = 'aarch64-linux-gnu'
[binaries]
c = '/usr/bin' / triple + '-gcc'
exe_wrapper = ['qemu-aarch64',
               '-L', '/usr' / triple]
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'armv8'
endian = 'little'
)");
  const Ran ran = run_program({.args = {built_program("pgo-build"), "--out-dir", project.out,
                                        "--configure-arg=--cross-file=arm.ini"},
                               .cwd = project.source,
                               .env = project.env},
                              project.out);
  ASSERT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_EQ(ran.report["profile_applied"], 1.0);
  EXPECT_EQ(read_elf(project.out / "final/bin/app").machine, unsigned{EM_AARCH64});
}

TEST(Meson, TakesTheFlagsOfItsExportInABuildFolderOfAnyName) {
  const Project project(Builder::Meson);
  write_lopsided_program(project);
  project.succeed({"--compiler=gcc", "--export", project.source / "pgo"});
  output_of({.args = {"sh", "-c", R"sh(flags=$(sh pgo/flags.sh mine)
    CC=gcc CFLAGS=$flags LDFLAGS=$flags meson setup --buildtype=release mine && ninja -C mine)sh"},
             .cwd = project.source});
  EXPECT_EQ(instructions_of(project.source / "mine/app"),
            instructions_of(project.out / "final/bin/app"));
}

} // namespace
} // namespace pgo_build::test
