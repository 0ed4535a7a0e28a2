"""The CPU time of one command, whatever else the calling process runs meanwhile."""

import os
import shlex
import subprocess
import sys
from pathlib import Path


def wait_timed(process: subprocess.Popen[bytes]) -> tuple[int, float]:
    """Waits for a process. Returns its exit code, and the CPU seconds of it and its children."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return process.returncode, usage.ru_utime + usage.ru_stime


def run(args: list[str], cwd: Path, env: dict[str, str] | None = None) -> float:
    """Runs a command, and returns the CPU seconds of it and its children."""
    log = cwd / "cost.log"
    with log.open("ab") as output, subprocess.Popen(
            args, cwd=cwd, env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL, stdout=output, stderr=output) as process:
        status, seconds = wait_timed(process)
    if status != 0:
        sys.exit(f"error: {shlex.join(args)} exited with status {status}\n  log: {log}")
    return seconds
