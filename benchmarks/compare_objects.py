#!/usr/bin/env python3
"""Checks on a real project that pgo-build-cc gives what a direct compile gives, and at what cost.

Draws C++ files from a build folder's compile_commands.json and compiles each directly and through
pgo-build-cc: instrumented, and with a profile if one is given. With --headers, only files that use
a precompiled header count. The folder must have been configured with clang and without profile
flags, and its generated headers must exist. Nothing is written to it. Exits with 1 if anything
differs or fails to compile.
"""

import argparse
import os
import random
import re
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from arguments import program
from compile_database import read_entries
from elf_objects import contents_in_any_order, contents_in_order


@dataclass(frozen=True)
class Job:
    """One source, and how to compile it."""

    source: str
    folder: str
    command: list[str]  # Without the flags that name outputs.
    stages: dict[str, list[str]]
    launcher: str
    environment: dict[str, str]
    header_store: Path | None  # Where all jobs keep their precompiled headers.

    @property
    def tools(self) -> Path:
        return Path(shutil.which(self.command[0]) or self.command[0]).resolve().parent


@dataclass(frozen=True)
class Output:
    cpu_seconds: float
    warnings: bytes
    depfile: bytes
    code: bytes


@dataclass(frozen=True)
class Comparison:
    source: str
    stage: str
    outcome: str  # From pgo-build-cc's statistics.
    identical: bool
    differences: list[str]
    direct_seconds: float
    launcher_seconds: float


def bitcode_contents(data: bytes, tools: Path) -> bytes:
    """The module as text, without the names of local values and private symbols, and with its
    declarations sorted."""
    text = subprocess.run([tools / "opt", "-S", "--discard-value-names"], input=data,
                          stdout=subprocess.PIPE, check=True).stdout
    private = re.findall(rb"^(@[-\w.$]+) = private ", text, re.MULTILINE)
    names = {name: b"@private %d" % index for index, name in enumerate(private)}
    text = re.sub(rb"@[-\w.$]+", lambda found: names.get(found[0], found[0]), text)
    # Groups of attributes are numbered in the order of their first use.
    groups = dict(re.findall(rb"^attributes (#\d+) = (.*)$", text, re.MULTILINE))
    lines = [re.sub(rb"#\d+", lambda found: groups.get(found[0], found[0]), line)
             for line in text.splitlines() if line and not line.startswith((b";", b"attributes "))]
    declarations = sorted(line for line in lines if line.startswith(b"declare "))
    return b"\n".join([line for line in lines if not line.startswith(b"declare ")] + declarations)


def same_code(one: bytes, other: bytes, job: Job) -> bool:
    if one == other:
        return True
    if one.startswith(b"BC") and other.startswith(b"BC"):
        return bitcode_contents(one, job.tools) == bitcode_contents(other, job.tools)
    is_elf64 = all(data.startswith(b"\x7fELF\x02\x01") for data in (one, other))
    # A precompiled header changes the order in which templates are instantiated.
    contents = contents_in_order if job.header_store is None else contents_in_any_order
    return is_elf64 and contents(one) == contents(other)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compile_once(job: Job, command: list[str], scratch: Path) -> Output:
    code, depfile = scratch / "out.o", scratch / "out.d"
    outputs = ["-MD", "-MT", "out.o", "-MF", str(depfile), "-o", str(code)]
    environment = os.environ | job.environment | {
        "PGO_BUILD_CC_CACHE": str(scratch / "cache"),
        "PGO_BUILD_CC_STATS": str(scratch / "stats"),
        "PGO_BUILD_CC_COMPILER": "unchanged",
        "PGO_BUILD_CC_COMPILER_DIR": str(job.tools),
    }
    before = children_cpu_seconds()
    result = subprocess.run(command + outputs, cwd=job.folder, env=environment,
                            capture_output=True, check=True)
    output = Output(children_cpu_seconds() - before, result.stderr, depfile.read_bytes(),
                    code.read_bytes())
    code.unlink()
    depfile.unlink()
    return output


def warnings_of(output: Output, job: Job) -> list[bytes]:
    """A precompiled header changes the order of warnings, and the chain of includes above each."""
    lines = output.warnings.splitlines()
    if job.header_store is None:
        return lines
    plain = (re.sub(rb"\x1b\[[\d;]*m", b"", line) for line in lines)
    return sorted(line for line in plain if not line.startswith(b"In file included from "))


def compare_stage(job: Job, stage: str, scratch: Path) -> Comparison:
    command = job.command + job.stages[stage]
    try:
        direct = compile_once(job, command, scratch)
        cached = compile_once(job, [job.launcher] + command, scratch)
    except subprocess.CalledProcessError as error:
        print(shlex.join(error.cmd), error.stderr.decode(errors="replace"), sep="\n",
              file=sys.stderr)
        return Comparison(job.source, stage, "failed", False, ["failed to compile"], 0, 0)
    agreement = {"code": same_code(direct.code, cached.code, job),
                 "warnings": warnings_of(direct, job) == warnings_of(cached, job),
                 "depfile": direct.depfile == cached.depfile}
    return Comparison(job.source, stage, (scratch / "stats").read_text().splitlines()[-1],
                      direct.code == cached.code,
                      [what for what, agrees in agreement.items() if not agrees],
                      direct.cpu_seconds, cached.cpu_seconds)


