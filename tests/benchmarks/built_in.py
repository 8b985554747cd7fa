"""Fits the built-in model to public logs, and scores each log with that log left out.

    python -m tests.benchmarks.built_in FOLDER [--write]

FOLDER holds the files that `LOGS` names; those that are missing are left out. `--write` replaces
the weights that ship with graspkit.
"""

import argparse
import json
from pathlib import Path

import attrs
import numpy as np

from graspkit.analysis import read_log
from graspkit.analysis.fitting.extended_fit import lift_of, monotone, sample, with_weights
from graspkit.analysis.fitting.metrics import score
from graspkit.analysis.fitting.regression import PINNED, Design, Prior, regress
from graspkit.analysis.fitting.replay import FEATURE_UNIT, Terms, answers_of, replay_extended
from graspkit.knowledge.extended import CIRCUMSTANCES, Extended, Predictor, Trend
from graspkit.knowledge.model_file import BUILT_IN_FILE

GERVET = "as prepared by Gervet, Koedinger, Schneider and Mitchell (2020)"
LOGS = {
    "assist09-train.tsv": f"ASSISTments 2009-10 (Feng, Heffernan and Koedinger 2009), {GERVET}",
    "assist15-test.tsv": f"ASSISTments 2015, {GERVET}",
    "assist17-test.tsv": f"ASSISTments 2017, first attempts, {GERVET}",
    "algebra05.tsv": f"KDD Cup 2010, Algebra I 2005-06, {GERVET}",
    "statics-train.tsv": f"OLI Engineering Statics, from PSLC DataShop, {GERVET}",
    "spanish-test.tsv": f"Middle-school Spanish, {GERVET}",
    "kdd-cup.tsv": "KDD Cup 2010, a sample of Cognitive Tutor steps",
    "cloze.csv.gz": "PSLC DataShop set 5513 (Pavlik, Eglington and Harrell-Williams 2021)",
    "forget-se.csv": "FORGET-SE, software engineering quizzes",
}
# Logs that are only scored, each with the one above that has learners from the same source.
ONLY_SCORED = {
    "assist09-test.tsv": "assist09-train.tsv",
    "assist09-hints.csv": "assist09-train.tsv",
    "datashop-steps.txt": None,
    "datashop-transactions.txt": None,
}
SAME_TUTOR = {"algebra05.tsv": "kdd-cup.tsv", "kdd-cup.tsv": "algebra05.tsv"}
OPTIONS = {
    "forget-se.csv": {"pass_score": 1},
    "assist15-test.tsv": {"columns": {"problem": None}},  # its items are its skills
}
SAMPLE = 30_000  # opportunities from each log, so that no large one decides the weights
ROUNDS = 6
PRECISION = 20.0
# The weights are for courses unlike these logs, where slightly milder ones do better.
TEMPER = 0.85
START = Extended(
    intercept=0.0,
    first_weight=0.0,
    gap_weight=0.0,
    learner_trends=(Trend(1.0, 3.0, 0.0), Trend(0.95, 1.5, 0.0), Trend(0.6, 1.0, 0.0)),
    concept_trends=(Trend(0.9, 1.5, 0.0), Trend(0.6, 1.0, 0.0)),
)
# What these two do depends on how a course orders its work, so only a fit to its log sets them.
LEFT_AT_ZERO = [CIRCUMSTANCES.index(name) for name in ("experience_weight", "routine_weight")]


def replay(model, answers, **features):
    weights = model.weights()
    items = np.zeros(answers.item.max() + 1)
    terms = Terms(np.tile(weights, (answers.rows.concept.max() + 1, 1)), answers.item, items, items)
    return replay_extended(Predictor(model), answers, terms, **features)[0]


def fit_model(logs):
    """One set of weights for all logs, which knows nothing of any concept or problem."""
    samples, width = [sample(answers, SAMPLE) for answers in logs], len(START.weights())
    sizes = np.concatenate([np.diff(each.rows.starts) for each in samples])
    outcomes = np.concatenate([each.outcomes for each in samples])
    features = np.empty((sizes.sum(), width), np.int16)
    design = Design(
        starts=np.append(0, sizes.cumsum()).astype(np.uint32),
        concept=np.zeros(len(features), np.int32),
        features=features,
        unit=FEATURE_UNIT,
        # Logs with times happen to be harder. An effect for each keeps that out of the pause.
        item=np.repeat(np.arange(len(logs), dtype=np.int32), [len(each.item) for each in samples]),
        groups=np.array([[0 if each.seconds.any() else -1] for each in samples], np.int32),
        concepts=1,
    )
    prior = Prior(np.zeros(2 * width + 1), np.repeat([PRECISION, PINNED, 1.0], [width, width, 1]))
    prior.precision[LEFT_AT_ZERO] = PINNED
    parts = np.split(features, np.cumsum([len(each.rows.concept) for each in samples])[:-1])
    coefficients = prior.mean
    for _ in range(ROUNDS):
        for answers, part in zip(samples, parts, strict=True):
            replay(with_weights(START, coefficients[:width]), answers, features=part)
        coefficients = regress(design, outcomes, prior, coefficients, 0.01).coefficients
    weights = (monotone(coefficients[:width]) * TEMPER).round(3) + 0.0
    model = with_weights(START, weights.tolist())
    chances = np.concatenate([replay(model, answers) for answers in samples])
    return attrs.evolve(model, lift=round(lift_of(chances, outcomes), 3))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    logs = {
        name: answers_of(read_log(path, **OPTIONS.get(name, {})))[0]
        for name in (*LOGS, *ONLY_SCORED)
        if (path := arguments.folder / name).exists()
    }
    fitted = [name for name in logs if name in LOGS]
    if len(fitted) < 3:
        parser.error(f"{arguments.folder} needs at least three of {', '.join(LOGS)}")

    print("| Log, left out | AUC | Log loss | A constant's |\n|---|--:|--:|--:|")
    for name, answers in logs.items():
        left_out = name, ONLY_SCORED.get(name), SAME_TUTOR.get(name)
        model = fit_model([logs[other] for other in fitted if other not in left_out])
        own = score(replay(model, answers), answers.outcomes)
        constant = score(np.full(len(answers.item), answers.outcomes.mean()), answers.outcomes)
        print(f"| {name} | {own.auc:.3f} | {own.log_loss:.3f} | {constant.log_loss:.3f} |")

    if arguments.write:
        model = fit_model([logs[name] for name in fitted])
        document = {"fitted_to": [LOGS[name] for name in fitted], "extended": model.to_dict()}
        BUILT_IN_FILE.write_text(json.dumps(document, indent=1) + "\n")


if __name__ == "__main__":
    main()
