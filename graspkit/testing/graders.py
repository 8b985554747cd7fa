"""The conformance check for graders."""

from collections.abc import Iterable

from graspkit.errors import UnreadableError
from graspkit.grading import Grader
from graspkit.grading.graders import key_fault, marks_right
from graspkit.grading.marking import LONGEST_ANSWER
from graspkit.plugins import Group, build_plugin
from graspkit.testing.conformance import checking, require

# Text that learners type by accident, or to see what happens. None of it is a right answer.
_JUNK = (
    "",
    " ",
    "?",
    "((",
    "1/0",
    "9^9^9^9",
    "no idea",
    "\\frac{",
    "\0",
    "\ud800",
    "٤٢ ねこ 🙂",
    "__import__('math').pi",
    "(" * (LONGEST_ANSWER // 2),
    "9" * LONGEST_ANSWER,
)


def check_grader(grader: object, *, keys: Iterable[str] | None = None) -> None:
    """Check that a grader accepts its own keys and is a pure function.

    Nonsense must not be marked right, and must not crash it.

    Args:
        grader: A registered name, a mapping with `name` and `options`, or an object.
        keys: Some keys that it should be able to mark. By default its `example_keys` attribute,
            or else the one key `1`.

    Raises:
        ConformanceError: It broke the contract. The message says how.
    """
    name, built = build_plugin(Group.GRADERS, grader)
    keys = list(getattr(built, "example_keys", ["1"]) if keys is None else keys)
    with checking(f"The grader {name!r}"):
        require(keys, "was given no keys to be checked on.")
        for key in keys:
            fault = key_fault(built, key)
            require(
                not fault,
                f"does not accept the key {key!r} as its own answer. {fault} "
                "If that is not a valid key for it, list some in its `example_keys`.",
            )
            for answer in _JUNK:
                require(not _mark(built, answer, key), f"passes {answer!r:.40} for {key!r}.")
        pairs = [(answer, key) for key in keys for answer in (*keys, *_JUNK)]
        forwards = [_mark(built, *pair) for pair in pairs]
        backwards = [_mark(built, *pair) for pair in reversed(pairs)]
        require(
            forwards == backwards[::-1], "gave the same answer two different marks. Keep it pure."
        )


def _mark(grader: Grader, answer: str, key: str) -> bool | None:
    try:
        return marks_right(grader, answer, key, None)
    except UnreadableError:
        return None
