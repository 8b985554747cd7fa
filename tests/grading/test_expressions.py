"""`expression` answers, and the choice of type for an imported key."""

from fractions import Fraction

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graspkit.grading.inference import infer_marking
from tests.grading.steps import check, mark, problem


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        (r"\frac{x+1}{2}", ["(x+1)/2", "0.5x + .5", "1/2x+1/2", "y=(1+x)/2"], ["x+1/2"]),
        ("x^2+5x+6", ["(x+2)(x+3)", "x²+5x+6", "x**2 + 5*x + 6", "[x+2]{x+3}"], ["x^2+6x+5"]),
        (r"\frac{1}{2}x", ["x/2", "0,5x", "½x"], ["1/(2x)"]),
        (r"\frac{1}{\frac{a}{b}}", ["b/a"], ["1/a/b"]),
        (r"2\frac{1}{2}+x", ["x+2.5", "x + 2 1/2"], ["x+1"]),
        (r"x^{2}3", ["3x^2"], ["x^23"]),
        ("-x^2", ["= -(x^2)"], ["(-x)^2"]),
        ("2^{3^2}", ["512", "2^3^2"], ["64"]),
        (r"3\sqrt{2x}", ["3sqrt(2x)", "√(18x)", "3√2√x", "3(2x)^(1/2)"], ["3√2x"]),
        (r"\frac{\sqrt{3}}{2}", ["√3/2", "sqrt3/2", "cos(30°)", "Sin(PI/3)"], ["0.8660254037844"]),
        (r"\sqrt[3]{x}", ["cbrt(x)", "x^(1/3)", "root(x,3)", "sqrt(3,x)"], ["|x|^(1/3)"]),
        (r"\sqrt[5]{-32}", ["-2"], ["2"]),
        ("|x|", ["abs(x)", "sqrt(x^2)", "|-x|"], ["x", "-x"]),
        (r"3|u|\sqrt{v}", ["|3u|√v"], ["3u√v"]),
        ("|x-300|", ["|300-x|"], ["300-x"]),
        ("x+1000", [], ["|x+1000|", "sqrt((x+1000)^2)"]),
        ("|(x-20)(x-30)|", ["|x-20||x-30|"], ["(x-20)(x-30)"]),
        ("|x-1|+|x-2|", [], ["|2x-3|"]),
        ("2^{300}-1", ["4^150-1"], ["2^300"]),
        ("1000!", ["1000*999!"], ["1000!+1"]),
        ("n!", ["n(n-1)!"], ["(n-1)!"]),
        (r"4-\sqrt{x}", ["f^-1(x)=4-√x", "f⁻¹(x)=4-√x", "dy/dx=4-√x"], ["x=4-√x"]),
        ("x<2 or x>5", ["x>5 or x<2"], ["x<2 and x>5"]),
        ("x>2 and x<5", ["2<x<5", "x<5 and x>2"], ["x>2 or x<5"]),
        (r"x=\pm 2", ["x=2 or x=-2", "-2, 2"], ["x=2"]),
        (r"\sqrt{x-5}", ["(x-5)^.5"], ["sqrt(5-x)"]),
        (r"2\ln\left(x\right)", ["ln(x^2)", "2lnx", "2 ln x"], ["2log(x)", "ln(x)^2"]),
        (r"\log_{2}\left(8x\right)", ["3+log_2 x", "log2(8x)", "log(8x,2)"], ["log(8x)"]),
        (r"sin\left(2\theta\right)", ["2 sin θ cos θ", "sin 2theta"], ["2sin(theta)"]),
        ("1", ["sin^2(x)+cos(x)^2", "sec^2 x - tan^2 x", "0!"], ["1+10^-50"]),
        ("0", ["sin(pi)", "x-x", "ln(1)"], ["1e-100"]),
        (r"{tan}^{\left(-1\right)} x", ["arctan(x)", "atan x"], ["cot x"]),
        ("6.6e-34x", ["6.6*10^-34 x", "6.6x10^-34x"], ["6.7e-34x"]),
        ("2e-1", ["-1+2e", "2exp(1)-1"], ["0.2"]),
        ("x^{20}+1", ["1+x^20"], ["x^20+2"]),
        ("3+4i", ["4i+3", "(2+i)^2", "3+sqrt(-16)"], ["3-4i", "5"]),
        ("(-1)^{n+1}", ["-(-1)^n"], ["(-1)^n"]),
        ("v_0 t", ["t*v_0", "v₀t", "v0 t"], ["v_0 + t"]),
        ("y=2x+3", ["2x+3", "3+2x=y", "2x-y=-3", "2y=4x+6", "f(x)=2x+3"], ["y=2x", "x=2y+3"]),
        ("W(t)=t/2", ["W=0.5t", "y=t/2"], ["W=t/3"]),
        ("ln|x|+C", ["C+ln(abs(x))"], ["ln(x)+C", "ln|x|"]),
        ("x=11", ["11", "11=x", "x = 22/2"], ["2x=22", "x>11", "x=x"]),
        ("2x+1=7", ["2x-6=0"], ["x=3", "2x=7"]),
        ("xy=6", ["yx-6=0"], ["6"]),
        ("x^2+y^2=4", ["x^2/4+y^2/4=1"], ["4", "0=0", "x^2+y^2"]),
        (r"x \geq -5", ["x>=-5", "-5 ≤ x"], ["x>-5", "x<=-5", "-5"]),
        ("y<2x", ["2x-y>0"], ["2x-y<0"]),
        ("21<x<95", ["95>x>21"], ["21<=x<95"]),
        ("(1/2, -3)", ["(0.5,-3)"], ["(-3,1/2)", "[1/2,-3]", "1/2"]),
        ("1,200", ["1, 200"], ["1200", "200,1"]),
        (r"\{1, 2\}", ["{2,1}", "2, 1"], ["{1,1}", "{1,2,3}"]),
        ("x=2 or x=8", ["x=8, x=2", "x=2 and x=8", "8,2", "x=2,8"], ["x=2"]),
        (r"(-\infty,2)\cup[5,\infty)", ["[5,inf) U (-inf,2)"], ["(-inf,2]U[5,inf)"]),
        (r"1\pm\sqrt{2}", ["1 +/- √2", "1+-√2", "1-√2, 1+√2"], ["1+√2", "-1±√2"]),
        (r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}", ["[1,2; 3,4]"], ["[[1,3],[2,4]]"]),
        ("x", [], ["9^9^9^9", "(x+1)^99999", "1/0", "99999!", "exp(exp(exp(99)))", "(1,2)+x"]),
    ],
)
def test_equal_values_are_right(key, right, wrong):
    check(problem("expression", key), [key, *right], wrong)


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("(x+2)(x+3)", ["(3+x)*(x+2)"], ["x^2+5x+6", "x(x+3)+2(x+3)", "(x-2)(x-3)"]),
        ("2(x+2)(x-3)", ["-2(3-x)(x+2)"], ["(2x+4)(x-3)"]),
        ("(x+2)^2", ["(x+2)(x+2)"], ["x^2+4x+4"]),
        ("2x+6", ["6+2x", "(2*x)+(6)"], ["2(x+3)", "x+x+6", "2x+2*3"]),
        ("2-x", ["-x+2", "2+(-1x)"], ["-(x-2)"]),
        ("x+3", [], ["x-(-3)", "x+3+0"]),
        (r"\frac{3}{4}x", ["3x/4", "0.75x"], ["6x/8"]),
        ("x^5", [], ["x^2x^3", "x^(2+3)"]),
        (r"\frac{1}{x^2}", [], ["x^-2"]),
        (r"2\sqrt{2}", ["sqrt(2)*2"], ["sqrt(8)"]),
        (r"\frac{\sqrt{3}}{3}", ["(1/3)√3"], ["1/√3"]),
        (r"\frac{1}{\sqrt{3}}", ["√3/3"], ["√12/6", "tan(30°)"]),
        (r"1-\frac{2x}{\sqrt{6}}", ["1-x√6/3"], ["1-2x√6/6"]),
        ("y=-2x+3", ["y=3-2x", "3-2x"], ["2x+y=3", "y+2x=3"]),
    ],
)
def test_a_required_form(key, right, wrong):
    check(problem("expression", key, require_form=True), [key, *right], wrong)


