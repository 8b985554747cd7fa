"""Django's settings are global, so its tests run in a process of their own."""

import os
import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.slow
@pytest.mark.parametrize(
    ("url", "use_tz"), [("sqlite", True), ("postgres", False)], indirect=["url"]
)
def test_a_django_project(url, use_tz):
    command = ["test", "tests.stores.django_cases", "--settings=tests.stores.django_settings"]
    done = subprocess.run(
        [sys.executable, "-m", "django", *command, "--noinput"],
        env=os.environ | {"SITE_DATABASE": url, "SITE_USE_TZ": str(use_tz)},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "Ran 13 tests" in done.stderr
