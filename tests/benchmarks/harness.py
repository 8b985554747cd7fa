"""What every benchmark module shares. Each module has `measure()`, which yields `Row`s."""

import os
import subprocess
import time
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Row:
    """One line of the table. `peer` is in the same unit as `value`, from the same run."""

    name: str
    value: float
    unit: str
    target: str = ""
    peer_name: str = ""
    peer: float | None = None
    peak_mb: float | None = None


def seconds(call, repeats=5):
    """The median time of a call."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return median(times)


def whole_process(command, repeats=3, status=0):
    """The median seconds and the peak megabytes of a command."""
    peaks = []

    def run():
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, ended, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(ended)
        if child.returncode != status:
            raise RuntimeError(f"{command} exited with {child.returncode}")
        peaks.append(usage.ru_maxrss / 1024)

    return seconds(run, repeats), max(peaks)
