// Whose fault an exception is said to be.
#include "pgo_build/support/error.hpp"
#include "pgo_build/support/runner.hpp"

#include <gmock/gmock.h>

namespace pgo_build::test {
namespace {

Error::Kind kind_of_failure(const std::string& line) {
  try {
    Runner().check({.args = {"sh", "-c", line}}, "mend it");
  } catch (const Error& error) {
    return error.kind;
  }
  throw std::logic_error(line + " succeeded");
}

TEST(Errors, OneOfOurOwnLogicSaysThatItIsABug) {
  const Error error = as_error(std::out_of_range("map::at")).prefixed("a.build: ");
  EXPECT_EQ(error.kind, Error::Kind::Bug);
  EXPECT_THAT(error.render(), testing::StartsWith("a.build: this is a bug in pgo-build: map::at\n"
                                                  "  fix: report it"));
  EXPECT_EQ(as_error(std::system_error(EACCES, std::generic_category())).kind, Error::Kind::Other);
  EXPECT_EQ(as_error(std::bad_alloc()).kind, Error::Kind::Other);
}

TEST(Errors, ACommandIsAtFaultUnlessTheMachineRanOut) {
  EXPECT_EQ(kind_of_failure("exit 1"), Error::Kind::CommandFailed);
  EXPECT_EQ(kind_of_failure("echo No space left on device; exit 1"), Error::Kind::OutOfRoom);
  EXPECT_EQ(kind_of_failure("kill -9 $$"), Error::Kind::OutOfRoom);
}

} // namespace
} // namespace pgo_build::test
