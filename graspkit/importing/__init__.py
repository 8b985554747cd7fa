"""Turns content that was written for other tools into a course file.

`import_course` tells the sources apart. `oatutor`, `case` and `spreadsheet` each read one of them
into a `Conversion`.
"""

from graspkit.importing.conversion import ImportNote
from graspkit.importing.importer import ImportResult, import_course

__all__ = ["ImportNote", "ImportResult", "import_course"]
