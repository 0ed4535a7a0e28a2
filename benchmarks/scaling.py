#!/usr/bin/env python3
"""Shows how pgo-build's time and disk grow with the number of files.

Writes a project of small C++ files, and one ten times as large. The files compile in no time, so
that whatever pgo-build adds stands out. Each figure is for one file, and should not rise.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from arguments import program
from cpu_time import wait_timed


def write_project(folder: Path, count: int) -> None:
    folder.mkdir()
    numbers = range(count)
    for i in numbers:
        (folder / f"part{i}.hpp").write_text(f"unsigned part{i}(unsigned);\n")
        (folder / f"part{i}.cpp").write_text(
            f'#include "part{i}.hpp"\n'
            f"unsigned part{i}(unsigned x) {{ return x % 3 ? x * {i} + 1 : x / 3; }}\n")
    (folder / "main.cpp").write_text(
        "".join(f'#include "part{i}.hpp"\n' for i in numbers)
        + "unsigned (*parts[])(unsigned) = {" + ",".join(f"part{i}" for i in numbers) + "};\n"
        + "int main(int argc, char**) { for (int i = 0; i < 10000 * argc; ++i)\n"
        + "  for (auto part : parts) part(i); }\n")
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(parts CXX)\n"
        "file(GLOB sources *.cpp)\nadd_executable(app ${sources})\n")


def cpu_seconds(command: list[str]) -> float:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        status, seconds = wait_timed(process)
    if status != 0:
        sys.exit("error: pgo-build failed")
    return seconds


def kibibytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1024


def measure(options: argparse.Namespace, scratch: Path, count: int) -> list[float]:
    source, out = scratch / "source", scratch / "out"
    write_project(source, count)
    command = [options.program, "-q", f"--compiler={options.compiler}", f"--source-dir={source}",
               f"--out-dir={out}", "--target=app"]
    first = cpu_seconds(command + ["--train=${target:app}"])
    unchanged = cpu_seconds(command + ["--train=${target:app}"])
    retrained = cpu_seconds(command + ["--train=${target:app} again"])
    if json.loads((out / "report.json").read_bytes())["parse_cache"]["reused"] < count:
        sys.exit("error: the run with a new profile did not use the parse cache; choose a clang")
    totals = [1000 * first, 1000 * retrained, 1000 * unchanged,
              kibibytes(out / ".pgo-build/parse-cache"), kibibytes(out)]
    return [total / count for total in totals]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=200, help="of the smaller project")
    parser.add_argument("--compiler", type=program, default="clang-19")
    parser.add_argument("--program", type=program, default="pgo-build", help="its name or path")
    options = parser.parse_args()
    if options.files < 1:
        parser.error("--files must be at least 1")
    print("| Files | First run, ms | New profile, ms | No change, ms | Parse cache, KiB "
          "| Out folder, KiB |\n" + "|---" * 6 + "|")
    for count in (options.files, 10 * options.files):
        with tempfile.TemporaryDirectory(prefix="scaling-") as scratch:
            cells = [f"{figure:.1f}" for figure in measure(options, Path(scratch), count)]
        print(f"| {count} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
