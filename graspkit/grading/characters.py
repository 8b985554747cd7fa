"""Removes the differences between keyboards: look-alike characters, digits and separators."""

import re
import unicodedata
from functools import lru_cache

import attrs

from graspkit.errors import InputError, UnreadableError, needs_extra

LONGEST_TEXT = 2000  # Unicode normalisation takes time quadratic in a run of accents

# Maps the characters that keyboards and word processors produce to plain ones. Unicode's
# compatibility forms would change too much: they turn 10² into 102.
_LOOK_ALIKES = str.maketrans(
    {
        **dict.fromkeys("−‐‑‒–—―־", "-"),
        **dict.fromkeys("‘’‚‛′ʼʻ‹›׳", "'"),
        **dict.fromkeys("“”„‟«»「」『』｢｣״", '"'),
        **dict(zip("⁄∕٪،؛µ", "//%,;μ", strict=True)),
        "℃": "°C",
        "℉": "°F",
    }
)
# Ligatures, the joined shapes of Arabic letters, and full-width and half-width characters. For
# these the compatibility forms are right.
_OTHER_SHAPES = re.compile("[\ufb00-\ufdff\ufe70-\uffef]+")
_SPACE_IN_GUILLEMETS = re.compile(r"(?<=«)\s+|\s+(?=»)")
_LIKE_LATIN = str.maketrans(
    "аеорсухіјѕАВЕКМНОРСТХІ" + "οΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "aeopcyxijsABEKMHOPCTXI" + "oABEZHIKMNOPTYX"
)
_ARABIC_DECIMAL, _ARABIC_GROUP = "٫", "٬"
_NUMERAL = re.compile(r"[.,٫]?\d+(?:[.,٫٬']\d+| \d{3}(?![\d/]))*")


def plain(text: str) -> str:
    """The text with plain characters, Western digits, single spaces and nothing invisible."""
    if len(text) > LONGEST_TEXT:
        raise UnreadableError(f"It is longer than {LONGEST_TEXT:,} characters.")
    if not text.isascii():
        text = _SPACE_IN_GUILLEMETS.sub("", text).translate(_LOOK_ALIKES)
        text = _OTHER_SHAPES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        visible = (
            str(int(char)) if char.isdecimal() else char
            for char in text
            if unicodedata.category(char) != "Cf"
        )
        text = unicodedata.normalize("NFC", "".join(visible))
    return " ".join(text.split())


def is_blank(text: str) -> bool:
    """Whether there is nothing but spaces and invisible characters."""
    return all(char.isspace() or unicodedata.category(char) == "Cf" for char in text)


def as_latin(text: str) -> str:
    """The text with Latin letters for the Cyrillic and Greek ones that look just like them."""
    return text.translate(_LIKE_LATIN)


@attrs.frozen
class Separators:
    """How a locale writes numbers."""

    decimal: str
    _grouped: re.Pattern[str]
    _other_decimals: str  # marks that are read as decimal where they cannot group thousands

    def to_point(self, text: str) -> str:
        """Rewrite the numbers in a text as keys have them: with a decimal point, and no
        grouping.
        """
        return _NUMERAL.sub(self._numeral, text)

    def _numeral(self, found: re.Match[str]) -> str:
        numeral = found[0].replace(_ARABIC_DECIMAL, self.decimal)
        if numeral.isdigit():
            return numeral
        if grouped := self._grouped.fullmatch(numeral):
            whole = grouped["whole"].replace(grouped["mark"], "")
            return f"{whole}.{grouped['decimals']}" if grouped["decimals"] else whole
        marks = numeral.strip("0123456789")
        return numeral.replace(marks, ".") if marks in self._other_decimals else numeral


@lru_cache(maxsize=256)
def separators(locale: str | None) -> Separators:
    """The separators of a locale.

    With no locale, a comma groups thousands if that is possible, and is otherwise a decimal mark.
    """
    decimal, group, group_size = _conventions(locale) if locale else (".", ",", 3)
    marks = re.escape(f"{group} {_ARABIC_GROUP}")
    grouped = re.compile(
        rf"(?P<whole>[1-9]\d{{0,2}}(?P<mark>[{marks}])(?:\d{{{group_size},3}}(?P=mark))*\d{{3}})"
        rf"(?:{re.escape(decimal)}(?P<decimals>\d+))?"
    )
    return Separators(decimal, grouped, "" if locale and decimal == "." and group == "," else ",")


def _conventions(locale: str) -> tuple[str, str, int]:
    """The decimal mark, the group mark, and the digits in each group but the last."""
    with needs_extra("locale", f"Reading numbers in the locale {locale!r}"):
        from babel import Locale, UnknownLocaleError
    try:
        known = Locale.parse(locale.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise InputError(f"No locale is named {locale!r:.80}. Write it as de or pt-BR.") from None
    symbols = known.number_symbols["latn"]
    group_size = min(known.decimal_formats[None].grouping[1], 3)
    return symbols["decimal"], plain(symbols["group"]), group_size
