"""Compiles the batch kernels with numba, and lets them call the tutor's own equations."""

from collections.abc import Callable
from hashlib import sha256
from inspect import getsource
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import register_jitable

from graspkit.mastery import bkt, extended

_Function = TypeVar("_Function", bound=Callable[..., Any])

for _equation in (
    bkt.to_odds,
    bkt.to_probability,
    bkt.p_correct,
    bkt.update,
    extended.logit,
    extended.logistic,
    extended.absence,
    extended.fade,
    extended.lead,
):
    register_jitable(error_model="numpy")(_equation)

_EQUATIONS = sha256((getsource(bkt) + getsource(extended)).encode()).hexdigest()[:12]


def kernel(function: _Function) -> _Function:
    """Compile a function at its first call, and keep the machine code on disk.

    A kernel may call the equations above, and other kernels of its own file only.
    """
    # numba names a cache after its function, and watches only that function's file for changes.
    function.__qualname__ += f"_{_EQUATIONS}"
    try:
        return cast(_Function, njit(cache=True, nogil=True, error_model="numpy")(function))
    except RuntimeError:  # no folder is writable, so each process compiles for itself
        return cast(_Function, njit(nogil=True, error_model="numpy")(function))
