"""The files of a source: those in an archive or a folder, or one file and those beside it.

Nothing is unpacked to disk, nothing outside the source's folder is read, and only so much is read.
"""

import os
import zipfile
import zlib
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Self

from graspkit.errors import DataError

MAX_FILE_BYTES = 128 * 2**20
MAX_TOTAL_BYTES = 512 * 2**20
MAX_FILES = 100_000


class SourceFiles:
    """Names are relative, with `/` between folders."""

    def __init__(self, path: Path, *, unpack: bool = True) -> None:
        self._path = path
        self._folder = (path if path.is_dir() else path.parent).resolve()
        self._archive: zipfile.ZipFile | None = None
        self._bytes_read = 0
        self._found: dict[str, bytes] = {}
        if unpack and is_archive(path):
            self._archive = open_archive(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._archive:
            self._archive.close()

    def xml_names(self) -> list[str]:
        """The files that may hold questions. A course's attachments are not among them."""
        if not (self._archive or self._path.is_dir()):
            return [self._path.name]
        names = (name for name in self._names if name.lower().endswith((".xml", ".qti")))
        return [name for name in names if "web_resources/" not in name]

    def read(self, name: str) -> bytes:
        try:
            with (
                self._archive.open(name)
                if self._archive
                else (self._folder / name).open("rb") as file
            ):
                content = file.read(MAX_FILE_BYTES + 1)
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise DataError(f"Cannot read {name} in {self._path}: {error}.") from error
        self._bytes_read += len(content)
        if len(content) > MAX_FILE_BYTES or self._bytes_read > MAX_TOTAL_BYTES:
            raise DataError(
                f"{self._path} is too large at {name}. A file may hold {MAX_FILE_BYTES >> 20} MiB, "
                f"and all files {MAX_TOTAL_BYTES >> 20} MiB. Export the bank in parts."
            )
        return content

    def find(self, ending: str) -> bytes | None:
        """The content of the file with this name, or of the one file whose name ends so."""
        if self._archive or self._path.is_dir():
            alike = self._by_last_part.get(PurePosixPath(ending).name, [])
            names = [ending] if ending in alike else [n for n in alike if n.endswith(f"/{ending}")]
        else:
            names = [ending] if self._is_inside(self._folder / ending) else []
        if len(names) != 1:
            return None
        if names[0] not in self._found:
            self._found[names[0]] = self.read(names[0])
        return self._found[names[0]]

    @cached_property
    def _names(self) -> list[str]:
        """Every file, less the hidden ones that git and macOS add."""
        if self._archive:
            names = self._archive.namelist()
        else:
            files = filter(self._is_inside, self._folder.rglob("*"))
            names = [file.relative_to(self._folder).as_posix() for file in files]
        if len(names) > MAX_FILES:
            raise DataError(f"{self._path} has over {MAX_FILES:,} files. Export the bank in parts.")
        return sorted(name for name in set(names) if "/." not in f"/{name}".replace("/./", "/"))

    @cached_property
    def _by_last_part(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for name in self._names:
            index.setdefault(PurePosixPath(name).name, []).append(name)
        return index

    def _is_inside(self, file: Path) -> bool:
        return os.path.isfile(file) and file.resolve().is_relative_to(self._folder)


def is_archive(path: Path) -> bool:
    return path.is_file() and first_bytes(path, 4) == b"PK\x03\x04"


def first_bytes(path: Path, count: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(count)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error


def open_archive(path: Path) -> zipfile.ZipFile:
    """A zip archive. Only stored and deflated files can be unpacked a limited amount at a time."""
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        raise DataError(f"{path} is a damaged zip archive ({error}). Download it again.") from error
    usual = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if any(part.compress_type not in usual or part.flag_bits & 1 for part in archive.infolist()):
        archive.close()
        raise DataError(
            f"{path} has a password or an unusual compression. Unpack it, and import the folder."
        )
    return archive
