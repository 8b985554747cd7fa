"""What `inspect` returns: each finding with its evidence and its next step, in words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

import attrs
import numpy as np

from graspkit.analysis.reports.page import Line, ReportPage, chart
from graspkit.analysis.reports.statistics import ENOUGH_LEARNERS, Flags
from graspkit.analysis.reports.wording import Words, counted, joined, percent, quoted
from graspkit.values import Value

INSPECTION_VERSION = 2
_CURVES_DRAWN = 20


class Flag(NamedTuple):
    noun: str
    one: str  # what one of them does
    several: str
    next_step: str


# The most urgent first: a wrong key marks right answers wrong every day.
FLAGS = {
    "miskeyed": Flag(
        "problem",
        "may have a wrong answer key",
        "may have a wrong answer key",
        "Work it yourself. If its key is wrong, fix that and cancel the marks it gave.",
    ),
    "rising": Flag(
        "skill",
        "gets more misses with practice",
        "get more misses with practice",
        "See whether its later problems need another skill. If so, split it in two.",
    ),
    "wheel-spinning": Flag(
        "skill",
        "leaves many learners stuck",
        "leave many learners stuck",
        "Add a worked example or an easier step before it.",
    ),
    "flat": Flag(
        "skill",
        "hardly improves with practice",
        "hardly improve with practice",
        "Check that its feedback teaches, and that its problems all need the same skill.",
    ),
    "too-hard": Flag(
        "problem",
        "is far too hard",
        "are far too hard",
        "Check its wording and the answers that it accepts, or move it to a later skill.",
    ),
    "undiscriminating": Flag(
        "problem",
        "tells learners apart poorly",
        "tell learners apart poorly",
        "Look for an ambiguity, a giveaway or a second right answer.",
    ),
    "already-known": Flag(
        "skill",
        "is known to nearly everyone already",
        "are known to nearly everyone already",
        "Let learners test out of it, or check that its problems do not give the answer away.",
    ),
    "too-easy": Flag(
        "problem",
        "is far too easy",
        "are far too easy",
        "Check that it does not give the answer away. If it does not, keep it as a warm-up.",
    ),
}


@attrs.frozen(kw_only=True)
class InspectionFinding(Value):
    """Something to fix. Its JSON also has its `title`, `evidence` and `next_step`.

    Attributes:
        flags: What seems wrong, the most urgent first.
        answers: How many answers it touches.
        learners: How many learners the evidence rests on.
    """

    flags: tuple[str, ...]
    answers: int
    learners: int
    json_extras = (("title", str), ("evidence", str), ("next_step", str))

    @property
    def subject(self) -> str:
        raise NotImplementedError

    @property
    def evidence(self) -> str:
        """What the log shows."""
        raise NotImplementedError

    @property
    def title(self) -> str:
        """What it is, and what seems wrong with it."""
        return f"{self.subject} {joined([FLAGS[flag].one for flag in self.flags])}"

    @property
    def next_step(self) -> str:
        """What to do about its first flag."""
        return FLAGS[self.flags[0]].next_step

    def to_dict(self) -> dict[str, Any]:
        words = {"title": self.title, "evidence": self.evidence, "next_step": self.next_step}
        return Value.to_dict(self) | words


@attrs.frozen(kw_only=True)
class ProblemFinding(InspectionFinding):
    """A problem, or one step of it. Accuracy is the share that was right and unaided."""

    problem: str
    step: str | None
    concept: str
    accuracy: float
    peer_accuracy: float  # of the median problem on its concept or, if those are few, in the log
    stronger_accuracy: float  # of the learners who did better than average on other problems
    weaker_accuracy: float

    @property
    def subject(self) -> str:
        step = "" if self.step is None else f", step {quoted(self.step)},"
        return f"Problem {quoted(self.problem)}{step}"

    @property
    def evidence(self) -> str:
        return (
            f"Of {counted(self.answers, 'answer')} on skill {quoted(self.concept)}, "
            f"{percent(self.accuracy)} were right, against {percent(self.peer_accuracy)} for a "
            f"typical problem. Stronger learners got {percent(self.stronger_accuracy)}, and weaker "
            f"ones {percent(self.weaker_accuracy)}."
        )


@attrs.frozen
class CurveStep(Value):
    """The share of everyone's nth answers that was missed, and that share if nobody had left."""

    opportunity: int
    learners: int
    missed: float
    fitted: float | None


