"""A course as it is for the learners who have one of its profiles."""

from types import MappingProxyType

import attrs

from graspkit.course.model import Course


def with_profile(course: Course, name: str) -> Course:
    """The same course, with this profile's policies in the place of its own."""
    profile = course.profiles[name]
    concepts = {
        concept.id: attrs.evolve(concept, policy=profile.concepts[concept.id])
        for concept in course.concepts.values()
    }
    return attrs.evolve(
        course,
        policy=profile.policy,
        concepts=MappingProxyType(concepts),
        profiles=MappingProxyType({}),
    )
