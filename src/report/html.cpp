// Escaping, and the pieces of markup that the page's sections share.
#include "pgo_build/report/html.hpp"

#include "pgo_build/report/display.hpp"

#include <algorithm>
#include <cctype>

namespace pgo_build {

Html::Html(std::string_view text) {
  for (const char letter : printable_lines(text)) {
    if (contains("&<>\"'", std::string_view(&letter, 1)))
      markup_ += fmt::format("&#{};", static_cast<int>(letter));
    else
      markup_ += letter;
  }
}

Html html_section(std::string_view id, std::string_view title, std::string_view caption,
                  const Html& body) {
  if (body.empty())
    return {};
  return Html::format("<section id='{}'><h2>{}</h2><p class='caption'>{}</p>\n{}</section>\n", id,
                      title, caption, body);
}

void HtmlTable::add(std::vector<Html> cells, std::string_view kind) {
  cells.resize(columns_.size());
  rows_.emplace_back(kind, std::move(cells));
}

Html HtmlTable::html() const {
  if (rows_.empty())
    return {};
  Html headings;
  std::vector<Html> lines(rows_.size());
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (std::ranges::all_of(rows_, [&](const auto& row) { return row.second[i].empty(); }))
      continue;
    const Column& column = columns_[i];
    headings += Html::format("<th class='{}'>{}</th>", column.kind, column.heading);
    for (std::size_t row = 0; row < rows_.size(); ++row)
      lines[row] += Html::format("<td class='{}' data-label='{}'>{}</td>", column.kind,
                                 column.heading, rows_[row].second[i]);
  }
  Html body;
  for (std::size_t row = 0; row < rows_.size(); ++row)
    body += Html::format("<tr class='{}'>{}</tr>\n", rows_[row].first, lines[row]);
  return Html::format("<table><thead><tr>{}</tr></thead>\n{}</table>\n", headings, body);
}

Html html_log_link(const StepResult& step, std::string_view text) {
  std::error_code absent;
  if (step.log.empty() || step.status == StepStatus::Skipped ||
      fs::file_size(step.log, absent) == 0)
    return Html(text);
  std::string address;
  for (const char letter : (step.log.parent_path().filename() / step.log.filename()).string()) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
        contains("/._-", std::string_view(&letter, 1)))
      address += letter;
    else
      address += "%" + to_hex({&letter, 1});
  }
  return Html::format("<a href='{}'>{}</a>", address, text);
}

Html html_bar(double fraction) {
  return Html::format("<div class='track'>{}</div>", html_mark("bar", 0, fraction));
}

Html html_mark(std::string_view kind, double from, double to) {
  const auto percent = [](double fraction) {
    return fmt::format("{:.2f}%", fraction > 0 ? std::min(fraction, 1.0) * 100 : 0);
  };
  return Html::format("<i class='{}' style='left:{};width:{}'></i>", kind, percent(from),
                      percent(to - from));
}

} // namespace pgo_build
