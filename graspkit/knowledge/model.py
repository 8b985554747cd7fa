"""A fitted model, as `graspkit.analysis.fit` makes it and a tutor serves it."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Protocol

import attrs

from graspkit.course.policy import BktParameters, PluginChoice
from graspkit.errors import InputError
from graspkit.files import replacing
from graspkit.knowledge.extended import EvidenceTable, Extended
from graspkit.values import Value, to_json

MODEL_FORMAT = "graspkit-model"
MODEL_VERSION = 3


def _read_only(mapping: Mapping[str, Any]) -> Mapping[str, Any]:
    return MappingProxyType(dict(sorted(mapping.items())))


@attrs.frozen
class ConceptFit(Value):
    """One concept's parameters, and how far they can be trusted."""

    parameters: BktParameters
    standard_errors: BktParameters  # 0 for a parameter that was held fixed
    learners: int
    opportunities: int  # those that the evidence rule counts
    log_likelihood: float
    iterations: int
    converged: bool
    thin: bool  # there was little data, so the parameters stay close to those of the other concepts


@attrs.frozen
class Validity(Value):
    """How well mastery estimates predicted a later test.

    `concepts` has the figures for each concept.
    """

    test: str
    delay_days: float | None
    learners: int
    correlation: float
    interval: tuple[float, float]  # 95%
    internal: bool  # the test was the tutor's own checks, not one from outside
    concepts: Mapping[str, "Validity"] = attrs.field(factory=dict, converter=_read_only, hash=False)


class _ValidityResult(Protocol):
    @property
    def validity(self) -> Validity: ...


@attrs.frozen
class Model(Value):
    """BKT parameters by concept and, if it was fitted, the extended model beside them.

    Attributes:
        for_mastery: Whether a tutor judges mastery with these BKT parameters, in place of the
            policy's. A model of BKT alone has no other use, so there it is always true.
    """

    concepts: Mapping[str, ConceptFit] = attrs.field(converter=_read_only, hash=False)
    evidence: PluginChoice  # the rule it was fitted under
    weights: EvidenceTable = attrs.field(hash=False)  # that rule as a table
    extended: Extended | None = None
    validity: Validity | None = None
    for_mastery: bool = True
    json_extras = (("format", str), ("version", int))

    @property
    def kind(self) -> str:
        """`bkt` or `extended`."""
        return "bkt" if self.extended is None else "extended"

    def parameters(self, concept_id: str) -> BktParameters | None:
        """A concept's fitted parameters, or None if the model has not seen it."""
        fitted = self.concepts.get(concept_id)
        return None if fitted is None else fitted.parameters

    def with_validity(self, study: "Validity | _ValidityResult | None") -> "Model":
        """This model, with the result of a validity study attached."""
        validity = getattr(study, "validity", study)
        if validity is not None and not isinstance(validity, Validity):
            raise InputError(f"Give the result of analysis.validity, not {study!r:.60}.")
        return attrs.evolve(self, validity=validity)

    def to_dict(self) -> dict[str, Any]:
        """The stored form. Equal models give equal JSON, so it also serves as a fingerprint."""
        return {"format": MODEL_FORMAT, "version": MODEL_VERSION, **Value.to_dict(self)}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write this model as JSON, whole or not at all."""
        with replacing(path) as draft:
            draft.write_bytes(f"{to_json(self, indent=1)}\n".encode())

    def __repr__(self) -> str:
        return f"<Model {self.kind}: {len(self.concepts)} concepts, {self.evidence.name} evidence>"


def match_names(
    known: Collection[str], ids: Sequence[Sequence[str]], titles: Sequence[str]
) -> list[str | None]:
    """For each concept of a course, find its name in `known`. The result is None if it has none.

    The first of the concept's `ids` that is in `known` wins. Otherwise, names are compared with the
    concept's id and title, ignoring case, hyphens and spaces. Such a match is used only if it fits
    just this concept, and no other concept has taken the name.
    """
    matched = [next((name for name in own if name in known), None) for own in ids]
    spare = defaultdict(list)
    for name in set(known).difference(*ids):
        spare[_loosely(name)].append(name)
    if not spare:
        return matched
    alike = [
        [] if name else [n for key in {*map(_loosely, (*own, title))} for n in spare.get(key, ())]
        for name, own, title in zip(matched, ids, titles, strict=True)
    ]
    claims = Counter(name for names in alike for name in names)
    return [
        names[0] if len(names) == 1 and claims[names[0]] == 1 else name
        for name, names in zip(matched, alike, strict=True)
    ]


def _loosely(name: str) -> str:
    return " ".join(name.casefold().replace("-", " ").replace("_", " ").split())
