"""What predictions and claims of mastery are worth, on real logs and on simulated learners."""

import random
from collections import Counter
from datetime import timedelta
from statistics import fmean

import attrs
import numpy as np
import polars as pl

import graspkit as gk
from graspkit.analysis import evaluate, fit, read_log
from graspkit.analysis.fitting.evaluate import folds_of
from graspkit.analysis.fitting.predict import accuracy_after, chances
from graspkit.knowledge.extended import CIRCUMSTANCES, DAY
from tests.benchmarks.harness import Row
from tests.support import DATA, START

LOGS = DATA / "logs"
BANDS = {
    "under an hour": 0,
    "1 to 18 hours": 3600,
    "18 hours to 3 days": 0.75 * DAY,
    "3 to 14 days": 3 * DAY,
    "14 to 60 days": 14 * DAY,
    "over 60 days": 60 * DAY,
}
PAIR = "learner", "concept"


def measure():
    for options in 4, 0:
        name = "with four options" if options else "whose options the course does not list"
        yield Row(f"blind guessers mastered, {name}", mastered(options, 0.0), "%", "<= 8")
        yield Row(f"learners mastered, {name}", mastered(options, 0.2), "%", ">= 95")
    if not LOGS.exists():
        return
    for name in "algebra05.tsv", "cloze.csv.gz":
        log = read_log(LOGS / name)
        yield from promises(name, log)
        yield from reviews(name, fit(log))
    for name in "assist09-train.tsv", "algebra05.tsv", "cloze.csv.gz":
        yield from small_logs(name, read_log(LOGS / name))


def mastered(options, learn, learners=500, tries=30):
    """The percentage mastered with `accuracy: 0.8`, of BKT's learners who start by guessing."""
    step = "type: multiple_choice, options: [a, b, c, d], correct: 0" if options else ""
    problems = [f"{{id: p{n}, steps: [{{concepts: [a], {step}}}]}}" for n in range(tries)]
    tutor = gk.Tutor(
        gk.parse_course(
            "{course: {id: c}, policy: {mastery: {accuracy: 0.8}}, concepts: [{id: a}], "
            f"problems: [{', '.join(problems)}]}}"
        )
    )
    rng, count = random.Random(0), 0
    for learner in map(str, range(learners)):
        knows = False
        for n in range(tries):
            right, at = rng.random() < (0.9 if knows else 0.25), START + timedelta(seconds=30 * n)
            tutor.record(learner, problem=f"p{n}", correct=right, assistance="none", at=at)
            if tutor.state(learner, "a", at=at).mastery_state == "mastered":
                count += 1
                break
            knows = knows or rng.random() < learn
    return 100 * count / learners


def promises(name, log):
    """Predicted less observed accuracy, on held-out learners."""
    parts = []
    for training, test in folds_of(log, 5, 0):
        model = fit(training)
        parts.append(
            test.frame.select(
                "learner",
                "correct",
                concept=pl.col("concepts").list.first(),
                seconds=test.seconds,
                scored=test.column("phase") == "posttest" if "cloze" in name else True,
                fitted=chances(test, model),
                built_in=chances(test),
                claimed=accuracy_after(test, model),
            )
        )
    right = pl.col("correct")
    rows = pl.concat(parts).with_columns(
        band=pl.col("seconds").diff().over(PAIR),
        earlier=(right.cum_sum() / right.cum_count()).over("learner"),
        # Under the default policy, three right answers in a row always end in mastery.
        is_claim=(right & right.shift(1) & right.shift(2)).over(PAIR).fill_null(False),
    )
    gaps = [(pl.col(column) - right).mean() * 100 for column in ("fitted", "built_in")]

    scored = rows.filter("scored")
    if "cloze" in name:
        scored = scored.unique(PAIR, keep="first")
    scored = scored.drop_nulls("band")
    bands = np.digitize(scored["band"], list(BANDS.values())) - 1
    for number, band in enumerate(BANDS):
        if len(part := scored.filter(bands == number)) >= 500:
            fitted, built_in = part.select(gaps).row(0)
            yield Row(f"{name}, gap {band}", fitted, "points", "within 3", "built-in", built_in)

    ahead = {
        column: pl.mean_horizontal(pl.col(column).shift(-n).over(PAIR) for n in (1, 2, 3))
        for column in ("correct", "fitted", "built_in")
    }
    claims = rows.with_columns(**ahead).filter("is_claim").unique(PAIR, keep="first")
    claims = claims.drop_nulls("correct").sort("earlier")
    for quarter, part in enumerate(claims.iter_slices(len(claims) // 4 + 1), 1):
        fitted, built_in = part.select(gaps).row(0)
        label = f"{name}, quarter {quarter}"
        yield Row(f"{label}, gap after a claim", fitted, "points", "within 5", "built-in", built_in)
        stated = 100 * (part["claimed"] - part["correct"]).mean()
        yield Row(f"{label}, accuracy at the claim less the next three", stated, "points")


def reviews(name, model, learners=20, days=180):
    """Simulated learners under each schedule, who learn and forget as the fitted model expects.

    The trends are left out: a learner drawn from them would be led on by their own luck.
    """
    kept = len(CIRCUMSTANCES)
    extended = attrs.evolve(
        model.extended,
        first_trend_weight=0.0,
        learner_trends=(),
        concept_trends=(),
        concept_adjustments={
            name: (*own[: kept - 1], 0.0)
            for name, own in model.extended.concept_adjustments.items()
        },
    )
    model = attrs.evolve(model, extended=extended)
    taught = sorted(model.concepts, key=lambda one: -model.concepts[one].opportunities)[:20]
    concepts = ", ".join(f"{{id: '{concept}'}}" for concept in taught)
    results = []
    for review in "{}", "{model: half-life}":
        text = f"{{course: {{id: c}}, policy: {{review: {review}}}, concepts: [{concepts}]}}"
        tutor, rng = gk.Tutor(gk.parse_course(text), model=model), random.Random(0)
        answers, accuracies = Counter(), []
        for learner in map(str, range(learners)):
            for day in range(days):
                at = START + timedelta(day)
                if day:
                    states = tutor.progress(learner, at=at).concepts.values()
                    accuracies += [state.accuracy for state in states]
                for _ in range(5 * len(taught) if day else 30 * len(taught)):
                    if (task := tutor.next(learner, at=at)).kind == "done":
                        break
                    right = rng.random() < tutor.predict(learner, task.concepts, at=at)
                    tutor.record(learner, task=task.id, correct=right, assistance="none", at=at)
                    at += timedelta(seconds=30)
                    answers[task.kind] += day > 0
        each = learners * len(taught)
        results.append((answers["review"] / each, answers.total() / each, 100 * fmean(accuracies)))
    figures = ("reviews a concept", "count"), ("answers a concept", "count"), ("accuracy", "%")
    for (figure, unit), fitted, ladder in zip(figures, *results, strict=True):
        yield Row(f"{name}, after the first day, {figure}", fitted, unit, "", "ladder", ladder)


def small_logs(name, log, draws=5):
    """The fitted model's log loss less the built-in one's: the worst of a few draws."""
    rng = random.Random(0)
    for size in 10, 30, 100:
        gaps = []
        for _ in range(draws):
            learners = rng.sample(log.learners, len(log.learners))
            test = log.subset(learners[size : size + 300])
            scores = evaluate(log.subset(learners[:size]), "extended", test=test).models
            gaps.append(scores["extended"].log_loss - scores["built-in"].log_loss)
        yield Row(f"{name}, fitted to {size} learners", max(gaps), "nats", "<= 0")
