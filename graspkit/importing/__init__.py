"""Turns content that was written for other tools into a course file.

`import_course` tells the sources apart. `banks`, `spreadsheet`, `case` and `oatutor` each read one
kind into a `Conversion`. `concept_sheets` lets an author add prerequisites in a spreadsheet.
"""

from graspkit.importing.concept_sheets import MergeResult, export_concepts, merge_prerequisites
from graspkit.importing.conversion import ImportNote
from graspkit.importing.importer import ImportResult, import_course

__all__ = [
    "ImportNote",
    "ImportResult",
    "MergeResult",
    "export_concepts",
    "import_course",
    "merge_prerequisites",
]
