"""Builds sections, and checks that their exams can be put together."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Set
from types import MappingProxyType

from graspkit.course.document import Place
from graspkit.course.findings import quoted
from graspkit.course.model import Concept, Exam, Problem, Section
from graspkit.course.references import ConceptIds
from graspkit.course.sources import CourseSource
from graspkit.course.specs import ExamSpec, SectionSpec


def exam_pools(
    concepts: Mapping[str, Concept], problems: Iterable[Problem]
) -> dict[str, list[Problem]]:
    """By section, what its exam may ask: one-step problems with all their concepts in it."""
    pools: dict[str, list[Problem]] = {}
    for problem in problems:
        if len(problem.steps) == 1:
            sections = {concepts[name].section for name in problem.concepts}
            if len(sections) == 1 and (section := sections.pop()) is not None:
                pools.setdefault(section, []).append(problem)
    return pools


def build_section(
    spec: SectionSpec,
    source: CourseSource,
    place: Place,
    names: ConceptIds,
    members: Collection[str],
    pool: list[Problem] | None,
    written: Set[str],
) -> Section:
    """A section and its exam, which may ask the problems in `pool`.

    `pool` is None where other faults may have cost it problems, so that a shortage is not reported.
    `written` holds the concepts that have a problem. On any other, the app asks its own
    questions, as many as the exam needs.
    """
    exam = None
    if spec.section_exam and spec.section_exam.enabled:
        here = place.at("sectionExam")
        exam = _exam(spec.section_exam, source, here, names, set(members), pool, written)
    return Section(
        id=names.full(source, spec.id),
        course=source.id,
        local_id=spec.id,
        name=spec.name or spec.id,
        concepts=tuple(members),
        exam=exam,
        description=spec.description,
        extra=spec.vendor_keys(),
    )


def _exam(
    spec: ExamSpec,
    source: CourseSource,
    place: Place,
    names: ConceptIds,
    members: set[str],
    pool: list[Problem] | None,
    written: Set[str],
) -> Exam:
    blueprint: dict[str, int] = {}
    supply = Counter(name for problem in pool or () for name in problem.concepts)
    faults_before = len(place.document.findings)
    for index, entry in enumerate(spec.blueprint):
        here = place.at("blueprint", index)
        name = names.resolve(source, entry.concept_id, here.at("conceptId"))
        if name is None:
            continue
        if name in blueprint:
            message = f"The blueprint lists {quoted(name)} twice."
            here.at("conceptId").report("duplicate-id", message, "Keep one entry.")
        elif pool is not None and name not in members:
            message = f"{quoted(name)} is not in this section."
            here.at("conceptId").report("exam", message, "Move it here, or remove this entry.")
        elif pool is not None and name in written and supply[name] < entry.min_questions:
            message = (
                f"The exam needs {entry.min_questions} one-step problems on {quoted(name)}, "
                f"which has {supply[name]}."
            )
            here.at("minQuestions").report("exam", message, "Add problems, or ask for fewer.")
        else:
            blueprint[name] = entry.min_questions
    count, count_place = spec.question_count, place.at("questionCount")
    has_only_written_problems = members <= written
    has_other_fault = len(place.document.findings) > faults_before
    if not place.is_intact:
        pass
    elif (least := sum(blueprint.values())) > count:
        message = f"The blueprint needs {least} questions, but the exam has {count}."
        count_place.report("exam", message, "Raise 'questionCount', or lower 'minQuestions'.")
    elif (
        pool is not None and len(pool) < count and has_only_written_problems and not has_other_fault
    ):
        message = (
            f"The exam has {count} questions, but its section has {len(pool)} one-step problems."
        )
        count_place.report("exam", message, "Add problems, or lower 'questionCount'.")
    return Exam(
        spec.passing_score,
        count,
        spec.time_limit_minutes,
        MappingProxyType(blueprint),
        spec.instructions,
        tuple(problem.id for problem in pool or ()),
        source.text_format,
        spec.max_sittings,
        spec.retake_after_hours,
    )