@pytest.mark.parametrize(
    "typed",
    ["", "2x+", "(x+1", "x+1)", "x^", "x2", "2 3", "x ? 1", "no idea", r"\frac{x}", r"\foo x",
     "__import__('os').getcwd()", "x.real", "(" * 200 + "x" + ")" * 200, "{" * 900, "-" * 900 + "x",
     "x+" * 300 + "x", "x" + "+0sin(x)" * 60],
)  # fmt: skip
def test_what_is_no_maths_is_neither_right_nor_wrong(typed):
    assert mark(problem("expression", "x"), typed) is None


def test_a_tolerance_and_a_locale():
    check(problem("expression", r"2\pi", tolerance=0.01), ["6.28"], ["6.27"])
    check(problem("expression", "1", tolerance=0.3), ["1.3"], ["1.31"])
    check(problem("expression", "1.125x", locale="de"), ["1,125x", "9x/8"], ["1.125x"])
    check(problem("expression", "(1.5, 2)", locale="de"), ["(1,5; 2)", "(3/2, 2)"], ["(1,5,2)"])


def test_the_host_s_mpmath_is_left_alone():
    assert mark(problem("expression", "x/3"), "(1/3)x")
    assert mpmath.mp.prec == 53


@pytest.mark.slow
@given(st.lists(st.fractions(-9, 9, max_denominator=6), min_size=1, max_size=4), st.data())
def test_a_product_equals_its_expansion_and_no_other(roots, data):
    coefficients = [Fraction(1)]
    for root in roots:
        coefficients = [
            a - root * b for a, b in zip([0, *coefficients], [*coefficients, 0], strict=True)
        ]
    key = "".join(rf"\left(x-\frac{{{r.numerator}}}{{{r.denominator}}}\right)" for r in roots)

    def expansion():
        return " + ".join(f"{each}x^{power}" for power, each in enumerate(coefficients))

    assert mark(problem("expression", key), expansion())
    coefficients[data.draw(st.integers(0, len(roots)))] += Fraction(1, 10**9)
    assert mark(problem("expression", key), expansion()) is False


