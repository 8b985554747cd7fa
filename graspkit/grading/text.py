"""Compares typed text with a key.

What depends on the keyboard or on typing habits is ignored: spacing, a closing full stop, and
capitals in ordinary words. What can change the meaning counts: spelling, accents, and capitals in
units and symbols.
"""

import re
import unicodedata
from collections.abc import Callable
from typing import ClassVar

import attrs

from graspkit.grading.characters import as_latin, plain, separators
from graspkit.grading.units import is_si_symbol

_NUMBER = re.compile(r"(?:(-) ?|\+)?(?=\.?\d)(\d*)(?:\.(\d*))?([^\d.,].*|)")  # and what follows it
_SIGNS = r"[-+*/=<>×÷:^,;()\[\]{}%°]"
_UNSPACED_SCRIPT = "[\u3040-\u30ff\u3400-\u9fff]"  # kana and Han
# Spaces do not matter in "2x + 1", "(1, 2)" and "5 V". They do matter in "ls -l" and "1 -2".
_IDLE_SPACE = re.compile(
    rf"(?P<kept>(?<=[^\W\d]{{2}}) (?=-[^\d ])|(?<=\d) (?=-\d))"
    rf"| (?={_SIGNS})|(?<={_SIGNS}) |(?<=\d) (?=[^\W\d])| (?=[!?])"
)
_SPACE_IN_UNSPACED_SCRIPT = f"(?<={_UNSPACED_SCRIPT}) | (?={_UNSPACED_SCRIPT})"
# A dot after a space or a sign may be code, as in "git add ." and "cd ..".
_FULL_STOP = re.compile(r"(?<=[^\s./\\*])[.।۔։።](?=\"?$)")
# After a digit or a single Latin letter these marks may be maths or code, as in "n!" and "a?".
_END_OF_SENTENCE = re.compile(r"(?:(?<=[^\W\d_]{2})|(?<=[^\x00-\x7f])) ?[!?؟]+(?=\"?$)")
_GREEK_QUESTION_MARK = re.compile(r'(?<=[Ά-ώ]{2}) ?;(?="?$)')
_KEYBOARD_FORMS = str.maketrans(
    {
        "→": "->",
        "…": "...",
        "。": ".",
        "、": ",",
        "œ": "oe",
        "Œ": "OE",
        "ك": "ک",  # Arabic and Persian keyboards have their own code for these two letters
        "ي": "ی",
        "ـ": None,  # only stretches an Arabic word
        **dict(zip("şţŞŢ", "șțȘȚ", strict=True)),  # older Romanian keyboards have cedillas
        **dict.fromkeys("¿¡"),
    }
)
# The accents of Latin, Greek and Cyrillic, and the vowel marks of Hebrew and Arabic. The marks of
# other scripts, and the one that makes й, are parts of letters.
_ACCENT = re.compile("(?<![иИ])\u0306|[\u0300-\u0305\u0307-\u036f\u0591-\u05c7\u064b-\u065f\u0670]")
_STROKED = str.maketrans("øłđØŁĐ", "oldOLD")

_LETTERS = re.compile(r"([^\W\d_]+)")
_SYMBOL_LETTERS = re.compile("[A-Za-zΑ-ω]{1,4}")
_FORMULA = re.compile("(?:[A-Z][a-z]?)+")
_PROSE = re.compile(r"[^\W\d_]{3}|[^\W\d_]{2} [^\W\d_]{2}")
# Common words that could be taken for symbols. `caseSensitive` settles the doubtful ones.
_SHORT_WORD = re.compile(
    "(?i)i|am|an|as|at|be|by|do|go|he|hi|if|in|is|it|me|my|no|of|oh|ok|on|or|so|to|up|us|we"
    "|da|de|di|du|el|em|en|er|es|et|eu|ha|il|im|io|ja|je|la|le|lo|ma|mi|ou|sa|se|su|ta|te|tu|um"
    "|un|va|wo|ya|yo|zu"
)
_ONE_LETTER_WORDS = "aeiouy"
_ORDINALS = ("st", "nd", "rd", "th")
_DOTLESS = str.maketrans("Iİ", "ıi")


