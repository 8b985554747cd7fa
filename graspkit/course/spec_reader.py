"""Reads a document into the models in `specs`, and says in an author's words what does not fit.

A faulty value is reported and then cut out, so that one run finds every fault.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import pairwise
from typing import Any, TypeVar, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from graspkit.course.document import MAX_FAULTS, TOO_MANY_FAULTS, Document, Place
from graspkit.course.findings import KeyPath, quoted
from graspkit.course.scalars import FaultCount, TooManyFaults, Unquoted, typed
from graspkit.course.specs import FORMAT_VERSION, UNKNOWN_KEY, PolicySpec, Spec

S = TypeVar("S", bound=Spec)

_IS_DECIMAL = re.compile(r"[0-9]{1,9},[0-9]{1,99}").fullmatch
_HAS_COLON = re.compile(r"""["']?\s*:""").match
# The lists whose items come in several forms.
_MIXED_LISTS = ("content", "hints", "instructionContent", "workedExampleContent")
_LINKING_LISTS = {"concepts", "knowledgePoints", "parts", "prerequisites", "problems", "sections"}
# Words that authors often use for a key. They are spelt too differently for the usual suggestion to
# find the key.
_SYNONYMS = {
    "answer": "correct", "choices": "options", "title": "name", "prereqs": "prerequisites",
    "requires": "prerequisites", "dependson": "prerequisites", "exam": "sectionExam",
    "prior": "pL0", "learn": "pT", "slip": "pS", "guess": "pG", "forget": "pF",
}  # fmt: skip
_NO_DESCRIPTION = (
    "A concept has no description. Put a lesson in a knowledge point's 'instruction', "
    "or keep a note of your own as 'x-description'."
)
_INCLUDED_ALONE = (
    "Add it. If this is part of a course, 'include' it in the main file, and load that."
)
_EXPECTED = {
    "string_type": "text",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "tuple_type": "a list",
    "dict_type": "a mapping",
    "model_type": "a mapping",
    "model_attributes_type": "a mapping",
}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def read_spec(document: Document, model: type[S]) -> S | None:
    """Read the document into a model, without its faulty values.

    Return None if too little is left.
    """
    if not _is_known_version(document):
        return None
    if _repeated_ids(document.data) > MAX_FAULTS:  # before a model is built for each
        Place(document).report("limit", *TOO_MANY_FAULTS)
        return None
    reporting = True
    while True:
        try:
            return model.model_validate(
                document.data, by_name=False, context=FaultCount(MAX_FAULTS)
            )
        except TooManyFaults:
            Place(document).report("limit", *TOO_MANY_FAULTS)
            return None
        except ValidationError as failure:
            errors = failure.errors(include_url=False)
        # Handle unknown keys first. A misspelt key is read as the right one, so that the right one
        # is not also reported as missing.
        if unknown := [error for error in errors if error["type"] in UNKNOWN_KEY]:
            _fix_keys(document, model, [_path(error) for error in unknown])
            continue
        if reporting:
            for error in _causes(errors):
                _report(Place(document, _path(error)), error)
        reporting = False
        if not _cut(document, [_path(error) for error in errors]):
            return None


def _repeated_ids(mapping: dict[str, Any]) -> int:
    """How many items, at any depth, have the id of an earlier item of their list."""
    count = 0
    for key in _LINKING_LISTS.intersection(mapping):
        if isinstance(mapping[key], list):
            items = [item for item in mapping[key] if isinstance(item, dict)]
            ids = [item["id"] for item in items if isinstance(item.get("id"), str)]
            count += len(ids) - len(set(ids)) + sum(map(_repeated_ids, items))
    return count


def _is_known_version(document: Document) -> bool:
    version = typed(document.data.get("formatVersion", FORMAT_VERSION))
    if version == FORMAT_VERSION and version is not True:
        return True
    message = f"The format version is {quoted(version)}, but this graspkit reads {FORMAT_VERSION}."
    fix = "Upgrade graspkit if the file comes from a newer one."
    if type(version) is not int:
        message, fix = "The format version is not a whole number.", "Write it without quotes."
    Place(document, ("formatVersion",)).report("format-version", message, fix)
    return False


