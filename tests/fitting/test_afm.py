import math
import random

import pytest

from graspkit.analysis import fit
from graspkit.simulation.afm_table import read_afm
from tests.fitting.learners import table

CURVES = {"a": (-1.0, 0.2), "b": (0.5, 0.08), "c": (-0.3, 0.0)}


def simulated(curves, learners, ability_sd, most_concepts=1):
    rng = random.Random(0)
    for learner in range(learners):
        ability, practice = rng.gauss(0, ability_sd), dict.fromkeys(curves, 0)
        for _ in range(45):
            step = rng.sample(list(curves), rng.randint(1, most_concepts))
            score = ability + sum(curves[c][0] + curves[c][1] * practice[c] for c in step)
            yield f"u{learner}", step, int(rng.random() < 1 / (1 + math.exp(-score)))
            for concept in step:
                practice[concept] += 1


@pytest.mark.parametrize(("ability_sd", "most_concepts"), [(0.8, 1), (0.5, 2), (0.0, 1)])
def test_it_recovers_curves_and_the_spread_of_ability(ability_sd, most_concepts):
    fitted = fit(table(simulated(CURVES, 1000, ability_sd, most_concepts)), "afm")
    for concept, (intercept, slope) in CURVES.items():
        assert fitted.concepts[concept].intercept == pytest.approx(intercept, abs=0.12)
        assert fitted.concepts[concept].slope == pytest.approx(slope, abs=0.015)
    assert fitted.ability_sd == pytest.approx(ability_sd, abs=0.08 if ability_sd else 0.2)


def test_practice_never_does_harm():
    fitted = fit(table(simulated({"a": (1.0, -0.1), "b": (0.0, 0.1)}, 200, 0)), "afm")
    assert fitted.concepts["a"].slope == 0 < fitted.concepts["b"].slope


def test_the_simulator_reads_the_saved_table(tmp_path):
    curves = dict.fromkeys(["007", "1.10", "a, b", "=1+1", "-1"], (0.2, 0.1))
    fitted = fit(table(simulated(curves, 20, 0)), "afm")
    fitted.save(tmp_path / "afm.csv")
    text = (tmp_path / "afm.csv").read_text()
    assert text.startswith("concept,intercept,slope\n")
    assert "\n'=1+1," in text
    assert read_afm(tmp_path / "afm.csv") == {
        name: (fitted.concepts[name].intercept, fitted.concepts[name].slope) for name in curves
    }
