"""Words in any script, including those written without spaces."""

import re
import unicodedata

# Thai and Lao, Tibetan, Myanmar, Khmer: about five characters to a word.
_LETTERS = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"
# Kana and Han: about two.
_SIGNS = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_UNSPACED = re.compile(f"[{_LETTERS}]+|[{_SIGNS}]+")
_SIGN = re.compile(f"[{_SIGNS}]")
_ENDINGS = " .?!,;:。？！，、；：؟।"


def loosely(text: str) -> str:
    """Text without what does not change a question: letter case, spacing and a closing mark.

    Every symbol stays, so 2+2 is not 2*2, nor x² x2.
    """
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split()).rstrip(_ENDINGS)


def word_count(text: str) -> int:
    """Exact where words are spaced, and an estimate where they are not."""
    if text.isascii():
        return len(text.split())
    spaced = [word for word in _UNSPACED.sub(" ", text).split() if word.strip(_ENDINGS)]
    return len(spaced) + round(sum(len(run) / _word_length(run) for run in _UNSPACED.findall(text)))


def vocabulary(text: str) -> set[str]:
    """The different words. Unspaced text gives every stretch of a word's usual length."""
    text = text.casefold()
    found: set[str] = set()
    if not text.isascii():
        for run in _UNSPACED.findall(text):
            size = _word_length(run)
            found.update(run[start : start + size] for start in range(max(1, len(run) - size + 1)))
        text = _UNSPACED.sub(" ", text)
    return (found | {word.strip(_ENDINGS) for word in text.split()}) - {""}


def _word_length(run: str) -> int:
    return 2 if _SIGN.match(run) else 5
