"""A sitting's events, kept in a file as the exports that `Tutor.import_events` reads."""

from collections.abc import Sequence
from pathlib import Path

from graspkit.errors import DataError, GraspkitError, InputError
from graspkit.events.exports import write_export
from graspkit.events.types import Event
from graspkit.files import replacing
from graspkit.tutor import Tutor


class SavedProgress:
    """Loads the file into the tutor, and only ever adds to it. With no path, keeps nothing."""

    def __init__(self, tutor: Tutor, learner: str, path: Path | None) -> None:
        self._tutor, self._learner, self._path = tutor, learner, path
        if path and (not path.parent.is_dir() or (path.exists() and not path.is_file())):
            raise InputError(
                f"Cannot keep progress in {path}: name a file in a folder that exists."
            )
        try:
            if text := self._text():
                tutor.import_events(text)
        except (GraspkitError, UnicodeError) as error:
            raise DataError(
                f"{path} is not saved progress that can be used: {error} "
                "Name another file with --state, or pass --no-save."
            ) from None
        self._count = len(tutor.store.events(learner))

    def save(self) -> Sequence[Event]:
        """Add the events that are new since the last call, and return them."""
        new = self._tutor.store.events(self._learner)[self._count :]
        if new and self._path:
            # Read again, so as to keep what a sitting in another terminal has added.
            text = f"{self._text()}\n{write_export(self._learner, new)}".lstrip()
            with replacing(self._path) as draft:
                draft.write_text(text, encoding="utf-8")
        self._count += len(new)
        return new

    def _text(self) -> str:
        if self._path is None or not self._path.exists():
            return ""
        return self._path.read_text(encoding="utf-8").strip()