@attrs.frozen(kw_only=True)
class ConceptFinding(InspectionFinding):
    """A concept, with its learning curve."""

    concept: str
    first_accuracy: float
    spinning_share: float  # of its learners: no mastery within `spinning_after` answers
    spinning_after: int
    curve: tuple[CurveStep, ...]

    @property
    def subject(self) -> str:
        return f"Skill {quoted(self.concept)}"

    @property
    def evidence(self) -> str:
        found = (
            f"Of {counted(self.learners, 'learner')}, {percent(self.first_accuracy)} got their "
            "first answer right."
        )
        if {"flat", "rising"} & {*self.flags}:
            first, last = self.curve[0], self.curve[-1]
            found += (
                f" Allowing for who stopped early, misses go from {percent(first.fitted)} at the "
                f"first answer to {percent(last.fitted)} at answer {last.opportunity}."
            )
        if "wheel-spinning" in self.flags:
            found += (
                f" After {self.spinning_after} answers, {percent(self.spinning_share)} were still "
                "at it without mastery."
            )
        return found


@attrs.frozen
class Coverage(Value):
    """How many things of a kind were tested, and for how many there was too little data."""

    tested: int
    too_little_data: int


@attrs.frozen(kw_only=True, repr=False)
class Inspection(ReportPage):
    """What to fix. The two lists hold only what was flagged, the most urgent first.

    Attributes:
        coverage: For `problems` and for `concepts`.
    """

    template = "inspect.html"

    learners: int
    opportunities: int
    has_assistance: bool
    problems: tuple[ProblemFinding, ...]
    concepts: tuple[ConceptFinding, ...]
    coverage: Mapping[str, Coverage] = attrs.field(hash=False)
    version: int = INSPECTION_VERSION

    @property
    def findings(self) -> tuple[InspectionFinding, ...]:
        """The two lists as one, the most urgent first."""
        return ranked((*self.problems, *self.concepts))

    @property
    def tally(self) -> dict[Flag, int]:
        """How many findings have each first flag, the most urgent first."""
        return Counter(FLAGS[finding.flags[0]] for finding in self.findings)

    def _verdict_and_advice(self) -> tuple[Words, Words]:
        advice = tuple(f"{each.title}. {each.next_step}" for each in self.findings[:3])
        verdict = _headline(self), *_coverage(self.coverage)
        return verdict, advice or ("Run this again when more learners have practised.",)

    def _charts(self) -> dict[InspectionFinding, str]:
        def drawn(curve: tuple[CurveStep, ...]) -> str:
            missed = [(step.opportunity, step.missed) for step in curve]
            fitted = [(step.opportunity, step.fitted) for step in curve if step.fitted is not None]
            lines = Line(None, missed), Line(None, fitted, guide=True)
            return chart(lines, "A learner's nth answer", "Missed", small=True)

        return {finding: drawn(finding.curve) for finding in self.concepts[:_CURVES_DRAWN]}


_Finding = TypeVar("_Finding", bound=InspectionFinding)


def ranked(findings: Iterable[_Finding]) -> tuple[_Finding, ...]:
    """Sort findings by the urgency of their first flag, and then by their number of answers."""
    urgency = list(FLAGS)
    return tuple(sorted(findings, key=lambda each: (urgency.index(each.flags[0]), -each.answers)))


def flagged(flags: Mapping[str, Flags]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each thing that has a flag, by its number, with its flags in order of urgency."""
    for each in np.flatnonzero(np.any(list(flags.values()), axis=0)).tolist():
        yield each, tuple(flag for flag in FLAGS if flag in flags and flags[flag][each])


def _headline(inspection: Inspection) -> str:
    if inspection.findings:
        flag, count = next(iter(inspection.tally.items()))
        first = f"{counted(count, flag.noun)} {flag.one if count == 1 else flag.several}."
        others = len(inspection.findings) - count
        rest = f"there {'is' if others == 1 else 'are'} {counted(others, 'more thing')} to look at"
        return f"{first} After that, {rest}." if others else first
    if any(each.tested for each in inspection.coverage.values()):
        return "Nothing stands out as needing repair, in what there was enough data to test."
    return (
        f"Too little data to tell: no problem or skill has the {ENOUGH_LEARNERS} learners that "
        "a test needs."
    )


def _coverage(coverage: Mapping[str, Coverage]) -> Iterator[str]:
    nouns = {"problems": "problem", "concepts": "skill"}
    for kind, each in coverage.items():
        if not (total := each.tested + each.too_little_data):
            yield f"There are no {nouns[kind]}s to test."
            continue
        rest = f" There is too little data on the other {each.too_little_data:,}."
        yield f"Of {counted(total, nouns[kind])}, {each.tested:,} could be tested." + rest * bool(
            each.too_little_data
        )
