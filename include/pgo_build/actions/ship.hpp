// The last steps: strip what was chosen, and make it final/.
#pragma once

#include "pgo_build/actions/prefix.hpp"
#include "pgo_build/engine/action.hpp"

namespace pgo_build {

/// Makes the candidate that is verified, checked and published. Facts: a Prefix, and "variant".
struct Prepare {
  std::string variant;
  Prefix from;
  fs::path root;
  fs::path llvm_strip; ///< Empty: do not strip.
};

/// Replaces final/ in one step. Files that someone else put there stay.
struct Publish {
  Prefix from;
  fs::path final_folder;
  fs::path work; ///< A private folder on the same disk.
};

std::unique_ptr<Action> make_action(Prepare settings);
std::unique_ptr<Action> make_action(Publish settings);

} // namespace pgo_build
