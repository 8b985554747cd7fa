"""Text blanks: what is evened out, and what never passes."""

import pytest

from graspkit import InputError, grade
from tests.grading.steps import check, problem


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("GROUP BY", ["group by", " Group\u00a0 by ", "ＧＲＯＵＰ　ＢＹ"], ["groupby"]),
        ("volt", ["Volt", "VOLT"], ["volts"]),
        ("SELECT", ["select"], []),
        ("AS", ["as"], []),
        ("JavaScript", ["javascript"], []),
        ("2nd law", ["2ND LAW"], []),
        ("5 mW", ["5mW", "5.0 mW"], ["5 MW", "5 mw", "5"]),
        ("CO", [], ["Co", "co"]),
        ("Co", [], ["CO"]),
        ("NO", ["no"], ["No"]),
        ("No", ["no", "NO"], []),
        ("CO2", [], ["Co2"]),
        ("m", [], ["M"]),
        ("m/s", ["m / s"], ["M/s", "m/S"]),
        ("2 mmol", [], ["2 Mmol"]),
        ("NaHCO3", [], ["NaHCo3"]),
        ("3 Mbit", [], ["3 mbit"]),
        ("about 5 mW each", ["About 5mW each"], ["about 5 MW each"]),
        ("Ω", ["\u2126"], ["ω"]),
        ("café", ["CAFE\u0301"], ["cafe"]),
        ("Straße", ["STRASSE"], []),
        ("ılık", ["ILIK"], ["ilik"]),
        ("l'eau", ["l’eau"], []),
        ("A → B", ["A -> B"], ["B -> A"]),
        ("a-b", ["a—b", "a - b"], []),
        ("ねこ", ["ね\u200dこ"], ["ねご"]),
        ("12", [12, 12.0, "12.0", "+12", "012", "12,0"], ["1 2", "-12", "120", "12 V", "1,2"]),
        ("42", ["٤٢", "४२"], ["٢٤"]),
        ("6", ["6."], ["6.1", "6,"]),
        ("-0.5", ["−0.5", "-.5", "-0,5", "- 0.50", "-0,500"], ["0.5", "-1/2"]),
        ("0.00005", [0.00005], [0.0005]),
        ("0.75 W", [".75 W", "0,75W"], ["75 W", "0.75 w"]),
        ("5 V", ["5V"], ["5 A"]),
        ("0", ["-0", "0.0"], [".", "-"]),
        ("1200", ["1,200", "1 200", "1,200.0"], ["1.200", "12,00", "1, 200"]),
        ("1,200", ["1200", "1, 200"], ["1.2"]),
        ("0.5 m/s^2", [".5m/s^2"], ["0.5 m/s^3"]),
        ("1.2", ["1,2"], ["1,200", "1, 2"]),
        ("8,13", ["8, 13"], ["8.13", "813", "13,8"]),
        ("-2,2", ["-2, 2"], ["-2.2"]),
        ("1 -2", [], ["1-2"]),
        ("102", [], ["10²"]),
        ("2.50", ["2.50", "2,50"], ["2.5"]),
        ("010", ["010"], ["10"]),
        ("1/2", ["1 / 2"], ["2/4", "0.5"]),
        ("2x+6", ["2x +6", "2x + 6", "2 x+ 6"], ["2x-6"]),
        ("(1, 2)", ["(1,2)"], ["(1.2)"]),
        ("ls -l", [], ["ls-l"]),
        ("9007199254740993", [], ["9007199254740992"]),
    ],
)
def test_by_default(key, right, wrong):
    check(problem("fill_blank", key), [key, *right], wrong)


@pytest.mark.parametrize(
    ("locale", "key", "right", "wrong"),
    [
        ("de", "10", ["10,000"], ["10.000"]),
        ("de", "3125", ["3.125", 3125], ["3,125"]),
        ("de", "3.125", ["3,125", 3.125], ["3125"]),
        ("de", "3,125", ["3,125"], ["3125"]),
        ("de", "1234.5", ["1 234,5", "1.234,5"], ["1,234.5"]),
        ("fr", "1234.5", ["1\u202f234,5"], []),
        ("en", "8.13", ["8.130"], ["8,13"]),
        ("tr", "ılık", ["ILIK"], ["İLİK"]),
        ("tr", "ilik", ["İLİK"], ["ILIK"]),
    ],
)
def test_in_a_locale(locale, key, right, wrong):
    check(problem("fill_blank", key, locale=locale), right, wrong)


def test_an_author_decides_on_case_and_other_answers():
    check(problem("fill_blank", "True", case_sensitive=True), ["True"], ["true"])
    check(problem("fill_blank", "CO", case_sensitive=False), ["co"], ["CO2"])
    gas = problem("fill_blank", "CO", accept=("carbon monoxide",))
    check(gas, ["CO", "Carbon Monoxide"], ["Co", "carbon"])
    assert grade(gas, "carbon monoxide").expected == "CO"


@pytest.mark.parametrize("kind", ["fill_blank", "number", "expression", "multiple_choice"])
@pytest.mark.parametrize("answer", ["a" + "\u0301\u0316" * 40_000, 10**5000], ids=["text", "int"])
def test_a_huge_answer_is_refused(kind, answer):
    with pytest.raises(InputError):
        grade(problem(kind, "1", "x", "y"), answer, seed=0)
