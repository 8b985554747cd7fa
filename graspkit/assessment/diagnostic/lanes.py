"""Many samples at once without numpy: one integer holds a byte, or lane, for each sample.

A lane holds either a flag, in its top bit, or a chance, from 0 (never) to `CERTAIN`. One `&` then
applies a prerequisite to thousands of samples.
"""

from random import Random

CERTAIN = 128


class Lanes:
    """The operations on integers of one width."""

    def __init__(self, width: int, random: Random) -> None:
        self.width = width
        self.all = self.pack(bytes([CERTAIN]) * width)
        self._below_flag = self.pack(bytes([CERTAIN - 1]) * width)
        self._random = random

    def pack(self, values: bytes) -> int:
        return int.from_bytes(values)

    def unpack(self, lanes: int) -> bytes:
        return lanes.to_bytes(self.width)

    def draw(self, chances: int) -> int:
        """Flags, each set with its lane's chance: a random 0..127 is added, and may carry."""
        return (self._random.getrandbits(8 * self.width) & self._below_flag) + chances & self.all
