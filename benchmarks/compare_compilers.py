#!/usr/bin/env python3
"""Times several builds of clang on your own projects, and checks that their objects are the same.

Draws C and C++ files from each build folder's compile_commands.json, and compiles each at -O2 and
at -O0 -g. In every round the compilers take turns on each file, in a new order. A speedup is the
first compiler's CPU time over another's, with a 95% interval. Nothing is written to the folders.
"""

import argparse
import hashlib
import math
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from arguments import program
from compile_database import Entry, read_entries
from cpu_time import wait_timed

LEVELS = {"-O2": ["-O2", "-g0"], "-O0 -g": ["-O0", "-g"]}
Compilers = dict[str, list[str]]


@dataclass
class Case:
    """One file at one level, and what each compiler made of it."""

    entry: Entry
    level: str
    seconds: dict[str, list[float]] = field(default_factory=dict)
    objects: dict[str, str] = field(default_factory=dict)

    @property
    def group(self) -> str:
        return f"{'C++' if self.entry.is_cxx else 'C'} {self.level}"


def compile_once(case: Case, name: str, compiler: list[str]) -> None:
    with tempfile.TemporaryDirectory(prefix="compare-compilers-") as scratch:
        output = Path(scratch) / "out.o"
        command = [*compiler, *case.entry.command[1:], *LEVELS[case.level], "-o", str(output)]
        with subprocess.Popen(command, cwd=case.entry.folder) as process:
            status, seconds = wait_timed(process)
        if status != 0:
            raise ValueError(f"{name} failed: {shlex.join(command)}")
        case.seconds.setdefault(name, []).append(seconds)
        case.objects[name] = hashlib.sha256(output.read_bytes()).hexdigest()


def run_round(case: Case, compilers: Compilers, together: bool) -> None:
    order = random.sample(list(compilers), len(compilers))
    with ThreadPoolExecutor(len(order) if together else 1) as pool:
        list(pool.map(lambda name: compile_once(case, name, compilers[name]), order))


def speedup(cases: list[Case], reference: str, name: str) -> str:
    """A ratio of sums. Its variance comes from how each file's pairs differ between rounds."""
    total = sum(sum(case.seconds[name]) for case in cases)
    ratio = sum(sum(case.seconds[reference]) for case in cases) / total
    variance = 0.0
    for case in cases:
        gaps = [a - ratio * b for a, b in zip(case.seconds[reference], case.seconds[name])]
        variance += len(gaps) * statistics.variance(gaps)
    return f"{ratio:.3f} ± {1.96 * math.sqrt(variance) / total:.3f}"


def print_table(cases: list[Case], names: list[str]) -> None:
    groups = {group: [case for case in cases if case.group == group]
              for group in sorted({case.group for case in cases})} | {"All": cases}
    print(f"| Against {names[0]} | " + " | ".join(groups) + " | Same objects |")
    print("|---" * (len(groups) + 2) + "|")
    for name in names[1:]:
        same = sum(case.objects[name] == case.objects[names[0]] for case in cases)
        cells = [speedup(members, names[0], name) for members in groups.values()]
        print(f"| {name} | " + " | ".join(cells) + f" | {same} of {len(cases)} |")


def draw_cases(options: argparse.Namespace) -> list[Case]:
    cases = []
    for build in options.builds:
        entries = [entry for entry in read_entries(build, options.match)
                   if entry.is_cxx or entry.source.endswith(".c")]
        if not entries:
            raise ValueError(f"no C or C++ file of {build} matches")
        drawn = random.Random(options.seed).sample(entries, min(options.count, len(entries)))
        cases += [Case(entry, level) for entry in drawn for level in LEVELS]
    return cases


def with_common_flags(compilers: Compilers) -> Compilers:
    """Debug information names the resource headers, so all compilers read the first one's."""
    first = next(iter(compilers.values()))
    resources = subprocess.run([*first, "-print-resource-dir"], stdout=subprocess.PIPE, text=True,
                               check=True).stdout.strip()
    flags = ["-resource-dir", resources, "-fno-ident", "-w"]
    return {name: command + flags for name, command in compilers.items()}


def warm_up(cases: list[Case], compilers: Compilers) -> None:
    """What wrote a program chose the size of its cached pages, and so a tenth of its speed."""
    for command in compilers.values():
        with open(command[0], "rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    for case in {case.group: case for case in cases}.values():
        run_round(Case(case.entry, case.level), compilers, together=False)


def named_compiler(text: str) -> tuple[str, list[str]]:
    name, _, command = text.partition("=")
    if not (words := shlex.split(command)):
        raise argparse.ArgumentTypeError(f"give NAME=COMMAND, not {text}")
    return name, [program(words[0]), *words[1:]]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", type=Path, nargs="+", help="folders with compile_commands.json")
    parser.add_argument("--compiler", type=named_compiler, action="append", required=True,
                        metavar="NAME=COMMAND", help="twice or more; the first is the reference")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20, help="the most files from each folder")
    parser.add_argument("--match", default="", help="draw only paths that this expression finds")
    parser.add_argument("--rounds", type=int, default=5)
    sharing = parser.add_mutually_exclusive_group()
    sharing.add_argument("--jobs", type=int, default=1)
    sharing.add_argument("--together", action="store_true",
                         help="run the compilers at once on one core, so that all meet the same "
                              "noise; for small differences")
    options = parser.parse_args()
    options.compilers = dict(options.compiler)
    if len(options.compilers) < 2:
        parser.error("give --compiler NAME=COMMAND twice or more, with different names")
    if options.count < 1 or options.jobs < 1 or options.rounds < 2:
        parser.error("--count and --jobs must be at least 1, and --rounds at least 2")
    return options


def main() -> int:
    options = parse_options()
    try:
        cases = draw_cases(options)
        compilers = with_common_flags(options.compilers)
        warm_up(cases, compilers)
        if options.together:
            os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        with ThreadPoolExecutor(options.jobs) as pool:
            for _ in range(options.rounds):
                list(pool.map(lambda case: run_round(case, compilers, options.together), cases))
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print_table(cases, list(compilers))
    return 0


if __name__ == "__main__":
    sys.exit(main())
