"""Helpers that tests and benchmarks share."""

import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
# Third-party courses and logs are not part of the repository.
DATA = Path(os.environ.get("GRASPKIT_DATA", ROOT.parent / "shared" / "data"))
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="set GRASPKIT_DATA to the real data")

START = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)
