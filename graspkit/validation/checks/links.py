"""Edges that add nothing, and parts that no edge joins."""

from collections.abc import Iterator

from graspkit.course.findings import quoted
from graspkit.course.ordering import cycles, spell_cycle
from graspkit.validation.checks.ancestry import ancestry
from graspkit.validation.checks.subject import Fault, Subject


def redundant_prerequisites(subject: Subject) -> Iterator[Fault]:
    needs = subject.layout.needs
    several = {name: needed for name, needed in needs.items() if len(needed) > 1}
    wanted = {need for needed in several.values() for need in needed}
    for bits, ancestors in ancestry(needs, subject.course.order, wanted):
        names = list(bits)
        for name, needed in several.items():
            unexplained = sum(bits.get(need, 0) for need in needed)
            for through in needed:
                while implied := unexplained & ancestors.get(through, 0):
                    need = names[implied.bit_length() - 1]
                    unexplained ^= bits[need]
                    yield Fault(
                        "redundant-prerequisite",
                        subject.layout.concepts[name].at("prerequisites", needed[need]),
                        f"{quoted(name)} already needs {quoted(need)} through {quoted(through)}.",
                        "Remove it here.",
                    )


def repeated_prerequisites(subject: Subject) -> Iterator[Fault]:
    """The second mention is often a copy that was meant to be changed."""
    for source in subject.sources.courses:
        for number, spec in enumerate(source.spec.concepts):
            first: dict[str, int] = {}
            for index, need in enumerate(spec.prerequisites):
                if first.setdefault(need, index) != index:
                    place = source.place.at("concepts", number, "prerequisites", index)
                    message = f"{quoted(need)} is listed twice."
                    yield Fault("redundant-prerequisite", place, message, "Remove it here.")
                    break


def orphans(subject: Subject) -> Iterator[Fault]:
    """A course with no edge at all is a plain list of skills, and has no orphans."""
    if (
        not subject.sources.is_whole
        or subject.has_fault("dangling-reference", "cycle", "duplicate-id")
        or subject.lost("concepts", "id", "prerequisites", "encompassing", "problems", "steps")
    ):
        return
    course, concepts = subject.course, subject.course.concepts
    groups = [
        (name, other)
        for name, concept in concepts.items()
        for other in (*concept.prerequisites, *concept.encompassing)
        if other != name
    ]
    with_edges = {concepts[name].course for pair in groups for name in pair}
    linked: set[str] = set()
    joined: set[str] = set()
    for group in (*groups, *(problem.concepts for problem in course.problems.values())):
        if len(group) > 1:
            linked.update(group)
            if len(owners := {concepts[name].course for name in group}) > 1:
                joined |= owners
    for name, concept in concepts.items():
        if name not in linked and concept.course in with_edges:
            message = f"{quoted(name)} needs no concept, and no concept needs it."
            mend = "Give it a prerequisite, or make it one."
            yield Fault("orphan", subject.layout.concepts[name], message, mend)
    for source in subject.sources.courses:
        if joined and source.entry and source.id not in joined and source.spec.concepts:
            message = f"The course {quoted(source.id)} is linked to no other course."
            yield Fault("orphan", source.entry, message, "Add a 'course-id:concept-id' reference.")


def encompassing_cycles(subject: Subject) -> Iterator[Fault]:
    concepts = subject.course.concepts
    if not any(concept.encompassing for concept in concepts.values()):
        return
    for cycle, _ in cycles({name: concept.encompassing for name, concept in concepts.items()}):
        yield Fault(
            "encompassing-cycle",
            subject.layout.concepts[cycle[0]].at("encompassing"),
            f"Each of these encompasses the next: {spell_cycle(cycle)}.",
            "Keep only the edges from the advanced concept to the basic one.",
        )


def empty_courses(subject: Subject) -> Iterator[Fault]:
    for source in subject.sources.courses:
        if not source.spec.concepts and not source.place.document.findings:
            message = f"The course {quoted(source.id)} has no concepts."
            yield Fault("empty-course", source.place, message, "List them under 'concepts'.")
