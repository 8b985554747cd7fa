"""What the caller of `read_log` says that a log means."""

from collections.abc import Mapping, Sequence
from math import isfinite

import attrs

from graspkit.analysis.logs.log import CorrectMeans
from graspkit.errors import InputError
from graspkit.tables.table import check_choice, shell_word


@attrs.frozen(kw_only=True)
class Options:
    """See `read_log`. How the file is written is a `Spelling`."""

    columns: Mapping[str, str | None] = attrs.field(factory=dict)
    correct_means: str | None = None
    separate_rows: bool = False
    pass_score: float | None = None
    concept_separator: str | None = None
    concept_map: Mapping[str, Sequence[str]] | None = None

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.columns, Mapping):
            raise InputError("columns maps roles to column names, as in {'learner': 'Pupil'}.")
        for role, column in self.columns.items():
            if not isinstance(column, str | None):
                raise InputError(f"The column for {role!r} must be a name, not {column!r}.")
        check_choice("correct_means", self.correct_means, list(CorrectMeans))
        score = self.pass_score
        if score is not None and not (isinstance(score, int | float) and isfinite(score)):
            raise InputError(f"pass_score must be a number, not {score!r}.")
        if not isinstance(self.concept_separator, str | None) or self.concept_separator == "":
            raise InputError("concept_separator must be text, such as ';'.")


def column_option(role: str, column: str | None) -> str:
    """How a message tells the user to give a role this column, or none."""
    word = shell_word(f"{role}={column or ''}")
    return f"--column {word} (columns={{{role!r}: {column!r}}} in Python)"
