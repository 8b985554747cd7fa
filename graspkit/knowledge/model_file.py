"""Reads model files of every version, and the built-in weights that ship with graspkit."""

import json
import os
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Annotated, Any, Self

import attrs
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from graspkit.course.inheritance import degeneracy
from graspkit.course.policy import BktParameters, PluginChoice
from graspkit.errors import DataError, InputError
from graspkit.events.assistance import ANSWER_LEVELS, Assistance
from graspkit.knowledge.extended import CIRCUMSTANCES, EvidenceTable, Extended, Trend
from graspkit.knowledge.model import MODEL_FORMAT, MODEL_VERSION, ConceptFit, Model, Validity

MAX_BYTES = 512 * 2**20
BUILT_IN_FILE = Path(__file__).with_name("built_in.json")

_Chance = Annotated[float, Field(ge=0, le=1, strict=True)]
_Count = Annotated[int, Field(ge=0, strict=True)]
_Correlation = Annotated[float, Field(ge=-1, le=1, strict=True)]
_Logits = Annotated[float, Field(ge=-1000, le=1000, strict=True)]


class _ModelPart(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class _Errors(_ModelPart):
    prior: Annotated[float, Field(ge=0)]
    learn: Annotated[float, Field(ge=0)]
    slip: Annotated[float, Field(ge=0)]
    guess: Annotated[float, Field(ge=0)]
    forget: Annotated[float, Field(ge=0)]


class _Parameters(_ModelPart):
    prior: _Chance
    learn: _Chance
    slip: _Chance
    guess: _Chance
    forget: _Chance

    @model_validator(mode="after")
    def _is_sane(self) -> Self:
        if fault := degeneracy(self.built()):
            raise ValueError(fault[0].rstrip("."))
        return self

    def built(self) -> BktParameters:
        return BktParameters(**vars(self))


class _Concept(_ModelPart):
    parameters: _Parameters
    standard_errors: _Errors
    learners: _Count
    opportunities: _Count
    log_likelihood: float
    iterations: _Count
    converged: bool
    thin: bool

    def built(self) -> ConceptFit:
        errors = BktParameters(**vars(self.standard_errors))
        parts: dict[str, Any] = {"parameters": self.parameters.built(), "standard_errors": errors}
        return ConceptFit(**vars(self) | parts)


class _Trend(_ModelPart):
    decay: _Chance
    damping: Annotated[float, Field(ge=1e-6)]
    weight: _Logits


class _Extended(_ModelPart):
    """The extended model as stored.

    Of the fields with a default, version 1 has only `bkt_weight` and `typical`.
    """

    intercept: _Logits
    first_weight: _Logits
    gap_weight: _Logits
    repeat_weight: _Logits = 0.0
    practice_weight: _Logits = 0.0
    routine_weight: _Logits = 0.0
    experience_weight: _Logits = 0.0
    pause_weight: _Logits = 0.0
    forgetting: _Logits = 0.0
    spaced_forgetting: _Logits = 0.0
    first_trend_weight: _Logits = 0.0
    learner_trends: Annotated[list[_Trend], Field(max_length=16)]
    concept_trends: Annotated[list[_Trend], Field(max_length=16)]
    lift: _Logits = 0.0
    fitted_forgetting: bool = False
    concept_difficulty: dict[str, _Logits]
    usual_levels: dict[str, Annotated[float, Field(ge=1, le=5, strict=True)]] = {}
    concept_adjustments: dict[str, tuple[_Logits, ...]] = {}
    problem_difficulty: dict[str, _Logits]
    step_difficulty: dict[str, dict[str, _Logits]]
    bkt_weight: _Logits = 0.0
    typical: _Parameters | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        count = len(CIRCUMSTANCES) + len(self.learner_trends) + len(self.concept_trends)
        for name, adjustments in self.concept_adjustments.items():
            if len(adjustments) != count:
                raise ValueError(f"concept_adjustments must give {count} numbers for {name!r}")
        if self.bkt_weight and not self.typical:
            raise ValueError("a bkt_weight needs the typical parameters")
        return self

    def built(self) -> Extended:
        parts: dict[str, Any] = {name: _read_only(value) for name, value in vars(self).items()} | {
            "learner_trends": tuple(Trend(**vars(trend)) for trend in self.learner_trends),
            "concept_trends": tuple(Trend(**vars(trend)) for trend in self.concept_trends),
            "step_difficulty": _read_only(
                {name: _read_only(steps) for name, steps in self.step_difficulty.items()}
            ),
            "typical": self.typical and self.typical.built(),
        }
        return Extended(**parts)


def _read_only(value: Any) -> Any:
    return MappingProxyType(value) if isinstance(value, dict) else value


class _Validity(_ModelPart):
    test: str
    delay_days: float | None
    learners: _Count
    correlation: _Correlation
    interval: tuple[_Correlation, _Correlation]
    internal: bool
    concepts: dict[str, "_Validity"]

    def built(self) -> Validity:
        parts: dict[str, Any] = {"concepts": {k: v.built() for k, v in self.concepts.items()}}
        return Validity(**vars(self) | parts)


class _Evidence(_ModelPart):
    name: str
    options: dict[str, Any]


class _File(_ModelPart):
    format: str
    version: Annotated[int, Field(ge=1, strict=True)]
    concepts: dict[str, _Concept]
    evidence: _Evidence
    weights: dict[Assistance, tuple[_Chance | None, _Chance | None]]
    extended: _Extended | None = None
    validity: _Validity | None = None
    for_mastery: Annotated[bool, Field(strict=True)] = True  # as in versions 1 and 2

    @model_validator(mode="after")
    def _has_a_use(self) -> Self:
        if not (self.for_mastery or self.extended):
            raise ValueError("for_mastery must be true in a model that has only BKT")
        return self

    @model_validator(mode="after")
    def _weighs_every_level(self) -> Self:
        if set(self.weights) != set(ANSWER_LEVELS):
            raise ValueError(f"weights must list exactly {', '.join(ANSWER_LEVELS)}")
        return self

    def built(self) -> Model:
        concepts = {name: concept.built() for name, concept in self.concepts.items()}
        weights: EvidenceTable = MappingProxyType(
            {level: self.weights[level] for level in ANSWER_LEVELS}
        )
        extended = self.extended.built() if self.extended else None
        if extended and extended.typical:
            parameters = _read_only({name: fit.parameters for name, fit in concepts.items()})
            extended = attrs.evolve(extended, parameters=parameters, evidence=weights)
        return Model(
            concepts=concepts,
            evidence=PluginChoice(self.evidence.name, MappingProxyType(self.evidence.options)),
            weights=weights,
            extended=extended,
            validity=self.validity.built() if self.validity else None,
            for_mastery=self.for_mastery,
        )


@cache
def built_in() -> Extended:
    """The extended model that a tutor uses by default.

    Its file credits the logs that it was fitted on.
    """
    return _Extended.model_validate(json.loads(BUILT_IN_FILE.read_bytes())["extended"]).built()


def as_model(model: Model | str | os.PathLike[str]) -> Model:
    """Return the model that is given, or load it if a path is given."""
    return model if isinstance(model, Model) else load_model(model)


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read and check a model file.

    Args:
        path: A file that `graspkit fit` or `Model.save` wrote, in this release or an earlier one.

    Returns:
        The model, to give to a `Tutor` or to `analysis.predict`.

    Raises:
        InputError: The file cannot be read.
        DataError: It is not a model, has a fault (whose place is named), or is of a later version.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Give a fitted bkt or extended model, or its path, not {path!r:.60}.")
    name = os.fspath(path)
    document = _parse(name)
    if not isinstance(document, dict) or document.get("format") != MODEL_FORMAT:
        raise DataError(f"{name} is not a graspkit model. Make one with `graspkit fit`.")
    version = document.get("version")
    if isinstance(version, int) and version > MODEL_VERSION:
        raise DataError(
            f"{name} is a model of version {version}, and this graspkit reads up to version "
            f"{MODEL_VERSION}. Upgrade graspkit, or fit the model again."
        )
    try:
        return _File.model_validate(document).built()
    except ValidationError as error:
        fault = error.errors()[0]
        place = " > ".join(map(str, fault["loc"])) or "the top level"
        reason = fault["msg"].removeprefix("Value error, ")
        raise DataError(f"{name}, at {place}: {reason}. Fix it, or fit the model again.") from None


def _parse(name: str) -> Any:
    try:
        if os.path.getsize(name) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MiB")
        with open(name, "rb") as file:
            return json.loads(file.read(MAX_BYTES), object_pairs_hook=_without_repeats)
    except OSError as error:
        raise InputError(f"Cannot read the model {name}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise DataError(
            f"{name} is not a model's JSON: {error}. Give a file that `graspkit fit` wrote."
        ) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} is repeated")
        found[key] = value
    return found
