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
  [[nodiscard]] bool empty() const { return markup_.empty(); }

private:
  std::string markup_;
};

/// A table that leaves out its blank columns. On a phone, each row becomes a few lines.
class HtmlTable {
public:
  struct Column {
    std::string heading;
    /// Its class: "name"; "figure", which stays beside the name; "chart"; or "more", which on a
    /// phone goes below with its heading.
    std::string kind;
  };

  explicit HtmlTable(std::vector<Column> columns) : columns_(std::move(columns)) {}
  /// Cells that are missing at the end are blank. `kind` is the row's class.
  void add(std::vector<Html> cells, std::string_view kind = "");
  /// Nothing if there is no row.
  [[nodiscard]] Html html() const;

private:
  std::vector<Column> columns_;
  std::vector<std::pair<std::string, std::vector<Html>>> rows_;
};

/// A titled card; nothing if `body` is empty.
Html html_section(std::string_view id, std::string_view title, std::string_view caption,
                  const Html& body);
/// `text` as a link to the step's log, by a path that holds wherever the out folder is copied.
Html html_log_link(const StepResult& step, std::string_view text);
/// A track that is filled up to `fraction`.
Html html_bar(double fraction);
/// A mark on a track, between two fractions of its width.
Html html_mark(std::string_view kind, double from, double to);

/// Parts of the page; nothing where the run has no data.
Html speedup_section(const RunReport& report);
Html missed_sections(const RunReport& report);
Html timeline_section(const RunReport& report);
Html profile_sections(const RunReport& report);

std::string_view page_style();

} // namespace pgo_build
