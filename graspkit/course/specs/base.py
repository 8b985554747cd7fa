"""What every object in a course file shares."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError
from pydantic.alias_generators import to_camel

from graspkit.course.scalars import Data, frozen
from graspkit.errors import InputError

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(BaseModel)  # pydantic gives it no public name

FORMAT_VERSION = 1
NOTHING: Mapping[str, Any] = MappingProxyType({})

UNKNOWN_KEY = ("string_pattern_mismatch", "invalid_key")  # as pydantic calls it

Level = Literal["off", "warning", "error"]


def doc(description: str, default: Any = None, *, alias: str | None = None) -> Any:
    """An optional field. Editors show the description."""
    if alias:
        return Field(default, description=description, alias=alias)
    return Field(default, description=description)


class _NamesFaults(ModelMetaclass):
    """Turns pydantic's error into ours. An `__init__` would also run for each object in a file."""

    def __call__(cls, /, **fields: Any) -> Any:
        try:
            return super().__call__(**fields)
        except ValidationError as error:
            faults = "; ".join(
                f"{'.'.join(map(str, fault['loc']))}: "
                + ("no such field" if fault["type"] in UNKNOWN_KEY else fault["msg"])
                for fault in error.errors()
            )
            raise InputError(f"Cannot build {error.title}. {faults}.") from None


class Spec(BaseModel, metaclass=_NamesFaults):
    """Keys are camelCase in a file and snake_case in Python. `x-` keys are the vendor's."""

    # Deferred, so that only the model at the top of a file is ever compiled.
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        extra="allow",
        frozen=True,
        defer_build=True,
        allow_inf_nan=False,
    )
    __pydantic_extra__: dict[Annotated[str, StringConstraints(pattern="^x-")], Data]

    def vendor_keys(self) -> Mapping[str, Any]:
        extra = self.__pydantic_extra__
        return frozen(extra) if extra else NOTHING


class LintedSpec(Spec):
    """An object for which validation rules can be switched."""

    lint: dict[str, Level] | None = doc(
        "Rule levels for this object and all that it holds, such as {few-problems: off}."
    )


class FileSpec(LintedSpec):
    """The top of a file."""

    format_version: Data = doc("The version of the file format.", FORMAT_VERSION)
