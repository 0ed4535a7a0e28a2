#include "pgo_build/project/llvm/smoke_tests.hpp"

#include "pgo_build/project/llvm/backends.hpp"
#include "pgo_build/project/llvm/distribution.hpp"
#include "pgo_build/project/llvm/variables.hpp"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace pgo_build {
namespace {

constexpr std::string_view c_program = R"(#include <stddef.h>
#include <stdio.h>
int main(int argc, char **argv) {
  size_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 9 * argc; ++i) sum += (size_t)i;
  return printf("%zu\n", sum + 6) < 0 || argv == NULL;
}
)";

constexpr std::string_view cxx_program = R"(#include <iostream>
#include <stdexcept>
#include <string>
#if defined(WANTS_LIBCXX) && !defined(_LIBCPP_VERSION)
#error these are not the headers of libc++
#endif
int main(int argc, char **) {
  try {
    throw std::runtime_error(std::to_string(42 * argc));
  } catch (const std::exception &error) {
    std::cout << error.what() << '\n';
  }
}
)";

constexpr std::string_view faulty_program = R"(#include <stdlib.h>
int main(int argc, char **argv) {
  int *volatile numbers = malloc(sizeof(int));
  numbers[argc] = 2147483647 + argc;
  return argv == NULL;
}
)";

constexpr std::string_view fuzzed_function = R"(#include <stddef.h>
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) { return size && *data == 1 ? -1 : 0; }
)";

constexpr const char* right_answer = "\n42\n";

/// How a program uses one part of the runtimes, and what it then prints.
struct RuntimeUse {
  const char* part;
  const char* args;
  const char* prints = right_answer;
};

constexpr std::array runtime_uses{
    RuntimeUse{"builtins", "--rtlib=compiler-rt --unwindlib=none main.c"},
    RuntimeUse{"profile", "-fprofile-generate main.c"},
    RuntimeUse{"libcxx", "-stdlib=libc++ -DWANTS_LIBCXX -pthread main.cpp"},
    RuntimeUse{"libunwind", "--rtlib=compiler-rt --unwindlib=libunwind -pthread main.cpp"},
    RuntimeUse{"asan", "-fsanitize=address faulty.c", "AddressSanitizer: heap-buffer-overflow"},
    RuntimeUse{"ubsan", "-fsanitize=undefined faulty.c", "runtime error: signed integer overflow"},
    RuntimeUse{"tsan", "-fsanitize=thread main.c"},
    RuntimeUse{"msan", "-fsanitize=memory main.c"},
    RuntimeUse{"fuzzer", "-fsanitize=fuzzer fuzzed.c", "Done 10 runs"},
    RuntimeUse{"openmp", "-fopenmp main.c"}};

struct SmokeTest {
  std::string subject;
  Commands commands;
  Paths needs; ///< It is left out if the user's choice of components lacks one of these.
  std::string prints = right_answer; ///< In each run of the program.
};

class SmokeTests {
public:
  SmokeTests(const LlvmSetup& setup, const fs::path& prefix, fs::path work)
      : tools_(llvm_toolchain_at(prefix, "")), work_(std::move(work)) {
    if (is_on(setup.user, "DEFAULT_SYSROOT"))
      host_flags_ = {"--sysroot=/"};
    if (const std::string triple = text_of(setup.user, "LLVM_DEFAULT_TARGET_TRIPLE");
        (!triple.empty() && !is_native(triple)) || lacks_default_runtimes(setup))
      host_flags_ = {"--target=" + host_triple(), "--sysroot=/", "-stdlib=libstdc++",
                     "--rtlib=libgcc", "--unwindlib=libgcc"};
    // clang gives a program no RPATH to the toolchain's own libc++ or libunwind.
    std::error_code absent;
    Strings folders{prefix / ("lib" + text_of(setup.user, "LLVM_LIBDIR_SUFFIX"))};
    for (const fs::path& folder : Paths(fs::directory_iterator(folders[0], absent), {}))
      if (is_native(folder.filename()))
        folders.push_back(folder);
    run_ = {.args = {"./program", "-runs=10"},
            .cwd = work_,
            .env = {{"LLVM_PROFILE_FILE", "raw"},
                    {"ASAN_OPTIONS", "exitcode=0:detect_leaks=0:symbolize=0"}}};
    append(folders, split(environment("LD_LIBRARY_PATH"), ':'));
    run_.env["LD_LIBRARY_PATH"] = join(folders, ":");
    add_tools();
    for (const TargetRuntimes& target : shipped_runtimes(setup))
      add_runtimes(target, contains(setup.pipeline.targets, "lld"));
  }

  std::vector<SmokeTest> all;

private:
  [[nodiscard]] Command build(const std::string& args, const Strings& flags) const {
    Command command{
        .args = {args.ends_with(".cpp") ? tools_.cxx : tools_.cc, "-O2", "-o", "program"},
        .cwd = work_};
    append(command.args, flags);
    append(command.args, split(args, ' '));
    return command;
  }

