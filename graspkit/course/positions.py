"""Types for the fields of a learner's state that hold `Catalog` positions.

Positions move when a course is edited. So these fields are stored as ids, and are given the new
positions when they are read. pydantic must have the `Catalog` as its context for both.
"""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator

from graspkit.bits import mask_of, members
from graspkit.course.catalog import Catalog
from graspkit.course.indexes import ConceptIndex, OfferIndex, ProblemIndex


def _stored(write: Callable[[Catalog, Any], Any]) -> PlainSerializer:
    return PlainSerializer(lambda value, info: write(info.context, value))


def _read(read: Callable[[Catalog, Any], Any]) -> PlainValidator:
    """`read` raises a `KeyError` for an id that the course no longer has."""
    return PlainValidator(lambda stored, info: read(info.context, stored))


def _offer_id(catalog: Catalog, offer: int) -> str | list[str]:
    """A problem's id, or in a list the id of a concept that is offered with no problem."""
    if offer < len(catalog.problems):
        return catalog.problems[offer].id
    return [catalog.concepts[offer - len(catalog.problems)].id]


def _offer_at(catalog: Catalog, stored: str | list[str]) -> int:
    if isinstance(stored, str):
        return catalog.problem_at[stored]
    return len(catalog.problems) + catalog.concept_at[stored[0]]


_WRITE_CONCEPT = _stored(lambda catalog, concept: catalog.concepts[concept].id)
_READ_CONCEPT = _read(lambda catalog, name: catalog.concept_at[name])
StoredConcept = Annotated[ConceptIndex, _WRITE_CONCEPT, _READ_CONCEPT]
StoredConceptKey = Annotated[int, _WRITE_CONCEPT, _READ_CONCEPT]  # looked up by a plain number too
StoredSection = Annotated[
    int,
    _stored(lambda catalog, section: catalog.sections[section].id),
    _read(lambda catalog, name: catalog.section_at[name]),
]
StoredOffer = Annotated[OfferIndex, _stored(_offer_id), _read(_offer_at)]
StoredProblem = Annotated[
    ProblemIndex, _stored(_offer_id), _read(_offer_at)
]  # the problems are the first offers
StoredConceptMask = Annotated[
    int,
    _stored(lambda catalog, mask: [catalog.concepts[concept].id for concept in members(mask)]),
    _read(lambda catalog, names: mask_of(catalog.numbers(names))),
]
StoredProblemMask = Annotated[
    int,
    _stored(lambda catalog, mask: [catalog.problems[problem].id for problem in members(mask)]),
    _read(lambda catalog, names: mask_of(map(catalog.problem_at.__getitem__, names))),
]
