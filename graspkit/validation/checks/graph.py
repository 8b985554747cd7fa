"""Finds links between concepts that make one unreachable, or that are not needed."""

from collections.abc import Collection, Iterator, Sequence

from graspkit.course.findings import quoted
from graspkit.course.model import Course
from graspkit.course.ordering import Needs, cycles, prerequisites_first, spell_cycle
from graspkit.course.sources import CourseSource
from graspkit.validation.checks.context import CheckContext, Fault

# Ancestors are found for this many concepts at a time. For all at once, memory would be quadratic.
_CONCEPTS_PER_BLOCK = 8192


def locks(context: CheckContext) -> Iterator[Fault]:
    needs, exams = _waiting_graph(context.course)
    order = prerequisites_first(needs) if exams else list(context.course.order)
    if len(order) < len(needs):
        for cycle, _ in cycles(needs):
            yield _deadlock(context, cycle, exams)
    yield from _locked_problems(context, needs, order)


def _waiting_graph(course: Course) -> tuple[dict[str, tuple[str, ...]], set[str]]:
    """A graph of what each concept and exam waits for, and the names of the exams in it."""
    needs = {name: concept.prerequisites for name, concept in course.concepts.items()}
    exams: set[str] = set()
    last_exam: dict[str, tuple[str, ...]] = {}  # for each course, its latest exam, if any
    for section in course.sections.values():
        lock = last_exam.get(section.course, ())
        for name in section.concepts:
            needs[name] += lock
        if section.exam:
            exam = f"the exam of {section.id}"
            while exam in needs:  # any text can be a concept's id
                exam += " "
            needs[exam] = section.concepts + lock
            last_exam[section.course] = (exam,)
            exams.add(exam)
    return needs, exams


def _deadlock(context: CheckContext, cycle: list[str], exams: set[str]) -> Fault:
    # Prerequisites alone have no cycle, and exams lock only later sections. So some prerequisite
    # in this cycle leads to a concept that waits for an exam.
    start = next(
        index
        for index in range(-2, len(cycle) - 2)
        if cycle[index + 2] in exams and not exams & {cycle[index], cycle[index + 1]}
    )
    cycle = cycle[start:] + cycle[:start]
    name, need = cycle[:2]
    return Fault(
        "unreachable",
        context.layout.concepts[name].at("prerequisites", context.layout.needs[name][need]),
        f"{quoted(name)} can never be reached: it needs {quoted(need)}, which is locked by an "
        f"exam that waits for it. Each needs the next: {spell_cycle(cycle)}.",
        f"Move {quoted(need)} to an earlier section, or remove this prerequisite.",
    )


def _locked_problems(
    context: CheckContext, needs: dict[str, tuple[str, ...]], order: list[str]
) -> Iterator[Fault]:
    if context.lost("problems", "knowledgePoints", "steps") or context.has_fault("duplicate-id"):
        return
    shared = {
        name: problems
        for name, problems in context.problems_of.items()
        if all(len(problem.concepts) > 1 for problem in problems)
    }
    for bits, ancestors in _ancestor_masks(needs, order, shared):
        for name, bit in bits.items():
            behind = [
                next((other for other in problem.concepts if ancestors.get(other, 0) & bit), None)
                for problem in shared[name]
            ]
            if None not in behind:
                yield Fault(
                    "locked-problems",
                    context.layout.concepts[name],
                    f"Every problem on {quoted(name)} also needs a concept that is locked behind "
                    f"it, such as {quoted(behind[0])}, so it is served with no problem.",
                    "Add a problem that needs only this concept and earlier ones.",
                )


def redundant_prerequisites(context: CheckContext) -> Iterator[Fault]:
    needs = context.layout.needs
    several = {name: needed for name, needed in needs.items() if len(needed) > 1}
    wanted = {need for needed in several.values() for need in needed}
    for bits, ancestors in _ancestor_masks(needs, context.course.order, wanted):
        names = list(bits)
        for name, needed in several.items():
            unexplained = sum(bits.get(need, 0) for need in needed)
            for through in needed:
                while implied := unexplained & ancestors.get(through, 0):
                    need = names[implied.bit_length() - 1]
                    unexplained ^= bits[need]
                    yield Fault(
                        "redundant-prerequisite",
                        context.layout.concepts[name].at("prerequisites", needed[need]),
                        f"{quoted(name)} already needs {quoted(need)} through {quoted(through)}.",
                        "Remove it here.",
                    )


def repeated_prerequisites(context: CheckContext) -> Iterator[Fault]:
    """Report a prerequisite listed twice, which is often a copy that was meant to be edited."""
    for source in context.sources.courses:
        for spec, concept in source.items("concepts"):
            first: dict[str, int] = {}
            for index, need in enumerate(spec.prerequisites):
                if first.setdefault(need, index) != index:
                    place = concept.at("prerequisites", index)
                    message = f"{quoted(need)} is listed twice."
                    yield Fault("redundant-prerequisite", place, message, "Remove it here.")
                    break


def orphans(context: CheckContext) -> Iterator[Fault]:
    """A course with no edge at all is a plain list of skills, and has no orphans."""
    if (
        not context.sources.is_whole
        or context.has_fault("dangling-reference", "cycle", "duplicate-id")
        or context.lost("concepts", "id", "prerequisites", "encompassing", "problems", "steps")
    ):
        return
    course, concepts = context.course, context.course.concepts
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
            fix = "Give it a prerequisite, or make it one."
            yield Fault("orphan", context.layout.concepts[name], message, fix)
    for source in context.sources.courses:
        if joined and source.entry and source.id not in joined and source.spec.concepts:
            message = f"The course {quoted(source.id)} is linked to no other course."
            yield Fault("orphan", source.entry, message, "Add a 'course-id:concept-id' reference.")


def encompassing_cycles(context: CheckContext) -> Iterator[Fault]:
    concepts = context.course.concepts
    if not any(concept.encompassing for concept in concepts.values()):
        return
    for cycle, _ in cycles({name: concept.encompassing for name, concept in concepts.items()}):
        yield Fault(
            "encompassing-cycle",
            context.layout.concepts[cycle[0]].at("encompassing"),
            f"Each of these encompasses the next: {spell_cycle(cycle)}.",
            "Keep only the edges from the advanced concept to the basic one.",
        )


def empty_courses(context: CheckContext) -> Iterator[Fault]:
    for source in context.sources.courses:
        if not source.spec.concepts and not _has_faults(source):
            message = f"The course {quoted(source.id)} has no concepts."
            yield Fault("empty-course", source.place, message, "List them under 'concepts'.")


def _ancestor_masks(
    needs: Needs, order: Sequence[str], wanted: Collection[str]
) -> Iterator[tuple[dict[str, int], dict[str, int]]]:
    """Find which of the wanted concepts are ancestors of each concept, one block at a time.

    For each block, it yields a bit for each wanted concept, and a mask of ancestors by concept.

    `order` has prerequisites first. A concept with no ancestor in the block is left out.
    """
    positions = [position for position, name in enumerate(order) if name in wanted]
    for start in range(0, len(positions), _CONCEPTS_PER_BLOCK):
        block = positions[start : start + _CONCEPTS_PER_BLOCK]
        bits = {order[position]: 1 << index for index, position in enumerate(block)}
        ancestors: dict[str, int] = {}
        for name in order[block[0] :]:
            found = 0
            for need in needs[name]:
                found |= ancestors.get(need, 0) | bits.get(need, 0)
            if found:
                ancestors[name] = found
        yield bits, ancestors


def _has_faults(source: CourseSource) -> bool:
    main = source.place.document
    return bool(main.findings or main.lost)