def uses_a_header(job: Job, store: Path, scratch: Path) -> bool:
    """Also precompiles it: hundreds of sources share one, so a sample must not pay for that."""
    (scratch / "cache").mkdir()
    (scratch / "cache" / "headers").symlink_to(store)
    try:
        compile_once(job, [job.launcher] + job.command + job.stages["instrumented"], scratch)
    except subprocess.CalledProcessError:
        return True  # The comparison will report it.
    shutil.rmtree(scratch / "cache" / "entries-1", ignore_errors=True)
    return "precompiled" in (scratch / "stats").read_text().split()


def compare_source(job: Job) -> list[Comparison]:
    with tempfile.TemporaryDirectory(prefix="compare-objects-") as name:
        scratch = Path(name)
        if job.header_store is not None and not uses_a_header(job, job.header_store, scratch):
            return []
        return [compare_stage(job, stage, scratch) for stage in job.stages]


def draw_jobs(options: argparse.Namespace, header_store: Path) -> list[Job]:
    entries = [entry for entry in read_entries(options.build, options.match) if entry.is_cxx]
    if len(entries) < options.count:
        raise ValueError(f"only {len(entries)} C++ files match; lower --count")
    common = [f"-ffile-prefix-map={options.build}=."]
    stages = {"instrumented": common + ["-fprofile-generate"]}
    if options.profile:
        use = [f"-fprofile-use={options.profile}", "-Wno-error=backend-plugin"]
        stages["optimized"] = common + use + ([f"-flto={options.lto}"] if options.lto else [])
    environment = {"PGO_BUILD_CC_BUILD_DIR": str(options.build),
                   "PGO_BUILD_CC_LTO": options.lto or "",
                   "PGO_BUILD_CC_HEADERS": str(options.headers or "")}
    return [Job(entry.source, entry.folder, list(entry.command), stages, options.launcher,
                environment, header_store if options.headers else None)
            for entry in random.Random(options.seed).sample(entries, len(entries))]


def print_summary(name: str, results: list[Comparison]) -> None:
    outcomes = Counter(result.outcome for result in results)
    direct = sum(result.direct_seconds for result in results)
    cached = sum(result.launcher_seconds for result in results)
    print(f"{name}: " + ", ".join(f"{count} {what}" for what, count in sorted(outcomes.items())))
    print(f"  {sum(not result.differences for result in results)} of {len(results)} agree in code,"
          f" warnings and depfile; {sum(result.identical for result in results)} byte for byte")
    if direct > 0:
        print(f"  CPU: {cached:.1f} s against {direct:.1f} s directly, ratio {cached / direct:.3f}")


def parse_options() -> argparse.Namespace:
    def absolute(text: str) -> Path:
        return Path(os.path.abspath(text))

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=absolute, help="a folder with compile_commands.json")
    parser.add_argument("--profile", type=absolute, help="a merged IR profile")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20, help="how many files to draw")
    parser.add_argument("--match", default="", help="draw only paths that this expression finds")
    parser.add_argument("--lto", choices=["thin", "full"], help="for the optimized compile")
    parser.add_argument("--headers", type=absolute, help="a list of headers to precompile")
    parser.add_argument("--launcher", type=program, default="pgo-build-cc", help="its name or path")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    if options.count < 1 or options.jobs < 1:
        parser.error("--count and --jobs must be at least 1")
    if options.profile and not options.profile.is_file():
        parser.error(f"there is no profile {options.profile}")
    return options


def compare_sample(options: argparse.Namespace, header_store: Path) -> int:
    try:
        jobs = draw_jobs(options, header_store)
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    results: list[Comparison] = []
    stages = list(jobs[0].stages)
    with ProcessPoolExecutor(options.jobs) as pool:
        while jobs and (missing := options.count - len(results) // len(stages)):
            batch, jobs = jobs[:missing], jobs[missing:]
            for comparisons in pool.map(compare_source, batch):
                results += comparisons
                for result in comparisons:
                    if result.differences:
                        print(f"{result.source}, {result.stage}: {', '.join(result.differences)}",
                              flush=True)
    if not results:
        print("error: no file uses one of the precompiled headers", file=sys.stderr)
        return 2
    for stage in stages:
        print_summary(stage, [result for result in results if result.stage == stage])
    print_summary("both", results)
    return 1 if any(result.differences for result in results) else 0


def main() -> int:
    options = parse_options()
    with tempfile.TemporaryDirectory(prefix="compare-objects-") as header_store:
        return compare_sample(options, Path(header_store))


if __name__ == "__main__":
    sys.exit(main())
