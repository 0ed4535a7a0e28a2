// The real ccache, sccache and distcc, with servers that each test starts on loopback.
#include "workbench.hpp"

#include "pgo_build/support/error.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

namespace pgo_build::test {
namespace {

/// A server on a free port of 127.0.0.1. It ends with this object.
class LoopbackServer {
public:
  explicit LoopbackServer(const std::function<Command(const std::string& port)>& command_for) {
    choose_port();
    std::string& log = log_;
    process_.emplace(command_for(port()),
                     ProcessOptions{.on_output = [&log](std::string_view text) { log += text; }});
    while (::connect(new_socket().get(), address(), sizeof address_) != 0)
      if (process_->wait_for(Seconds(0.02)))
        throw std::runtime_error("the server ended: " + log_);
  }

  [[nodiscard]] std::string port() const { return std::to_string(ntohs(address_.sin_port)); }

private:
  static Descriptor new_socket() { return Descriptor(::socket(AF_INET, SOCK_STREAM, 0)); }
  sockaddr* address() { return reinterpret_cast<sockaddr*>(&address_); }

  void choose_port() {
    const Descriptor socket = new_socket();
    socklen_t size = sizeof address_;
    if (::bind(socket.get(), address(), size) != 0 ||
        ::getsockname(socket.get(), address(), &size) != 0)
      throw system_failure("cannot find a free port");
  }

  sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  std::string log_;
  std::optional<Process> process_;
};

class UserLauncher : public Workbench {
protected:
  UserLauncher() {
    env["CCACHE_DIR"] = scratch / "ccache";
    env["CCACHE_CONFIGPATH"] = scratch.write("ccache.conf", "");
  }

  /// Checks the object and the notes against a compile without the launcher, for two profiles that
  /// take turns under one name. Returns the outcomes.
  Strings follow_changing_profile(const std::string& flag) {
    if (profiles_.empty())
      profiles_ = {read_file(train()), read_file(train({"other"}))};
    const Strings flags{flag + (scratch / "current.profdata").string()};
    Command plain = launcher_command("optimized", flags);
    std::erase_if(plain.args, [](const std::string& word) { return word.starts_with("--via="); });
    plain.env["PGO_BUILD_CC_CACHE"] = "";
    scratch.write("current.profdata", profiles_[0]);
    const std::string notes = run(plain).notes;
    EXPECT_THAT(notes, testing::HasSubstr(" main\n"));
    Strings outcomes;
    for (const std::size_t turn : {0U, 1U, 0U}) {
      scratch.write("current.profdata", profiles_[turn]);
      const CompileOutput output = compare("optimized", flags);
      EXPECT_EQ(output.notes, notes);
      outcomes.push_back(output.outcome);
    }
    return outcomes;
  }

private:
  Strings profiles_;
};

TEST_F(UserLauncher, CcacheStoresObjectsAndItsMissesShareTheParse) {
  via = {"env", "X=1", "ccache"};
  EXPECT_EQ(outcome("instrumented", {"-fprofile-generate"}), "parsed");
  EXPECT_EQ(outcome("instrumented", {"-fprofile-generate"}), "direct ccache-hit");
  for (const char* flag : {"-fprofile-use=", "-fprofile-instr-use="})
    EXPECT_EQ(follow_changing_profile(flag), (Strings{"reused", "reused", "direct ccache-hit"}));
}

TEST_F(UserLauncher, CcacheHitsFromAnotherCheckout) {
  via = {"ccache"};
  const std::string profile = read_file(train());
  Strings outcomes;
  for (const std::string checkout : {"first", "second"}) {
    env["CCACHE_BASEDIR"] = scratch / checkout;
    source = scratch.write(checkout + "/main.cpp", sample_program);
    const std::string use =
        "-fprofile-use=" + scratch.write(checkout + "/p.prof", profile).string();
    outcomes.push_back(run(launcher_command(checkout + "/one", {"-fprofile-generate"})).outcome);
    const CompileOutput optimized = run(launcher_command(checkout + "/two", {use}));
    EXPECT_THAT(optimized.notes, testing::HasSubstr(" main\n"));
    outcomes.push_back(optimized.outcome);
  }
  EXPECT_EQ(outcomes, (Strings{"parsed", "reused", "direct ccache-hit", "direct ccache-hit"}));
}

TEST_F(UserLauncher, ModulesAsCMakeBuildsThemNeverGoStale) {
  via = {"ccache"};
  const auto with_map = [&](const std::string& name, const std::string& text,
                            const std::string& map) {
    source = scratch.write("src/" + name, text);
    return outcome("stage", {"-std=c++20", "@" + scratch.write("stage/modmap", map).string()});
  };
  EXPECT_EQ(with_map("scanned.cpp", "int plain;\n", ""), "parsed");
  for (const std::string value : {"1", "2"}) {
    EXPECT_EQ(with_map("m.cpp", "export module m;\nexport constexpr int value = " + value + ";\n",
                       "-x c++-module\n-fmodule-output=m.pcm\n"),
              "direct other-language");
    EXPECT_EQ(with_map("user.cpp", "import m;\nint copy = value;\n", "-fmodule-file=m=m.pcm\n"),
              "direct flag:-fmodule-file");
  }
}

TEST_F(UserLauncher, CcacheKeepsItsOwnPrefixCommand) {
  const fs::path prefix = scratch.write("prefix", "#!/bin/sh\ntouch ../ran\nexec \"$@\"\n");
  fs::permissions(prefix, fs::perms::owner_all);
  scratch.write("ccache.conf", "prefix_command = " + prefix.string() + "\n");
  via = {"ccache"};
  EXPECT_EQ(outcome("stage"), "direct launcher");
  EXPECT_TRUE(fs::exists(scratch / "ran"));
}

TEST_F(UserLauncher, SccacheFollowsTheProfile) {
  env["SCCACHE_DIR"] = scratch / "sccache";
  env["SCCACHE_CONF"] = scratch.write("sccache.toml", "");
  const LoopbackServer server([&](const std::string& port) {
    env["SCCACHE_SERVER_PORT"] = port;
    return Command{.args = {"env", "SCCACHE_START_SERVER=1", "SCCACHE_NO_DAEMON=1", "sccache"},
                   .env = env};
  });
  via = {"sccache"};
  EXPECT_EQ(outcome("instrumented", {"-fprofile-generate"}), "direct launcher");
  for (const char* flag : {"-fprofile-use=", "-fprofile-instr-use="})
    EXPECT_THAT(follow_changing_profile(flag), testing::Each("direct launcher"));
  EXPECT_THAT(output_of({.args = {"sccache", "--show-stats"}, .env = env}),
              testing::ContainsRegex("Cache hits +[1-9]"));
}

class Distcc : public UserLauncher {
protected:
  Distcc() {
    // Started by root, distccd becomes another user, who must reach the profile and the log.
    fs::permissions(scratch.path(), fs::perms::others_exec | fs::perms::group_exec,
                    fs::perm_options::add);
    scratch.write("include/value.h", "#if defined __LLVM_INSTR_PROFILE_GENERATE\n#define VALUE 3\n"
                                     "#elif defined __LLVM_INSTR_PROFILE_USE\n#define VALUE 5\n"
                                     "#else\n#define VALUE 7\n#endif\n");
    fs::create_directory(scratch / "distcc");
    env["DISTCC_DIR"] = scratch / "distcc";
    env["DISTCC_FALLBACK"] = "0";
    via = {"distcc"};
    for (std::size_t i = 0; i < workers.size(); ++i) {
      workers[i].emplace([&](const std::string& port) { return worker_command(i, port); });
      env["DISTCC_HOSTS"] += "127.0.0.1:" + workers[i]->port() + "/1 ";
    }
  }

