"""Opens a table as people and programs save it. Needs the `analysis` extra.

`open_table` takes CSV and its kin, a workbook, Parquet, JSON records or a data frame, and gives a
`Table`. Read a small one with `Table.rows`, and a large one column by column with `Cells`.
`find_roles` tells which column holds what, from the headers that the caller expects.
"""

from graspkit.tables.cells import Cells
from graspkit.tables.opening import TableSource, open_table
from graspkit.tables.roles import Roles, column_option, expected_headers, find_roles
from graspkit.tables.table import Row, Spelling, Table, folded, listed, option
from graspkit.tables.writing import write_csv

__all__ = [
    "Cells",
    "Roles",
    "Row",
    "Spelling",
    "Table",
    "TableSource",
    "column_option",
    "expected_headers",
    "find_roles",
    "folded",
    "listed",
    "open_table",
    "option",
    "write_csv",
]
