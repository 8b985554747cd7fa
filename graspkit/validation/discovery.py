"""Finds the courses that paths lead to, and reads each once, through its manifest if it has one."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from graspkit.course.document import Document, Place
from graspkit.course.loading import Reading, open_document, read
from graspkit.course.sources import entry_path
from graspkit.course.yaml_reader import read_bytes
from graspkit.errors import InputError

_SUFFIXES = (".yaml", ".yml")
_NOT_THE_PROJECT = {"node_modules", "site-packages"}
_MANIFEST_KEY = re.compile(r"""academy["']?[ \t]*:""")
_ANY_KEY = re.compile(r"""(?:course|academy|concepts)["']?[ \t]*:""")
_OPENS_A_COURSE = re.compile(
    r"""^\{?\s{0,9}["']?(?:course|academy)["']?[ \t]*:[ \t]*(?:[{#&\r]|$)""", re.MULTILINE
)
_CONCEPT_KEYS = {"prerequisites", "knowledgePoints"}


def find_courses(paths: Iterable[Path]) -> Iterator[Reading]:
    """A named file must be a course or a manifest. In a folder, other files are passed over."""
    is_named: dict[Path, bool] = {}
    for path in paths:
        if os.path.isdir(path):
            for file in _yaml_below(path):
                is_named.setdefault(file, False)
        elif os.path.exists(path):
            is_named[path] = True
        else:
            raise InputError(f"{path} does not exist. Name a course file, or a folder of them.")
    manifests = _Manifests()
    done: set[Path] = set()
    for file, named in is_named.items():
        if not (named or _mentions(file, _ANY_KEY) or manifests.listing(file)):
            continue
        for top in manifests.listing(file) or [file]:
            if top.resolve() not in done:
                document = open_document(top)
                if named or top is not file or _is_course(document):
                    done.add(top.resolve())
                    yield read(document, top.parent)


def folders_above(file: Path) -> Iterator[Path]:
    """The file's folder and those that hold it, up to the top of its repository."""
    for folder in Path(os.path.abspath(file)).parents:
        yield folder if file.is_absolute() else Path(os.path.relpath(folder))
        if os.path.exists(folder / ".git"):
            return


class _Manifests:
    """Which manifests list a file. They can only be in its folder or above."""

    def __init__(self) -> None:
        self._listed: dict[Path, dict[Path, list[Path]]] = {}

    def listing(self, file: Path) -> list[Path]:
        for folder in folders_above(file):
            if folder not in self._listed:
                self._listed[folder] = _listed_in(folder)
            if self._listed[folder] and (found := self._listed[folder].get(file.resolve())):
                return found
        return []


def _listed_in(folder: Path) -> dict[Path, list[Path]]:
    listed: dict[Path, list[Path]] = {}
    # A folder or file that cannot be read, or a path that cannot exist, lists nothing.
    with suppress(OSError):
        for file in _yaml_among(folder, os.listdir(folder)):
            with suppress(InputError, ValueError, RuntimeError):
                for name in _course_files(file):
                    listed.setdefault(entry_path(folder, name).resolve(), []).append(file)
    return listed


def _course_files(manifest: Path) -> Iterator[str]:
    if _mentions(manifest, _MANIFEST_KEY):
        top = Place(open_document(manifest))
        if top.at("academy").value is not None:
            for entry in _mappings(top.at("courses").value):
                if isinstance(entry.get("file"), str):
                    yield entry["file"]


def _yaml_below(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(
            name for name in subfolders if not name.startswith(".") and name not in _NOT_THE_PROJECT
        )
        yield from _yaml_among(Path(folder), names)


def _yaml_among(folder: Path, names: list[str]) -> list[Path]:
    files = (folder / name for name in sorted(names) if name.lower().endswith(_SUFFIXES))
    return [file for file in files if os.path.isfile(file)]


def _mentions(file: Path, key: re.Pattern[str]) -> bool:
    """A quick look, which spares parsing most files. One that cannot be read needs the slow one."""
    try:
        content, encoding = read_bytes(file)
    except OSError:
        return True
    return key.search(content.decode(encoding, "replace")) is not None


def _is_course(document: Document) -> bool:
    """Whether a file is meant as a course or manifest, however faulty."""
    data = document.data
    if data is None:
        return not document.text or _OPENS_A_COURSE.search(document.text) is not None
    if not isinstance(data, dict):
        return False
    for header, body in (("course", "concepts"), ("academy", "courses")):
        if header in data and (body in data or Place(document, (header, "id")).value is not None):
            return True
    concepts = _mappings(data.get("concepts"))
    return bool(concepts) and (
        any(_CONCEPT_KEYS & concept.keys() for concept in concepts)
        or document.nearest("course", data) is not None
    )


def _mappings(items: object) -> list[dict[str, str]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