PIECES = [
    *"0129.,;xyeiπ+-*/^()[]{}|!%°=<>±√²½_'$\\ &U٤∞",
    *("sin", "log", "ln", "sqrt", "root", "arcsec", "tanh", "1e5", "99999", "$$", " or "),
    *(r"\frac", r"\sqrt", r"\left", r"\text", r"\vec", r"\begin{bmatrix}", r"\end{bmatrix}"),
]
JUMBLE = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=12)


@pytest.mark.slow
@settings(max_examples=500)
@given(JUMBLE, st.sampled_from([None, "de"]), st.booleans())
def test_any_text_gets_a_mark_or_is_unreadable(typed, locale, form):
    keys = [("fill_blank", "5 V"), ("number", "1/2"), ("expression", "y=x"), ("expression", "±1")]
    for kind, key in keys:
        assert mark(problem(kind, key, locale=locale, require_form=form), typed) in (1, 0, None)


@pytest.mark.slow
@settings(max_examples=300)
@given(JUMBLE.filter(lambda key: key.replace("$", "").replace("\\", "").strip()), JUMBLE)
def test_an_inferred_step_accepts_its_key(key, question):
    step = infer_marking(key, question, is_math=True)
    asked = problem(step["type"], step["correct"], require_form=step.get("requireForm"))
    assert mark(asked, step["correct"])


@pytest.mark.parametrize(
    ("key", "question", "is_math", "kind", "more"),
    [
        ("$$5$$", "$$2+3$$", True, "number", {}),
        (r"$$\frac{3}{4}$$", r"Simplify $$\frac{6}{8}$$.", True, "number", {"requireForm": True}),
        ("0.62", "Write 62% as a decimal.", True, "number", {"requireForm": True}),
        ("$$8.2$$ cm", "How long, in cm?", True, "number", {"accept": ["8.2"]}),
        ("11", "At 70 mph, how many hours?", True, "number", {"accept": ["11 hours"]}),
        ("$$2x$$", "Double $$x$$.", True, "expression", {}),
        ("$$2x+6$$", "Expand 2(x + 3)", True, "expression", {"requireForm": True}),
        ("(x-1)(x+1)", "Factor the difference shown.", True, "expression", {"requireForm": True}),
        ("$$y=3-2x$$", "Put $$2x+y=3$$ in y= form", True, "expression", {"requireForm": True}),
        ("8,13", "Which two?", False, "expression", {}),
        ("-3, 2", "Solve $$x^2+x=6$$.", False, "expression", {"accept": [r"\{-3, 2\}"]}),
        ("-3, 2", "Solve $$x^2+x=6$$, smaller first.", False, "expression", {}),
        ("N", "Is it linear? (Y=yes, N=no)", False, "fill_blank", {"caseSensitive": False}),
        ("17", "0.17 = ___ %", True, "number", {"accept": ["17%"], "requireForm": True}),
        ("3", "Convert 3000 m to km.", True, "number", {"accept": ["3 km"]}),
        ("5", "The legs are 3 cm and 4 cm. Find the length.", True, "number", {"accept": ["5 cm"]}),
        ("2", "She rides for 30 minutes at 8 mph. How long is left?", True, "number", {}),
        ("2", "It rolls at 4 m/s. What is the angular velocity?", True, "number", {}),
        ("2", "Given 3 kg and 5 kg, find the center of mass.", True, "number", {}),
        ("No solution", "Solve.", True, "fill_blank", {}),
        ("Na+", "Which ion?", True, "fill_blank", {}),
        ("np.arange(10)", "Fill in.", False, "fill_blank", {}),
    ],
)
def test_the_type_of_an_imported_key(key, question, is_math, kind, more):
    step = infer_marking(key, question, is_math=is_math)
    assert step == {"type": kind, "correct": key.replace("$$", ""), **more}


def test_a_formula_solved_for_a_letter_may_be_written_in_any_way():
    step = infer_marking(r"y=\frac{15-8x}{7}", "Solve $$8x+7y=15$$ for y.", is_math=True)
    asked = problem(step["type"], step["correct"], question="Solve $$8x+7y=15$$ for y.")
    check(asked, ["y=(15-8x)/7", "y=-8/7x+15/7"], ["8x+7y=15", "x=(15-8x)/7"])


def test_conditions_with_a_real_ratio_held_as_a_complex_number_are_compared():
    assert mark(problem("expression", "1 if x>1 and -1 if x<1"), "-1 if x>1 and 1 if x<1") is False
