"""Logs in; fits, audits and reports out. Needs the `analysis` extra.

Each name is imported on first use, so that reading a log does not load a compiler or a plotter.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from graspkit.errors import needs_extra

if TYPE_CHECKING:
    from graspkit.analysis.fitting.afm import AfmFit
    from graspkit.analysis.fitting.blocks import bkt_blocks
    from graspkit.analysis.fitting.evaluate import Evaluation, evaluate
    from graspkit.analysis.fitting.fit import fit
    from graspkit.analysis.fitting.predict import predict
    from graspkit.analysis.learners.fitted import FittedLearners, fit_learners
    from graspkit.analysis.logs.log import Log
    from graspkit.analysis.logs.reading import read_log
    from graspkit.analysis.logs.xapi_export import to_xapi
    from graspkit.analysis.reports.audit import audit
    from graspkit.analysis.reports.audit_result import Audit
    from graspkit.analysis.reports.inspect import inspect
    from graspkit.analysis.reports.inspect_result import Inspection
    from graspkit.analysis.reports.tune import tune
    from graspkit.analysis.reports.tune_result import Tuning
    from graspkit.analysis.reports.validity import validity
    from graspkit.analysis.reports.validity_result import ValidityStudy
    from graspkit.analysis.reports.workload import Workload, workload

# Each public name, and the module under this package that defines it.
_HOMES = {
    "Audit": "reports.audit_result",
    "ValidityStudy": "reports.validity_result",
    "audit": "reports.audit",
    "validity": "reports.validity",
    "Inspection": "reports.inspect_result",
    "Tuning": "reports.tune_result",
    "inspect": "reports.inspect",
    "tune": "reports.tune",
    "Workload": "reports.workload",
    "workload": "reports.workload",
    "AfmFit": "fitting.afm",
    "Evaluation": "fitting.evaluate",
    "bkt_blocks": "fitting.blocks",
    "evaluate": "fitting.evaluate",
    "fit": "fitting.fit",
    "predict": "fitting.predict",
    "FittedLearners": "learners.fitted",
    "fit_learners": "learners.fitted",
    "Log": "logs.log",
    "read_log": "logs.reading",
    "to_xapi": "logs.xapi_export",
}

__all__ = [
    "AfmFit",
    "Audit",
    "Evaluation",
    "FittedLearners",
    "Inspection",
    "Log",
    "Tuning",
    "ValidityStudy",
    "Workload",
    "audit",
    "bkt_blocks",
    "evaluate",
    "fit",
    "fit_learners",
    "inspect",
    "predict",
    "read_log",
    "to_xapi",
    "tune",
    "validity",
    "workload",
]


def __dir__() -> list[str]:
    return sorted(_HOMES)


if not TYPE_CHECKING:  # or a type checker would accept every misspelt name

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        with needs_extra("analysis", f"{__name__}.{name}"):
            return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
