"""A right answer is never a miss for how it was typed, and a wrong one is never a free guess."""

import pytest

import graspkit as gk
from graspkit.grading.inference import infer_marking
from tests.grading.steps import check, mark, problem
from tests.support import ROOT


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("am", ["Am", "AM"], ["an"]),
        ("de la", ["De la"], ["del"]),
        ("De la", ["de la"], []),
        ("El", ["el"], ["él"]),
        ("a", ["A"], []),
        ("I", ["i"], []),
        ("km", ["Km"], []),
        ("mg", [], ["Mg"]),
        ("aa", [], ["Aa", "AA"]),
        ("CO", ["СО"], ["Co"]),
        ("Tengo un gato", ["Tengo un gato.", "tengo un gato!"], ["Tengo un pato."]),
        ("¿Dónde vives?", ["Dónde vives", "dónde vives?"], ["Donde vives"]),
        ("Ça va ?", ["ça va?", "Ça va"], []),
        ("猫です。", ["猫です", "猫 です.", "猫です｡"], ["犬です"]),
        ("猫", ["猫。", "猫！"], []),
        ("यह घर है।", ["यह घर है"], []),
        ("Τι κάνεις;", ["τι κάνεις", "Τι κάνεις?"], []),
        ("x = 1;", [], ["x = 1"]),
        ("5 V", ["5 V."], []),
        ("n!", [], ["n"]),
        ("git add .", [], ["git add"]),
        ("cd ..", [], ["cd ."]),
        ("?", [], ["!"]),
        ("کتاب", ["كتاب", "كتـاب"], ["کباب"]),
        ("ایران", ["ايران"], []),
        ("على", [], ["علي"]),
        ("м'яч", ["мʼяч", "м’яч", "м`яч"], ["мяч"]),
        ("ガス", ["ｶﾞｽ"], ["ｶｽ"]),
        ('"oui"', ["«oui»", "« oui »", "„oui“"], []),
        ("știu", ["ştiu"], ["stiu"]),
        ("cœur", ["coeur"], []),
        ("Maße", ["maße", "MASSE"], ["Masse"]),
        ("Masse", [], ["Maße"]),
    ],
)
def test_text(key, right, wrong):
    check(problem("fill_blank", key), [key, *right], wrong)


def test_a_case_sensitive_key_keeps_its_marks():
    check(problem("fill_blank", "println!", case_sensitive=True), ["println!"], ["println"])


@pytest.mark.parametrize(
    ("key", "bare", "wrong"),
    [
        ("كَتَبَ", "كتب", "كتاب"),
        ("amāre", "amare", "amara"),
        ("שָׁלוֹם", "שלום", "שלם"),
        ("Łódź", "lodz", "lod"),
        ("мо́й", "мой", "мои"),
        ("ガス é", "ガス e", "カス e"),
    ],
)
def test_accents_count_unless_the_step_ignores_them(key, bare, wrong):
    course = gk.parse_course(
        "{course: {id: c}, concepts: [{id: a}], problems: [{id: p, concepts: [a],"
        f" type: fill_blank, correct: {key}, ignoreAccents: true}}]}}"
    )
    check(course.problems["p"], [key, bare], [wrong])
    assert mark(problem("fill_blank", key), bare) is False


@pytest.mark.parametrize("kind", ["fill_blank", "number", "expression"])
@pytest.mark.parametrize("typed", ["", "  ", "\u3000\n", "\u200b"])
def test_nothing_typed_is_asked_again(kind, typed):
    assert mark(problem(kind, "1"), typed) is None


def test_the_example_courses_take_units_and_names():
    circuits = gk.load_course(ROOT / "examples/courses/circuits.yaml").problems
    check(circuits["current-from-charge"], ["3", "3 A", "3 amperes", "3.0A"], ["4 A", "3 V"])
    check(circuits["voltage-unit"], ["volt", "Volts"], ["ohm"])
    check(circuits["resistance-length"], ["10 ohms", "10 Ω"], ["1 ohm"])
    equations = gk.load_course(ROOT / "examples/courses/equations.yaml").problems
    check(equations["divide-1"], ["x = 9", "9."], ["x = 8"])


@pytest.mark.parametrize(
    ("key", "right", "wrong", "again"),
    [
        ("x=3", ["X=3", "x=3."], ["X=4"], ["y=3", "y=4"]),
        ("2x+1", ["2х+1", "2X+1", "2x+1+0z"], ["2х+2", "2x+2+0z", "z=2x"], ["2t+1", "2t+2"]),
        ("x+X", ["X+x"], ["2x"], []),
        ("tan(x)", ["tg(x)", "sen(x)/cos(x)"], ["ctg(x)"], ["tg x"]),
        ("e^x/(1+e^x)", ["1-1/(1+e^x)", "1/(1+e^-x)"], ["1/(1+e^x)", "1-1/(2+e^x)"], []),
        ("1", ["cosh(x)^2-sinh(x)^2", "tanh(x)^2+sech(x)^2"], ["x-x"], ["cosh(x)^2"]),
        ("e^-x", ["cosh(x)-sinh(x)"], ["cosh(x)+sinh(x)"], []),
        ("x^2", ["ln(e^(x^2))"], ["x+10^99-10^99"], []),
        ("|x|-x", [], ["x-x"], []),
        ("1/cosh(x)", ["sech(x)"], ["csch(x)", "sec(x)"], []),
        ("g(f(x))", ["g(f(2x-x))"], ["f(g(x))", "g(x)f(x)"], []),
        ("f(x+1)", ["f(1+x)"], ["f(x)+f(1)", "f(x)+1"], []),
        ("f'(x)g(x)", ["g(x)f'(x)"], ["f(x)g(x)", "f'(g(x))x"], []),
        ("h(a+b)/2", ["(a+b)h/2", "h(a/2+b/2)"], ["h(a+b)"], []),
        ("(2,3)", ["(2, 3)"], ["(3,2)"], ["x=2, y=3", "x=2, y=4", "2, 3"]),
        ("x=2, y=3", ["y=3, x=2"], ["x=3, y=2"], ["(2,3)", "(3,2)"]),
        ("x<3", ["3>x"], ["x<4"], ["(-oo,3)", "(-oo,4)"]),
        (r"(-\infty,3)", ["(-oo,3)"], ["(-oo,3]", "(3,oo)"], ["x<3", "x>3"]),
        ("x=2, x=3", ["x_1=2, x_2=3", "x₁=3; x₂=2", "x1=2, x2=3"], ["x_1=2, x_2=4"], []),
        (r"x=\pm 2", ["x_{1,2}=±2"], [], []),
    ],
)
def test_expressions(key, right, wrong, again):
    check(problem("expression", key), [key, *right], wrong, again)


