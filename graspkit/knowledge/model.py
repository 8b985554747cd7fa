"""A fitted model, as `graspkit.analysis.fit` makes it and a tutor serves it."""

import os
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, Protocol

import attrs

from graspkit.course.policy import BktParameters, PluginChoice
from graspkit.errors import InputError
from graspkit.files import replacing
from graspkit.knowledge.extended import Extended, Weights
from graspkit.values import Value, to_json

MODEL_FORMAT = "graspkit-model"
MODEL_VERSION = 1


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
    thin: bool  # too little data: the parameters lean on those of the other concepts


@attrs.frozen
class Validity(Value):
    """How well mastery estimates foretold a later test. `concepts` holds the same by concept."""

    test: str
    delay_days: float | None
    learners: int
    correlation: float
    interval: tuple[float, float]  # 95%
    internal: bool  # the test was the tutor's own checks, not one from outside
    concepts: Mapping[str, "Validity"] = attrs.field(factory=dict, converter=_read_only, hash=False)


class _Study(Protocol):
    @property
    def validity(self) -> Validity: ...


@attrs.frozen
class Model(Value):
    """BKT parameters by concept and, if it was fitted, the extended model on top of them."""

    concepts: Mapping[str, ConceptFit] = attrs.field(converter=_read_only, hash=False)
    evidence: PluginChoice  # the rule it was fitted under
    weights: Weights = attrs.field(hash=False)  # that rule as a table
    extended: Extended | None = None
    validity: Validity | None = None

    @property
    def kind(self) -> str:
        """`bkt` or `extended`."""
        return "bkt" if self.extended is None else "extended"

    def parameters(self, concept_id: str) -> BktParameters | None:
        """A concept's fitted parameters, or None if the model has not seen it."""
        fitted = self.concepts.get(concept_id)
        return None if fitted is None else fitted.parameters

    def name_of(self, course: str, local_ids: Iterable[str], *, bare: bool = True) -> str | None:
        """What this model calls a concept, given its id and then its former ones; or None.

        A log of several courses names concepts with their course, and a log of one `bare`.
        """
        for local_id in local_ids:
            for name in (f"{course}:{local_id}", local_id)[: 1 + bare]:
                if name in self.concepts:
                    return name
        return None

    def with_validity(self, study: "Validity | _Study | None") -> "Model":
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


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read and check a file that `Model.save` wrote."""
    from graspkit.knowledge.model_file import read_model  # only loading pays for pydantic

    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Give a fitted bkt or extended model, or its path, not {path!r:.60}.")
    return read_model(path)


def as_model(model: Model | str | os.PathLike[str]) -> Model:
    """A model, or the one at a path."""
    return model if isinstance(model, Model) else load_model(model)
