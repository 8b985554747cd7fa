"""Tells from its content what a source is, and names the formats that are not read."""

import json
import re
from pathlib import Path
from typing import Literal

from graspkit.errors import DataError
from graspkit.importing.case import is_case_package
from graspkit.importing.source_files import SourceFiles, first_bytes, is_archive, open_archive

_VIA_MOODLE = "Import it into Moodle, and export the questions as Moodle XML."
_AS_TABLE = "Put its questions in a spreadsheet, with a row for each."
_ADVICE = {
    "in Moodle's GIFT format": _VIA_MOODLE,
    "in the Aiken format": _VIA_MOODLE,
    "a Blackboard export": _VIA_MOODLE,
    "a Moodle backup": "Restore it in Moodle, and export the questions as Moodle XML.",
    "QTI 2 or 3": "Export it as QTI 1.2, or import it into Canvas and export it from there.",
    "an H5P package": _AS_TABLE,
    "an Anki deck": _AS_TABLE,
    "a Word document": _AS_TABLE,
    "a PDF document": _AS_TABLE,
    "an OpenSALT workbook": "In OpenSALT, export the framework as a CASE package (JSON).",
}
# A file by which an archive is known.
_MEMBERS = {
    "h5p.json": "an H5P package",
    "moodle_backup.xml": "a Moodle backup",
    "collection.anki2": "an Anki deck",
    "word/document.xml": "a Word document",
    "res00001.dat": "a Blackboard export",
}
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "mimetype"}
_SUFFIXES = {".mbz": "a Moodle backup", ".gift": "in Moodle's GIFT format"}
_TEXTS = {
    re.compile(r"\A%PDF-"): "a PDF document",
    re.compile(r"^(::.+::|\$CATEGORY:)|\{\s*([=~][^{}]+|T|F|TRUE|FALSE)\}\s*$", re.M): (
        "in Moodle's GIFT format"
    ),
    re.compile(r"^[A-Z][.)] .+\nANSWER: ?[A-Z]\s*$", re.M): "in the Aiken format",
}


def source_kind(path: Path) -> Literal["oatutor", "case", "xml", "table"]:
    """Which reader a source is for. `xml` also stands for an archive or a folder of XML files.

    Raises:
        DataError: The source is in a known format that is not read.
    """
    if path.is_dir():
        is_oatutor = (path / "content-pool").exists() or not SourceFiles(path).xml_names()
        return "oatutor" if is_oatutor else "xml"
    if name := _SUFFIXES.get(path.suffix.lower()):
        raise unsupported(path, name)
    if is_archive(path):
        return _archive_kind(path)
    start = first_bytes(path, 4096)
    text = start.decode(json.detect_encoding(start), "replace")
    if re.match(r"\s*<(\?xml|!--|!DOCTYPE|quiz|questestinterop)", text):
        return "xml"
    if is_case_package(path):
        return "case"
    for pattern, name in _TEXTS.items():
        if path.suffix.lower() not in (".csv", ".tsv") and pattern.search(text):
            raise unsupported(path, name)
    return "table"


def unsupported(path: Path, name: str) -> DataError:
    return DataError(f"{path} is {name}, which graspkit does not read. {_ADVICE[name]}")


def _archive_kind(path: Path) -> Literal["xml", "table"]:
    with open_archive(path) as archive:
        members = set(archive.namelist())
    for member, name in _MEMBERS.items():
        if member in members:
            raise unsupported(path, name)
    if not members & _WORKBOOK_MEMBERS:
        return "xml"
    with SourceFiles(path) as files:
        sheets = files.find("xl/workbook.xml") or b""
    if b'name="CF Doc"' in sheets and b'name="CF Item"' in sheets:
        raise unsupported(path, "an OpenSALT workbook")
    return "table"
