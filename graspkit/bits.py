"""Sets of small numbers as integers: immutable, compact, and combined at the speed of C."""

from collections.abc import Iterable, Iterator
from typing import Generic, Self, TypeVar, cast

# Setting one bit copies the whole integer, so larger sets are built from their digits.
_FEW = 64
# Taking bits off one at a time is quicker than reading the digits only for the smallest sets.
_VERY_FEW = 8
_ONE = ord("1")
_DIGITS_TO_FLAGS = bytes.maketrans(b"01", b"\x00\x01")

Member = TypeVar("Member", bound=int)


def flags(mask: int, size: int) -> bytes:
    """One byte for each number below `size`: 1 if it is in the set."""
    return bin(mask)[:1:-1].encode().translate(_DIGITS_TO_FLAGS).ljust(size, b"\x00")


def members(mask: int) -> Iterator[int]:
    """The numbers in the set, rising."""
    if mask.bit_count() < _VERY_FEW:
        while mask:
            bit = mask & -mask
            yield bit.bit_length() - 1
            mask ^= bit
        return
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


class BitSet(Generic[Member]):
    """An immutable set with the operators of `frozenset`. Bit n of `mask` says whether n is in it.

    Each kind of member has a subclass, and mypy refuses to combine sets of two kinds.
    """

    __slots__ = ("mask",)

    def __init__(self, mask: int) -> None:
        self.mask = mask

    @classmethod
    def of(cls, numbers: Iterable[Member]) -> Self:
        return cls(mask_of(numbers))

    @classmethod
    def first(cls, count: int) -> Self:
        """The set of all numbers below `count`."""
        return cls((1 << count) - 1)

    @classmethod
    def union_of(cls, sets: Iterable[Self]) -> Self:
        mask = 0
        for each in sets:
            mask |= each.mask
        return cls(mask)

    def lowest(self) -> Member:
        """The least member of a set that is not empty."""
        return cast("Member", lowest(self.mask))

    def starting_at(self, number: Member) -> Self:
        """The members that are not less than this number."""
        return self.__class__(self.mask >> number << number)

    def with_member(self, number: Member) -> Self:
        return self.__class__(self.mask | 1 << number)

    def overlaps(self, other: Self) -> bool:
        return self.mask & other.mask != 0

    def __and__(self, other: Self) -> Self:
        return self.__class__(self.mask & other.mask)

    def __or__(self, other: Self) -> Self:
        return self.__class__(self.mask | other.mask) if other.mask else self

    def __sub__(self, other: Self) -> Self:
        common = self.mask & other.mask
        return self.__class__(self.mask ^ common) if common else self

    def __xor__(self, other: Self) -> Self:
        return self.__class__(self.mask ^ other.mask)

    def __le__(self, other: Self) -> bool:
        return self.mask & other.mask == self.mask

    def __contains__(self, number: Member) -> bool:
        return self.mask >> number & 1 == 1

    def __iter__(self) -> Iterator[Member]:
        return cast("Iterator[Member]", members(self.mask))

    def __len__(self) -> int:
        return self.mask.bit_count()

    def __bool__(self) -> bool:
        return self.mask != 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, self.__class__) and self.mask == other.mask

    def __hash__(self) -> int:
        return hash(self.mask)

    def __repr__(self) -> str:
        return f"{self.__class__.__name__}.of({list(self)})"