  Command worker_command(std::size_t worker, const std::string& port) const {
    const fs::path log = scratch.write("log" + std::to_string(worker), "");
    fs::permissions(log, fs::perms::all);
    const fs::path compilers = scratch.write("compilers", llvm_tool(19, driver).string() + "\n");
    return {.args = {"distccd", "--daemon", "--no-detach", "--listen", "127.0.0.1", "--allow",
                     "127.0.0.1", "--port", port, "--jobs", "1", "--log-level", "info",
                     "--log-file", log},
            .env = {{"DISTCC_CMDLIST", compilers}}};
  }

  /// A worker logs each job before it starts the compiler.
  std::size_t compiles_on(std::size_t worker) const {
    std::size_t count = 0;
    for_each_line(scratch / ("log" + std::to_string(worker)), [&](std::string_view line) {
      count += contains(line, "compile from main.cpp") ? 1 : 0;
    });
    return count;
  }

  std::array<std::optional<LoopbackServer>, 2> workers;
};

TEST_F(Distcc, EveryStageCompilesOnTheWorkers) {
  const std::string use = "-fprofile-use=../" + fs::path(train()).filename().string();
  const std::vector<Strings> stages{{"-fprofile-generate"},
                                    {"-fprofile-generate=/raw", "-fprofile-update=atomic",
                                     "-Xclang", "-mllvm", "-Xclang", "-vp-counters-per-site=6"},
                                    {use, "-fcs-profile-generate=/raw"},
                                    {use, "-flto=thin"}};
  for (const Strings& flags : stages)
    EXPECT_EQ(outcome("stage", flags), "direct distributed");
  EXPECT_THAT(follow_changing_profile("-fprofile-use="), testing::Each("direct distributed"));
  EXPECT_EQ(compiles_on(0) + compiles_on(1), stages.size() + 3);
}

TEST_F(Distcc, BehindCcacheOnlyMissesTravel) {
  via = {"ccache"};
  env["CCACHE_PREFIX"] = "distcc";
  EXPECT_EQ(outcome("instrumented", {"-fprofile-generate"}), "direct distributed");
  EXPECT_THAT(follow_changing_profile("-fprofile-use="), testing::Each("direct distributed"));
  EXPECT_EQ(compiles_on(0) + compiles_on(1), 3U);
}

TEST_F(Distcc, AWorkerLostHalfwayChangesNoResult) {
  env["DISTCC_FALLBACK"] = "1";
  const Strings flags{"-fprofile-use=" + train()};
  const CompileOutput expected = compare("optimized", flags);
  const std::size_t lost = compiles_on(0) == 1 ? 0 : 1;
  ASSERT_EQ(compiles_on(lost), 1U);
  workers[lost].reset();
  for (int compile = 0; compile < 2; ++compile) {
    const CompileOutput output = run(launcher_command("optimized", flags));
    EXPECT_TRUE(output.object == expected.object) << output.errors;
    EXPECT_EQ(output.notes, expected.notes);
  }
  EXPECT_GE(compiles_on(1 - lost), 1U);
}

} // namespace
} // namespace pgo_build::test
