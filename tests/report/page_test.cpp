// report.html, as a real browser lays it out.
#include "harness/scratch.hpp"
#include "pgo_build/support/json.hpp"
#include "report/sample.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

namespace pgo_build::test {
namespace {

/// Loads each of `pages` in a frame, and leaves what it finds there as JSON between two markers.
constexpr std::string_view page_probe = R"js(
const inspect = page => {
  const all = selector => [...page.querySelectorAll(selector)];
  const extent = mark => {
    const [box, track] = [mark, mark.parentNode].map(node => node.getBoundingClientRect());
    return [box.left, box.right].map(x => Math.round(100 * (x - track.left) / track.width));
  };
  const box = node => node.getBoundingClientRect();
  const beside = (name, figure) => box(figure).left >= box(name).right - 1 &&
                                   box(figure).top < box(name).bottom;
  return {
    links: all('a').map(node => node.getAttribute('href')),
    verdict: page.querySelector('#verdict').innerText,
    figures: all('td.figure:not(:empty)').length,
    strays: all('td.figure:not(:empty)').filter(
      node => !beside(node.parentNode.firstChild, node)).map(node => node.parentNode.innerText),
    clipped: all('td, dd, h1').filter(node => box(node).right > page.documentElement.clientWidth ||
      node.scrollWidth > node.clientWidth + 1).map(node => node.innerText),
    title: page.title,
    text: page.body.innerText,
    sections: all('section').map(node => node.id),
    tags: [...new Set(all('*').map(node => node.localName))].sort(),
    attributes: [...new Set(all('*').flatMap(node => node.getAttributeNames()))].sort(),
    critical: all('.critical .name').map(node => node.firstChild.textContent),
    steps: all('#timeline .track i').map(extent),
    intervals: all('#variants .interval').map(extent),
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    brightness: Number(getComputedStyle(page.body).backgroundColor.match(/\d+/)[0])};
};
const frames = pages.map(({html, scheme, width}) => {
  const frame = Object.assign(document.createElement('iframe'), {srcdoc: html, width});
  frame.style.colorScheme = scheme;
  return document.body.appendChild(frame);
});
onload = () => {
  const escape = letter => '\\u' + letter.charCodeAt(0).toString(16).padStart(4, '0');
  const found = JSON.stringify(frames.map(frame => inspect(frame.contentDocument)));
  document.documentElement.textContent = '@@' + found.replace(/[<>&@]/g, escape) + '@@';
};
)js";

Json browser_page(const RunReport& report, const std::string& scheme = "light", int width = 1100) {
  return {{"html", render_html(report)}, {"scheme", scheme}, {"width", width}};
}

Json seen_in_browser(const std::vector<Json>& pages) {
  const Scratch scratch;
  scratch.write("probe.js", "const pages = " + to_text(Json(pages)) + std::string(page_probe));
  const fs::path probe = scratch.write(
      "probe.html", "<!DOCTYPE html><meta charset=utf-8><body><script src=probe.js></script>");
  Strings args = {"chromium",
                  "--headless",
                  "--disable-gpu",
                  "--disable-quic",
                  "--no-first-run",
                  "--disable-background-networking",
                  "--disable-component-update",
                  "--disable-sync",
                  "--host-resolver-rules=MAP * ~NOTFOUND",
                  "--user-data-dir=" + (scratch / "browser").string(),
                  "--dump-dom"};
  if (geteuid() == 0) // Chromium refuses to start as root with its sandbox.
    args.emplace_back("--no-sandbox");
  args.push_back("file://" + probe.string());
  return parse_json(split(output_of({.args = args}), '@').at(1));
}

void expect_text(const Json& page, const Strings& parts) {
  for (const std::string& part : parts)
    EXPECT_THAT(page["text"].get<std::string>(), testing::HasSubstr(part));
}

void expect_readable(const Json& page) {
  EXPECT_GT(page["figures"], 15);
  EXPECT_EQ(page["strays"], Json::array());
  EXPECT_EQ(page["clipped"], Json::array());
  EXPECT_EQ(page["overflows"], false);
}

TEST(Page, ShowsWhatARunHasAndNothingElseAtAnyWidth) {
  const Json seen =
      seen_in_browser({browser_page(full_report()),
                       browser_page({.status = "failed", .exit_code = 2, .error = "no compiler"}),
                       browser_page(full_report(), "light", 390),
                       browser_page(report_naming(std::string(300, 'w')), "light", 390)});
  const Json& full = seen[0];
  EXPECT_EQ(full["sections"],
            Json({"warnings", "variants", "bolt", "untrained", "uninstrumented", "unreachable",
                  "files", "timeline", "training", "hottest", "lost", "parse-cache"}));
  for (const Json& page : {full, seen[2]}) {
    expect_text(page,
                {"1.36x as fast", "1.28x to 1.34x", "75.0%", "app::parse(std::vector<int",
                 "1,204,000", "its control flow changed", "120 of 400", "-40.0%", "C source"});
    expect_text(page, {"2026-01-31 09:30:00 UTC", "01234567-dirty", "pgo-build --bolt=perf",
                       "93.0%", "escape(char)", "core/libcore.a", "the allocator",
                       "beat pgo at 1.04x", "250.0 ms", "30.0 MiB", "2.2 MiB", "glibc 2.34"});
    expect_readable(page);
  }
  expect_readable(seen[3]);
  EXPECT_EQ(full["critical"],
            Json({"instrumented.build", "train.parse", "optimized.build", "benchmark.unseen"}));
  EXPECT_EQ(full["steps"].front(), Json({0, 25}));
  EXPECT_EQ(full["steps"].back(), Json({50, 100}));
  EXPECT_EQ(full["intervals"].front(), Json({61, 74})); // 1.28 to 1.34, of 1 to 1.45 and margins.

  EXPECT_EQ(seen[1]["sections"], Json::array());
  expect_text(seen[1], {"failed with exit code 2", "no compiler"});
}

TEST(Page, ShowsTheCostOfEarlierRunsAndLeadsWithAFailure) {
  RunReport rerun = full_report();
  for (StepResult& step : rerun.steps)
    step = {.id = step.id,
            .status = StepStatus::Cached,
            .spent = {step.wall_seconds * 3,
                      {.cpu_seconds = step.wall_seconds * 5, .max_rss_bytes = 7}}};
  rerun.steps.front().status = StepStatus::Ran; // As a build that only repeated a command.
  const Error error = failure("ninja exited with 1", "", {"| a.c:1: error: expected ';'"});
  const Json seen =
      seen_in_browser({browser_page(rerun), browser_page(report_failing("train.a#b", error))});
  expect_text(seen[0], {"its cost is from an earlier run", "its cost includes earlier runs",
                        "1m 15s", "2m 05s"});
  EXPECT_EQ(seen[0]["steps"].front(), Json({0, 19})); // 60 of 321 seconds.
  EXPECT_THAT(
      seen[1]["verdict"].get<std::string>(),
      testing::StartsWith("Failed in train.a#b: nothing shipped\n\na.c:1: error: expected"));
  EXPECT_EQ(seen[1]["links"].front(), "logs/train.a%23b.log");
}

TEST(Page, KeepsHostileNamesAsTextInLightAndDark) {
  const std::string name = "'\"></title></pre><script>x()</script><img src=x onerror=x()>&lt{}";
  RunReport plain = full_report();
  plain.error = "an error";
  const Json seen =
      seen_in_browser({browser_page(plain), browser_page(report_naming(name), "dark"),
                       browser_page(report_naming(std::string(3000, 'w') + "\xff\x1b"))});
  EXPECT_EQ(seen[1]["title"], "pgo-build: " + name);
  expect_text(seen[1], {"Compiled directly: " + name, "Sampled event: " + name});
  EXPECT_EQ(seen[1]["tags"], seen[0]["tags"]);
  EXPECT_THAT(seen[1]["tags"].get<Strings>(), testing::Not(testing::Contains("script")));
  EXPECT_EQ(seen[1]["attributes"], Json({"charset", "class", "content", "data-label", "href",
                                         "http-equiv", "id", "lang", "name", "style", "title"}));
  EXPECT_GT(seen[0]["brightness"], 200);
  EXPECT_LT(seen[1]["brightness"], 50);

  expect_text(seen[2], {"w\\xff\\x1b"});
  EXPECT_EQ(seen[2]["overflows"], false);
}

} // namespace
} // namespace pgo_build::test
