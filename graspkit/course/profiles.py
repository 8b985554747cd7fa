"""A course as it is for the learners who have one of its profiles."""

from types import MappingProxyType

import attrs

from graspkit.course.model import Course
from graspkit.course.problems import with_pass_scores


def with_profile(course: Course, name: str) -> Course:
    """The same course, with this profile's policies in the place of its own."""
    profile = course.profiles[name]
    concepts = {
        concept.id: attrs.evolve(concept, policy=profile.concepts[concept.id])
        for concept in course.concepts.values()
    }
    problems = {
        problem.id: attrs.evolve(
            problem, steps=with_pass_scores(problem.steps, concepts, profile.policy)
        )
        for problem in course.problems.values()
        if any(step.blanks for step in problem.steps)
    }
    return attrs.evolve(
        course,
        policy=profile.policy,
        concepts=MappingProxyType(concepts),
        problems=MappingProxyType({**course.problems, **problems}),
        profiles=MappingProxyType({}),
    )
