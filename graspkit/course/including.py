"""Follows `include`, so that one course can be written in many files."""

import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

import attrs

from graspkit.course.document import Document, Place
from graspkit.course.findings import quoted
from graspkit.course.spec_reader import read_spec
from graspkit.course.specs import CourseFile, IncludedFile
from graspkit.course.yaml_reader import read_file

MAX_FILES = 5_000
MAX_NESTING = 20
# The lists that an included file adds to.
LISTS = ("sections", "goals", "concepts", "problems")


@attrs.frozen
class CoursePart:
    """One file of a course. `includers` are the files that lead to it, the outermost first."""

    spec: IncludedFile
    place: Place
    includers: tuple[Place, ...] = ()


class Includer:
    """Reads the files of one course. They must all be in the folder of its main file, or below."""

    def __init__(self, main: CoursePart) -> None:
        self.parts = [main]
        # every file that was opened, even if it could not be used
        self.documents: list[Document] = []
        self._main = main.place.document
        path = Path(self._main.file)
        self._folder, self._seen = path.parent.resolve(), {path.resolve()}
        self._follow(main, (path.resolve(),))
        # A concept that was cut out of one file may be named in any other.
        for document in self.documents:
            self._main.lost |= document.lost
            document.lost = self._main.lost

    def _follow(self, part: CoursePart, chain: tuple[Path, ...]) -> None:
        """Read the files that a part includes.

        `chain` has the real paths of the files that include the part, and then its own.
        """
        folder = Path(part.place.document.file).parent
        for index, pattern in enumerate(part.spec.include or ()):
            place = part.place.at("include", index)
            try:
                paths = list(matching_files(folder, pattern, self._folder))
                # a pattern such as *.yaml may match the file that it is written in
                if _is_pattern(pattern):
                    paths = [(path, real) for path, real in paths if real != chain[-1]]
                if not paths:
                    fix = "Give the path from the folder of this file."
                    self._refuse(place, f"No file matches {quoted(pattern)}.", fix)
                for path, real in paths:
                    self._include(path, real, place, part, chain)
            except OutsideFolder as outside:
                message = f"{quoted(outside.args[0])} is outside the course's folder."
                self._refuse(place, message, "Move it into that folder.")
            except (OSError, ValueError, RuntimeError) as error:  # a NUL, or a loop of links
                message = f"{quoted(pattern)} cannot be read ({getattr(error, 'strerror', error)})."
                self._refuse(place, message, "Check the path.")

    def _include(
        self, path: Path, real: Path, place: Place, by: CoursePart, chain: tuple[Path, ...]
    ) -> None:
        if real in chain:
            cycle = " -> ".join(each.name for each in (*chain[chain.index(real) :], real))
            place.report("include", f"These files include each other: {cycle}.", "Remove this.")
            return
        if real in self._seen:
            return
        if len(self._seen) > MAX_FILES or len(chain) > MAX_NESTING:
            raise ValueError(f"a course includes at most {MAX_FILES:,} files, {MAX_NESTING} deep")
        self._seen.add(real)
        document = read_file(path)
        data = document.data
        if isinstance(data, dict) and (header := {"course", "academy"} & data.keys()):
            message = f"{quoted(path.name)} has its own {header.pop()!r}, so it cannot be included."
            self._refuse(place, message, "Remove that key, or join the courses in an academy.")
            return
        self.documents.append(document)
        if isinstance(data, dict) and (spec := read_spec(document, IncludedFile)):
            part = CoursePart(spec, Place(document), (*by.includers, by.place))
            self.parts.append(part)
            self._follow(part, (*chain, real))
        elif document.findings:
            self._main.lost.update(LISTS)
        elif data:  # an empty file adds nothing, and is not a fault
            message = "The file is not a mapping of keys to values."
            self._refuse(Place(document), message, "Put its items under 'concepts' or 'problems'.")

    def _refuse(self, place: Place, message: str, fix: str) -> None:
        """Report a fault in an include.

        The file's contents are then not also reported as missing.
        """
        place.report("include", message, fix)
        self._main.lost.update(LISTS)


class OutsideFolder(Exception):
    """A path leads out of the course's folder. The argument is that path."""


def matching_files(folder: Path, pattern: str, top: Path) -> Iterator[tuple[Path, Path]]:
    """The files that an item of `include` names, in order: each as named, and its real path.

    `top` is the real path of the course's folder.
    """
    pattern = pattern.replace("\\", "/")
    # The part before any wildcard is checked first, so that no other folder is searched.
    fixed = re.split(r"[^/]*[*?]", pattern, maxsplit=1)[0]
    start, rest = folder / fixed, pattern[len(fixed) :]
    is_absolute = PureWindowsPath(pattern).anchor
    if is_absolute or ".." in rest.split("/") or not start.resolve().is_relative_to(top):
        raise OutsideFolder(pattern)
    for path in sorted(start.glob(rest), key=_by_name) if rest else [start]:
        is_hidden = any(name.startswith(".") for name in path.parts[len(start.parts) :])
        if not is_hidden and path.is_file():
            if not (real := path.resolve()).is_relative_to(top):
                raise OutsideFolder(path.name)
            yield path, real


def _is_pattern(written: str) -> bool:
    return "*" in written or "?" in written


def _by_name(path: Path) -> tuple[str, str]:
    """A sort key for file names. It is the same on every system, and puts unit-2 before unit-10."""
    name = path.as_posix()
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name.casefold()), name


def merged(parts: list[CoursePart], main: CourseFile) -> CourseFile:
    """The course as one file would hold it."""
    lists = {
        key: tuple(item for part in parts for item in getattr(part.spec, key)) for key in LISTS
    }
    given = {key: items for key, items in lists.items() if items}
    return main.model_copy(update={**given, "include": None})
