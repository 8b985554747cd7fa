"""Finds the courses that paths lead to, and reads each once, from its manifest or main file."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from graspkit.course.document import Document, Place
from graspkit.course.including import OutsideFolder, matching_files
from graspkit.course.loading import LoadAttempt, open_document, read
from graspkit.course.sources import entry_path, is_manifest
from graspkit.course.yaml_reader import read_bytes
from graspkit.errors import InputError

_SUFFIXES = (".yaml", ".yml")
_NOT_THE_PROJECT = {"node_modules", "site-packages"}
# A file without these keys is not parsed, which saves time on other YAML files.
_MANIFEST_KEY = re.compile(r"""courses["']?[ \t]*:""")
_INCLUDE_KEY = re.compile(r"""include["']?[ \t]*:""")
_ANY_KEY = re.compile(r"""(?:courses?|academy|concepts)["']?[ \t]*:""")
# These recognise a course or a manifest that is not valid YAML.
_HEADER = re.compile(
    r"""^(?:\{\s*)?["']?(course|academy)["']?[ \t]*:[ \t]*(?:[{#&\r]|$)""", re.MULTILINE
)
_FILE_ENTRY = re.compile(r"""\bfile["']?[ \t]*:[ \t]*["']?([^"',}#\r\n]+)""")
_YAML_PATH = re.compile(r"(?<![\w./*?-])[\w./*?-]+\.ya?ml")
_CONCEPT_KEYS = {"prerequisites", "knowledgePoints"}


def find_courses(paths: Iterable[Path]) -> Iterator[LoadAttempt]:
    """Find each course or academy that the paths lead to.

    If a manifest is faulty, a course in its folder may be one that it meant to list. That course's
    references to other courses are then not reported, because the manifest's fault causes them.
    """
    faulty_academies: list[Path] = []
    strays: list[tuple[Path, LoadAttempt]] = []
    listed: set[Path] = set()
    for top, attempt in _attempts(paths):
        listed.update(Path(member.file).resolve() for member in attempt.sources.documents[1:])
        is_academy = is_manifest(attempt.sources.documents[0])
        if is_academy and not (attempt.sources.is_whole and attempt.sources.courses):
            faulty_academies.append(top.parent.resolve())
        if not is_academy and any(f.rule == "dangling-reference" for f in attempt.findings):
            strays.append((top, attempt))
        else:
            yield attempt
    for top, attempt in strays:
        if top.resolve() in listed:  # a manifest lists it under a misspelt key
            continue
        if any(map(top.resolve().is_relative_to, faulty_academies)):
            yield read(open_document(top), top.parent, is_whole=False)
        else:
            yield attempt


def _attempts(paths: Iterable[Path]) -> Iterator[tuple[Path, LoadAttempt]]:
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
        listing = manifests.listing(file)
        is_wanted = named or bool(listing)
        for top in listing or [file]:
            if top.resolve() not in done and (is_wanted or _ANY_KEY.search(_text(top))):
                document = open_document(top)
                if is_wanted or _is_course(document):
                    done.add(top.resolve())
                    yield top, read(document, top.parent)


def folders_above(file: Path) -> Iterator[Path]:
    """The file's folder and those that hold it, up to the top of its repository."""
    for folder in Path(os.path.abspath(file)).parents:
        yield folder if file.is_absolute() else Path(os.path.relpath(folder))
        if os.path.exists(folder / ".git"):
            return


class _Manifests:
    """Finds the manifests or courses that name a file. They can only be in its folder or above."""

    def __init__(self) -> None:
        self._listed: dict[Path, dict[Path, list[Path]]] = {}

    def listing(self, file: Path) -> list[Path]:
        """The files to load in order to check this one. Empty if nothing names it."""
        return [
            top for named_by in self._naming(file) for top in self._naming(named_by) or [named_by]
        ]

    def _naming(self, file: Path) -> list[Path]:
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
                for included in _included_files(file):
                    listed.setdefault(included, []).append(file)
    return listed


def _included_files(course: Path) -> set[Path]:
    """The real paths of the files that a course includes, directly or through one another."""
    text = _text(course)
    if not (_INCLUDE_KEY.search(text) and _ANY_KEY.search(text)):
        return set()
    main = open_document(course)
    if "course" not in (main.data if isinstance(main.data, dict) else _HEADER.findall(text)):
        return set()
    top, waiting, found = course.parent.resolve(), [course], set()
    while waiting:
        file = waiting.pop()
        for pattern in _include_patterns(file):
            with suppress(OutsideFolder):  # loading the course reports it
                for path, real in matching_files(file.parent, pattern, top):
                    if real not in found:
                        found.add(real)
                        waiting.append(path)
    return found - {course.resolve()}


def _include_patterns(file: Path) -> list[str]:
    """What a file lists under `include`. If it is not valid YAML, every YAML path in its text."""
    if not _INCLUDE_KEY.search(text := _text(file)):
        return []
    if (document := open_document(file)).data is None:
        return _YAML_PATH.findall(text)
    listed = Place(document, ("include",)).value
    return [
        item for item in (listed if isinstance(listed, list) else [listed]) if isinstance(item, str)
    ]


def _course_files(manifest: Path) -> list[str]:
    """The files that a manifest lists, even if it is not valid YAML.

    Checked without their academy, they would be full of dangling references.
    """
    if not _MANIFEST_KEY.search(text := _text(manifest)):
        return []
    document = open_document(manifest)
    if document.data is None and "academy" in _HEADER.findall(text):
        return [name.strip() for name in _FILE_ENTRY.findall(text)]
    entries = _mappings(document.data.get("courses")) if is_manifest(document) else []
    return [entry["file"] for entry in entries if isinstance(entry.get("file"), str)]


def _yaml_below(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(
            name for name in subfolders if not name.startswith(".") and name not in _NOT_THE_PROJECT
        )
        yield from _yaml_among(Path(folder), names)


def _yaml_among(folder: Path, names: list[str]) -> list[Path]:
    files = (folder / name for name in sorted(names) if name.lower().endswith(_SUFFIXES))
    return [file for file in files if os.path.isfile(file)]


def _text(file: Path) -> str:
    try:
        content, encoding = read_bytes(file)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from error
    return content.decode(encoding, "replace")


def _is_course(document: Document) -> bool:
    """Whether a file is meant as a course or manifest, however faulty."""
    data = document.data
    if data is None:
        return _HEADER.search(_text(Path(document.file))) is not None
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
