// Stories that must hold whatever builds the project. Each test program instantiates them once:
//   INSTANTIATE_TEST_SUITE_P(With, AnyBuilder, each_builder(), builder_name);
#pragma once

#include "harness/project.hpp"

#include <gtest/gtest.h>

namespace pgo_build::test {

class AnyBuilder : public testing::TestWithParam<Builder> {};

inline auto each_builder() {
  return testing::Values(Builder::Cmake, Builder::Meson, Builder::Make);
}

inline std::string builder_name(const testing::TestParamInfo<Builder>& info) {
  return Strings{"CMake", "Meson", "Makefile"}.at(static_cast<std::size_t>(info.param));
}

} // namespace pgo_build::test
