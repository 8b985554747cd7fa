"""Turns checked files into a frozen `Course`, and reports faults in how their parts refer to each
other.

A faulty part is left out. So there is always a course, and validation can check the rest of it.
"""

from functools import cache, partial
from types import MappingProxyType

import attrs

from graspkit.course.document import Place
from graspkit.course.findings import quoted
from graspkit.course.inheritance import (
    check_diagnostic,
    diagnostic_from,
    policy_from,
)
from graspkit.course.model import Concept, Course, Goal, KnowledgePoint, Problem, Section, Step
from graspkit.course.ordering import cycles, prerequisites_first, spell_cycle
from graspkit.course.policy import DiagnosticPolicy, Policy, Profile
from graspkit.course.problems import (
    answer_fields,
    blocks,
    build_step,
    check_listed_keys,
    given_fields,
    hint_fields,
    report_shape,
    variables_of,
    with_pass_scores,
)
from graspkit.course.references import ConceptIds
from graspkit.course.scalars import frozen
from graspkit.course.sections import build_section, exam_pools
from graspkit.course.sources import CourseSource, Sources, first_uses, register_id
from graspkit.course.specs import (
    NOTHING,
    ConceptSpec,
    KnowledgePointSpec,
    MultiStepProblemSpec,
    ProblemSpec,
)

_DEFAULT_DIFFICULTY = 3
# If a faulty value was cut out under one of these keys, an exam may seem short of problems.
_FEED_EXAMS = {"concepts", "id", "knowledgePoints", "problems", "section", "sections", "steps"}


@attrs.frozen
class Layout:
    """A course, with the location of each of its parts in the files."""

    course: Course
    concepts: dict[str, Place]
    problems: dict[str, Place]
    sections: dict[str, Place]
    goals: dict[str, Place]
    # For each concept, the index at which each prerequisite is first named in its `prerequisites`.
    needs: dict[str, dict[str, int]]
    policies: dict[str, Policy]  # by course
    shared_policy: Policy  # what each course's policy starts from


def build(sources: Sources) -> Layout:
    """Build the course from its files. At least one of them must have been read."""
    return _CourseBuilder(sources).run()


