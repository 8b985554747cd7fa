"""`inspect`: what should an author fix first?"""

from types import MappingProxyType

from graspkit.analysis.fitting.fit import reporter
from graspkit.analysis.fitting.rows import Progress
from graspkit.analysis.logs.log import Log
from graspkit.analysis.logs.reading import LogSource
from graspkit.analysis.reports.inspect_concepts import inspect_concepts
from graspkit.analysis.reports.inspect_problems import inspect_problems
from graspkit.analysis.reports.inspect_result import Inspection, ranked
from graspkit.analysis.reports.replay import Pairs
from graspkit.analysis.reports.tutor_rule import CourseSource, ModelSource, Tutoring


def inspect(
    log: "Log | LogSource",
    *,
    course: CourseSource | None = None,
    model: ModelSource | None = None,
    progress: Progress | None = None,
) -> Inspection:
    """Find the problems and concepts that a log casts doubt on, worst first.

    Args:
        log: A tutor, whose course and model are then used, or anything that `read_log` reads.
        course: The course, for its rule of mastery. Without one, the default rule is assumed.
        model: The model that the tutor served.
        progress: Called with the share of the work that is done.

    Returns:
        What was flagged, each with its evidence and the next step, and how much could be tested.

    Raises:
        InputError: A file cannot be opened.
        DataError: The log cannot be read, is empty, or shares no concept with the course or model.
    """
    report, tutoring = reporter(progress), Tutoring.of(log, course, model)
    log = tutoring.read(log)
    pairs = Pairs(log)
    replayed = tutoring.rule(pairs).replay()
    problems, of_problems = inspect_problems(pairs)
    report(0.4)
    spinning_after = tutoring.policy.remediation.wheel_spinning_after
    concepts, of_concepts = inspect_concepts(pairs, replayed, spinning_after)
    report(1.0)
    return Inspection.of_log(
        log,
        notes=tuple(tutoring.notes(log)),
        rule=tutoring.describe(),
        learners=len(log.learners),
        opportunities=len(log),
        has_assistance=log.has_assistance,
        problems=ranked(problems),
        concepts=ranked(concepts),
        coverage=MappingProxyType({"problems": of_problems, "concepts": of_concepts}),
    )
