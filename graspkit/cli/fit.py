"""`graspkit fit`: a log in, a model file out."""

import argparse

from graspkit import analysis
from graspkit.cli.fit_options import add_fit_options, fit_options
from graspkit.cli.log_options import add_log_options, read, sources
from graspkit.cli.output import add_format, note, progress_bar, show, show_json, table
from graspkit.cli.overwriting import refuse_overwriting
from graspkit.course.policy import BktParameters, Policy
from graspkit.errors import InputError
from graspkit.files import replacing
from graspkit.knowledge.model import Model
from graspkit.mastery import machine
from graspkit.mastery.evidence import Strict
from graspkit.mastery.memory import NoDecay
from graspkit.mastery.rules import Rules

_NAMES = {True: "bounded", False: "unbounded"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("log", metavar="LOG")
    add("-o", "--output", required=True, metavar="FILE", help="the model: JSON, or CSV for afm")
    add(
        "--model",
        choices=("extended", "bkt", "afm"),
        default="extended",
        help="extended (default) and bkt are for a tutor, afm for the simulator",
    )
    add(
        "--for-mastery",
        action="store_true",
        help="have a tutor judge mastery with the fitted BKT parameters; it may take more practice",
    )
    add(
        "--unbounded",
        action="store_true",
        help="remove the limits that keep BKT parameters usable for teaching",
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
    bounded = not arguments.unbounded
    refuse_overwriting([output], [*sources(arguments), course])
    if arguments.model == "afm" and (course or arguments.format == "yaml"):
        raise InputError("An afm fit has no bkt blocks to write. Choose another --model.")
    with replacing(output) as draft:  # entered first, so that a bad path fails at once
        log = read(arguments, arguments.log)
        with progress_bar("Fitting") as progress:
            model = analysis.fit(
                log,
                arguments.model,
                for_mastery=arguments.for_mastery,
                bounded=bounded,
                progress=progress,
                **options,
            )
            if isinstance(model, Model):
                other = analysis.fit(log, "bkt", bounded=not bounded, **options)
                losses = {_NAMES[bounded]: _log_loss(model), _NAMES[not bounded]: _log_loss(other)}
        model.save(draft)
        if course:
            text = analysis.bkt_blocks(model, course)
            with replacing(course) as updated:
                updated.write_bytes(text.encode())

    if arguments.format == "yaml":
        show(analysis.bkt_blocks(model).rstrip())
    elif arguments.format == "json":
        show_json(_summary(model, losses) if isinstance(model, Model) else model)
    else:
        show(_bkt_table(model, losses) if isinstance(model, Model) else _afm_table(model))
    if isinstance(model, Model) and arguments.format != "json":
        # YAML output is for pasting into a course, so nothing else may be in it.
        say = note if arguments.format == "yaml" else show
        say(_workload_words(model, written=bool(course)))
    note(f"Wrote {output} and {course}." if course else f"Wrote {output}.")
    return 0


def _log_loss(model: Model) -> float:
    fits = model.concepts.values()
    return -sum(fit.log_likelihood for fit in fits) / sum(fit.opportunities for fit in fits)


def _right_answers(parameters: BktParameters) -> int | None:
    rules = Rules.build(Policy(), parameters, Strict(), NoDecay())
    return machine.right_answers_needed(machine.fresh(rules), rules, 0.0)


def _summary(model: Model, losses: dict[str, float]) -> dict[str, object]:
    return {
        "model": model.kind,
        "evidence": model.evidence,
        "concepts": model.concepts,
        "right_answers_to_master": {
            name: _right_answers(fit.parameters) for name, fit in model.concepts.items()
        },
        "for_mastery": model.for_mastery,
        "workload": analysis.workload(model),
        "bkt_log_loss": losses,
        "fitted_forgetting": bool(model.extended and model.extended.fitted_forgetting),
    }


def _bkt_table(model: Model, losses: dict[str, float]) -> str:
    columns = {"pL0": "prior", "pT": "learn", "pS": "slip", "pG": "guess"}
    if any(fit.parameters.forget for fit in model.concepts.values()):
        columns["pF"] = "forget"
    rows = [
        (
            name,
            "unconverged" if not fit.converged else "thin" if fit.thin else "",
            f"{fit.learners:,}",
            f"{fit.opportunities:,}",
            str(_right_answers(fit.parameters) or "never"),
            *(
                f"{getattr(fit.parameters, field):.3f} ({getattr(fit.standard_errors, field):.3f})"
                for field in columns.values()
            ),
        )
        for name, fit in model.concepts.items()
    ]
    lines = table(
        ("concept", "note", "learners", "opportunities", "to master", *columns), rows, left=2
    )
    legend = (
        '"To master" counts right answers in a row, with these parameters and the default '
        "policy. Standard errors are in brackets."
    )
    if any(fit.thin for fit in model.concepts.values()):
        legend += " A thin concept has little data, so its parameters stay close to the others'."
    both = ", ".join(f"{loss:.4f} {name}" for name, loss in losses.items())
    notes = [lines, legend, f"BKT's log loss on this log: {both}."]
    if model.extended:
        notes.append(
            "Forgetting was fitted, and will schedule reviews unless a course names a memory model."
            if model.extended.fitted_forgetting
            else "Too few answers came after a delay to fit forgetting, so reviews are unchanged."
        )
    return "\n".join(notes)


def _workload_words(model: Model, *, written: bool) -> str:
    workload = analysis.workload(model)
    lines = ["Answers to master a concept, for simulated learners who behave as this fit says:"]
    for name, practice in ("default", workload.default), ("fitted", workload.fitted):
        known = "nobody masters it"
        if practice.known is not None:
            known = f"{practice.known:.0%} of those who master it then know it"
        lines.append(f"  {practice.answers:.1f} with the {name} parameters, and {known}.")
    if model.for_mastery or written:
        lines.append("A tutor will judge mastery with the fitted parameters.")
    else:
        lines.append(
            "With this model, a tutor still judges mastery with the course's parameters. "
            "To use the fitted ones, add --for-mastery."
        )
    return "\n".join(lines)


def _afm_table(fitted: "analysis.AfmFit") -> str:
    rows = [
        (name, f"{fit.opportunities:,}", f"{fit.intercept:.3f}", f"{fit.slope:.4f}")
        for name, fit in fitted.concepts.items()
    ]
    lines = table(("concept", "opportunities", "intercept", "slope"), rows)
    return f"{lines}\nTo simulate these learners, add --ability-sd {fitted.ability_sd:.2f}"
