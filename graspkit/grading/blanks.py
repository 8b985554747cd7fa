"""Marks the text typed into a blank."""

import re
from collections.abc import Callable
from typing import ClassVar

import attrs

from graspkit.grading.characters import plain, separators

_NUMBER = re.compile(r"(?:(-) ?|\+)?(?=\.?\d)(\d*)(?:\.(\d*))?([^\d.,].*|)")  # and what follows it
_SIGNS = r"[-+*/=<>×÷:^,;()\[\]{}%°]"
# The spaces of "2x + 1", "(1, 2)" and "5 V" mean nothing. Those of "ls -l" and "1 -2" do.
_IDLE_SPACE = re.compile(
    rf"(?P<kept>(?<=[^\W\d]{{2}}) (?=-[^\d ])|(?<=\d) (?=-\d))"
    rf"| (?={_SIGNS})|(?<={_SIGNS}) |(?<=\d) (?=[^\W\d])"
)
_LETTERS = re.compile(r"([^\W\d_]+)")
_SYMBOL_LETTERS = re.compile("[A-Za-zΑ-ω]{1,4}")
_FORMULA = re.compile("(?:[A-Z][a-z]?)+")
_SHORT_WORD = re.compile("(?i)an|as|at|by|do|go|he|if|in|is|it|me|my|no|of|ok|on|or|so|to|up|us|we")
_ORDINALS = ("st", "nd", "rd", "th")
_DOTLESS = str.maketrans("Iİ", "ıi")


@attrs.frozen
class TextGrader:
    """The key's text, or the same number, whatever the spacing and, in words, the letter case."""

    options_schema: ClassVar = {
        "type": "object",
        "properties": {"case_sensitive": {"type": "boolean"}},
        "additionalProperties": False,
    }

    case_sensitive: bool | None = None  # None: it counts in units and symbols alone

    def accepts(self, answer: str, key: str, locale: str | None) -> bool:
        answer, key = (plain(text).replace("→", "->") for text in (answer, key))
        wanted = _key_number(key, locale) if answer != key else None
        if wanted and (given := _NUMBER.fullmatch(separators(locale).to_point(answer))):
            if not _same_digits(given, wanted):
                return False
            answer, key = f"0{given[4]}", f"0{wanted[4]}"
        answer, key = _IDLE_SPACE.sub(r"\g<kept>", answer), _IDLE_SPACE.sub(r"\g<kept>", key)
        if answer == key or self.case_sensitive:
            return answer == key
        if not any(fold(answer) == fold(key) for fold in _case_folds(locale)):
            return False
        if self.case_sensitive is False:
            return True
        # The one short word whose capitals are both a compound and an element.
        return (key, answer) != ("NO", "No") and _symbols_agree(answer, key)


def _key_number(key: str, locale: str | None) -> re.Match[str] | None:
    """A comma in a key is never a decimal mark: 8,13 is two numbers."""
    grouped = re.match(r"[-+]?[1-9]\d{0,2},\d{3}(?!\d)", key)
    if "," in key and (not grouped or separators(locale).decimal == ","):
        return None
    return _NUMBER.fullmatch(separators(None).to_point(key))


def _same_digits(given: re.Match[str], wanted: re.Match[str]) -> bool:
    """A key with a leading or trailing zero, such as 010 or 2.50, asks for those very digits."""
    typed, key = ((each[1] or "", each[2] or "0", each[3] or "") for each in (given, wanted))
    whole, decimals = typed[1].lstrip("0"), typed[2].rstrip("0")
    return key in (typed, (typed[0] if whole or decimals else "", whole or "0", decimals))


def _case_folds(locale: str | None) -> list[Callable[[str], str]]:
    """Turkish pairs I with ı, and İ with i. Elsewhere that is allowed too, as ı is unmistakable."""

    def turkish(text: str) -> str:
        return text.translate(_DOTLESS).casefold()

    return [turkish] if re.match(r"(tr|az)([-_]|$)", locale or "") else [str.casefold, turkish]


def _symbols_agree(answer: str, key: str) -> bool:
    """Whether the units and symbols in two texts, equal but for case, have the same case."""
    typed, written = _LETTERS.split(answer), _LETTERS.split(key)
    is_prose = any(len(word) > 2 for word in written[1::2])
    return all(
        typed[at : at + 1] == [written[at]]
        for at in range(1, len(written), 2)
        if _is_symbol(written[at], written[at - 1][-1:] + written[at + 1][:1], is_prose)
    )


def _is_symbol(word: str, neighbours: str, in_prose: bool) -> bool:
    is_short = _SYMBOL_LETTERS.fullmatch(word)
    if not (word.islower() or word.isupper() or word.istitle()):  # kWh, NaHCO3; not JavaScript
        return bool(is_short or _FORMULA.fullmatch(word))
    if not is_short:
        return False
    if any(map(str.isdigit, neighbours)):  # 5 V, CO2, 3 Mbit, and 2 mmol as m is not M
        return (len(word) <= 2 or not word.islower() or word[0] in "mp") and word not in _ORDINALS
    return len(word) <= 2 and not in_prose and not _SHORT_WORD.fullmatch(word)  # CO, m/s
