"""What every benchmark module shares. Each module has `measure()`, which yields `Row`s."""

import subprocess
import sys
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


# A child's peak memory starts at its parent's, so commands are started from this small process.
_LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
start = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, ended, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(ended))
"""


def whole_process(command, repeats=3, status=0):
    """The median seconds and the peak megabytes of a command."""
    runs = []
    for _ in range(repeats):
        said = subprocess.check_output([sys.executable, "-S", "-c", _LAUNCHER, *command])
        took, peak, ended = map(float, said.split())
        if ended != status:
            raise RuntimeError(f"{command} exited with {ended:.0f}")
        runs.append((took, peak))
    return median(took for took, _ in runs), max(peak for _, peak in runs)
