// A project for the tests of the search.
#pragma once

#include "pgo_build/tune/options.hpp"

namespace pgo_build::test {

/// Every option applies to it, and its user has stated none.
inline TuneSubject open_subject() {
  return {.document = {{{"targets", Strings{"app"}}, {"train", Keys::array()}}, "/base"},
          .compiler = "clang 22",
          .other_compilers = {{"gcc 12", "/bin/gcc"}},
          .baseline = {.opt_level = "-O3",
                       .takes_allocator = true,
                       .is_pie = true,
                       .can_link_cxx_statically = true}};
}

} // namespace pgo_build::test
