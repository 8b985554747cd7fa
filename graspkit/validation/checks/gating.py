"""Concepts and problems that prerequisites and exams, taken together, keep shut."""

from collections.abc import Iterator

from graspkit.course.findings import quoted
from graspkit.course.model import Course
from graspkit.course.ordering import cycles, prerequisites_first, spell_cycle
from graspkit.validation.checks.ancestry import ancestry
from graspkit.validation.checks.subject import Fault, Subject


def locks(subject: Subject) -> Iterator[Fault]:
    needs, exams = _needs(subject.course)
    order = prerequisites_first(needs) if exams else list(subject.course.order)
    if len(order) < len(needs):
        for cycle, _ in cycles(needs):
            yield _deadlock(subject, cycle, exams)
    yield from _locked_problems(subject, needs, order)


def _needs(course: Course) -> tuple[dict[str, tuple[str, ...]], set[str]]:
    """What must come before each concept and each exam, and which of those names are exams."""
    needs = {name: concept.prerequisites for name, concept in course.concepts.items()}
    exams: set[str] = set()
    last_exam: dict[str, tuple[str, ...]] = {}  # by course: none, or one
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


def _deadlock(subject: Subject, cycle: list[str], exams: set[str]) -> Fault:
    # Prerequisites alone have no cycle, and exams lock only later sections. So some prerequisite
    # on this one leads to a concept that waits for an exam.
    start = next(
        index
        for index in range(-2, len(cycle) - 2)
        if cycle[index + 2] in exams and not exams & {cycle[index], cycle[index + 1]}
    )
    cycle = cycle[start:] + cycle[:start]
    name, need = cycle[:2]
    return Fault(
        "unreachable",
        subject.layout.concepts[name].at("prerequisites", subject.layout.needs[name][need]),
        f"{quoted(name)} can never be reached: it needs {quoted(need)}, which is locked by an "
        f"exam that waits for it. Each needs the next: {spell_cycle(cycle)}.",
        f"Move {quoted(need)} to an earlier section, or remove this prerequisite.",
    )


def _locked_problems(
    subject: Subject, needs: dict[str, tuple[str, ...]], order: list[str]
) -> Iterator[Fault]:
    if subject.lost("problems", "knowledgePoints", "steps") or subject.has_fault("duplicate-id"):
        return
    shared = {
        name: problems
        for name, problems in subject.problems_of.items()
        if all(len(problem.concepts) > 1 for problem in problems)
    }
    for bits, ancestors in ancestry(needs, order, shared):
        for name, bit in bits.items():
            behind = [
                next((other for other in problem.concepts if ancestors.get(other, 0) & bit), None)
                for problem in shared[name]
            ]
            if None not in behind:
                yield Fault(
                    "locked-problems",
                    subject.layout.concepts[name],
                    f"Every problem on {quoted(name)} also needs a concept that is locked behind "
                    f"it, such as {quoted(behind[0])}, so it is served with no problem.",
                    "Add a problem that needs only this concept and earlier ones.",
                )