class _CourseBuilder:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.top = Place(sources.documents[0])
        self.names = ConceptIds(sources)
        self.concepts: dict[str, Concept] = {}
        self.problems: dict[str, Problem] = {}
        self.problem_places: dict[str, Place] = {}
        self.goal_places: dict[str, Place] = {}
        self.needs: dict[str, dict[str, int]] = {}
        self.pools_are_whole = not any(_FEED_EXAMS & file.lost for file in sources.documents)
        self.section_places = first_uses(
            "section",
            (
                (self.names.full(source, spec.id), place)
                for source in sources.courses
                for spec, place in source.items("sections")
            ),
        )
        shared = sources.manifest.policy if sources.manifest else None
        self.shared_policy = base = policy_from(Policy(), shared, self.top.at("policy"))
        self.policies = {
            source.id: policy_from(base, source.spec.policy, source.place.at("policy"))
            for source in sources.courses
        }
        self.policy = base if shared else self.policies[sources.courses[0].id]

    def run(self) -> Layout:
        for name, spec, source, place in self.names.declared:
            self._add_concept(name, spec, source, place)
        for source in self.sources.courses:
            for problem, place in source.items("problems"):
                self._add_multi_step(problem, source, place)
        order = self._order()
        manifest, first = self.sources.manifest, self.sources.courses[0].spec
        header = manifest.academy if manifest else first.course
        course = Course(
            id=header.id,
            name=header.name or header.id,
            courses=tuple(self.policies),
            concepts=MappingProxyType(self.concepts),
            problems=MappingProxyType(self.problems),
            order=tuple(order),
            sections=MappingProxyType(self._sections()),
            policy=self.policy,
            diagnostic=self._diagnostic(),
            is_academy=manifest is not None,
            version=header.version,
            description=header.description,
            extra=MappingProxyType({**(manifest or first).vendor_keys(), **header.vendor_keys()}),
            goals=MappingProxyType(self._goals()),
            locale=header.locale or first.course.locale,
            text_format=self.sources.courses[0].text_format,
            profiles=MappingProxyType(self._profiles()),
            manifest=manifest,
            files=tuple(source.spec for source in self.sources.courses),
        )
        return Layout(
            course,
            self.names.places,
            self.problem_places,
            self.section_places,
            self.goal_places,
            self.needs,
            self.policies,
            self.shared_policy,
        )

    def _profiles(self) -> dict[str, Profile]:
        """Build the profiles.

        An academy has them in its manifest, because a learner has one profile for all its courses.
        """
        manifest, courses = self.sources.manifest, self.sources.courses
        for source in courses if manifest else ():
            if source.spec.profiles:
                message = "An academy has one set of profiles for all its courses."
                source.place.at("profiles").report(
                    "invalid-value", message, "Move it to the manifest."
                )
        profiles = {}
        for name, overlay in ((manifest or courses[0].spec).profiles or {}).items():
            here = self.top.at("profiles", name)
            laid_over = cache(partial(policy_from, spec=overlay, place=here))
            concepts = {}
            for concept, spec, source, place in self.names.declared:
                policy = laid_over(self.policies[source.id])
                if spec.bkt or spec.mastery or spec.review:
                    policy = policy_from(policy, spec, place)
                if concept is not None:
                    concepts[concept] = policy
            profiles[name] = Profile(laid_over(self.policy), MappingProxyType(concepts))
        return profiles

    def _add_concept(
        self, name: str | None, spec: ConceptSpec, source: CourseSource, place: Place
    ) -> None:
        names = self.names
        needs = names.resolve_all(source, spec.prerequisites, place.at("prerequisites"))
        encompassing: dict[str, float] = {}
        for index, edge in enumerate(spec.encompassing):
            here = place.at("encompassing", index, "concept")
            if (target := names.resolve(source, edge.concept, here)) in encompassing:
                here.report(
                    "duplicate-id", f"{quoted(target)} is listed twice.", "Keep one weight."
                )
            elif target:
                encompassing[target] = edge.weight
        policy = self.policies[source.id]
        if spec.bkt or spec.mastery or spec.review:
            policy = policy_from(policy, spec, place)
        if spec.review and spec.review.max_share is not None:
            message = "'maxShare' applies to the whole course, not to one concept."
            place.at("review", "maxShare").report("invalid-value", message, "Move it to 'policy'.")
        section = self._section_of(spec, source, place)
        if name is None:
            self.pools_are_whole = False
            return
        point_ids: dict[str, Place] = {}
        points = []
        for index, point in enumerate(spec.knowledge_points):
            here, point_id = place.at("knowledgePoints", index), point.id or str(index + 1)
            register_id(point_ids, "knowledge point", point_id, here)
            points.append(self._knowledge_point(point, point_id, name, source, here))
        self.needs[name] = needs
        self.concepts[name] = Concept(
            id=name,
            course=source.id,
            local_id=spec.id,
            name=spec.name or spec.id,
            policy=policy,
            own_bkt=frozen(given_fields(spec.bkt)) if spec.bkt else NOTHING,
            prerequisites=tuple(needs),
            encompassing=MappingProxyType(encompassing) if encompassing else NOTHING,
            knowledge_points=tuple(points),
            renamed_from=tuple(dict.fromkeys(spec.renamed_from)),
            section=section,
            difficulty=spec.difficulty,
            estimated_minutes=spec.estimated_minutes,
            tags=spec.tags,
            source_ref=spec.source_ref,
            extra=spec.vendor_keys(),
        )

    def _section_of(self, spec: ConceptSpec, source: CourseSource, place: Place) -> str | None:
        if not spec.section:
            return None
        if (section := self.names.full(source, spec.section)) in self.section_places:
            return section
        self.pools_are_whole = False
        if not {"sections", "id"} & place.document.lost:
            known = [section.id for section in source.spec.sections]
            fix = place.document.suggestion(spec.section, known) or "Declare it under 'sections'."
            message = f"No section is named {quoted(spec.section)}."
            place.at("section").report("dangling-reference", message, fix)
        return None

    def _knowledge_point(
        self, spec: KnowledgePointSpec, point: str, concept: str, source: CourseSource, place: Place
    ) -> KnowledgePoint:
        problems = [
            self._add_problem(
                problem,
                (build_step(problem, (concept,)),),
                point,
                source,
                place.at("problems", index),
            )
            for index, problem in enumerate(spec.problems)
        ]
        return KnowledgePoint(
            id=point,
            problems=tuple(filter(None, problems)),
            instruction=spec.instruction,
            worked_example=spec.worked_example,
            instruction_content=blocks(spec.instruction_content),
            worked_example_content=blocks(spec.worked_example_content),
            extra=spec.vendor_keys(),
            text_format=source.text_format,
        )

    def _add_multi_step(
        self, spec: MultiStepProblemSpec, source: CourseSource, place: Place
    ) -> None:
        if bool(spec.steps) == bool(spec.concepts):
            self.pools_are_whole = False
            report_shape(spec, place)
            return
        if spec.concepts:
            concepts = self.names.resolve_all(source, spec.concepts, place.at("concepts"))
            self.pools_are_whole &= len(concepts) > 0
            self._add_problem(spec, (build_step(spec, tuple(concepts)),), None, source, place)
            return
        steps = []
        for index, step in enumerate(spec.steps):
            concepts = self.names.resolve_all(
                source, step.concepts, place.at("steps", index, "concepts")
            )
            self.pools_are_whole &= len(concepts) > 0
            built = build_step(step, tuple(concepts))
            check_listed_keys(step, step.type or spec.type, place.at("steps", index))
            if spec.hints and not step.hints:
                built = attrs.evolve(built, **hint_fields(spec))
            steps.append(built)
        inherited = {
            key: value
            for key, value in answer_fields(spec).items()
            if getattr(steps[-1], key) in (None, ())
        }
        if inherited:
            steps[-1] = attrs.evolve(steps[-1], **inherited)
        self._add_problem(spec, tuple(steps), None, source, place)

    def _add_problem(
        self,
        spec: ProblemSpec,
        steps: tuple[Step, ...],
        point: str | None,
        source: CourseSource,
        place: Place,
    ) -> Problem | None:
        name = self.names.full(source, spec.id)
        check_listed_keys(spec, steps[-1].type, place)
        if not register_id(self.problem_places, "problem", name, place):
            self.pools_are_whole = False
            place.mark_damaged()
            return None
        manifest = self.sources.manifest
        self.problems[name] = problem = Problem(
            id=name,
            course=source.id,
            local_id=spec.id,
            steps=with_pass_scores(steps, self.concepts, self.policies[source.id]),
            concepts=tuple(dict.fromkeys([concept for step in steps for concept in step.concepts])),
            question=spec.question,
            difficulty=spec.difficulty or _DEFAULT_DIFFICULTY,
            knowledge_point=point,
            extra=spec.vendor_keys(),
            content=blocks(spec.content),
            locale=source.spec.course.locale or (manifest.academy.locale if manifest else None),
            text_format=spec.text_format or source.text_format,
            variables=variables_of(spec, place),
        )
        return problem

    def _order(self) -> list[str]:
        order = prerequisites_first(self.needs)
        if len(order) == len(self.needs):
            return order
        for cycle, group in list(cycles(self.needs)):
            index = self.needs[cycle[0]][cycle[1 % len(cycle)]]
            self.names.places[cycle[0]].at("prerequisites", index).report(
                "cycle",
                f"Prerequisites form a cycle, each needing the next: {spell_cycle(cycle)}.",
                "Remove one of them.",
            )
            for name in group:
                kept = {need: at for need, at in self.needs[name].items() if need not in group}
                self.needs[name] = kept
                self.concepts[name] = attrs.evolve(self.concepts[name], prerequisites=tuple(kept))
        return prerequisites_first(self.needs)

    def _sections(self) -> dict[str, Section]:
        members: dict[str | None, list[str]] = {}
        for concept in self.concepts.values():
            members.setdefault(concept.section, []).append(concept.id)
        pools = exam_pools(self.concepts, self.problems.values()) if self.section_places else {}
        written = {name for problem in self.problems.values() for name in problem.concepts}
        sections: dict[str, Section] = {}
        for source in self.sources.courses:
            for spec in source.spec.sections:
                if (name := self.names.full(source, spec.id)) not in sections:
                    pool = pools.get(name, []) if self.pools_are_whole else None
                    place = self.section_places[name]
                    sections[name] = build_section(
                        spec, source, place, self.names, members.get(name, ()), pool, written
                    )
        return sections

    def _goals(self) -> dict[str, Goal]:
        goals = {}
        for source in self.sources.courses:
            for spec, place in source.items("goals"):
                name = self.names.full(source, spec.id)
                concepts = self.names.resolve_all(source, spec.concepts, place.at("concepts"))
                if self.names.is_concept(name):
                    message = f"The goal id {quoted(name)} also names a concept."
                    place.at("id").report("duplicate-id", message, "Give the goal its own id.")
                elif register_id(self.goal_places, "goal", name, place):
                    goals[name] = Goal(
                        id=name,
                        name=spec.name or spec.id,
                        concepts=tuple(concepts),
                        course=source.id,
                        local_id=spec.id,
                        description=spec.description,
                        extra=spec.vendor_keys(),
                    )
        return goals

    def _diagnostic(self) -> DiagnosticPolicy:
        """An academy has one diagnostic: the manifest's, or else the first course's."""
        given = [
            (source.spec.course.diagnostic, source.place.at("course", "diagnostic"))
            for source in self.sources.courses
        ]
        manifest = self.sources.manifest
        if manifest and manifest.academy.diagnostic:
            given.insert(0, (manifest.academy.diagnostic, self.top.at("academy", "diagnostic")))
        for spec, place in given:
            check_diagnostic(diagnostic_from(spec), place)
        return diagnostic_from(given[0][0])
