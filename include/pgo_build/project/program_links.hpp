// How the products that are programs are linked: their allocator, non-PIE, a static C++ library.
#pragma once

#include "pgo_build/build/stage.hpp"

namespace pgo_build {

/// What a built program says about the ways in which it can be linked.
struct ProgramFacts {
  std::string own_allocator;  ///< The file that defines malloc or operator new for it, if any.
  std::string other_cxx_user; ///< A library that it loads and that needs the shared C++ library.
  bool is_pie = false;
  bool loads_cxx = false;
};
PGO_BUILD_JSON(ProgramFacts, own_allocator, other_cxx_user, is_pie, loads_cxx)

/// By target, for those of `products` that are programs.
std::map<std::string, ProgramFacts> survey_programs(const BuiltTree& built, const Strings& products,
                                                    const Toolchain& compiler);

/// Adds the steps that look at a stage's finished links, and returns them.
using LinkChecks = std::function<StepIds(const Tree&)>;

/// Gives an optimized stage the links that the pipeline asks for. A missing allocator is bad input.
LinkChecks plan_program_links(Plan& plan, Stage& stage);

} // namespace pgo_build
