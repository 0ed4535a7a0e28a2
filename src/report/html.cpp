// Escaping, and the pieces of markup that the page's sections share.
#include "pgo_build/report/html.hpp"

#include "pgo_build/report/display.hpp"

#include <algorithm>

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
  if (body.markup().empty())
    return {};
  return Html::format("<section id='{}'><h2>{}</h2><p class='caption'>{}</p>\n{}</section>\n", id,
                      title, caption, body);
}

Html html_table(const Html& headings, const Html& rows) {
  if (rows.markup().empty())
    return {};
  return Html::format("<div class='scroll'><table><thead><tr>{}</thead>\n{}</table></div>\n",
                      headings, rows);
}

Html html_mark(std::string_view kind, double from, double to) {
  const auto percent = [](double fraction) {
    return fmt::format("{:.2f}%", fraction > 0 ? std::min(fraction, 1.0) * 100 : 0);
  };
  return Html::format("<i class='{}' style='left:{};width:{}'></i>", kind, percent(from),
                      percent(to - from));
}

} // namespace pgo_build
