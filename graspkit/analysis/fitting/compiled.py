"""Compiles the batch kernels with numba, and lets them call the tutor's own equations."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.extending import register_jitable

from graspkit.knowledge import bkt, extended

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

# What machine code depends on besides its kernel's own file: the equations, and the options here.
_SOURCES = (bkt.__file__, extended.__file__, __file__)
_FINGERPRINT = sha256(b"".join(Path(name).read_bytes() for name in _SOURCES)).hexdigest()[:12]


class _Cache(FunctionCache):
    """Loads machine code without first importing all of the compiler, which takes half a second.

    Running that code needs only numba's runtime. A compilation does its own importing.
    """

    def load_overload(self, signature: object, context: Any) -> Any:
        rtsys.initialize(context)
        with suppress(OSError):  # an unreadable cache is a miss
            return self._load_overload(signature, context)  # type: ignore[no-untyped-call]


def kernel(function: _Function) -> _Function:
    """Compile a function at its first call, and keep the machine code on disk.

    A kernel may call the equations above, and other kernels of its own file only.
    """
    # numba names a cache after its function, and watches only that function's file for changes.
    function.__qualname__ += f"_{_FINGERPRINT}"
    compiled: Any = njit(nogil=True, forceinline=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        compiled._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return cast(_Function, compiled)
