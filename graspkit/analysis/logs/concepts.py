"""Gives each set of concepts a number, called its tag, so that rows are quick to compare."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterable

import polars as pl

from graspkit.analysis.logs.options import Options
from graspkit.tables.cells import Cells
from graspkit.tables.table import ITEM_BREAK, folded, option

_PLURAL_HEADERS = ("concepts", "skills", "conceptids", "skillids", "kcs")
_JOINER = re.compile(r"[;,|]|(?<=\d)[_+&](?=[\d_+&]+$)")


class Tags:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._tags: dict[tuple[str, ...], int] = {}

    def of(self, concepts: Iterable[str]) -> int | None:
        key = tuple(sorted(set(concepts)))
        return self._tags.setdefault(key, len(self._tags)) if key else None

    def read(
        self, cells: Cells, column: str, rename: Callable[[str], Iterable[str]] | None = None
    ) -> pl.Series:
        """The tag of each row. `rename` gives the concepts that an id stands for."""
        names = cells.names(column)
        separator = self._options.concept_separator
        lookup = self._options.concept_map
        lists: Iterable[list[str]] = (split(name or "", separator or "~~") for name in names)
        if lookup is not None:
            lists = ([new for old in ids for new in lookup.get(old, ())] for ids in lists)
        elif rename is not None:
            lists = ([new for old in ids for new in rename(old)] for ids in lists)
        if separator is None and lookup is None:
            _refuse_unnamed_lists(cells, column, names, numbers=rename is None)
        return cells.spread(column, self.of_lists(lists))

    def of_lists(self, lists: Iterable[Iterable[str]]) -> pl.Series:
        return pl.Series([self.of(concepts) for concepts in lists], dtype=pl.UInt32)

    def united(self, several: pl.Series) -> pl.Series:
        """For each list of tags, the tag of all their concepts together."""
        if (several.list.min() == several.list.max()).all():
            return several.list.min()
        concepts = list(self._tags)
        keys = several.cast(pl.List(pl.String)).list.join(" ")
        union = {
            key: self.of(name for tag in key.split() for name in concepts[int(tag)])
            for key in keys.unique()
        }
        return keys.replace_strict(union, return_dtype=pl.UInt32)

    def concepts(self, tags: pl.Series) -> pl.Series:
        """The `concepts` column of a log."""
        enum = pl.Enum(sorted({name for concepts in self._tags for name in concepts}))
        if all(len(concepts) == 1 for concepts in self._tags):  # much quicker than taking lists
            only = pl.Series([name for (name,) in self._tags], dtype=enum)
            return only.gather(tags).reshape((-1, 1)).arr.to_list()
        lists = pl.Series(list(map(list, self._tags)), dtype=pl.List(pl.String))
        return lists.cast(pl.List(enum)).gather(tags)


def _refuse_unnamed_lists(cells: Cells, column: str, names: pl.Series, *, numbers: bool) -> None:
    """Refuse cells that look like lists of concepts, if the caller did not name their separator.

    If `numbers` is true, a cell such as 4_9 is refused too. A format that has its own ids already
    says what such a cell means.
    """
    listed = names.str.contains(r"^\[|~~|\x1f")
    joined = names.str.contains(r"[;,|]|^\d+([_+&]\d+)+$" if numbers else "[;,|]") & ~listed
    if not joined.any():
        return
    # A single name may also contain this separator. A real list differs from it in that its parts
    # also appear in other cells.
    if folded(column) not in _PLURAL_HEADERS:
        alone = set(names)
        parts = [{part.strip() for part in _JOINER.split(name or "")} for name in names]
        uses = Counter(part for cell in parts for part in cell)
        recurs = pl.Series([all(uses[part] > 1 for part in cell) for cell in parts])
        whole = pl.Series([cell <= alone for cell in parts])
        joined &= whole | (recurs & ~names.str.contains(", |^[\\d_+&]+$") & (not listed.any()))
    for name in names.filter(joined).sort().head(1):
        cells.refuse_values(
            column,
            joined,
            "may be one concept or several. Name what joins them, as in "
            f"{option('concept_separator', _JOINER.findall(name)[0])}. To keep each whole, give "
            f"{option('concept_separator', '~~')}.",
        )


def split(cell: str, separator: str) -> list[str]:
    """The ids in a cell, which may also be a list as JSON or Python writes one."""
    if cell.startswith("[") and cell.endswith("]"):
        try:
            items = ast.literal_eval(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            pass  # an id in brackets, as Cognitive Tutor's are
        else:
            if all(isinstance(item, str | int) for item in items):
                return [name for item in items if (name := str(item).strip())]
    parts = cell.split(ITEM_BREAK if ITEM_BREAK in cell else separator)
    return [name for part in parts if (name := part.strip())]
