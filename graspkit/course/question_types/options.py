"""What the types with options share: reading indices, choosing an order, and reading a pick."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import count
from math import exp, lgamma

from graspkit.course.findings import quoted
from graspkit.course.question_types.base import Asked, KeyFault, MalformedAnswer, Shown, described

_INDEX = re.compile(r"0*([0-9]{1,9})(\.0+)?")
# An option about all the others, such as "None of the above". One line for each language.
_SUMS_UP = r"""(?ix) \W* (?:<[^<>]*>\W*)* (?:
    (?:all|none|both|neither|any) \s (?:
        (?:of\s)? (?:the\s)? (?:above|preceding|foregoing) | of\s(?:these|them|the\sothers)
      | (?:of\s)? (?:the\s|these\s)? (?:other\s|previous\s)? (?:answers|choices|options)
      | (?:are|is)\s(?:correct|true|right) )
  | (?:tod[ao]s|ningun[ao]|ninguna|ambas|nenhuma) \b .{0,30}?
        \b(?:anteriores|anterior|respuestas?|opciones|alternativas|correct[ao]s?|corretas?)
  | (?:toutes|aucune) \b .{0,30}? \b(?:réponses?|propositions?|ci-dessus)
  | (?:alle|keine) \b .{0,30}? \b(?:antworten|genannten|obigen|davon)
  | (?:tutte|nessuna) \b .{0,30}? \b(?:precedenti|risposte)
)\b"""
# "Option B", "If you chose B", "B is wrong" or "the first option".
_NAMES_A_POSITION = (
    r"\b(?i:(?:option|choice|answer|alternative)s?(?: is)?"
    r"|choo?s(?:e|ing)|(?:pick|select|answer)(?:ed|ing)?)"
    r" [(\"']?(?:[A-F]\b|[a-f]\))"
    r"|\b[A-F] (?:is|are|was|would be) (?:not |also |the )?(?:correct|incorrect|right|wrong|best)\b"
    r"|\b(?i:(?:first|second|third|fourth|last) (?:option|choice))\b"
)
_LISTS_LETTERS = r"(?i:both |either |neither )?[A-F](,? (and |or |nor )?[A-F])+( only)?"


def at_least_two(step: Asked, type_name: str) -> tuple[str, ...]:
    if len(step.options) < 2:
        message = f"The type {type_name} needs at least two `options`."
        raise KeyFault(message, "Add them.", "options")
    return step.options


def index_in(written: str, options: Sequence[str]) -> int | None:
    """The index that a key names, if there is such an option."""
    found = _INDEX.fullmatch(written.strip())
    return int(found[1]) if found and int(found[1]) < len(options) else None


def permutation(written: str, options: Sequence[str]) -> tuple[int, ...]:
    """The indices of a key that must name every option once."""
    named = [index_in(part, options) for part in written.split(",")]
    indices = tuple(index for index in named if index is not None)
    if not len(named) == len(set(indices)) == len(options):
        raise KeyFault(
            f"`correct` is {quoted(written)}, but must list each index from 0 to "
            f"{len(options) - 1} once.",
            "Write them as a list, such as [2, 0, 1].",
        )
    return indices


def chance_of_one_order(items: Sequence[str]) -> float:
    """One arrangement among n! / (k1! k2! ...), as equal items can swap places."""
    if not items:
        return 0.0
    return exp(sum(lgamma(k + 1) for k in Counter(items).values()) - lgamma(len(items) + 1))


def choices_in_order(step: Asked, seed: str) -> tuple[str, ...]:
    """The options to choose from, shuffled unless that would change what they mean."""
    options = step.options
    if step.shuffle is False or (step.shuffle is None and _order_has_meaning(step)):
        return options
    if sorted(text.casefold() for text in options) in (["no", "yes"], ["false", "true"]):
        return tuple(sorted(options, key=str.casefold, reverse=True))  # as people expect them
    summaries = tuple(text for text in options if re.match(_SUMS_UP, text))
    return _shuffled((text for text in options if text not in summaries), seed) + summaries


def unsolved(solved: tuple[str, ...], seed: str) -> tuple[str, ...]:
    """Shuffle items so that they are not already solved.

    Two items may stay solved, because to swap them always would give the answer away.
    """
    orders = (_shuffled(solved, f"{seed}{attempt}") for attempt in count())
    return next(order for order in orders if order != solved or len(set(solved)) < 3)


def _shuffled(texts: Iterable[str], seed: str) -> tuple[str, ...]:
    """Shuffle the options.

    The result does not depend on their written order, so a learner who knows the seed cannot work
    out the key.
    """
    return tuple(sorted(texts, key=lambda text: blake2b(ascii((seed, text)).encode()).digest()))


def _order_has_meaning(step: Asked) -> bool:
    """Whether shuffling would break an "Option B is…", a "Both A and C", or a figure's labels."""
    texts = (step.question or "", step.explanation or "", *step.hints, *step.options)
    return (
        any(re.search(_NAMES_A_POSITION, text) for text in texts)
        or any(re.fullmatch(_LISTS_LETTERS, text) for text in step.options)
        or _are_labels(step.options)
    )


def _are_labels(options: Sequence[str]) -> bool:
    """Whether the options are only A, B, C and so on, in that order."""
    labels = [text.strip(" ().").casefold() for text in options if not re.match(_SUMS_UP, text)]
    return len(labels) > 1 and labels == list("abcdefghij"[: len(labels)])


def picked(given: Sequence[object], options: Sequence[str], shown: Shown | None) -> tuple[str, ...]:
    """The options that some texts or indices stand for."""
    # A web form can trim a text or change its line ends, so spacing is ignored. It matters only if
    # two options differ in nothing else.
    by_text = {" ".join(text.split()): text for text in options} | {text: text for text in options}

    def option(item: object) -> str:
        if type(item) is int:
            if shown is None:
                raise MalformedAnswer(
                    "an index depends on the order shown. Pass the seed that present() was "
                    "given, or answer with the option's text."
                )
            if 0 <= item < len(shown.options):
                return shown.options[item]
        elif isinstance(item, str):
            for text in (item, " ".join(item.split())):
                if text in by_text:
                    return by_text[text]
        raise MalformedAnswer(
            f"{described(item)} is not among its options. Give one's text, or its index as an int."
        )

    return tuple(map(option, given))
