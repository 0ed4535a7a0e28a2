// Changes to single targets' flags, through the variables of caches/stage-flags.cmake.
#pragma once

#include "pgo_build/build/workarounds.hpp"

namespace pgo_build {

/// The arguments that let a new cache keep those changes.
Strings workaround_definitions(const fs::path& tree);

class CmakeTargetFlags final : public TargetFlags {
public:
  CmakeTargetFlags(fs::path tree, StepContext& context);

  [[nodiscard]] Strings stage_words() const override { return stage_words_; }
  bool leave_out(const Strings& words, const Strings& targets) override;
  bool uninstrument(const Strings& words, const Strings& targets) override;
  bool link_last(const Strings& words, const std::string& target) override;
  bool keep_in_links(const Strings& words, const Strings& targets) override;

private:
  /// The definition that adds to a variable's words.
  [[nodiscard]] std::string extended(const std::string& name, const Strings& more) const;
  bool define(const Strings& definitions);

  StepContext& context_;
  Strings stage_words_;
};

} // namespace pgo_build
