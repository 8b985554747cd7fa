import math
import random
from itertools import groupby

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graspkit as gk
from graspkit.analysis import fit, predict, read_log
from graspkit.analysis.fitting import bkt_fit
from graspkit.course import PluginChoice
from tests.fitting.learners import bkt_log, bkt_rows, table, textbook
from tests.support import DATA, needs_data

TRUTH = {"a": (0.2, 0.15, 0.1, 0.2), "b": (0.5, 0.3, 0.05, 0.35), "c": (0.1, 0.08, 0.2, 0.1)}
HELPED = ("learner", "concept", "correct", "assistance")


def values(model, concept):
    return attrs.astuple(model.parameters(concept))


def log_likelihood(histories, parameters):
    return sum(
        weight * math.log(chance) + (1 - weight) * math.log(1 - chance)
        for history in histories
        for weight, chance in zip(history, textbook(history, *parameters), strict=True)
    )


def test_it_recovers_the_parameters_that_learners_were_simulated_from():
    model = fit(bkt_log(TRUTH, 3000, 12))
    for concept, truth in TRUTH.items():
        fitted = model.concepts[concept]
        assert values(model, concept) == pytest.approx((*truth, 0), abs=0.03)
        assert (fitted.learners, fitted.opportunities) == (3000, 36000)
        assert fitted.converged and not fitted.thin


def test_it_recovers_forgetting_when_asked_to():
    truth = (0.3, 0.25, 0.08, 0.15, 0.06)
    log = bkt_log({"a": truth}, 3000, 20)
    assert values(fit(log, forgetting=True), "a") == pytest.approx(truth, abs=0.025)
    assert fit(log).parameters("a").forget == 0


def test_an_unbounded_fit_recovers_a_guess_above_one_half():
    truth = (0.2, 0.1, 0.04, 0.6)
    model = fit(bkt_log({"a": truth}, 4000, 20), bounded=False)
    assert values(model, "a") == pytest.approx((*truth, 0), abs=0.04)


def test_standard_errors_match_the_scatter_of_repeated_fits():
    truth = (0.3, 0.2, 0.1, 0.2)
    fits = fit(bkt_log({f"c{n}": truth for n in range(60)}, 300, 8)).concepts.values()
    for field, true in zip(("prior", "learn", "slip", "guess"), truth, strict=True):
        misses = [
            (getattr(one.parameters, field) - true) / getattr(one.standard_errors, field)
            for one in fits
        ]
        assert 0.7 < math.sqrt(sum(miss**2 for miss in misses) / len(misses)) < 1.3, field


@pytest.mark.parametrize(
    ("rule", "hinted"),
    [("strict", 0), ("face_value", 1), ("tempered", 0.5), ("unaided_only", None)],
)
def test_the_fit_is_at_the_top_of_the_textbook_likelihood_under_each_rule(rule, hinted):
    rng = random.Random(1)
    rows = [
        (*row, "hint" if row[2] and rng.random() < 0.2 else "none")
        for row in bkt_rows({"a": TRUTH["a"]}, 400, 8)
    ]
    histories = [
        [w for row in own if (w := hinted if row[3] == "hint" else row[2]) is not None]
        for _, own in groupby(rows, lambda row: row[0])
    ]
    model = fit(table(rows, HELPED), evidence=rule)
    best = log_likelihood(histories, values(model, "a"))
    assert model.evidence.name == rule
    assert model.concepts["a"].opportunities == sum(map(len, histories))
    assert model.concepts["a"].log_likelihood == pytest.approx(best, abs=0.01)
    for place in range(4):
        for factor in (0.9, 1.1):
            moved = list(values(model, "a"))
            moved[place] *= factor
            assert log_likelihood(histories, moved) < best + 0.1


