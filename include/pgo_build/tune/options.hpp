// The table of what a search can change. A new option is one row of it.
#pragma once

#include "pgo_build/pipeline/document.hpp"

#include <functional>
#include <map>

namespace pgo_build {

/// How one candidate is built: a value for the key of each option.
using BuildSettings = std::map<std::string, std::string>;

/// What the baseline's build tells about the options that are worth trying.
struct BaselineFacts {
  std::string opt_level; ///< That of most compiles.
  bool takes_allocator = false;
  bool is_pie = false;
  bool can_link_cxx_statically = false;
  bool names_processor = false; ///< By -march.
};
PGO_BUILD_JSON(BaselineFacts, opt_level, takes_allocator, is_pie, can_link_cxx_statically,
               names_processor)

/// Without it a program may compute other results, so a project that has it anywhere keeps its
/// levels.
inline constexpr const char* fast_math_level = "-Ofast";

/// All that the table depends on.
struct TuneSubject {
  Document document;    ///< The user's own.
  std::string compiler; ///< The baseline's, by name.
  std::map<std::string, fs::path> other_compilers;
  Strings flags; ///< For compiles and links, which the user gave by any route.
  std::string default_lto = "project"; ///< What the user's PGO mode needs.
  bool sets_ipo = false;               ///< By an option of the build system's.
  bool is_release = true;
  BaselineFacts baseline;
};

struct TuneOption {
  struct Value {
    std::string candidate; ///< The name of the candidate that tries it.
    std::string value;
    /// Given the best settings so far. Without it, the value is always tried.
    std::function<bool(const BuildSettings&)> is_worth_trying;
  };

  std::string key;
  std::string release;               ///< Its value in the project's own build.
  std::optional<std::string> stated; ///< The user's value, which no candidate changes.
  std::vector<Value> values;         ///< Empty where it does not apply.
  /// Writes its value among `settings` into a document.
  std::function<void(const BuildSettings& settings, Document&)> patch;
  /// It starts from PGO and ThinLTO if the best candidate so far has neither.
  bool varies_recipe = false;
  std::string consent; ///< The word for --tune-allow, if it needs one.
  std::string offer;   ///< What that word would try.
};

/// In the order of their likely gain. Rows may share a key.
std::vector<TuneOption> tune_options(const TuneSubject& subject);

} // namespace pgo_build