def _path(error: ErrorDetails) -> KeyPath:
    path = error["loc"]
    for index, key in enumerate(path):
        if key == "variables":  # the author's own names follow
            break
        if key in _MIXED_LISTS:  # pydantic puts the item's form after its index
            return path[: index + 2] + path[index + 3 :]
        if key == "correct":  # and a value's form after its key
            return path[: index + 1] + path[index + 2 :]
    return path


def _causes(errors: list[ErrorDetails]) -> Iterator[ErrorDetails]:
    """Drop the errors that say a list is empty only because its bad items were left out."""
    return (error for error in errors if error["type"] != "too_short" or not error["input"])


def _fix_keys(document: Document, model: type[Spec], paths: list[KeyPath]) -> None:
    # Look all up before any change: through an alias, two paths may lead to one key.
    found = [(path, list(document.walk(path))) for path in paths]
    guess = cache(partial(_meant, document))  # a generated file repeats its misspellings
    known_in: dict[int, tuple[str, ...]] = {}
    for path, trail in found:
        mapping, key = trail[-1]
        if id(mapping) not in known_in:
            known_in[id(mapping)] = _known_keys(model, path[:-1], mapping)
            _drop_fragments(Place(document, path[:-1]), mapping, known_in[id(mapping)])
        if key not in mapping:
            continue
        known = known_in[id(mapping)]
        meant = guess(str(key), known)
        fix = f"Did you mean {meant!r}?" if meant else ""
        if key == "description" and "knowledgePoints" in known:
            meant, fix = None, _NO_DESCRIPTION
        fix = fix or f"Use one of {', '.join(known)}; or start a key of your own with 'x-'."
        Place(document, path).report("unknown-key", f"Unknown key {quoted(key)}.", fix, at_key=True)
        value = mapping.pop(key)
        if meant and meant not in mapping:
            mapping[meant] = value
            if offsets := document.offsets.get(id(mapping)):
                offsets[meant] = offsets[key]
        else:
            document.lost.add(meant or key)
            if meant is None and isinstance(value, list):  # it may be any list that is absent
                document.lost |= _LINKING_LISTS.intersection(known).difference(mapping)
            document.mark_damaged(*(container for container, _ in trail))


def _drop_fragments(place: Place, mapping: dict[str, Any], known: tuple[str, ...]) -> None:
    """Report an unquoted comma inside braces as one fault.

    YAML reads the text after each such comma as a new key.
    """
    document = place.document
    offsets = document.offsets.get(id(mapping), {})
    pieces: dict[str, list[str]] = {}
    owner = None
    for before, key in pairwise(offsets):
        if before in known and isinstance(mapping.get(before), str):
            owner = before
        start = offsets[key][0]
        is_bare = isinstance(mapping.get(key), Unquoted) and not mapping[key] and key not in known
        follows_comma = document.text[max(0, start - 80) : start].rstrip().endswith(",")
        if owner and is_bare and follows_comma and not _HAS_COLON(document.text, start + len(key)):
            pieces.setdefault(owner, []).append(key)
        else:
            owner = None
    for owner, keys in pieces.items():
        whole = ",".join([mapping[owner], *keys])
        fix = f"If it is part of the value of {owner!r}, put quotes around that value."
        if owner != "correct" and _IS_DECIMAL(whole):
            mapping[owner] = Unquoted(whole.replace(",", "."))
            fix = "Write numbers with a decimal point and no comma."
        message = f"Unknown key {quoted(keys[0])}: within braces, a comma ends a value."
        place.at(keys[0]).report("unknown-key", message, fix, at_key=True)
        for key in keys:
            del mapping[key]
        document.lost.add(owner)
        document.mark_damaged(mapping, *(holder for holder, _ in document.walk(place.path)))


def _meant(document: Document, key: str, known: tuple[str, ...]) -> str | None:
    synonym = _SYNONYMS.get(key.lower().replace("_", ""))
    return synonym if synonym in known else document.nearest(key, known)


