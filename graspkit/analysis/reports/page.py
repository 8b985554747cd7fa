"""Fills the templates. Everything is escaped, and a page loads nothing and runs no script."""

import os

from jinja2 import Environment, PackageLoader, StrictUndefined

from graspkit.analysis.reports import wording
from graspkit.analysis.reports.audit_result import Audit
from graspkit.analysis.reports.comparison import ENOUGH_LEARNERS
from graspkit.analysis.reports.plots import audit_plots, validity_plots
from graspkit.analysis.reports.statistics import FEWEST_LEARNERS, RESAMPLES
from graspkit.analysis.reports.validity_result import ValidityStudy
from graspkit.analysis.reports.validity_verdict import MODERATE, STRONG
from graspkit.files import replacing


def audit_page(audit: Audit) -> str:
    return _render("audit.html", result=audit, plots=audit_plots(audit), resamples=RESAMPLES)


def validity_page(study: ValidityStudy) -> str:
    marks = {"enough": ENOUGH_LEARNERS, "moderate": MODERATE, "strong": STRONG}
    return _render("validity.html", result=study, plots=validity_plots(study), **marks)


def save(page: str, path: str | os.PathLike[str]) -> None:
    with replacing(path) as draft:
        draft.write_bytes(page.encode(errors="replace"))  # a file's name may not be Unicode


def _render(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("graspkit.analysis.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        figure=wording.figure,
        interval=wording.interval,
        counted=wording.counted,
        shortened=wording.shortened,
    )
    return environment.get_template(template).render(fewest=FEWEST_LEARNERS, **values)
