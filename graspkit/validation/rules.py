"""Every rule: its stable id, its default level and what it finds."""

from collections.abc import Mapping
from types import MappingProxyType

import attrs

from graspkit.course.findings import Severity
from graspkit.values import Value


@attrs.frozen
class Rule(Value):
    """What `validate` checks. A `fixed` rule is always an error, and `lint` cannot change it."""

    id: str
    severity: Severity
    summary: str
    fixed: bool = False


_FIXED = {
    "syntax": "The file is not valid YAML.",
    "merge-conflict": "The file holds git's conflict markers.",
    "limit": "The file is too large, too deep, or expands too far.",
    "format-version": "The file is in a format version that this graspkit does not read.",
    "repeated-key": "A mapping gives a key twice.",
    "unknown-key": "A key is not part of the format.",
    "missing-key": "A required key is missing.",
    "invalid-value": "A value has the wrong type or is out of range.",
    "duplicate-id": "Two things share an id.",
    "dangling-reference": "A reference names nothing.",
    "cycle": "Prerequisites form a cycle.",
    "degenerate-bkt": "With these BKT parameters, answers are not evidence.",
    "exam": "An exam cannot be built from its section's problems.",
    "academy-file": "A manifest's course file is missing, misplaced or another course.",
    "include": "An included file is missing, misplaced, a course itself or part of a cycle.",
    "no-course": "No course was found.",
    "rule-setting": "A lint setting names no rule, or one that cannot be changed.",
}
_ERRORS = {
    "answer-key": "An answer key does not fit its problem.",
    "faulty-variant": "A variant of a template cannot be worked out, or has two equal options.",
    "unknown-plugin": "A plugin is not installed, or cannot be loaded.",
    "plugin-options": "A plugin cannot work with its options.",
    "unreachable": "Prerequisites and exams lock each other, so a concept never opens.",
    "unmasterable": "No run of right answers masters a concept.",
}
_WARNINGS = {
    "guessable": "Guessing is at least as likely as not to master a concept in five answers.",
    "missing-answer": "A question has options, but no type or no key to mark them by.",
    "bunched-keys": "One answer position is right far more often than chance.",
    "duplicate-question": "A question is asked twice.",
    "duplicate-option": "A choice has the same option twice.",
    "overlapping-concepts": "Two concepts ask nearly the same things.",
    "few-problems": "A knowledge point has fewer than three problems, or a concept only one.",
    "flat-difficulty": "A concept's problems all have one difficulty.",
    "long-instruction": "A lesson is long, with no picture or callout.",
    "few-worked-examples": "Fewer than half of the taught concepts have a worked example.",
    "missing-lesson": "A lesson file does not exist.",
    "redundant-prerequisite": "A prerequisite is already needed by another one.",
    "orphan": "A concept, or a course of an academy, is linked to no other.",
    "locked-problems": "Every problem of a concept needs a concept that is locked behind it.",
    "encompassing-cycle": "A concept encompasses itself.",
    "ignored-setting": "A setting has no effect where it stands.",
    "unequal-key": "A key is not equal to the expression that its question asks to rewrite.",
    "cut-by-comment": "A # turns the rest of a text into a comment.",
    "split-by-comma": "A comma splits one item of a list into two.",
    "lost-backslash": "Double quotes turn the start of a LaTeX command into a control character.",
    "missing-image": "A picture's file does not exist.",
    "no-problems": "A concept has no problem, though others in its course do.",
    "empty-course": "A course has no concepts.",
}

RULES: Mapping[str, Rule] = MappingProxyType(
    {
        name: Rule(name, severity, summary, fixed=summaries is _FIXED)
        for summaries, severity in (
            (_FIXED, Severity.ERROR),
            (_ERRORS, Severity.ERROR),
            (_WARNINGS, Severity.WARNING),
        )
        for name, summary in summaries.items()
    }
)
