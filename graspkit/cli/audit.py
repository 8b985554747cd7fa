"""`graspkit audit`: compare the evidence rules on a log."""

import argparse
from collections.abc import Iterator

from graspkit import analysis
from graspkit.cli import report_options
from graspkit.cli.output import table
from graspkit.errors import shortened

_SKILLS_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    report_options.add_report_options(parser)
    report_options.add_study_options(parser)


def run(arguments: argparse.Namespace) -> int:
    return report_options.run(analysis.audit, "Auditing", arguments, _details)


def _details(result: "analysis.Audit") -> Iterator[str]:
    from graspkit.analysis.reports.wording import counted, figure, ranged

    yield from report_options.group_tables(result.by)
    yield (
        f"Scored {counted(result.opportunities, 'opportunity', 'opportunities')} and "
        f"{counted(result.pairs, 'pair')} of {counted(result.learners, 'learner')}"
        + (", with cross-fitted predictions." if result.fitted_learners else ".")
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
