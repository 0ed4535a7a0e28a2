#!/usr/bin/env python3
"""Gives the CPU time of the LLVM pipeline after stage1, in plain builds of clang and lld.

The plain build is CMake and ninja in Release mode, with the same stage1 and definitions. The two
run at the same time, so that a machine's slow phases fall on both.
"""

import argparse
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from arguments import new_folder, path, program
from cpu_time import run


def plain_build(options: argparse.Namespace, tree: Path) -> float:
    tools: Path = options.stage1_dir / "bin"
    tree.mkdir(parents=True)
    configure = run(["cmake", "-G", "Ninja", str(options.llvm_dir / "llvm"),
                     "-DCMAKE_BUILD_TYPE=Release", "-DLLVM_ENABLE_PROJECTS=clang;lld",
                     f"-DCMAKE_C_COMPILER={tools}/clang", f"-DCMAKE_CXX_COMPILER={tools}/clang++",
                     "-DLLVM_USE_LINKER=lld",
                     *(f"-D{definition}" for definition in options.define)], tree)
    return configure + run(["ninja", f"-j{options.jobs}", "clang", "lld"], tree)


def pipeline_steps(options: argparse.Namespace, folder: Path) -> dict[str, float]:
    folder.mkdir(parents=True)
    run([options.program, f"--llvm-dir={options.llvm_dir}", f"--stage1-dir={options.stage1_dir}",
         "--out-dir=out", "--lto=thin", f"-j{options.jobs}", *options.flag,
         *(f"--cmake-extra-arg={definition}" for definition in options.define)], folder)
    report = json.loads((folder / "out/report.json").read_bytes())
    return {step["id"]: step["cpu_seconds"] for step in report["steps"]}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("llvm_dir", type=path, help="a checkout of the monorepo")
    parser.add_argument("work", type=new_folder, help="a new folder for all the builds")
    parser.add_argument("--stage1-dir", type=path, default="/usr/lib/llvm-19")
    parser.add_argument("--define", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--flag", action="append", default=[],
                        help="one more for pgo-build, as in --flag=--bolt=auto")
    parser.add_argument("--program", type=program, default="pgo-build", help="its name or path")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with ThreadPoolExecutor() as pool:
        beside = pool.submit(plain_build, options, options.work / "plain")
        steps = pipeline_steps(options, options.work / "pgo-build")
        plain = beside.result()
    print(f"{'':<24} | CPU seconds | Plain builds")
    for name, seconds in [("A plain build", plain), *steps.items(),
                          ("The pipeline", sum(steps.values()))]:
        print(f"{name:<24} | {seconds:>11.1f} | {seconds / plain:>12.3f}")


if __name__ == "__main__":
    main()
