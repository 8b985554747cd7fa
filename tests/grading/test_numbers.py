"""`number` answers."""

from decimal import Decimal
from fractions import Fraction

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

import graspkit as gk
from tests.grading.steps import check, mark, problem


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("0.375", ["3/8", "6 / 16", ".375", "37.5%", "3.75e-1", "⅜", 0.375], ["0.38", "8/3"]),
        ("0.375", [r"\frac{3}{8}", "(3)/(8)", "3÷8", "f(2) = 3/8", Decimal("0.375")], ["37.5"]),
        (r"$$\frac{-3}{4}$$", ["-3/4", "−0.75", "3/-4", "-(3/4)", "- 3/4", "(-3)/4"], ["3/4"]),
        ("1/3", ["2/6", "3^-1", "33 1/3%"], ["0.333", "0.3333333333333333"]),
        ("-1.5", ["-1 1/2", "-1½", r"-1\frac{1}{2}"], ["-11/2", "1 1/2"]),
        ("12.375", ["12 3/8"], []),
        ("1.5", ["1 100/200"], []),
        ("1500", ["1,500", "1 500", "1.5E3", "1.5 x 10^3", "1.5×10³", "1.5*10**3"], ["1.500"]),
        (r"5.2\times{10}^{\left(-3\right)}", ["0.0052", "5.2e-3", "5.2·10⁻³"], ["5.2e3"]),
        ("1e-05", ["0.00001", 1e-5], ["0"]),
        ("-4", ["-2^2", "-4."], ["(-2)^2"]),
        ("42", ["٤٢", "४२", "４２", "+42", "042", "42°", "$42"], ["42%"]),
        ("3.5", ["٣٫٥", "3,5"], []),
        ("12.5%", ["0.125", "12.5 percent", r"12.5\%"], ["12.5"]),
        ("5 mW", ["5mW", "10/2 mW", "5e0 mW"], ["5 MW", "5 W", "5", "6 mW"]),
        ("9.8 m/s^2", ["9.8m/s²", "9.80 m / s^2"], ["9.8 m/s"]),
        ("60 mph", ["60 miles per hour", "60 mi/hr"], ["60 miles", "60 km/h"]),
        ("4 ft^2", ["4 square feet", "4 sq ft", "4ft²"], ["4 feet"]),
        ("5 ms", [], ["5 m", "5 s"]),
        ("1 pack", ["1 packs"], ["2 packs"]),
        ("2 eV", ["2eV"], ["2 V"]),
        ("3 µF", ["3 μF"], ["3 mF"]),
        ("20 °C", ["20°C", "20 degrees C"], ["20°F", "20"]),
        (r"59.5^\circ", ["59.5", "59.5 degrees"], ["59"]),
        ("$5.80", ["5.8", "$5.8", "5.80 $"], ["€5.80"]),
        ("9007199254740993", [], ["9007199254740992"]),
    ],
)
def test_notations(key, right, wrong):
    check(problem("number", key), [key, *right], wrong)


@pytest.mark.parametrize(
    "typed",
    ["", "five", "5x", "5 km", "2+3", "1*5", "5/", "1/0", "5 5", "5.0.0", "(5", "√25", "nan", "inf",
     "9^9^9^9", "1e999999999", "4^0.5", "5, 6", "~5", float("nan")],
)  # fmt: skip
def test_what_is_no_number_is_neither_right_nor_wrong(typed):
    with pytest.raises(gk.UnreadableError, match="problem 'p'") as raised:
        gk.grade(problem("number", "5"), typed)
    assert "problem" not in raised.value.reason


def test_an_accepted_unit_gives_no_free_guesses():
    asked = problem("number", "91", accept=("91 metres",))
    check(asked, ["91 metres", "91m"], ["19", "19 metres", "91 km"], ["91 paces", "19 paces"])


def test_a_tolerance_includes_its_ends_exactly():
    check(problem("number", "0.3", tolerance=0.1), ["0.4", "0.2", "1/3"], ["0.4000001", "-0.3"])
    check(problem("number", "5 V", tolerance=1), ["5.5 V"], ["5 mV"])


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("-3/4", ["-(3/4)", "3/-4"], ["-6/8", "-0.75"]),
        ("0.62", [".620"], ["62%", "31/50"]),
        ("6", ["6.0"], ["-(-6)", "6/1", "12/2"]),
        ("1 1/2", ["1½"], ["3/2", "1 2/4"]),
        (r"5.2\times10^{-3}", ["5.2e-3"], ["52e-4", "0.0052"]),
        ("5^6", [], ["25^3", "15625"]),
    ],
)
def test_a_required_form(key, right, wrong):
    check(problem("number", key, require_form=True), [key, *right], wrong)


@pytest.mark.parametrize(
    ("locale", "key", "right", "wrong", "unreadable"),
    [
        ("de", "3.125", ["3,125", "25/8", 3.125], ["3.125"], []),
        ("de", "0.5", ["0,5", "0.5", "50 %"], ["5"], []),
        ("de", "1,250", ["1,25"], ["1250"], []),
        ("de", "1234.5", ["1.234,5", "1 234,5"], [], ["1,234.5"]),
        ("de-CH", "1234.5", ["1’234.5"], [], []),
        ("pt_BR", "1.5 kg", ["1,5kg"], [], []),
        ("en-IN", "1234567", ["12,34,567"], [], []),
        ("en", "1.5", ["1.5"], ["1,500"], ["1,5"]),
    ],
)
def test_in_a_locale(locale, key, right, wrong, unreadable):
    check(problem("number", key, locale=locale), right, wrong, unreadable)


def test_the_locale_is_the_course_s_unless_the_call_gives_one():
    course = gk.parse_course(
        "{course: {id: c, locale: de}, concepts: [{id: a}],"
        " problems: [{id: p, steps: [{concepts: [a], type: number, correct: 3.125}]}]}"
    )
    asked = course.problems["p"]
    assert gk.grade(asked, "3,125").to_dict() == {
        "correct": True,
        "expected": "3,125",
        "explanation": None,
        "score": 1.0,
    }
    assert not gk.grade(asked, "3,125", locale="en")
    assert gk.grade(asked, "3.125", locale="en")
    for unknown in ("xx", "../de", 5):
        with pytest.raises(gk.InputError, match="locale"):
            gk.grade(asked, "3", locale=unknown)


@given(
    st.decimals(-(10**9), 10**9, places=3),
    st.sampled_from(["en", "de", "fr", "sv", "es", "hi", "de_CH", "ar", "fa", "ru"]),
)
def test_a_number_as_its_locale_prints_it_is_right(value, locale):
    typed = format_decimal(value, locale=locale, numbering_system="default")
    assert mark(problem("number", str(Fraction(value)), locale=locale), typed)
    assert mark(problem("number", str(value + Decimal("0.001")), locale=locale), typed) is False
