"""The example app in headless Chromium. The tests share the browser and the servers.

Set GRASPKIT_ALGEBRA to the file of OATutor's imported Elementary Algebra to test on that course
in place of the small one.
"""

import os
import shutil
import uuid
from itertools import cycle
from pathlib import Path

import pytest

from tests.app import algebra as small_algebra
from tests.app.servers import serving
from tests.support import EXAMPLES

FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
PATIENCE_MS = 60_000  # only a failing test waits this long


# Not for the whole run: Playwright keeps an event loop going, which would upset other tests.
@pytest.fixture(scope="package")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=FLAGS.split())


@pytest.fixture(scope="package")
def circuits(tmp_path_factory):
    folder = tmp_path_factory.mktemp("circuits")
    with serving(EXAMPLES / "courses" / "circuits.yaml", folder) as running:
        yield running


@pytest.fixture(scope="package")
def algebra(tmp_path_factory):
    folder, real = tmp_path_factory.mktemp("algebra"), os.environ.get("GRASPKIT_ALGEBRA")
    with serving(Path(real) if real else small_algebra.imported(folder), folder) as running:
        yield running


@pytest.fixture(params=["circuits", "algebra"])
def site(request):
    running = request.getfixturevalue(request.param)
    yield running
    running.set_clock_ahead(0)
    running.assign()


@pytest.fixture
def learner():
    return f"ada-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def device(browser, site):
    """A browser profile, whose calls go to the two workers in turn, as behind a load balancer."""
    home, turns, errors = site.workers[0], cycle(site.workers), []

    def balance(route):
        route.continue_(url=route.request.url.replace(home, next(turns), 1))

    context = browser.new_context(base_url=home, viewport={"width": 1100, "height": 720})
    context.set_default_timeout(PATIENCE_MS)
    context.route(lambda url: not url.startswith(home), lambda route: route.abort())
    context.route(f"{home}/api/**", balance)
    context.on("weberror", lambda failure: errors.append(failure.error))
    yield context
    context.close()
    assert errors == []
