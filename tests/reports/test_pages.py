"""The HTML reports: what they hold, and how a browser shows them."""

import os
import re
import shutil
from base64 import b64decode

import matplotlib
import polars as pl
import pytest

from graspkit.analysis import audit, inspect, tune, validity
from tests.reports.planted import miskeyed, school
from tests.reports.simulated import cohort, spelt

MARKUP = '<img src=x>"{{ 7*7 }}$\\frac$ 分数'
NAMES = ["audit", "by group", "validity", "tune", "inspect"]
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
    odd = pl.col("learner").str.contains("[13579]$")
    grouped = log.with_columns(school=pl.when(odd).then(pl.lit(MARKUP)).otherwise(pl.lit("b")))
    faulty = miskeyed(school(200, slopes={0: -0.5}), [8]).with_columns(
        pl.col("skill").replace("s0", MARKUP)
    )
    return {
        "audit": audit(log),
        "by group": audit(grouped, by="school"),
        "validity": study,
        "tune": tune(school(80)),
        "inspect": inspect(faulty),
    }


@pytest.fixture(scope="module")
def pages(results):
    return {name: result.to_html() for name, result in results.items()}


@pytest.mark.parametrize("name", NAMES)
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
        for name in NAMES:
            path = tmp_path / f"{name}.html"
            path.write_text(pages[name], "utf-8")
            page.goto(path.as_uri())
            headings = page.locator("h2").all_text_contents()
            assert (headings[0], *headings[-2:]) == ("Verdict", "Method", "Limits")
            assert page.inner_text(".answer") == results[name].verdict[0]
            assert name == "tune" or MARKUP in page.inner_text("main")
            summary = page.locator(".summary")
            assert summary.locator("figure").count() == 1 and "WHAT TO DO" in summary.inner_text()
            assert not re.search(r"AUC|BKT|\w_\w", summary.inner_text())
            assert page.evaluate("[...document.images].every(i => i.naturalWidth > 0)")
            assert page.evaluate("document.documentElement.scrollWidth") == 390
            page.set_viewport_size({"width": 1280, "height": 800})
            assert sum(summary.bounding_box()[key] for key in ("y", "height")) <= 800
            page.set_viewport_size({"width": 390, "height": 800})
        browser.close()
    assert sum(not url.startswith("data:") for url in requests) == len(NAMES)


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
        (tune(few.log), "Too little data"),
        (inspect(few.log), "Too little data"),
        (audit(few.log, by="learner"), "Nothing can be compared"),
    ):
        page = result.to_html()
        assert words in page
        assert not re.search(r"\b(None|nan)\b", re.sub(r'base64,[^"]+', "", page))


def test_a_log_without_help_data_never_says_right_without_help():
    log = school(60)
    for page in audit(log).to_html(), tune(log).to_html():
        charts = [b64decode(data).decode() for data in re.findall(r'base64,([^"]+)', page)]
        assert not re.search("(?i)right (without help|on their own)", "".join([page, *charts]))


def test_bands_of_practice_give_their_sizes_and_say_when_one_is_too_small():
    log = spelt(*["1"] * 4, *["1011"] * 40, *["101101"] * 14)
    test = log.select("learner", "skill").unique(maintain_order=True).with_columns(score=0.5)
    study = validity(log, test)
    assert [band.scores for band in study.overall.by_practice] == [4, 40, 14]
    page = study.to_html()
    assert "too few learners to show" in page and "third" not in page
