"""Opens a table as people and programs save it. Needs the `analysis` extra.

`open_table` takes CSV and its kin, a workbook, Parquet, JSON records or a data frame, and gives a
`Table`. Read a small one with `Table.rows`, and a large one column by column with `Cells`. What
the columns mean is the caller's business.
"""

from graspkit.tables.cells import Cells
from graspkit.tables.opening import TableSource, open_table
from graspkit.tables.table import Row, Spelling, Table, folded, listed, option
from graspkit.tables.writing import write_csv

__all__ = [
    "Cells",
    "Row",
    "Spelling",
    "Table",
    "TableSource",
    "folded",
    "listed",
    "open_table",
    "option",
    "write_csv",
]