def test_a_letter_of_the_question_is_a_miss():
    asked = problem("expression", "2r", question="A circle has radii $$r$$ and $$R$$, and a rim t.")
    check(asked, ["2r"], ["2R", "2t"], ["2a", "2s"])


@pytest.mark.parametrize(
    ("key", "right", "wrong", "again"),
    [
        (
            "5 L",
            ["5 l", "5 litres", "5ℓ"],
            ["5 ml", "6 l", "50 ml"],
            ["5000 ml", "5 jugs", "6 jugs"],
        ),
        ("20 °C", ["20 degrees Celsius", "20 ℃", "20ºC", "20 celsius"], ["20 K", "20 °F"], []),
        ("9.8 m/s^2", ["9.8 m s^-2", "9.8 ms⁻²", "9.8 m/s/s", "9.8 m/s2"], ["9.8 m s^-1"], []),
        ("4 J/(kg K)", ["4 J kg^-1 K^-1", "4 J/K/kg"], ["4 J kg/K"], []),
        ("68 °F", ["68 F"], ["68 C", "69 F"], []),
        ("3 C", [], ["3 °C"], []),
        ("3 N m", ["3 Nm", "3 m·N", "3 newton metres"], ["3 N/m"], []),
        ("5 mA", ["5 milliamps"], ["5 A"], ["0.005 A", "5 ma", "6 ma"]),
    ],
)
def test_units(key, right, wrong, again):
    check(problem("number", key), [key, *right], wrong, again)


def imported(key, question):
    step = infer_marking(key, question, is_math=True)
    form = step.get("requireForm")
    return problem(step["type"], step["correct"], question=question, require_form=form)


@pytest.mark.parametrize(
    ("question", "key", "right", "wrong"),
    [
        (
            r"Add $$\frac{4}{m+3}+\frac{3}{m+4}$$.",
            "(4(m+4)+3(m+3))/((m+3)(m+4))",
            ["(7m+25)/((m+3)(m+4))", "(7m+25)/(m^2+7m+12)"],
            ["4/(m+3)+3/(m+4)", "3/(4+m)+4/(3+m)+0", "(4m+3m+25)/((m+3)(m+4))"],
        ),
        (
            r"Simplify $$\frac{n^2-49}{2n^2+16n+14}$$.",
            "(n-7)/(2(n+1))",
            ["(n-7)/(2n+2)"],
            ["(n^2-49)/(2n^2+16n+14)", "(n-7)(n+7)/(2(n+1)(n+7))", "(n+7)/(2n+2)"],
        ),
        (r"Simplify $$\frac{2x+6}{4x+8}$$.", "(x+3)/(2(x+2))", ["(x+3)/(2x+4)"], ["(6+2x)/(4x+8)"]),
        ("Factor $$x^2/4-1/4$$.", "(x-1)(x+1)/4", [], ["(x^2-1)/4"]),
    ],
)
def test_an_imported_fraction_may_be_simplified_in_any_way(question, key, right, wrong):
    check(imported(key, question), [key, *right], wrong)


@pytest.mark.parametrize("word", ["UND", '"Cannot calculate"'])
def test_a_word_that_the_question_offers_is_an_answer(word):
    question = f"Find the slope. If there is none, enter {word}."
    numeric, in_words = imported("3", question), imported(word.strip('"'), question)
    assert gk.present(numeric, seed=0).type == gk.present(in_words, seed=0).type
    check(numeric, ["3"], [word, word.lower(), "4"], ["dunno", "3 kg"])
    check(in_words, [word, word.lower()], ["3"], ["dunno", "3 kg"])


def test_usual_answers_in_words_need_no_offer():
    check(problem("expression", "x=2"), ["2"], ["no solution", "Undefined", "all real numbers"])
    check(problem("number", "DNE"), ["does not exist", "undefined"], ["0", "no solution"])


@pytest.mark.parametrize(
    ("key", "locale", "shown"),
    [("12,500", "de", "12500"), ("1,234.5", "fr", "1234,5"), ("12,500", "de-CH", "12500")],
)
def test_the_expected_answer_is_right_in_the_learner_s_locale(key, locale, shown):
    asked = problem("number", key)
    assert gk.grade(asked, "1", locale=locale).expected == shown
    assert gk.grade(asked, shown, locale=locale)
    assert gk.grade(asked, "1", locale="en").expected == key
