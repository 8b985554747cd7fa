"""Reads the Moodle and QTI files of a source, which is one XML file, an archive or a folder."""

import re
from pathlib import Path, PurePosixPath
from typing import Literal

from graspkit.errors import DataError
from graspkit.importing.banks.bank import Bank
from graspkit.importing.banks.moodle import read_moodle
from graspkit.importing.banks.qti import read_qti
from graspkit.importing.banks.xml import Element, parse
from graspkit.importing.conversion import Conversion
from graspkit.importing.source_files import SourceFiles
from graspkit.importing.source_kinds import unsupported

_QTI_2 = ("assessmentItem", "assessmentTest", "qti-assessment-item", "qti-assessment-test")
# What stands for the folder of a course's files, such as $IMS-CC-FILEBASE$.
_FILE_BASE = re.compile(r"^\$IMS[\w-]*\$/?")


def read_package(path: Path) -> tuple[Literal["moodle", "qti"], Conversion]:
    """One course of all the questions in the source."""
    bank = Bank(path.resolve().stem, "html")
    documents: dict[str, Element] = {}
    others: dict[str, str] = {}  # the root tag of each other XML file
    with SourceFiles(path) as files:
        for name in files.xml_names():
            content = files.read(name)
            try:
                root = parse(content, name)
            except DataError as error:
                if len(files.xml_names()) == 1:
                    raise
                bank.note("Files that cannot be read, left out", str(error))
                continue
            if root.tag == "quiz" and root.find("question") is not None:
                read_moodle(root, name, bank)
            elif root.tag == "questestinterop":
                documents[name] = root
            else:
                others[name] = str(root.tag)
        newer = [name for name, tag in others.items() if tag in _QTI_2]
        if len(others) == len(files.xml_names()):
            if newer:
                raise unsupported(path, "QTI 2 or 3")
            found = "".join(
                f" {name} starts with <{tag}>." for name, tag in list(others.items())[:1]
            )
            raise DataError(f"{path} holds no questions in Moodle XML or QTI 1.2.{found}")
        for name in newer:
            bank.note("Files in QTI 2 or 3, left out", name)
        read_qti(documents, bank, lambda address: _picture(files, address))
    return "qti" if documents else "moodle", bank.finish()


def _picture(files: SourceFiles, address: str) -> bytes | None:
    """Find a picture by the end of its address, because the folder that it is relative to differs
    between tools.
    """
    parts = [part for part in PurePosixPath(_FILE_BASE.sub("", address)).parts if part != ".."]
    return files.find("/".join(parts))
