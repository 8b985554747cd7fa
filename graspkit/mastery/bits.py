"""Sets of small numbers as integers: immutable, compact, and combined at the speed of C."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from pydantic import PlainSerializer, PlainValidator

# Stored in hexadecimal, as Python refuses to print a very long integer in decimal.
Mask = Annotated[int, PlainSerializer(hex), PlainValidator(lambda text: int(text, 16))]

_DIGITS_TO_FLAGS = bytes.maketrans(b"01", b"\x00\x01")


def flags(mask: int, size: int) -> bytes:
    """One byte for each number below `size`: 1 if it is in the set."""
    return bin(mask)[:1:-1].encode().translate(_DIGITS_TO_FLAGS).ljust(size, b"\x00")


def members(mask: int) -> Iterator[int]:
    """The numbers in the set, rising."""
    digits = bin(mask)[:1:-1]
    found = digits.find("1")
    while found >= 0:
        yield found
        found = digits.find("1", found + 1)


def mask_of(numbers: Iterable[int], size: int) -> int:
    """The set of these numbers, which are all below `size`."""
    digits = bytearray(b"0" * (size + 1))
    for number in numbers:
        digits[size - number] = ord("1")
    return int(digits, 2)


def mask_where(levels: bytes | bytearray, least: int) -> int:
    """The positions whose byte is `least` or more."""
    return int(b"0" + levels.translate(b"0" * least + b"1" * (256 - least))[::-1], 2)
