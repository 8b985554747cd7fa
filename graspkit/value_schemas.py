"""Describes the JSON of a value to pydantic, and so to FastAPI.

The description is made from a class's attrs fields, their annotations and its docstring, so a new
class needs nothing more. It only describes and checks: the JSON itself comes from `to_dict`.
"""

import inspect
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from enum import Enum
from functools import cache
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import attrs
from pydantic import AwareDatetime, TypeAdapter
from pydantic_core import CoreSchema, SchemaValidator, core_schema, to_json

_SCALARS: dict[Any, Callable[[], CoreSchema]] = {
    str: core_schema.str_schema,
    int: core_schema.int_schema,
    float: core_schema.float_schema,
    bool: core_schema.bool_schema,
    NoneType: core_schema.none_schema,
    date: core_schema.date_schema,
    datetime: core_schema.datetime_schema,
    AwareDatetime: core_schema.datetime_schema,
}
# One entry under "Attributes:" in a docstring, with the lines that continue it.
_ATTRIBUTE = re.compile(r"^    (\w+): (.+(?:\n        .+)*)", re.MULTILINE)

Fields = dict[str, core_schema.TypedDictField]


def field_schema(value_class: type, plain: Callable[[Any], Any]) -> CoreSchema:
    """How pydantic checks, writes and describes a field of this class. `plain` gives its JSON."""

    def checked(given: object) -> object:
        """Take a value or its `to_dict()`. A dict stays one, as it may not hold the whole value."""
        if isinstance(given, value_class):
            return given
        if not isinstance(given, Mapping):
            wanted, got = value_class.__name__, type(given).__name__
            raise ValueError(f"Expected {wanted} or its to_dict(), not {got}")
        # As JSON text, because only there does strict pydantic take a string for a time or an enum.
        _validator(value_class).validate_json(to_json(plain(given)), strict=True)
        return given

    def described(_: object, handler: Callable[[CoreSchema], Any]) -> Any:
        return handler(_json_shape(value_class))

    return core_schema.no_info_plain_validator_function(
        checked,
        serialization=core_schema.plain_serializer_function_ser_schema(plain),
        # With `__get_pydantic_json_schema__`, pydantic would copy the schema in and drop its name.
        metadata={"pydantic_js_annotation_functions": [described]},
    )


def _json_shape(value_class: type) -> CoreSchema:
    """The schema of what this class's `to_dict` gives, with every class and enum in it named."""
    builder = _SchemaBuilder()
    root = builder.schema(value_class)
    return core_schema.definitions_schema(root, list(builder.definitions.values()))


@cache
def _validator(value_class: type) -> SchemaValidator:
    return SchemaValidator(_json_shape(value_class))


