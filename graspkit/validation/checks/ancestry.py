"""Which concepts lie behind which, as sets of bits."""

from collections.abc import Collection, Iterator, Sequence

from graspkit.course.ordering import Needs

# Sets over all concepts at once would take memory that grows with the square of the course.
_BLOCK = 8192


def ancestry(
    needs: Needs, order: Sequence[str], wanted: Collection[str]
) -> Iterator[tuple[dict[str, int], dict[str, int]]]:
    """For each block of the wanted concepts: their bits, and by concept the bits of its ancestors.

    `order` has prerequisites first. A concept with no ancestor in the block is left out.
    """
    positions = [position for position, name in enumerate(order) if name in wanted]
    for start in range(0, len(positions), _BLOCK):
        block = positions[start : start + _BLOCK]
        bits = {order[position]: 1 << index for index, position in enumerate(block)}
        ancestors: dict[str, int] = {}
        for name in order[block[0] :]:
            found = 0
            for need in needs[name]:
                found |= ancestors.get(need, 0) | bits.get(need, 0)
            if found:
                ancestors[name] = found
        yield bits, ancestors
