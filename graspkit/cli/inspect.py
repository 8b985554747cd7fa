"""`graspkit inspect`: find the problems and concepts to fix."""

import argparse
from collections.abc import Iterator

from graspkit import analysis
from graspkit.cli import report_options

_SHOWN = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    report_options.add_report_options(parser)


def run(arguments: argparse.Namespace) -> int:
    return report_options.run(analysis.inspect, "Inspecting", arguments, _details)


def _details(result: "analysis.Inspection") -> Iterator[str]:
    findings = result.findings
    for rank, each in enumerate(findings[:_SHOWN], start=1):
        yield report_options.bulleted(f"{rank}. {each.title}.", (each.evidence, each.next_step))
    if len(findings) > _SHOWN:
        yield f"--html and --format json give the other {len(findings) - _SHOWN:,}."