class _SchemaBuilder:
    """Turns annotations into schemas, and collects the named ones in `definitions`."""

    def __init__(self) -> None:
        self.definitions: dict[str, CoreSchema] = {}
        self._started: set[str] = set()

    def schema(self, annotation: Any) -> CoreSchema:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if annotation in _SCALARS:
            return _SCALARS[annotation]()
        if origin in (Union, UnionType):
            return core_schema.union_schema([self.schema(choice) for choice in arguments])
        if origin is Literal:
            return core_schema.literal_schema(list(arguments))
        if origin is tuple and ... not in arguments:
            return core_schema.tuple_schema([self.schema(item) for item in arguments])
        if origin in (tuple, list, Sequence):
            return core_schema.list_schema(self.schema(arguments[0]))
        if origin in (dict, Mapping):
            return self._mapping(*arguments)
        if _is_enum(annotation):
            return self._enum(annotation)
        if attrs.has(annotation):
            return self._value(annotation)
        return core_schema.any_schema()

    def _mapping(self, key: Any, item: Any) -> CoreSchema:
        if not _is_enum(key):
            return core_schema.dict_schema(self.schema(key), self.schema(item))
        # Each key is listed, because client generators ignore JSON Schema's `propertyNames`.
        field = core_schema.typed_dict_field(self.schema(item), required=False)
        fields = {str(member.value): field for member in key}
        return core_schema.typed_dict_schema(fields, extra_behavior="forbid")

    def _enum(self, enum: type[Enum]) -> CoreSchema:
        # This is pydantic's own schema, so an app's model with the same enum shares its name.
        schema: Any = TypeAdapter(enum).core_schema
        self.definitions[schema["ref"]] = schema
        return core_schema.definition_reference_schema(schema["ref"])

    def _value(self, cls: type) -> CoreSchema:
        name = _name(cls)
        # This is the form from which pydantic makes a name, with the module if two are alike.
        ref = f"{cls.__module__}.{name}:{id(cls)}"
        if ref not in self._started:  # a class may contain itself
            self._started.add(ref)
            schema: Any = self._contents(cls)
            about = _about(title=name, description=_summary(cls))
            self.definitions[ref] = {**schema, "ref": ref, "metadata": about}
        return core_schema.definition_reference_schema(ref)

    def _contents(self, cls: type) -> CoreSchema:
        if _is_event_type(cls):
            return core_schema.typed_dict_schema(self._event_fields(cls))
        if event_types := _event_types(cls):
            choices = {tag: self._value(each) for tag, each in event_types.items()}
            return core_schema.tagged_union_schema(choices, discriminator="type")
        return core_schema.typed_dict_schema(self._fields(cls))

    def _fields(self, cls: type, *, omit_none: bool = False) -> Fields:
        """A field with a default is required too, because `to_dict` always gives it."""
        descriptions = _descriptions(cls)
        fields = {}
        for name, annotation in _annotations(cls).items():
            optional = omit_none and NoneType in get_args(annotation)
            fields[name] = core_schema.typed_dict_field(
                self._without_none(annotation) if optional else self.schema(annotation),
                required=not optional,
                metadata=_about(description=descriptions.get(name, "")),
            )
        return fields

    def _without_none(self, union: Any) -> CoreSchema:
        choices = (choice for choice in get_args(union) if choice is not NoneType)
        return core_schema.union_schema([self.schema(choice) for choice in choices])

    def _event_fields(self, cls: Any) -> Fields:
        """An event gives its `type`, leaves out None, and may put its own fields under `detail`."""
        tag = core_schema.literal_schema([cls.type.value])
        fields = {"type": core_schema.typed_dict_field(tag), **self._fields(cls, omit_none=True)}
        if cls.has_detail:
            own = {name: fields.pop(name) for name in cls.own_fields}
            fields["detail"] = core_schema.typed_dict_field(core_schema.typed_dict_schema(own))
        return fields


def _is_enum(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Enum)


def _is_event_type(cls: type) -> bool:
    """Events are in a layer above this module, so they are known by an attribute of theirs."""
    return "own_fields" in vars(cls)


def _event_types(cls: type) -> dict[str, type]:
    """The types of event below a class, by the name that they are stored under."""
    found = {}
    subclasses: list[Any] = cls.__subclasses__()
    for subclass in subclasses:
        if _is_event_type(subclass):
            found[subclass.type.value] = subclass
        found.update(_event_types(subclass))
    return found


def _name(cls: type) -> str:
    """An event's name ends in `Event`, since an app is likely to have an `Answer` of its own."""
    if _is_event_type(cls):
        return cls.__name__.removesuffix("Event") + "Event"
    return cls.__name__


def _annotations(cls: Any) -> dict[str, Any]:
    """The type of each key in the JSON of a class."""
    from_fields = {
        field.name: _resolved(cls, field)
        for field in attrs.fields(cls)
        if field.metadata.get("json", True) and not field.name.startswith("_")
    }
    return {**from_fields, **dict(getattr(cls, "json_extras", ()))}


def _resolved(cls: type, field: "attrs.Attribute[Any]") -> Any:
    """A field's annotation, with quoted names looked up and `Annotated` taken off.

    Fields are resolved one at a time, because those that are not in the JSON may name a type that
    is imported only for the type checker.
    """
    if field.type is None:
        return Any
    owner = next((base for base in cls.__mro__ if field.name in inspect.get_annotations(base)), cls)
    holder = SimpleNamespace(__annotations__={field.name: field.type})
    module = vars(sys.modules[owner.__module__])
    return get_type_hints(holder, module, {owner.__name__: owner})[field.name]


def _summary(cls: type) -> str:
    """The first paragraph of a class's docstring."""
    return " ".join(inspect.cleandoc(cls.__doc__ or "").partition("\n\n")[0].split())


def _descriptions(cls: type) -> dict[str, str]:
    """What the docstrings of a class and its bases say of each attribute."""
    found = {}
    for base in reversed(cls.__mro__):
        section = inspect.cleandoc(base.__doc__ or "").partition("\nAttributes:\n")[2]
        for name, text in _ATTRIBUTE.findall(section):
            found[name] = " ".join(text.split())
    return found


def _about(**keywords: str) -> dict[str, Any]:
    """Metadata that has pydantic add these keywords to a JSON Schema, unless they are empty."""
    return {"pydantic_js_updates": {name: text for name, text in keywords.items() if text}}