def test_a_rule_can_have_options_or_be_an_object():
    class Lenient:
        def weigh(self, correct, assistance):
            return float(correct)

    rows = table([(*row, "hint") for row in bkt_rows(TRUTH, 30, 6)], HELPED)
    expected = fit(rows, evidence="face_value").concepts
    assert fit(rows, evidence=Lenient()).concepts == expected
    assert fit(rows, evidence=PluginChoice("tempered", {"hint": 1})).concepts == expected
    assert fit(rows).concepts != expected
    with pytest.raises(gk.DataError, match=r"Nothing .* is evidence"):
        fit(rows, evidence="unaided_only")


def test_four_learners_who_are_always_wrong_give_sane_thin_parameters():
    fitted = fit(table((f"u{n}", "a", 0) for n in range(4) for _ in range(5))).concepts["a"]
    assert fitted.thin
    assert all(0.005 < value < 0.3 for value in attrs.astuple(fitted.parameters)[:4])


@given(
    st.lists(
        st.tuples(st.sampled_from("uvw"), st.sampled_from("ab"), st.integers(0, 1)), min_size=1
    ),
    st.integers(1, 60),
    st.booleans(),
)
def test_no_log_gives_degenerate_parameters(rows, copies, forgetting):
    log = table((f"{who}{copy}", *rest) for copy in range(copies) for who, *rest in rows)
    for fitted in fit(log, forgetting=forgetting).concepts.values():
        given = attrs.astuple(fitted.parameters)
        assert all(0 < value < 1 for value in given[:4])
        assert fitted.parameters.slip < 0.5
        assert textbook([1, 1], *given)[1] > textbook([0, 1], *given)[1]


def known_after(answers, given):
    """P(learned), from the textbook's chance of a right answer."""
    chance = textbook([*answers, 1], *attrs.astuple(given))[-1]
    return (chance - given.guess) / (1 - given.slip - given.guess)


def assert_teachable(given):
    assert given.slip <= 0.3 and given.guess <= 0.5 and given.prior <= 0.8
    assert all(known_after([0] * misses, given) <= 0.5 for misses in (1, 2, 3, 50))
    assert known_after([1], given) < 0.95 <= known_after([1] * 300, given)


@given(st.tuples(*[st.floats(0.01, 0.99)] * 5), st.booleans())
def test_whatever_learners_do_a_tutor_can_teach_with_the_fit(truth, forgetting):
    assert_teachable(
        fit(bkt_log({"a": truth}, 100, 6), "bkt", forgetting=forgetting).parameters("a")
    )


@needs_data
@pytest.mark.parametrize(("name", "forgetting"), [("assist09-train", False), ("algebra05", True)])
def test_a_tutor_can_teach_with_the_fit_of_a_real_log(name, forgetting):
    log = read_log(DATA / "logs" / f"{name}.tsv")
    for fitted in fit(log, "bkt", forgetting=forgetting).concepts.values():
        assert_teachable(fitted.parameters)
    unbounded = fit(log, "bkt", forgetting=forgetting, bounded=False)
    assert any(one.parameters.slip > 0.3 for one in unbounded.concepts.values())
    concepts = ", ".join(f"{{id: '{concept}'}}" for concept in log.concepts)
    tutor = gk.Tutor(
        gk.parse_course(f"{{course: {{id: c}}, concepts: [{concepts}]}}"), model=unbounded
    )
    assert all(tutor.explain("ada", concept).right_answers_needed for concept in log.concepts)


def test_a_thin_concept_leans_on_the_others():
    thin = [("u0", "thin", 1), ("u0", "thin", 0)]
    for truth in (0.7, 0.1, 0.05, 0.4), (0.1, 0.3, 0.2, 0.1):
        model = fit(table([*bkt_rows({"a": truth, "b": truth}, 800, 10), *thin]))
        assert values(model, "thin")[:4] == pytest.approx(truth, abs=0.15)
        assert model.concepts["thin"].thin
        errors = {name: one.standard_errors.prior for name, one in model.concepts.items()}
        assert errors["thin"] > 3 * errors["a"]


