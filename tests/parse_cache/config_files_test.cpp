// A clang that reads a configuration file keeps the parse cache, and never gets a stale parse.
#include "workbench.hpp"

namespace pgo_build::test {
namespace {

class ConfigFiles : public Workbench {
protected:
  ConfigFiles() { scratch.write("include/value.h", "#ifndef VALUE\n#define VALUE 7\n#endif\n"); }

  /// As if clang had been built to look in etc/.
  [[nodiscard]] std::string build(const std::string& stage) const {
    return outcome(stage, {"--config-system-dir=" + (scratch / "etc").string()});
  }
};

TEST_F(ConfigFiles, ThoseOfDistributionsShareTheParse) {
  scratch.write("etc/clang++.cfg", "# A comment with -ffast-math\n"
                                   "--gcc-triple=x86_64-linux-gnu -gdwarf-4 \\\n -g0\n"
                                   "-Wl,--build-id=sha1 $-Wl,-rpath,<CFGDIR>/../lib\n"
                                   "-isystem <CFGDIR>/../include\n");
  version = 22;
  EXPECT_EQ(build("one"), "parsed");
  EXPECT_EQ(build("two"), "reused");
}

TEST_F(ConfigFiles, EveryChangeIsNoticed) {
  EXPECT_EQ(build("stage"), "parsed");
  scratch.write("etc/clang++.cfg", "-DVALUE=1\n");
  EXPECT_EQ(build("stage"), "parsed");
  scratch.write("etc/clang++.cfg", "@more/flags\n");
  for (const char* flags : {"-DVALUE=2\n", "-DVALUE=3\n"}) {
    scratch.write("etc/more/flags", flags);
    EXPECT_EQ(build("stage"), "parsed");
  }
  EXPECT_EQ(build("stage"), "reused");
  fs::remove(scratch / "etc/clang++.cfg");
  EXPECT_EQ(build("stage"), "parsed");
}

TEST_F(ConfigFiles, AFlagThatTheHalvesCannotTakeIsCompiledDirectly) {
  for (const char* flag : {"-ffast-math", "-march=native", "-flto", "-DWHEN=__DATE__"}) {
    scratch.write("etc/clang++.cfg", flag);
    EXPECT_EQ(build("stage"), "direct config-file") << flag;
  }
  scratch.write("etc/clang++.cfg", "-fPIC");
  EXPECT_EQ(build("stage"), "parsed");
}

} // namespace
} // namespace pgo_build::test
