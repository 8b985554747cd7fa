"""When typed text is the same answer as the key of a blank."""

import re
import unicodedata

# What keyboards and word processors put for plain characters. Unicode's compatibility forms would
# go too far: they turn 10² into 102.
_PLAIN = str.maketrans("−‐‑–‘’“”", "----''\"\"", "\u200b\ufeff\u00ad") | {
    wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)
}
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([, ])\d{3}(\1\d{3})*(\.\d+)?")
_NUMBER = re.compile(r"(?:(-) ?|\+)?(?=[.,]?\d)(\d*)(?:[.,](\d+))?")
# The spaces of "2x + 1" and "(1, 2)" mean nothing. That of "ls -l" does.
_SPACED_SIGN = re.compile(r" ([-+*/=<>×÷:^]+) |(,) ")


def fills_blank(typed: str, key: str) -> bool:
    """Letter case and spacing aside, the same text; or the same number, however it is written.

    A key with a leading or trailing zero, such as 010 or 2.50, asks for those very digits.
    """
    typed, key = _folded(typed), _folded(key)
    given, wanted = _digits(typed), _digits(key)
    if given is None or wanted is None:
        return _SPACED_SIGN.sub(r"\1\2", typed) == _SPACED_SIGN.sub(r"\1\2", key)
    return wanted in (given, _shortest(*given))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFD", text.translate(_PLAIN)).casefold().split())


def _digits(text: str) -> tuple[str, str, str] | None:
    """The sign, the whole part and the decimals. A comma before three digits groups thousands."""
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    number = _NUMBER.fullmatch(text)
    return (number[1] or "", number[2] or "0", number[3] or "") if number else None


def _shortest(sign: str, whole: str, decimals: str) -> tuple[str, str, str]:
    whole, decimals = whole.lstrip("0"), decimals.rstrip("0")
    return sign if whole or decimals else "", whole or "0", decimals