  [[nodiscard]] Command run(bool fuzzes = false) const {
    Command command = run_;
    command.args.resize(fuzzes ? 2 : 1);
    return command;
  }

  void add_tools() {
    for (const auto& [args, needs] :
         {std::pair("main.c", Paths{tools_.cc}),
          {"main.cpp", {tools_.cxx}},
          {"-fuse-ld=lld main.cpp", {tools_.cxx, tools_.lld}},
          {"-fuse-ld=lld -flto=thin main.cpp", {tools_.cxx, tools_.lld}}})
      all.push_back({"the compiler", {build(args, host_flags_), run()}, needs});
    SmokeTest binutils{"the binutils", {build("main.c", host_flags_)}};
    for (const char* line : {"llvm-ar rc all.a program", "llvm-ranlib all.a", "llvm-nm all.a",
                             "llvm-objdump -d program", "llvm-readelf -h program",
                             "llvm-objcopy program copy", "llvm-strip copy -o program"}) {
      Strings args = split(line, ' ');
      args[0] = binutils.needs.emplace_back(tools_.bin / args[0]);
      binutils.commands.push_back({.args = args, .cwd = work_});
    }
    binutils.commands.push_back(run());
    all.push_back(binutils);
  }

  void add_runtimes(const TargetRuntimes& target, bool has_lld) {
    const bool runs = target.triple.empty();
    Strings flags = runs ? host_flags_ : Strings{"--target=" + target.triple, "-fuse-ld=lld"};
    append(flags, target.flags);
    // Other systems need start-up files and linker scripts that only their users have.
    if (!runs && (!contains(target.triple, "linux") || !has_lld))
      return;
    for (const RuntimeUse& use : runtime_uses) {
      const std::string part = use.part;
      if (!contains(target.parts, part) ||
          (part == "libunwind" && !contains(target.parts, "builtins")))
        continue;
      SmokeTest test{runs ? part : part + " for " + target.triple,
                     {build(use.args, flags)},
                     {tools_.cc},
                     use.prints};
      if (runs)
        test.commands.push_back(run(part == "fuzzer"));
      all.push_back(test);
      if (runs && part == "profile")
        all.push_back({"llvm-profdata",
                       {{.args = {tools_.profdata, "merge", "raw", "-o", "merged"}, .cwd = work_},
                        build("-fprofile-use=merged main.c", flags),
                        run()},
                       {tools_.profdata}});
    }
  }

  Toolchain tools_;
  fs::path work_;
  Strings host_flags_; ///< They undo defaults that are for another machine.
  Command run_;
};

void run_smoke_test(const SmokeTest& test, StepContext& context) {
  const std::string fix = fmt::format(
      "the new toolchain failed in a trial of {}; check that LLVM_DISTRIBUTION_COMPONENTS names "
      "all that it needs, and that the target's C and C++ libraries are installed",
      test.subject);
  for (const Command& command : test.commands) {
    std::string printed = "\n";
    context.check(command, fix,
                  {.on_line = [&](std::string_view line) { printed.append(line).append("\n"); }});
    if (command.args[0] == "./program" && !contains(printed, test.prints))
      throw failure(
          fmt::format(R"(the new toolchain miscompiles: a program printed "{}", not "{}")",
                      trim(printed.substr(0, 200)), trim(test.prints)),
          "run again without --bolt, then without --lto, to find the stage at fault",
          {"built by: " + test.commands.front().to_shell()});
  }
}

} // namespace

Commands preview_toolchain_checks(const LlvmSetup& setup, const fs::path& prefix,
                                  const fs::path& work) {
  Commands commands;
  const SmokeTests tests(setup, prefix, work);
  for (const SmokeTest& test : tests.all)
    std::ranges::copy(test.commands, std::back_inserter(commands));
  return commands;
}

void verify_toolchain(const LlvmSetup& setup, const fs::path& prefix, const fs::path& work,
                      StepContext& context) {
  write_file(work / "main.c", c_program);
  write_file(work / "main.cpp", cxx_program);
  write_file(work / "faulty.c", faulty_program);
  write_file(work / "fuzzed.c", fuzzed_function);
  const SmokeTests tests(setup, prefix, work);
  for (const SmokeTest& test : tests.all) {
    const auto missing =
        std::ranges::find_if(test.needs, [](const fs::path& need) { return !fs::exists(need); });
    if (missing == test.needs.end())
      run_smoke_test(test, context);
    else if (test.subject == "the compiler")
      context.warn("final/ is not a whole toolchain, so only a part of it was verified");
    else
      context.log(fmt::format("no trial of {}, since {} is not shipped", test.subject,
                              missing->filename().string()));
  }
}

} // namespace pgo_build
