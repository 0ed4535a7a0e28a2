// Markup as a type of its own, so that no string reaches a page unescaped.
#pragma once

#include "pgo_build/report/run_report.hpp"

#include <fmt/format.h>

namespace pgo_build {

class Html {
public:
  Html() = default;
  /// Text, fit for an element or a quoted attribute.
  explicit Html(std::string_view text);

  /// Fills each `{}` of a literal. A string argument becomes text; Html stays markup.
  template <std::size_t Size, typename... Args>
  static Html format(const char (&pattern)[Size], const Args&... args) {
    Html html;
    html.markup_ = fmt::format(fmt::runtime(pattern), Html(args).markup_...);
    return html;
  }

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  [[nodiscard]] const std::string& markup() const { return markup_; }

private:
  std::string markup_;
};

/// A titled card; nothing if `body` is empty.
Html html_section(std::string_view id, std::string_view title, std::string_view caption,
                  const Html& body);
/// A table whose heading cells are `headings`; nothing if `rows` is empty.
Html html_table(const Html& headings, const Html& rows);
/// A mark on a track, between two fractions of its width.
Html html_mark(std::string_view kind, double from, double to);

/// The page's two charts; nothing where the run has no data.
Html speedup_section(const RunReport& report);
Html timeline_section(const RunReport& report);

std::string_view page_style();

} // namespace pgo_build
