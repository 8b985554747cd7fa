"""Words in any script, including those written without spaces."""

import re
import unicodedata

# Thai and Lao, Tibetan, Myanmar, Khmer: about five characters to a word.
_LETTERS = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"
# Kana and Han: about two.
_SIGNS = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_UNSPACED = f"[{_LETTERS}]+|[{_SIGNS}]+"  # slow to compile, so left until it is needed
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
    spaced = [word for word in re.sub(_UNSPACED, " ", text).split() if word.strip(_ENDINGS)]
    return len(spaced) + round(
        sum(len(run) / _word_length(run) for run in re.findall(_UNSPACED, text))
    )


def vocabulary(text: str) -> set[str]:
    """The different words. Unspaced text gives every stretch of a word's usual length."""
    text = text.casefold()
    found: set[str] = set()
    if not text.isascii():
        for run in re.findall(_UNSPACED, text):
            size = _word_length(run)
            found.update(run[start : start + size] for start in range(max(1, len(run) - size + 1)))
        text = re.sub(_UNSPACED, " ", text)
    return (found | {word.strip(_ENDINGS) for word in text.split()}) - {""}


def _word_length(run: str) -> int:
    return 5 if re.match(f"[{_LETTERS}]", run) else 2
