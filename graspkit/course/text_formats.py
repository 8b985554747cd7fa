"""The ways in which text is written. Both the file format and the loaded course use them."""

from enum import StrEnum


class TextFormat(StrEnum):
    """How a course's text is written. In each format, maths is LaTeX between pairs of `$$`."""

    TEXT = "text"
    MARKDOWN = "markdown"
    HTML = "html"
