#!/usr/bin/env python3
"""Compares the CPU time of pgo-build with that of the usual PGO recipe, on any CMake project.

The usual recipe is plain CMake and ninja: an instrumented tree, the training, llvm-profdata and an
optimized tree, with the profile and LTO flags in CMAKE_C_FLAGS and CMAKE_CXX_FLAGS of both trees.
The two run at the same time, so that a machine's slow phases fall on both. With --rounds, each
figure is the median of that many runs from nothing, followed by the lowest and highest ratio.
"""

import argparse
import json
import os
import re
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from arguments import new_folder, path, program
from cpu_time import run


@dataclass
class Cost:
    """CPU seconds of one pipeline."""

    instrumented: float = 0
    optimized: float = 0
    total: float = 0  # With configures, training and merging.


def target_file(tree: Path, name: str) -> str:
    for reply in (tree / ".cmake/api/v1/reply").glob("target-*.json"):
        if reply.name.startswith(f"target-{name}-"):
            target = json.loads(reply.read_bytes())
            if target["name"] == name:
                return str(tree / target["artifacts"][0]["path"])
    sys.exit(f"error: the project has no target {name}")


def usual_stage(options: argparse.Namespace, tree: Path, flag: str) -> tuple[float, float]:
    """The CPU seconds of the configure, and of the build."""
    tools: Path = options.llvm / "bin"
    lto = f"-flto={options.lto}" if options.lto != "off" else "-fno-lto"
    flags = shlex.join([flag, lto, "-Wno-backend-plugin"])
    linker = "-fuse-ld=lld" if options.lto != "off" else ""
    query = tree / ".cmake/api/v1/query"
    query.mkdir(parents=True)
    (query / "codemodel-v2").touch()
    configure = run(["cmake", "-G", "Ninja", str(options.source), "-DCMAKE_BUILD_TYPE=Release",
                     f"-DCMAKE_C_COMPILER={tools}/clang", f"-DCMAKE_CXX_COMPILER={tools}/clang++",
                     f"-DCMAKE_C_FLAGS={flags}", f"-DCMAKE_CXX_FLAGS={flags}",
                     f"-DCMAKE_EXE_LINKER_FLAGS={linker}", f"-DCMAKE_SHARED_LINKER_FLAGS={linker}",
                     *(f"-D{definition}" for definition in options.define)], tree)
    return configure, run(["ninja", f"-j{options.jobs}", *options.target], tree)


def usual_recipe(options: argparse.Namespace, folder: Path) -> Cost:
    cost = Cost()
    instrumented = folder / "instrumented"
    configure, cost.instrumented = usual_stage(options, instrumented, "-fprofile-generate")
    line = re.sub(r"\$\{target:([^}]*)\}",
                  lambda found: shlex.quote(target_file(instrumented, found[1])), options.train)
    line = line.replace("${source}", shlex.quote(str(options.source)))
    cost.total = configure + run(["sh", "-c", line], folder,
                                 {"LLVM_PROFILE_FILE": str(folder / "raw/%m.profraw")})
    cost.total += run([str(options.llvm / "bin/llvm-profdata"), "merge", "raw", "-o", "merged"],
                      folder)
    configure, cost.optimized = usual_stage(options, folder / "optimized",
                                            f"-fprofile-use={folder}/merged")
    cost.total += configure + cost.instrumented + cost.optimized
    return cost


def pgo_build(options: argparse.Namespace, folder: Path, weight: int) -> Cost:
    """Another weight makes a new profile, with no change to the instrumented stage."""
    folder.mkdir(parents=True, exist_ok=True)
    pipeline = {"source": str(options.source), "targets": options.target, "install": False,
                "lto": options.lto,
                "train": [{"name": "train", "shell": options.train, "weight": weight}]}
    (folder / "pipeline.json").write_text(json.dumps(pipeline), encoding="utf-8")
    total = run([options.program, "--pipeline", "pipeline.json", "--out-dir", "out",
                 "--compiler", str(options.llvm / "bin/clang"), f"-j{options.jobs}",
                 *(f"--cmake-extra-arg={definition}" for definition in options.define)], folder)
    report = json.loads((folder / "out/report.json").read_bytes())
    seconds = {step["id"]: step["cpu_seconds"] for step in report["steps"]}
    print(f"parse cache: {report['parse_cache']}; profile applied: {report['profile_applied']}")
    return Cost(seconds["instrumented.build"], seconds["optimized.build"], total)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=path, help="the folder of the top CMakeLists.txt")
    parser.add_argument("work", type=new_folder, help="a new folder for all the builds")
    parser.add_argument("--target", action="append", required=True)
    parser.add_argument("--train", required=True, help="a shell line with ${target:NAME}")
    parser.add_argument("--lto", choices=["off", "thin", "full"], default="off")
    parser.add_argument("--define", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--llvm", type=path, default="/usr/lib/llvm-19", help="its prefix")
    parser.add_argument("--program", type=program, default="pgo-build", help="its name or path")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=1,
                        help="6 or more make the range a 95%% interval of the median")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def run_round(options: argparse.Namespace, work: Path) -> dict[str, tuple[float, float]]:
    """For each measure, the CPU seconds of pgo-build and of the usual recipe."""
    with ThreadPoolExecutor() as pool:
        beside = pool.submit(usual_recipe, options, work / "usual")
        ours = pgo_build(options, work / "pgo-build", weight=1)
        again = pgo_build(options, work / "pgo-build", weight=2)
        usual = beside.result()
    cache = work / "pgo-build/out/.pgo-build/parse-cache"
    size = sum(file.stat().st_size for file in cache.rglob("*") if file.is_file())
    print(f"parse cache on disk: {size / 1e6:.1f} MB", flush=True)
    return {"Instrumented + optimized builds": (ours.instrumented + ours.optimized,
                                                usual.instrumented + usual.optimized),
            "Optimized build for a new profile": (again.optimized, usual.optimized),
            "Everything": (ours.total, usual.total)}


def table_row(name: str, pairs: list[tuple[float, float]]) -> str:
    """A ratio is taken within its round, since the machine's speed differs between rounds."""
    ours, usual = zip(*pairs)
    ratios = [measured / reference for measured, reference in pairs]
    row = f"{name:<36}{median(ours):>10.1f}{median(usual):>10.1f}{median(ratios):>8.3f}"
    return row + (f"  ({min(ratios):.3f} to {max(ratios):.3f})" if len(pairs) > 1 else "")


def main() -> None:
    options = parse_options()
    rounds = [run_round(options, options.work / f"round-{number + 1}")
              for number in range(options.rounds)]
    print(f"{'CPU seconds':<36}{'pgo-build':>10}{'usual':>10}{'ratio':>8}")
    for name in rounds[0]:
        print(table_row(name, [measures[name] for measures in rounds]))


if __name__ == "__main__":
    main()
