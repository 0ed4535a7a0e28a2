#!/usr/bin/env python3
"""Shows what a stored profile is still worth after some commits.

Trains on older commits of your checkout, and builds the newest commit with each of those profiles.
The checkout is cloned, and stays as it is. Arguments after "--" go to pgo-build: they name the
targets and the training, and must suit every commit.

  profile_age.py ~/src/app --run 'bin/app /data/big.txt' -- --target app --train '${target:app} ...'
"""

import argparse
import json
import random
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import cpu_time
from arguments import program


class Replay:
    def __init__(self, options: argparse.Namespace, arguments: list[str], scratch: Path) -> None:
        self.scratch, self.source = scratch, scratch / "source"
        self.command = [options.program, "-q", f"--source-dir={self.source / options.subfolder}",
                        *arguments]
        cpu_time.run(["git", "clone", "-q", str(options.checkout.resolve()), "source"], scratch)
        self.commits = subprocess.check_output(
            ["git", "rev-list", "--first-parent", "HEAD"], cwd=self.source, text=True).split()

    def build(self, age: int, name: str, *flags: str) -> bool:
        """Runs pgo-build on the commit of that age, in a new out folder."""
        subprocess.run(["git", "checkout", "-q", self.commits[age]], cwd=self.source, check=True)
        return subprocess.run([*self.command, f"--out-dir={self.scratch / name}", *flags],
                              stdout=subprocess.DEVNULL, check=False).returncode == 0

    def share_applied(self, age: int) -> float | None:
        """Builds the newest commit into the folder named AGE. None if either run fails."""
        profile = self.scratch / "profile"
        shutil.rmtree(self.scratch / "training", ignore_errors=True)
        if not (self.build(age, "training", "--no-optimized-build", f"--export={profile}")
                and self.build(0, str(age), f"--use-profile={profile}")):
            return None
        report = json.loads((self.scratch / str(age) / "report.json").read_bytes())
        return float(report["profile_applied"])

    def program(self, name: str, line: str) -> list[str]:
        words = shlex.split(line)
        return [str(self.scratch / name / "final" / words[0]), *words[1:]]


def instructions(command: list[str], scratch: Path) -> float:
    counts = scratch / "counts"
    cpu_time.run(["valgrind", "--tool=cachegrind", "--cache-sim=no",
                  f"--cachegrind-out-file={counts}", *command], scratch)
    return float(re.findall(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)[0])


def cpu_seconds(commands: dict[str, list[str]], rounds: int, scratch: Path) -> dict[str, float]:
    """The median of each command, over rounds in shuffled order."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name in random.sample(list(commands), len(commands)):
            times[name].append(cpu_time.run(commands[name], scratch))
    return {name: statistics.median(values) for name, values in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path, help="a git repository")
    parser.add_argument("--run", required=True, help="the command to measure, relative to final/")
    parser.add_argument("--ages", type=int, nargs="+", default=[0, 10, 25, 50, 100, 150, 200],
                        help="in commits, following first parents")
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--instructions", action="store_true", help="count them too, by valgrind")
    parser.add_argument("--subfolder", default=".", help="where CMakeLists.txt is")
    parser.add_argument("--program", type=program, default="pgo-build", help="its name or path")
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:end])

    with tempfile.TemporaryDirectory(prefix="profile-age-") as folder:
        replay = Replay(options, sys.argv[end + 1:], Path(folder))
        if options.rounds < 1 or not all(0 <= age < len(replay.commits) for age in options.ages):
            parser.error(f"ages go from 0 to {len(replay.commits) - 1}, and rounds from 1")
        if not replay.build(0, "plain", "--pgo=none"):
            sys.exit("error: the newest commit does not build")
        shares = {str(age): replay.share_applied(age) for age in options.ages}
        names = ["plain", *(name for name, share in shares.items() if share is not None)]
        commands = {name: replay.program(name, options.run) for name in names}
        costs = {"Speedup, CPU time": cpu_seconds(commands, options.rounds, replay.scratch)}
        if options.instructions:
            costs["Speedup, instructions"] = {
                name: instructions(command, replay.scratch) for name, command in commands.items()}

    print("| Age, commits | Profile applied | " + " | ".join(costs) + " |")
    print("|---" * (2 + len(costs)) + "|")
    for name, share in shares.items():
        cells = ["failed"] + [""] * len(costs) if share is None else [
            f"{share:.1%}", *(f"{cost['plain'] / cost[name]:.2f}x" for cost in costs.values())]
        print(f"| {name} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
