"""Tiny and degenerate logs get a verdict from every report, with no broken figure in it."""

import json
import re

import polars as pl
import pytest

from graspkit.analysis import audit, inspect, tune, validity
from tests.reports.simulated import spelt

LOGS = {
    "one learner": spelt("1011101h1111"),
    "all right": spelt(*["1" * 10] * 30),
    "all wrong": spelt(*["0" * 10] * 30),
    "all hinted": spelt(*["h" * 10] * 30),
    "one long history": spelt("0111" * 5, *["1", "0"] * 20),
    "no help data": spelt(*["0101101111", "1111011111"] * 15).drop("assistance"),
}


def own_accuracy(log):
    return log.group_by("learner", "skill").agg(score=pl.col("correct").mean())


REPORTS = {
    "audit": lambda log: audit(log, by="skill", fit=False),
    "validity": lambda log: validity(log, own_accuracy(log), by="skill", fit=False),
    "tune": lambda log: tune(log, accuracy=0.6),
    "inspect": inspect,
}


@pytest.mark.parametrize("report", REPORTS)
@pytest.mark.parametrize("log", LOGS)
def test_every_figure_is_a_number_or_is_left_out(log, report):
    result = REPORTS[report](LOGS[log])
    json.loads(result.to_json(), parse_constant=pytest.fail)
    assert result.verdict and result.advice
    assert not re.search(r" -[ .,]|\b(nan|inf)\b", str(result))
    assert not re.search(r"\b(nan|inf)\b", re.sub(r'base64,[^"]*', "", result.to_html()))
