"""The variables of a template, and the values that each can take."""

from decimal import Decimal

import attrs

from graspkit.values import Value


@attrs.frozen
class Variable(Value):
    """It takes one of the values in `one_of`, or else a number from `min` to `max`.

    The numbers go up in steps of the last decimal place that either bound is written with.
    """

    name: str
    min: str = "0"
    max: str = "0"
    one_of: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        """How many values it can take."""
        if self.one_of:
            return len(self.one_of)
        return int((Decimal(self.max) - Decimal(self.min)) / self._step) + 1

    def value(self, index: int) -> str:
        """One of its values as text, counting from 0."""
        if self.one_of:
            return self.one_of[index]
        return f"{Decimal(self.min) + index * self._step:f}"

    @property
    def _step(self) -> Decimal:
        places = max(len(bound.partition(".")[2]) for bound in (self.min, self.max))
        return Decimal(1).scaleb(-places)
