"""Keeps only the tags, attributes and addresses that cannot run code or restyle the page."""

import re

import nh3

# One tag of what `clean` returns. There, every attribute's value is in double quotes.
CLEAN_TAG = re.compile(r'(<(?:"[^"]*"|[^">])*>)')

_MATHML_TAGS = {
    "math", "menclose", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded", "mphantom",
    "mprescripts", "mroot", "mrow", "ms", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup",
    "mtable", "mtd", "mtext", "mtr", "munder", "munderover",
}  # fmt: skip
_MATHML_ATTRIBUTES = {
    "accent", "accentunder", "columnalign", "columnlines", "columnspacing", "depth", "display",
    "displaystyle", "fence", "form", "height", "largeop", "linebreak", "linethickness", "lspace",
    "mathbackground", "mathcolor", "mathsize", "mathvariant", "maxsize", "minsize",
    "movablelimits", "notation", "rowlines", "rowspacing", "rspace", "scriptlevel", "separator",
    "stretchy", "voffset", "width",
}  # fmt: skip

_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | _MATHML_TAGS | {"tfoot"},
    # An annotation repeats its formula's source, which must not show beside the formula.
    clean_content_tags={"script", "style", "annotation", "annotation-xml"},
    attributes={
        **nh3.ALLOWED_ATTRIBUTES,
        **dict.fromkeys(_MATHML_TAGS, _MATHML_ATTRIBUTES),
        "*": {"dir", "lang", "title"},
    },
    allowed_classes={"code": {"latex"}},
    url_schemes={"http", "https", "mailto"},
)


def clean(html: str) -> str:
    return _CLEANER.clean(html)
