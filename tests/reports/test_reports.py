"""The HTML reports: what they hold, and how a browser shows them."""

import os
import re
import shutil
from base64 import b64decode

import matplotlib
import polars as pl
import pytest

from graspkit.analysis import audit, validity
from tests.reports.simulated import cohort, spelt

MARKUP = '<img src=x>"{{ 7*7 }}$\\frac$ 分数'
QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


@pytest.fixture(scope="module")
def results():
    group = cohort(80, hints=0.5, forgetting=0.3)
    marked = pl.col("skill").replace("skill-0", MARKUP)
    log, test = group.log.with_columns(marked), group.test.with_columns(marked)
    strays = pl.DataFrame({"learner": ["pupil-1", "pupil-999"], "skill": "skill-1", "score": 0.1})
    study = validity(log, pl.concat([test, strays]), conflicts="drop", name=MARKUP)
    return {"audit": audit(log), "validity": study}


@pytest.fixture(scope="module")
def pages(results):
    return {name: result.to_html() for name, result in results.items()}


@pytest.mark.parametrize("name", ["audit", "validity"])
def test_a_page_names_no_learner_even_in_its_plots(pages, name):
    plots = [b64decode(data).decode() for data in re.findall(r'base64,([^"]+)', pages[name])]
    assert plots
    assert not any("pupil-" in text for text in (pages[name], *plots))


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_shows_the_verdict_first_and_loads_nothing(results, pages, tmp_path):
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        flags = QUIET + ["--no-sandbox"] * (os.geteuid() == 0)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page, requests = browser.new_page(viewport={"width": 390, "height": 800}), []
        page.on("request", lambda request: requests.append(request.url))
        for name, plots in ("audit", 3), ("validity", 2):
            path = tmp_path / f"{name}.html"
            path.write_text(pages[name], "utf-8")
            page.goto(path.as_uri())
            headings = page.locator("h2").all_text_contents()
            assert (headings[0], *headings[-2:]) == ("Verdict", "Method", "Limits")
            assert page.inner_text(".answer") == results[name].verdict[0]
            assert MARKUP in page.inner_text("main")
            assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [1] * plots
            assert page.evaluate("document.documentElement.scrollWidth") == 390
        browser.close()
    assert sum(not url.startswith("data:") for url in requests) == 2


def test_the_hosts_plot_settings_neither_matter_nor_change(results, pages):
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert results["validity"].to_html() == pages["validity"]
        assert matplotlib.rcParams["font.size"] == 30


@pytest.mark.filterwarnings("error")
def test_thin_and_partial_results_still_make_pages():
    few, many = cohort(3), cohort(40)
    points = many.test.group_by("learner").agg(pl.col("score").sum())
    for result, words in (
        (audit(spelt("1h")), "Too little data"),
        (audit(many.log.drop("assistance")), "no assistance data"),
        (validity(few.log, few.test), "Too little data"),
        (validity(many.log, points), "full marks are not stated"),
    ):
        page = result.to_html()
        assert words in page
        assert not re.search(r"\b(None|nan)\b", re.sub(r'base64,[^"]+', "", page))
