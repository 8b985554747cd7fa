"""Compiles the batch kernels with numba, and lets them call the tutor's own equations."""

from collections.abc import Callable
from hashlib import sha256
from inspect import getfile
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import register_jitable

from graspkit.core import bkt, extended, guessing, machine

_Function = TypeVar("_Function", bound=Callable[..., Any])

_EQUATIONS: tuple[Callable[..., Any], ...] = (
    bkt.to_odds,
    bkt.to_probability,
    bkt.p_correct,
    bkt.update,
    extended.logit,
    extended.logistic,
    extended.chance_of,
    extended.surprise_of,
    extended.elapsed_since,
    extended.spacing_after,
    extended.spaced_share,
    extended.circumstances,
    extended.trends,
    extended.fade,
    extended.update_learner,
    extended.update_concept,
    guessing.ratio_after,
    guessing.allows_claim,
    machine.next_stage,
    machine.after_placement,
    machine.after_grant,
)
for _equation in _EQUATIONS:
    register_jitable(error_model="numpy", forceinline=True)(_equation)

# The compiled code depends on its kernel's file, and also on the equations and on the options in
# this file.
_SOURCES = sorted({__file__, *map(getfile, _EQUATIONS)})
_FINGERPRINT = sha256(b"".join(Path(name).read_bytes() for name in _SOURCES)).hexdigest()[:12]


def kernel(function: _Function) -> _Function:
    """Compile a function at its first call, and keep the machine code on disk.

    A kernel may call the equations above, and other kernels of its own file only.
    """
    # numba names a cache after its function, and watches only that function's file for changes.
    function.__qualname__ += f"_{_FINGERPRINT}"
    options: dict[str, Any] = {"nogil": True, "forceinline": True, "error_model": "numpy"}
    try:
        return cast(_Function, njit(cache=True, **options)(function))
    except RuntimeError:  # no folder is writable, so each process compiles for itself
        return cast(_Function, njit(**options)(function))
