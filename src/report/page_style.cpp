// The style sheet of report.html.
#include "pgo_build/report/html.hpp"

namespace pgo_build {

std::string_view page_style() {
  return R"css(
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --line: #e2e5ea; --track: #f0f2f5; --text: #1b2029;
  --faint: #5d6675; --accent: #2f62d9; --muted: #a9b4c6;
  --good: #177a4b; --good-bar: #58c08d; --warn: #8f5c00; --bad: #c22f36;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1218; --card: #181c24; --line: #2a303c; --track: #20252f; --text: #e5e8ee;
    --faint: #98a2b3; --accent: #6f9bff; --muted: #4f5a6e;
    --good: #5fd39a; --good-bar: #278a5c; --warn: #e8b04a; --bad: #ff7d82;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); overflow-wrap: anywhere;
       font: 14px/1.45 system-ui, sans-serif; }
main { max-width: 1080px; margin: auto; padding: 32px 20px 48px; }
code, pre { font: 12.5px/1.5 ui-monospace, monospace; }
a { color: inherit; text-decoration-color: var(--muted); text-underline-offset: 2px; }
h1 { margin: 0; font-size: 26px; line-height: 1.2; letter-spacing: -.02em; }
h2 { margin: 0; font-size: 17px; }
small { display: block; color: var(--faint); font-size: 12px; font-weight: 400; }

.project { margin: 0 0 10px; color: var(--faint); }
.project b { margin-right: 4px; color: var(--text); }
.badge { padding: 1px 9px; border: 1px solid; border-radius: 99px; color: var(--accent);
         font-size: 12px; font-weight: 600; white-space: nowrap; }
.failed { color: var(--bad); font-weight: 600; }
.problem { color: var(--warn); }
#verdict, .figures div, section, #error { border: 1px solid var(--line); border-radius: 10px;
                                          background: var(--card); }
#verdict { margin-bottom: 12px; padding: 18px 20px; border-left: 6px solid var(--warn); }
#verdict.good { border-left-color: var(--good); }
#verdict.bad { border-left-color: var(--bad); }
#verdict p { margin: 8px 0 0; }
dl { display: flex; flex-wrap: wrap; gap: 12px; margin: 0; }
dt { color: var(--faint); font-size: 12px; }
dd { margin: 0; }
.figures div { flex: 1 1 auto; padding: 12px 20px; }
.figures dd { font-size: 17px; font-weight: 600; }
.origin { gap: 8px 28px; padding: 12px 20px 0; font-size: 13px; }
#error { margin: 0 0 12px; padding: 14px 20px; white-space: pre-wrap; }
nav { display: flex; flex-wrap: wrap; gap: 4px 18px; padding: 12px 20px 0; }
section { margin-top: 16px; padding: 18px 20px 14px; }
.caption { margin: 2px 0 10px; color: var(--faint); }
.warning { margin: 8px 0; padding-left: 12px; border-left: 3px solid var(--warn);
           white-space: pre-wrap; }

table { width: 100%; border-collapse: collapse; }
th, td { padding: 6px 8px; }
th:first-child, td:first-child { padding-left: 0; }
th:last-child, td:last-child { padding-right: 0; }
th { color: var(--faint); font-size: 12px; font-weight: 500; text-align: left; white-space: nowrap; }
td { border-top: 1px solid var(--line); }
.figure, .more { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
td.figure { font-weight: 600; }
.more { color: var(--faint); }
.status { text-align: left; }
.name { width: 30%; }
.function { width: 64%; }
.chart { width: 60%; }
#variants .chart, #timeline .chart { width: 40%; }
#variants .name { width: 24%; }
.detail td { padding-block: 2px 4px; border: 0; color: var(--faint); font-weight: 400; }
.detail .name { padding-left: 16px; }
#timeline td { padding-block: 4px; }
#timeline .name { position: relative; padding-left: 18px; }
.critical .name { font-weight: 600; }
.critical .name::before { content: "◆"; position: absolute; left: 0; color: var(--accent); }

.track { position: relative; height: 12px; border-radius: 3px; background: var(--track);
         print-color-adjust: exact; }
.track i { position: absolute; top: 0; bottom: 0; min-width: 2px; border-radius: 3px;
           background: var(--muted); }
.track .bar, .critical .track i { background: var(--accent); }
#timeline .track .earlier { border: 1.5px solid var(--accent); background: none; }
#lost .bar, #untrained .bar { background: var(--warn); }
#timeline .track .failed, .track .slower { background: var(--bad); }
.track.bare { height: 18px; background: none; }
.detail .track.bare { height: 10px; }
.track .faster { background: var(--good-bar); }
.track .even { top: -8px; bottom: -8px; z-index: 1; min-width: 1px; background: var(--faint); }
.track .interval { top: calc(50% - 4px); height: 8px; border: solid var(--text);
                   border-width: 0 1.5px; border-radius: 0;
                   background: linear-gradient(var(--text) 0 0) center / 100% 1.5px no-repeat; }

/* A row becomes lines: its name and main figure, its bar, then the other figures with labels. */
@media (max-width: 860px) {
  main { padding: 16px 10px 32px; }
  h1 { font-size: 21px; }
  #verdict, section, #error, .figures div, .origin { padding-inline: 14px; }
  table, tbody { display: block; }
  thead, td:empty { display: none; }
  tr { display: flex; flex-wrap: wrap; gap: 2px 14px; padding: 8px 0;
       border-top: 1px solid var(--line); }
  tr.detail { padding-top: 0; border: 0; }
  section tr td, .detail td, #timeline td { padding: 0; border: 0; }
  td.name { flex: 1 1 0; min-width: 55%; }
  td.figure { order: 1; }
  tr::before { content: ""; order: 2; width: 100%; }
  td.chart { order: 3; flex-basis: 100%; }
  td.more { order: 4; color: var(--text); font-size: 12px; }
  td.more::before { content: attr(data-label) " "; color: var(--faint); }
  .track { height: 8px; }
  .track .even { top: -2px; bottom: -2px; }
}
)css";
}

} // namespace pgo_build
