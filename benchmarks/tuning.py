#!/usr/bin/env python3
"""Compares --tune --tune-allow all with --lto=thin --bolt=auto, on any list of projects.

Each project needs a pipeline file with benchmarks, best on other input than its training, and
without "pgo", "lto" or "bolt", which a search would leave as they are. Both runs start from
nothing, and each times its result against the same Release build. Prints a Markdown table.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from arguments import new_folder, program
from cpu_time import run


@dataclass
class Result:
    """What one run of pgo-build shipped, and what that cost."""

    ratio: float  # The speedup over Release, with its 95% interval.
    low: float
    high: float
    cpu_seconds: float  # Without the timing of benchmarks.
    changes: str  # The settings that differ from Release.

    def __str__(self) -> str:
        return f"{self.ratio:.2f}x ({self.low:.2f} to {self.high:.2f})"


def build(options: argparse.Namespace, pipeline: Path, out: Path, flags: list[str]) -> Result:
    out.mkdir(parents=True)
    total = run([options.program, "--pipeline", str(pipeline), "--out-dir", str(out / "out"),
                 *options.flag, *flags], out)
    report = json.loads((out / "out/report.json").read_bytes())
    variants = {variant["name"]: variant for variant in report["variants"]}
    shipped = variants[report["shipped"]]
    if "speedup" not in shipped:
        raise SystemExit(f"error: {pipeline} has no benchmark that gave a time")
    timing = sum(step["cpu_seconds"] for step in report["steps"]
                 if step["id"].startswith("benchmark.") or step["id"].endswith(".benchmark"))
    changes = [f"{key} {value}" for key, value in shipped["settings"].items()
               if value != variants["baseline"]["settings"].get(key)]
    speedup = shipped["speedup"]
    return Result(speedup["ratio"], speedup["low"], speedup["high"], total - timing,
                  ", ".join(changes) or "the Release build")


def parse_options() -> argparse.Namespace:
    def pipeline_file(text: str) -> Path:
        path = Path(text).resolve()
        file = path / "pgo-build.json" if path.is_dir() else path
        if not file.is_file():
            raise argparse.ArgumentTypeError(f"{file} does not exist")
        return file

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=new_folder, help="a new folder for all the builds")
    parser.add_argument("projects", type=pipeline_file, nargs="+", metavar="project",
                        help="a pipeline file, or a folder with a pgo-build.json")
    parser.add_argument("--flag", action="append", default=[], help="for both runs of pgo-build")
    parser.add_argument("--allow", default="all", help="for --tune-allow; may be empty")
    parser.add_argument("--tune-time", help="for the search, in seconds")
    parser.add_argument("--program", type=program, default="pgo-build", help="its name or path")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    search = ["--tune", *([f"--tune-allow={options.allow}"] if options.allow else []),
              *([f"--tune-time={options.tune_time}"] if options.tune_time else [])]
    print("| Project | ThinLTO, PGO and BOLT | Tuned | Tuned over that | CPU time | Winner |")
    print("|---|---|---|---|---|---|", flush=True)
    rows = []
    for number, pipeline in enumerate(options.projects, 1):
        name = pipeline.parent.name if pipeline.name == "pgo-build.json" else pipeline.stem
        folder = options.work / f"{number}-{name}"
        usual = build(options, pipeline, folder / "usual", ["--lto=thin", "--bolt=auto"])
        tuned = build(options, pipeline, folder / "tuned", search)
        rows.append((usual.ratio, tuned.ratio, tuned.ratio / usual.ratio,
                     tuned.cpu_seconds / usual.cpu_seconds))
        print(f"| {name} | {usual} | {tuned} | {rows[-1][2]:.2f}x | {rows[-1][3]:.1f} "
              f"| {tuned.changes} |", flush=True)
    means = [geometric_mean(column) for column in zip(*rows)]
    print("| Geometric mean | {:.2f}x | {:.2f}x | {:.2f}x | {:.1f} | |".format(*means))


if __name__ == "__main__":
    main()
