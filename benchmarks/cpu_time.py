"""The CPU time of one command, whatever else the calling process runs meanwhile."""

import os
import subprocess


def wait_timed(process: subprocess.Popen[bytes]) -> tuple[int, float]:
    """Waits for a process. Returns its exit code, and the CPU seconds of it and its children."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return process.returncode, usage.ru_utime + usage.ru_stime