def _known_keys(model: type[Spec], path: KeyPath, mapping: dict[str, Any]) -> tuple[str, ...]:
    if "variables" in path:  # the next key is a name of the author's
        path = path[: path.index("variables") + 1]
    for before, key in pairwise((None, *path)):
        if isinstance(key, str) and (before, model) != ("profiles", PolicySpec):  # a profile's name
            field = next(field for field in model.model_fields.values() if field.alias == key)
            model, *others = choices = list(_specs_in(field.annotation))
            if others:
                model = next(
                    block
                    for block in choices
                    if mapping["type"] in get_args(block.model_fields["type"].annotation)
                )
    return tuple(field.alias or name for name, field in model.model_fields.items())


def _specs_in(annotation: Any) -> Iterator[type[Spec]]:
    if isinstance(annotation, type) and issubclass(annotation, Spec):
        yield annotation
    for argument in get_args(annotation):
        yield from _specs_in(argument)


def _cut(document: Document, paths: list[KeyPath]) -> bool:
    """Remove each faulty value, or the object that lacks a required value.

    Return False if that would remove the whole file.
    """
    cuts: dict[int, tuple[Any, set[Any]]] = {}
    for path in paths:
        trail = list(document.walk(path))
        if not trail:
            return False
        container, key = trail[-1]
        cuts.setdefault(id(container), (container, set()))[1].add(key)
        document.mark_damaged(*(container for container, _ in trail))
        document.lost.add(next(key for _, key in reversed(trail) if isinstance(key, str)))
    for container, keys in cuts.values():
        if isinstance(container, dict):
            for key in keys:
                del container[key]
            continue
        for items in (container, document.offsets.get(id(container), [])):
            items[:] = [item for index, item in enumerate(items) if index not in keys]
    return True


def _report(place: Place, error: ErrorDetails) -> None:
    """Report one of pydantic's errors at its place."""
    kind, context = error["type"], error.get("ctx", {})
    if kind in ("missing", "union_tag_not_found"):
        key = place.path[-1] if kind == "missing" else "type"
        fix = _INCLUDED_ALONE if place.path == ("course",) else "Add it."
        place.report("missing-key", f"The key {key!r} is missing.", fix)
        return
    if kind == "union_tag_invalid":
        place = place.at("type")
    *_, (container, key) = place.document.walk(place.path)
    value = container[key]
    name = next(key for key in reversed(place.path) if isinstance(key, str))
    subject = quoted(key) if isinstance(key, str) else f"An item of {quoted(name)}"
    if isinstance(value, Unquoted) and not value:
        message, fix = "has no value.", "Give it one, or remove it."
    elif bound := next((bound for bound in _BOUNDS if bound in context), None):
        message, fix = f"is {value}.", f"Make it {_BOUNDS[bound]} {context[bound]:g}."
    elif choices := context.get("expected") or context.get("expected_tags"):
        nearest = place.document.suggestion(str(value), re.findall("'(.+?)'", choices))
        message, fix = f"cannot be {_shown(value)}.", nearest or f"Use {choices}."
    elif kind in _EXPECTED:
        message = f"must be {_EXPECTED[kind]}, but is {_shown(value)}."
        fix = _fix_for_type(kind, value, name)
    elif kind == "too_short":
        message, fix = "is empty.", "Add at least one item."
    elif kind == "value_error":
        fault, fix = context["error"].args
        message = f"{fault}."
    else:
        message, fix = f"is not valid: {error['msg']}.", "Change it."
    place.report("invalid-value", f"{subject} {message}", fix)


def _shown(value: object) -> str:
    if isinstance(value, Mapping):
        return "a mapping"
    if isinstance(value, list):
        return "a list"
    is_text = isinstance(value, str) and not isinstance(value, Unquoted)
    return f"the text {quoted(value)}" if is_text else quoted(value)[1:-1]


def _fix_for_type(kind: str, value: object, key: str) -> str:
    if kind == "string_type":
        return "Put quotes around it, if it is meant as text."
    if key == "review" and isinstance(value, str):
        return "To choose a memory model, write 'review: {model: NAME}'."
    if kind == "tuple_type":
        return "Put the items in [brackets], or start each with '- '."
    if kind in ("int_type", "float_type"):
        return "Write a plain number such as 3 or 0.75: no quotes, units or decimal comma."
    return "Write it without quotes." if kind == "bool_type" else "Write it as 'key: value' lines."
