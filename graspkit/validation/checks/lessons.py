"""Whether lessons exist, can be read, and show how it is done."""

import os
from collections.abc import Iterator

from graspkit.course.findings import quoted
from graspkit.course.lessons import lesson_file
from graspkit.validation.checks.subject import Fault, Subject
from graspkit.validation.checks.words import word_count

_LONGEST_INSTRUCTION = 100


def missing_lessons(subject: Subject) -> Iterator[Fault]:
    """A path counts from the course file's folder, or from its manifest's."""
    if not subject.top.document.text:  # built from objects, so it has no folder
        return
    for _, point, place in subject.points():
        folders = [os.path.dirname(top.document.file) for top in (place, subject.top)]
        for key, text in (
            ("instruction", point.instruction),
            ("workedExample", point.worked_example),
        ):
            path = lesson_file(text)
            if path and not any(os.path.isfile(os.path.join(f, path)) for f in folders):
                message = f"The lesson file {quoted(path)} does not exist."
                mend = "Add it, relative to the course file, or write the lesson here."
                yield Fault("missing-lesson", place.at(key), message, mend)


def long_instructions(subject: Subject) -> Iterator[Fault]:
    for _, point, place in subject.points():
        if point.instruction and not point.instruction_content and place.is_intact:
            words = word_count(point.instruction)
            if words > _LONGEST_INSTRUCTION:
                yield Fault(
                    "long-instruction",
                    place.at("instruction"),
                    f"The lesson runs to about {words:,} words with no picture or callout.",
                    f"Cut it to {_LONGEST_INSTRUCTION}, split it, or add 'instructionContent'.",
                )


def few_worked_examples(subject: Subject) -> Iterator[Fault]:
    """Only concepts with a lesson count: a vendor may keep lessons elsewhere."""
    if subject.lost("concepts", "knowledgePoints", "workedExample", "workedExampleContent"):
        return
    taught: dict[str, set[str]] = {}
    shown: set[str] = set()
    for concept, point, _ in subject.points():
        if (point.worked_example or "").strip() or point.worked_example_content:
            shown.add(concept.id)
        elif not (point.instruction or point.instruction_content):
            continue
        taught.setdefault(concept.course, set()).add(concept.id)
    for course, names in taught.items():
        if 2 * (count := len(names & shown)) < len(names):
            yield Fault(
                "few-worked-examples",
                subject.files[course].at("course"),
                f"{count:,} of the {len(names):,} concepts with a lesson have a worked example.",
                "Add 'workedExample' to at least half.",
            )
