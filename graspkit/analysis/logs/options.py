"""What the caller of `read_log` says that a log means."""

from collections.abc import Mapping, Sequence
from math import inf, isfinite

import attrs

from graspkit.analysis.logs.log import CorrectMeans
from graspkit.errors import InputError
from graspkit.tables.roles import check_chosen
from graspkit.tables.table import check_choice


@attrs.frozen(kw_only=True)
class Options:
    """The options that say what a log means. `read_log` describes each of them.

    The options that say how its file is written are in `Spelling`.
    """

    columns: Mapping[str, str | None] = attrs.field(factory=dict)
    correct_means: str | None = None
    separate_rows: bool = False
    pass_score: float | None = None
    full_marks: float | None = None
    concept_separator: str | None = None
    concept_map: Mapping[str, Sequence[str]] | None = None

    def __attrs_post_init__(self) -> None:
        check_chosen(self.columns)
        check_choice("correct_means", self.correct_means, list(CorrectMeans))
        score = self.pass_score
        if score is not None and not (isinstance(score, int | float) and isfinite(score)):
            raise InputError(f"pass_score must be a number, not {score!r}.")
        top = self.full_marks
        if top is not None and not (isinstance(top, int | float) and 0 < top < inf):
            raise InputError(f"full_marks must be a number above 0, not {top!r}.")
        if not isinstance(self.concept_separator, str | None) or self.concept_separator == "":
            raise InputError("concept_separator must be text, such as ';'.")
