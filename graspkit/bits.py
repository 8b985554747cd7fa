"""Sets of small numbers as integers: immutable, compact, and combined at the speed of C."""

from collections.abc import Iterable, Iterator

# Setting one bit copies the whole integer, so larger sets are built from their digits.
_FEW = 64
_ONE = ord("1")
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


def lowest(mask: int) -> int:
    """The least number in a set that is not empty."""
    return (mask & -mask).bit_length() - 1


def mask_of(numbers: Iterable[int]) -> int:
    """The set of these numbers."""
    listed, mask = list(numbers), 0
    if len(listed) < _FEW:
        for number in listed:
            mask |= 1 << number
        return mask
    digits = bytearray(b"0" * (max(listed) + 1))
    for number in listed:
        digits[~number] = _ONE
    return int(digits, 2)
