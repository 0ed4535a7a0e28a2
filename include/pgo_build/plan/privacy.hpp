// What may stand in a file that is made to be shared: a report, origin.json, a manifest. A value
// may be a secret, so it is shown only where it is known to be harmless.
#pragma once

#include "pgo_build/plan/request.hpp"
#include "pgo_build/report/run_report.hpp"

namespace pgo_build {

inline constexpr const char* not_shown = "(not shown)";

/// Spells the out folder, the source folder, the rest of `checkout` and the home folder as ${out},
/// ${source} and ${home}.
std::string without_places(std::string text, const Request& request, const fs::path& checkout = {});

/// For a file that leaves this machine: the value with its places spelt so, or `not_shown`.
std::string shareable_value(const std::string& name, const std::string& value,
                            const Request& request, const fs::path& checkout = {});
/// The same for a workload's command; empty if it is not to be shown.
std::string shareable_command(const Workload& workload, const Request& request,
                              const fs::path& checkout);

/// The values of a run that are not known to be harmless.
class PrivateValues {
public:
  void add(const Request& request);
  void add(const Definitions& definitions);
  /// Those of a configure script or a build tool.
  void add_arguments(const Strings& args);
  void add_environment(const Environment& env);
  /// `base` is where its relative paths start.
  void add_command(const std::string& line, const fs::path& base);

  /// Without those values, wherever they stand: a tool's output may repeat them.
  [[nodiscard]] RunReport hide_in(RunReport report) const;

private:
  void add_text(const std::string& text, const std::string& before = "");
  [[nodiscard]] std::string hide_in(const std::string& text) const;

  /// Each with what replaces it. The longest comes first, since it may hold another.
  std::multimap<std::size_t, std::pair<std::string, std::string>, std::greater<>> texts_;
  bool has_command_ = false;
};

} // namespace pgo_build
