"""`graspkit fit`: a log in, a model file out."""

import argparse

from graspkit import analysis
from graspkit.cli.fit_options import add_fit_options, fit_options, progress_bar
from graspkit.cli.log_options import add_log_options, read, sources
from graspkit.cli.output import add_format, note, show, show_json, table
from graspkit.cli.overwriting import refuse_overwriting
from graspkit.errors import InputError
from graspkit.files import replacing
from graspkit.knowledge.model import Model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("log", metavar="LOG")
    add("-o", "--output", required=True, metavar="FILE", help="the model: JSON, or CSV for afm")
    add(
        "--model",
        choices=("bkt", "extended", "afm"),
        default="bkt",
        help="bkt (default) and extended are for a tutor, afm for the simulator",
    )
    add(
        "--write-into",
        metavar="COURSE",
        help="also write the parameters into this course file, replacing its concepts' bkt blocks",
    )
    add_format(parser, "yaml")
    add_fit_options(parser)
    add_log_options(parser)


def run(arguments: argparse.Namespace) -> int:
    output, course, options = arguments.output, arguments.write_into, fit_options(arguments)
    refuse_overwriting([output], [*sources(arguments), course])
    if arguments.model == "afm" and (course or arguments.format == "yaml"):
        raise InputError("An afm fit has no bkt blocks to write. Choose another --model.")
    with replacing(output) as draft:  # entered first, so that a bad path fails at once
        log = read(arguments, arguments.log)
        with progress_bar("Fitting") as progress:
            model = analysis.fit(log, arguments.model, progress=progress, **options)
        model.save(draft)
        if course:
            text = analysis.bkt_blocks(model, course)
            with replacing(course) as updated:
                updated.write_bytes(text.encode())

    if arguments.format == "yaml":
        show(analysis.bkt_blocks(model).rstrip())
    elif arguments.format == "json":
        show_json(_summary(model) if isinstance(model, Model) else model)
    else:
        show(_bkt_table(model) if isinstance(model, Model) else _afm_table(model))
    note(f"Wrote {output} and {course}." if course else f"Wrote {output}.")
    return 0


def _summary(model: Model) -> dict[str, object]:
    return {"model": model.kind, "evidence": model.evidence, "concepts": model.concepts}


def _bkt_table(model: Model) -> str:
    columns = {"pL0": "prior", "pT": "learn", "pS": "slip", "pG": "guess"}
    if any(fit.parameters.forget for fit in model.concepts.values()):
        columns["pF"] = "forget"
    rows = [
        (
            name,
            "unconverged" if not fit.converged else "thin" if fit.thin else "",
            f"{fit.learners:,}",
            f"{fit.opportunities:,}",
            *(
                f"{getattr(fit.parameters, field):.3f} ({getattr(fit.standard_errors, field):.3f})"
                for field in columns.values()
            ),
        )
        for name, fit in model.concepts.items()
    ]
    lines = table(("concept", "note", "learners", "opportunities", *columns), rows, left=2)
    legend = "Standard errors are in brackets."
    if any(fit.thin for fit in model.concepts.values()):
        legend += " A thin concept has little data, and leans on the others."
    return f"{lines}\n{legend}"


def _afm_table(fitted: "analysis.AfmFit") -> str:
    rows = [
        (name, f"{fit.opportunities:,}", f"{fit.intercept:.3f}", f"{fit.slope:.4f}")
        for name, fit in fitted.concepts.items()
    ]
    lines = table(("concept", "opportunities", "intercept", "slope"), rows)
    return f"{lines}\nTo simulate these learners, add --ability-sd {fitted.ability_sd:.2f}"