def test_very_long_histories_stay_finite():
    rows = [("u", "a", 1)] * 3000 + [("u", "a", 0)] * 3000 + [("v", "a", 1)] * 3000
    for kind in "bkt", "extended":
        chances = predict(fit(table(rows), kind), table(rows))["p_correct"]
        assert chances.is_between(0, 1, closed="none").all()


def test_fixed_parameters_are_held_and_the_rest_fitted():
    model = fit(bkt_log({"a": TRUTH["a"]}, 2000, 10), fixed={"slip": 0.1, "pG": 0.2})
    fitted = model.concepts["a"]
    assert values(model, "a")[2:] == (0.1, 0.2, 0)
    assert values(model, "a")[:2] == pytest.approx(TRUTH["a"][:2], abs=0.03)
    assert fitted.standard_errors.slip == 0 < fitted.standard_errors.learn


@pytest.mark.parametrize(
    "fixed",
    [
        {"guess": 0.95},
        {"slip": 0.9},
        {"slip": 0, "guess": 0.001},
        {"prior": 0, "learn": 0},
        {"forget": 0.9},
        {"pL0": 0.1, "pT": 0.2, "pS": 0.1, "pG": 0.25},
    ],
)
def test_any_fixed_values_give_a_model_that_loads(fixed, tmp_path):
    model = fit(bkt_log(TRUTH, 30, 6), "extended", fixed=fixed)
    model.save(tmp_path / "model.json")
    assert gk.load_model(tmp_path / "model.json") == model


def test_running_out_of_iterations_is_not_converging(monkeypatch):
    monkeypatch.setattr(bkt_fit, "MAX_ITERATIONS", 1)
    assert not any(one.converged for one in fit(bkt_log(TRUTH, 500, 10)).concepts.values())


def test_ids_that_look_like_patterns_or_numbers_stay_distinct(tmp_path):
    names = ["Area (circle)", "a+b", "1.1", "1.10", "007", "7"]
    truth = {name: (0.1 + 0.15 * place, 0.1, 0.1, 0.1) for place, name in enumerate(names)}
    table(bkt_rows(truth, 300, 4)).write_csv(tmp_path / "log.csv")
    model = fit(tmp_path / "log.csv", for_mastery=True)
    concepts = "".join(f"\n  - id: {name}" for name in names)
    tutor = gk.Tutor(gk.parse_course(f"course: {{id: c}}\nconcepts:{concepts}"), model=model)
    priors = [tutor.state("ada", name).p_learned for name in names]
    assert priors == pytest.approx([truth[name][0] for name in names], abs=0.1)
    assert len(set(priors)) == len(names)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "extnded"}, "Did you mean 'extended'"),
        ({"fixed": {"slp": 0.1}}, "Did you mean 'slip'"),
        ({"fixed": {"slip": 1.5}}, "from 0 to below 1"),
        ({"fixed": {"slip": math.nan}}, "from 0 to below 1"),
        ({"fixed": {"slip": 0.6, "guess": 0.6}}, r"slip \+ guess"),
        ({"fixed": {"slip": 0.1, "pS": 0.2}}, "twice"),
        ({"fixed": {"pF": 0.1}, "forgetting": True}, "both fitted and held"),
        ({"fixed": {"guess": 0}}, "above 0"),
        ({"fixed": ["slip"]}, "mapping"),
        ({"executor": 4}, "Executor"),
        ({"progress": True}, "function"),
        ({"evidence": "strct"}, "strict"),
        ({"model": "afm", "forgetting": True}, "not for afm"),
    ],
)
def test_a_wrong_call_says_how_to_mend_it(options, message):
    with pytest.raises(gk.GraspkitError, match=message):
        fit(read_log(table([("u", "a", 1)])), **options)


@pytest.mark.parametrize("kind", ["bkt", "extended", "afm"])
def test_progress_rises_to_one(kind):
    shares = []
    fit(bkt_log(TRUTH, 10, 4), kind, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)