@attrs.frozen
class TextGrader:
    """Accepts the key's text, or the same number, however it was typed."""

    options_schema: ClassVar = {
        "type": "object",
        "properties": {
            "case_sensitive": {"type": "boolean"},
            "ignore_accents": {"type": "boolean"},
        },
        "additionalProperties": False,
    }

    case_sensitive: bool | None = None  # None: case counts only in units and symbols
    ignore_accents: bool = False

    def accepts(self, answer: str, key: str, locale: str | None) -> bool:
        answer, key = self._normalised(answer), self._normalised(key)
        if key.isascii():
            answer = as_latin(answer)
        wanted = _key_number(key, locale) if answer != key else None
        if wanted and (given := _NUMBER.fullmatch(separators(locale).to_point(answer))):
            if not _same_digits(given, wanted):
                return False
            answer, key = f"0{given[4]}", f"0{wanted[4]}"
        answer, key = _IDLE_SPACE.sub(r"\g<kept>", answer), _IDLE_SPACE.sub(r"\g<kept>", key)
        if answer == key or self.case_sensitive:
            return answer == key
        if not _same_but_for_case(answer, key, locale):
            return False
        if self.case_sensitive is False:
            return True
        # NO is a compound and No is an element. No other short word has this problem.
        return (key, answer) != ("NO", "No") and _symbols_agree(answer, key)

    def _normalised(self, text: str) -> str:
        text = plain(text)
        if not text.isascii():
            if self.ignore_accents:
                text = _without_accents(text)
            text = _GREEK_QUESTION_MARK.sub("?", text)
            text = re.sub(_SPACE_IN_UNSPACED_SCRIPT, "", text.translate(_KEYBOARD_FORMS)) or text
        text = _FULL_STOP.sub("", re.sub(r"(?<=\w)[`´](?=\w)", "'", text))
        # A case-sensitive key is often code, where println! is not println.
        return text if self.case_sensitive else _END_OF_SENTENCE.sub("", text)


def as_words(text: str) -> str:
    """Text in lower case, without the quotes or the full stop around it."""
    return plain(text).lower().strip("\"'.$ ")


def _without_accents(text: str) -> str:
    letters_and_marks = unicodedata.normalize("NFD", text.translate(_STROKED))
    return unicodedata.normalize("NFC", _ACCENT.sub("", letters_and_marks))


def _key_number(key: str, locale: str | None) -> re.Match[str] | None:
    """The number that a key starts with. Its comma is never a decimal mark: 8,13 is two numbers."""
    grouped = re.match(r"[-+]?[1-9]\d{0,2},\d{3}(?!\d)", key)
    if "," in key and (not grouped or separators(locale).decimal == ","):
        return None
    return _NUMBER.fullmatch(separators(None).to_point(key))


def _same_digits(given: re.Match[str], wanted: re.Match[str]) -> bool:
    """A key with a leading or trailing zero, such as 010 or 2.50, asks for exactly those digits."""
    typed, key = ((each[1] or "", each[2] or "0", each[3] or "") for each in (given, wanted))
    whole, decimals = typed[1].lstrip("0"), typed[2].rstrip("0")
    return key in (typed, (typed[0] if whole or decimals else "", whole or "0", decimals))


def _same_but_for_case(answer: str, key: str, locale: str | None) -> bool:
    # Case folding turns ß into ss. That is right only when comparing with capitals: Maße and Masse
    # are different words.
    same_sharp_s = answer.lower().count("ß") == key.lower().count("ß")
    if not (same_sharp_s or answer.isupper() or key.isupper()):
        return False
    return any(fold(answer) == fold(key) for fold in _case_folds(locale))


def _case_folds(locale: str | None) -> list[Callable[[str], str]]:
    """Turkish pairs I with ı, and İ with i. Other locales allow this too, beside the usual way."""

    def turkish(text: str) -> str:
        return text.translate(_DOTLESS).casefold()

    return [turkish] if re.match(r"(tr|az)([-_]|$)", locale or "") else [str.casefold, turkish]


def _symbols_agree(answer: str, key: str) -> bool:
    """Whether two texts that differ only in case have the same case in their units and symbols."""
    typed, written = _LETTERS.split(answer), _LETTERS.split(key)
    if len(typed) != len(written):  # folding İ adds a mark, which no symbol has
        return True
    is_prose = bool(_PROSE.search(key))
    for at in range(1, len(written), 2):
        neighbours = written[at - 1][-1:] + written[at + 1][:1]
        if typed[at] != written[at] and _case_counts(written[at], typed[at], neighbours, is_prose):
            return False
    return True


def _case_counts(word: str, typed: str, neighbours: str, in_prose: bool) -> bool:
    """Whether a word of the key is a symbol whose meaning changes with the case that was typed."""
    is_short = _SYMBOL_LETTERS.fullmatch(word)
    if not (word.islower() or word.isupper() or word.istitle()):  # kWh, NaHCO3; not JavaScript
        return bool(is_short or _FORMULA.fullmatch(word))
    if not is_short:
        return False
    if any(map(str.isdigit, neighbours)):  # 5 V, CO2, 3 Mbit, and 2 mmol, as m is not M
        return (len(word) <= 2 or not word.islower() or word[0] in "mp") and word not in _ORDINALS
    if in_prose or len(word) > 2 or _SHORT_WORD.fullmatch(word):
        return False
    if not word.islower():  # CO, Na
        return True
    if len(word) == 1:  # m, v
        return word not in _ONE_LETTER_WORDS
    is_genotype = word[0] == word[1]  # aa is not Aa
    return is_genotype or (is_si_symbol(word) and is_si_symbol(typed))  # mg is not Mg
