"""Parses XML with lxml, which here expands no entities and opens no other file or address."""

from typing import TypeAlias

from lxml import etree

from graspkit.errors import DataError

Element: TypeAlias = etree._Element

# A tree takes about 300 bytes of memory for each tag, however short the tag is.
MAX_TAGS = 4_000_000


def parse(content: bytes, name: str) -> Element:
    """The root element, with no namespaces in any tag. `name` is the file's, for messages."""
    if content.count(b"<") > MAX_TAGS:
        raise DataError(f"{name} has over {MAX_TAGS:,} tags. Export the bank in parts.")
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise DataError(
            f"{name} cannot be read as XML: {error.msg}. Correct that, or export it again."
        ) from None
    declarations = root.getroottree().docinfo.internalDTD
    declared = declarations is not None and any(True for _ in declarations.iterentities())
    if declared or next(root.iter(etree.Entity), None) is not None:
        raise DataError(f"{name} has XML entities, which are not read. Write out their text.")
    for element in root.iter("{*}*"):
        if str(element.tag).startswith("{"):
            element.tag = str(element.tag).rpartition("}")[2]
    etree.cleanup_namespaces(root)
    return root


def text_at(parent: Element, path: str = ".") -> str:
    """The text of the first element at a path, or "" if there is none.

    Some tools write HTML as XML elements, and not as text. Those are given as markup.
    """
    element = parent.find(path)
    if element is None:
        return ""
    if not len(element):
        return (element.text or "").strip()
    whole = etree.tostring(element, encoding="unicode", method="html", with_tail=False)
    return whole.partition(">")[2].rpartition("<")[0].strip()
