"""Other people's exports, against counts taken from them with the csv module."""

import csv
import gzip
from collections import Counter

import pytest

from graspkit.analysis import read_log
from graspkit.errors import DataError
from tests.logs.helpers import column, dropped, refusal, rows
from tests.support import DATA, needs_data

pytestmark = needs_data
LOGS = DATA / "logs"


def lines(name, separator="\t"):
    with (LOGS / name).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream, delimiter=separator, quoting=csv.QUOTE_NONE))


def unaided_right(log):
    return [
        right and level in ("none", "unknown")
        for right, level in rows(log, "correct", "assistance")
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["assist09-train.tsv", "assist09-test.tsv", "algebra05.tsv"])
def test_the_splits_keep_their_order(name):
    expected = [(r["user_id"], [r["skill_id"]], r["correct"] == "1") for r in lines(name)]
    assert rows(read_log(LOGS / name)) == sorted(expected, key=lambda row: row[0])


def test_answers_that_are_sent_again_in_a_real_log_are_no_leak():
    with gzip.open(LOGS / "cloze.csv.gz", "rt", encoding="utf-8") as stream:
        assert len(read_log(LOGS / "cloze.csv.gz")) == len(list(csv.DictReader(stream)))


def test_assistments():
    log = read_log(LOGS / "assist09-hints.csv")
    ordered = sorted(
        lines("assist09-hints.csv", ","), key=lambda r: (r["user_id"], int(r["order_id"]))
    )
    retried = [int(r["attempt_count"]) > 1 and r["correct"] == "0" for r in ordered]
    helped = [again or int(r["hint_count"]) > 0 for again, r in zip(retried, ordered, strict=True)]
    assert [level != "none" for level in column(log, "assistance")] == helped
    assert column(log, "correct") == [
        h or r["correct"] == "1" for h, r in zip(helped, ordered, strict=True)
    ]
    assert len({(learner, *concepts) for learner, concepts, _ in rows(log)}) == 1218


@pytest.mark.slow
def test_kdd_cup():
    log = read_log(LOGS / "kdd-cup.tsv")
    tagged = [r for r in lines("kdd-cup.tsv") if r["KC(Default)"]]
    tagged.sort(key=lambda r: (r["Anon Student Id"], r["First Transaction Time"]))
    assert unaided_right(log) == [r["Correct First Attempt"] == "1" for r in tagged]
    assert column(log, "concepts") == [sorted(set(r["KC(Default)"].split("~~"))) for r in tagged]
    assert dropped(log) == {"no concept": 3519}
    assert "no outcome" in refusal(LOGS / "kdd-cup-no-outcomes.tsv.gz")


def test_datashop():
    steps, transactions = (read_log(LOGS / f"datashop-{n}.txt") for n in ("steps", "transactions"))
    first = [r["First Attempt"] == "correct" for r in lines("datashop-steps.txt")]
    assert Counter(unaided_right(steps)) == Counter(first)
    tries = lines("datashop-transactions.txt")
    first = [r["Outcome"] == "CORRECT" for r in tries if r["Attempt At Step"] == "1"]
    assert Counter(unaided_right(transactions)) == Counter(first)
    assert transactions.concepts == steps.concepts


def test_forget_se():
    assert "--pass-score" in refusal(LOGS / "forget-se.csv")
    log = read_log(LOGS / "forget-se.csv", pass_score=1)
    ordered = sorted(lines("forget-se.csv", ","), key=lambda r: (r["user_id"], int(r["log_id"])))
    assert rows(log) == [(r["user_id"], [r["sequence_id"]], r["correct"] == "1") for r in ordered]


@pytest.mark.slow
def test_open_edx():
    read = {}
    for path in (DATA / "xapi").iterdir():
        try:
            read[path.stem] = column(read_log(path), "correct")
        except DataError as error:
            assert "has no answers to read: 1 row" in str(error)
    assert len(read) == 10
    assert read["problem_check(server,multiple_questions,partial_correct)"] == [True, True, False]
    assert dropped(read_log(DATA / "xapi"))["help that no answer followed"] == 2
