"""`graspkit inspect`: find the problems, concepts and prerequisites to mend."""

import argparse
from collections.abc import Iterator

from graspkit import analysis
from graspkit.cli import log_options, report_options
from graspkit.cli.output import progress_bar
from graspkit.cli.overwriting import refuse_overwriting

_SHOWN = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    report_options.add_report_options(parser)


def run(arguments: argparse.Namespace) -> int:
    refuse_overwriting([arguments.html], report_options.sources(arguments))
    log = log_options.read(arguments, arguments.log)
    with progress_bar("Inspecting") as progress:
        result = analysis.inspect(log, progress=progress, **report_options.given(arguments))
    return report_options.deliver(result, arguments, _details(result))


def _details(result: "analysis.Inspection") -> Iterator[str]:
    findings = result.findings
    for rank, each in enumerate(findings[:_SHOWN], start=1):
        yield report_options.bulleted(f"{rank}. {each.title}.", (each.evidence, each.next_step))
    if len(findings) > _SHOWN:
        yield f"--html and --format json give the other {len(findings) - _SHOWN:,}."
