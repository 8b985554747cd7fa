"""Writes an imported course and its figures, without losing what someone has edited."""

import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path
from typing import Any

from graspkit.core import gather, open_document
from graspkit.errors import InputError
from graspkit.files import replacing
from graspkit.importing.conversion import FreeIds, filled, slug
from graspkit.importing.source_files import first_bytes

_STAMP = "# Imported by graspkit"


def stamped(text: str) -> str:
    """The text under a comment by which a later import can tell whether it was edited."""
    checksum = sha256(text.encode()).hexdigest()[:16]
    return f"{_STAMP} ({checksum}). Once edited, it is not replaced.\n{text}"


def is_as_imported(text: str) -> bool:
    return text == stamped(text.partition("\n")[2])


def course_files(course: Path) -> list[Path]:
    """A course's main file, and those that it includes."""
    return [Path(each.file) for each in gather(open_document(course), course).documents]


def split_by_section(file: dict[str, Any], output: Path) -> dict[Path, dict[str, Any]]:
    """A main file, and in a folder of its name, each section's concepts and problems.

    A concept with no section stays in the main file, and its problems get a file of their own.
    """
    main = {key: value for key, value in file.items() if key not in ("concepts", "problems")}
    parts: dict[str, dict[str, Any]] = {}
    homes = {concept["id"]: concept.get("section", concept["id"]) for concept in file["concepts"]}
    for concept in file["concepts"]:
        part = parts.setdefault(concept["section"], {}) if "section" in concept else main
        part.setdefault("concepts", []).append(concept)
    for problem in file.get("problems", ()):
        concepts = problem.get("concepts") or problem["steps"][0]["concepts"]
        parts.setdefault(homes[concepts[0]], {}).setdefault("problems", []).append(problem)
    names, folder = FreeIds(), slug(output.stem) + ("" if output.suffix else "-parts")
    files = {f"{folder}/{names.take(slug(id[:50]))}.yaml": part for id, part in parts.items()}
    main = filled({"course": main["course"], "include": list(files)}) | main
    return {output: main} | {output.parent / name: part for name, part in files.items()}


def write_course(
    texts: Mapping[Path, str], figures: Mapping[Path, Path | bytes], *, overwrite: bool
) -> None:
    """Write all files as drafts, and only then put them in place.

    The first text is put in place last.

    A file that only the earlier import included is deleted, unless someone has edited it.
    """
    output = next(iter(texts))
    try:
        # A file that no import wrote may name others, which are not ours to delete.
        is_ours = output.is_file() and first_bytes(output, len(_STAMP)) == _STAMP.encode()
        earlier = course_files(output) if is_ours else []
        edited = [path for path in dict.fromkeys([*earlier, *texts]) if _is_edited(path)]
        if not overwrite:
            _refuse_losing_edits(edited, figures)
        with ExitStack() as drafts:
            for path, text in texts.items():
                if path != output:
                    path.parent.mkdir(exist_ok=True)
                drafts.enter_context(replacing(path)).write_text(
                    stamped(text), "utf-8", newline="\n"
                )
            for path, figure in figures.items():
                path.parent.mkdir(exist_ok=True)
                draft = drafts.enter_context(replacing(path))
                if isinstance(figure, bytes):
                    draft.write_bytes(figure)
                else:
                    shutil.copyfile(figure, draft)
        for path in set(earlier) - {*texts, *edited}:
            path.unlink()
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error}. Choose another place.") from error


def _is_edited(path: Path) -> bool:
    text = path.read_text("utf-8", "replace") if path.is_file() else ""
    return bool(text) and not is_as_imported(text)


def _refuse_losing_edits(edited: list[Path], figures: Mapping[Path, Path | bytes]) -> None:
    for path, figure in figures.items():
        if path.is_file():
            content = figure if isinstance(figure, bytes) else figure.read_bytes()
            edited += [path] if path.read_bytes() != content else []
    if edited:
        raise InputError(
            f"{edited[0]} exists, and is not as an import left it. Name another file, or lose "
            "what it holds with --overwrite (in Python, overwrite=True)."
        )
