"""`--problem`: one problem by itself, whatever would lock it, with no progress kept."""

from collections.abc import Iterator
from contextlib import suppress

import attrs

from graspkit.cli.practice.material import Material
from graspkit.cli.practice.question import QuestionDialogue
from graspkit.cli.practice.terminal import Terminal
from graspkit.course import Concept, Course, Problem
from graspkit.course.catalog import Catalog
from graspkit.tutor import Tutor


def preview(name: str, material: Material, terminal: Terminal, seed: int) -> None:
    """Ask each step of the problem once. `seed` chooses the variant of a template."""
    catalog = Catalog(material.course)
    problem = catalog.problems[catalog.problem_number(name)]
    tutor, learner = Tutor(_alone(material.course, problem), fast_forward="off"), f"preview {seed}"
    reports = dict.fromkeys(("progress", "plan", "why"), lambda: "No progress is kept here.")
    with suppress(EOFError):
        for step in range(len(problem.steps)):
            if (task := tutor.next(learner)).step != step:  # the problem was passed over
                break
            QuestionDialogue(tutor, learner, task, terminal, material, reports, lambda: None).ask()


def _alone(course: Course, problem: Problem) -> Course:
    """A course in which the tutor has only this problem to serve."""
    concepts = {concept.id: concept for concept in _unlocked_concepts(course, problem)}
    return attrs.evolve(
        course,
        concepts=concepts,
        order=tuple(concepts),
        problems={problem.id: problem},
        sections={},
        goals={},
    )


def _unlocked_concepts(course: Course, problem: Problem) -> Iterator[Concept]:
    for concept in map(course.concepts.__getitem__, problem.concepts):
        own_point = [
            attrs.evolve(point, problems=(problem,))
            for point in concept.knowledge_points
            if point.id == problem.knowledge_point
        ]
        yield attrs.evolve(
            concept,
            prerequisites=(),
            encompassing={},
            section=None,
            knowledge_points=tuple(own_point),
        )
