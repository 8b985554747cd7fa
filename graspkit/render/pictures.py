"""Points each picture of a course at the address that serves it."""

import html
import re
from collections.abc import Callable
from urllib.parse import unquote

from graspkit.render.cleaning import CLEAN_TAG

PictureUrl = Callable[[str], str | None]

_ATTRIBUTE = re.compile(r' ([\w-]+)="([^"]*)"')
_ABSOLUTE = re.compile(r"https?:|/", re.I)


def with_picture_urls(cleaned: str, picture_url: PictureUrl) -> str:
    """Replace the picture paths in cleaned HTML with URLs.

    We do not use nh3's own hook, because it hides errors and cannot remove a tag.
    """

    def served(tag: re.Match[str]) -> str:
        if not tag[0].startswith("<img "):
            return tag[0]
        attributes = dict(_ATTRIBUTE.findall(tag[0]))
        source = html.unescape(attributes.get("src", "")).strip()
        if not source or _ABSOLUTE.match(source):
            return tag[0]
        url = picture_url(unquote(source))
        if url is None:
            return ""
        attributes["src"] = html.escape(url)
        written = " ".join(f'{name}="{value}"' for name, value in attributes.items())
        return f"<img {written}>"

    return CLEAN_TAG.sub(served, cleaned)
