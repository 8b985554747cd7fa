"""Finds valid YAML that does not say what its author meant, such as a question cut short by a #.

These checks look at how a value is written in the file, so a course built in Python has none.
"""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from graspkit.course.document import Document, Place
from graspkit.course.findings import quoted
from graspkit.validation.checks.context import CheckContext, Fault
from graspkit.validation.checks.texts import WrittenText, texts_below

_NOT_PLAIN = "\"'|>&*!"  # how a quoted text, a block, an anchor, an alias or a tag starts
_COMMENT = re.compile(r"([ \t]+)#([^\r\n]*)")
_ENDS_A_SENTENCE = tuple(".?!:_。？！")
_DOUBLE_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"', re.S)
_ESCAPE = re.compile(r"\\(?:[a-zA-Z]+|.)", re.S)
# A tab or a line break before a word is usual, so after \t, \n and \r only known commands count.
_LATEX_COMMAND = re.compile(
    r"\\(?:[abefvLNP][a-zA-Z]+|times|theta|tanh?|tau|text(?:[a-z]{2})?|tfrac|tilde|triangle|to"
    r"|neq?|neg|nu|nabla|notin|right(?:arrow)?|rho|rangle|rceil|rfloor)"
)


def yaml_slips(context: CheckContext) -> Iterator[Fault]:
    lists: dict[tuple[Document, object], list[WrittenText]] = {}
    files = [Place(document) for document in context.sources.documents if document.text]
    for text in chain.from_iterable(map(texts_below, files)):
        yield from _cut_by_comment(text)
        yield from _lost_backslash(text)
        if text.key in ("options", "accept", "hints") and isinstance(text.place.path[-1], int):
            lists.setdefault((text.place.document, text.place.path[:-1]), []).append(text)
    for items in lists.values():
        yield from _split_by_comma(items)


def _plain_end(text: WrittenText) -> int | None:
    """Where a text ends in its file, if it is written with no quotes."""
    source, end = text.place.document.text, text.offset
    if source[end : end + 1] in _NOT_PLAIN:
        return None
    if source.startswith(text.value, end):
        return end + len(text.value)
    for word in text.value.split():  # it runs over several lines
        end = source.find(word, end) + len(word)
    return end


def _cut_by_comment(text: WrittenText) -> Iterator[Fault]:
    end = _plain_end(text)
    comment = None if end is None else _COMMENT.match(text.place.document.text, end)
    if not comment or (text.key == "correct" and re.fullmatch(r"[-\d., ]+|true|false", text.value)):
        return
    gap, rest = comment[1], comment[2].rstrip()
    # People put a space after the # of a comment, and seldom leave a sentence unfinished before it.
    finishes_the_sentence = (
        gap == " " and rest.endswith(_ENDS_A_SENTENCE) and not text.value.endswith(_ENDS_A_SENTENCE)
    )
    if rest[:1].strip("# ") or (finishes_the_sentence and rest.lstrip()[:1].islower()):
        yield Fault(
            "cut-by-comment",
            text.place,
            f"YAML reads {quoted('#' + rest)} as a comment, so learners do not see it.",
            "Put single quotes around the whole text. If it is a comment, move it to its own line.",
        )


def _lost_backslash(text: WrittenText) -> Iterator[Fault]:
    written = _DOUBLE_QUOTED.match(text.place.document.text, text.offset)
    escapes = _ESCAPE.findall(written[0]) if written else []
    if command := next(filter(_LATEX_COMMAND.fullmatch, escapes), None):
        yield Fault(
            "lost-backslash",
            text.place,
            f"In double quotes, YAML turns the {command[:2]} of {command:.40} into an invisible "
            "character.",
            "Use single quotes, or write each backslash twice.",
        )


def _split_by_comma(items: list[WrittenText]) -> Iterator[Fault]:
    """Look at each comma between two unquoted items of a list in square brackets."""
    source = items[0].place.document.text
    gaps = [
        (before, source[end : after.offset], after)
        for before, after in pairwise(items)
        if (end := _plain_end(before)) and _plain_end(after) and source.startswith(",", end)
    ]
    spaces_its_commas = any(gap != "," for _, gap, _ in gaps)
    for before, gap, after in gaps:
        left, right = before.value, after.value
        is_between_digits = gap == "," and left[-1:].isdigit() and right[:1].isdigit()
        splits_a_number = is_between_digits and (spaces_its_commas or re.match(r"0\d\d", right))
        splits_brackets = left.count("(") > left.count(")") and any(
            item.value.count(")") > item.value.count("(") for item in items
        )
        splits_a_hint = before.key == "hints" and (
            left[:1].isupper() and not left.endswith(_ENDS_A_SENTENCE) and right[:1].islower()
        )
        if splits_a_number or splits_brackets or splits_a_hint:
            yield Fault(
                "split-by-comma",
                before.place,
                f"YAML splits the list at this comma, into {quoted(left)} and {quoted(right)}.",
                "Put quotes around each item, so that a comma inside one stays in it.",
            )
            return
