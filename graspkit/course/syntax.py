"""Says in an author's words why the parser refused a file."""

import re

import yaml

from graspkit.course.document import Document

ODD_SPACES = "\xa0\u202f\u3000"  # no-break and wide
# One of them where YAML needs a plain space: as indentation, or after a key or a dash.
_ODD_SPACE = re.compile(rf"^ *(?:- ?)?(?:\w+:)?([{ODD_SPACES}])", re.MULTILINE)


def explain(error: yaml.MarkedYAMLError, document: Document) -> tuple[int, str, str]:
    """The offset of the likely cause, the message and the mend."""
    problem, context = error.problem or "", error.context or ""
    offset = error.problem_mark.index if error.problem_mark else 0
    began = error.context_mark.index if error.context_mark else offset
    mend = "Check the indentation, and put quotes around text that holds punctuation."
    if "\t" in document.text[max(0, offset - 1) : offset + 1]:
        mend = "Indent with spaces, not tabs."
    elif document.text.startswith("```", offset):
        mend = "Remove the Markdown fence."
    elif odd := _ODD_SPACE.search(document.text, max(0, offset - 200), offset + 1):
        offset, mend = odd.start(1), replace_space(odd[1])
    elif "mapping values" in problem:
        mend = "Put quotes around text that holds ': ', or mend the indentation."
    elif "escape" in problem or "hexdecimal" in problem:
        mend = "Use single quotes around text that holds a backslash."
    elif "quoted scalar" in context:
        offset, mend = began, "Close the quote that opens here."
    elif "simple key" in context:
        offset, mend = began, "Follow the key with ': ', or indent the line."
    elif "flow" in context:
        mend = f"Check the brackets and commas from line {document.line_at(began)} on."
    return offset, f"This is not valid YAML: {f'{problem} {context}'.strip()}.", mend


def replace_space(space: str) -> str:
    return f"Replace the space U+{ord(space):04X} with a plain one."
