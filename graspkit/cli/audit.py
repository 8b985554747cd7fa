"""`graspkit audit`: compare the evidence rules on a log."""

import argparse
from collections.abc import Iterator

from graspkit import analysis
from graspkit.cli import log_options
from graspkit.cli.output import add_format, note, show, show_json, table
from graspkit.cli.overwriting import refuse_overwriting
from graspkit.cli.studies import add_study_options, verdict_text

_SKILLS_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", help="a log file or a database URL")
    add_study_options(parser)
    parser.add_argument("--seed", type=int, default=0, help="of halves and resamples (default: 0)")
    add_format(parser)
    log_options.add_log_options(parser)


def run(arguments: argparse.Namespace) -> int:
    refuse_overwriting([arguments.html], log_options.sources(arguments))
    result = analysis.audit(
        log_options.read(arguments, arguments.log),
        fit=arguments.fit,
        threshold=arguments.threshold,
        seed=arguments.seed,
    )
    for line in result.notes:
        note(line)
    if arguments.html:
        result.save_html(arguments.html)
        note(f"Wrote {arguments.html}.")
    if arguments.format == "json":
        show_json(result)
    else:
        show("\n\n".join(_sections(result)))
    return 0


def _sections(result: "analysis.Audit") -> Iterator[str]:
    from graspkit.analysis.reports.wording import counted, figure, ranged, shortened

    yield verdict_text(result.verdict)
    fitted = f"parameters fitted on {result.fitted_learners:,} others"
    yield (
        f"Scored {counted(result.opportunities, 'opportunity', 'opportunities')} and "
        f"{counted(result.pairs, 'pair')} of {counted(result.learners, 'learner')}, with "
        f"{fitted if result.fitted_learners else 'the default parameters'}."
    )
    if result.rules:
        gaps = {name: contrast.auc for name, contrast in result.contrasts.items()}
        yield table(
            ("rule", "mastered", "AUC", "against strict (95%)", "within skill", "hints r"),
            (
                (
                    name,
                    figure(rule.mastered_share, "share"),
                    figure(rule.auc, "auc"),
                    ranged(gaps.get(name), "auc gap"),
                    figure(rule.within_skill_auc, "auc"),
                    figure(rule.hint_correlation, "correlation"),
                )
                for name, rule in result.rules.items()
            ),
        )
    most = list(result.overpractice_by_concept.items())[:_SKILLS_SHOWN]
    yield table(
        ("most overpractised", "opportunities", "overpractice", "share"),
        (
            (
                shortened(name),
                f"{one.opportunities:,}",
                f"{one.overpractice:,}",
                figure(one.share, "share"),
            )
            for name, one in [*most, ("all skills", result.overpractice)]
        ),
    )
