// Step records as releases wrote them.
#include "harness/scratch.hpp"
#include "pgo_build/engine/record.hpp"

#include <gtest/gtest.h>

namespace pgo_build::test {
namespace {

constexpr std::string_view record_without_costs = R"({
  "checksum": "99b0db5ef193a06c4a61ca27b5ab4911",
  "record": {
    "digest": "2985ed8400630004c7b9ebaecb12a288",
    "facts": {},
    "finished": true,
    "inputs": {
      "/tmp/out/.pgo-build/caches/profile_runtime.c": "#9284735c37d64d2d03776fef33224ade",
      "the command": "=/usr/bin/clang-19 -O2 -fPIC -w -c profile_runtime.c -o /tmp/out/.pgo-build/profile_runtime.o in /tmp/out/.pgo-build/caches",
      "the compiler": "#f4a0031159582dca541e3014a8fd68cb",
      "the out folder's path": "#/tmp/out"
    },
    "outputs": {
      "/tmp/out/.pgo-build/profile_runtime.o": "2948c702de9af7e8d418420f24ce098c"
    },
    "released": false,
    "sources": {},
    "warnings": []
  },
  "version": 1
})";

TEST(Record, OneWithoutCostsOpensWhole) {
  const Scratch scratch;
  scratch.write("step.json", record_without_costs);
  const Record record = RecordStore(scratch.path()).load("step").value_or(Record());
  EXPECT_TRUE(record.finished);
  EXPECT_EQ(record.digest, "2985ed8400630004c7b9ebaecb12a288");
  EXPECT_EQ(record.inputs.size(), 4);
  EXPECT_EQ(record.outputs.size(), 1);
  EXPECT_EQ(record.spent.wall_seconds, 0);
}

} // namespace
} // namespace pgo_build::test
