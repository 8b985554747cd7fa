"""How often the 95% intervals hold the truth, on simulated cohorts.

python -m tests.reports.coverage [COHORTS]
"""

import sys
from collections import defaultdict
from functools import cache, partial

import attrs
import numpy as np

from graspkit.analysis import audit, fit, read_log, tune, validity
from graspkit.analysis.reports.replay import Pairs
from graspkit.analysis.reports.tune_replay import LogReplay
from graspkit.analysis.reports.tutor_rule import Tutoring, deal_folds
from graspkit.cli.output import table
from tests.reports.planted import school
from tests.reports.simulated import cohort, planted_over_prediction

# A cohort this large stands in for the truth, where no formula gives it.
POPULATION = 50_000


def validity_figures(learners, seed, forgetting=0.3, **options):
    group = cohort(learners, 2, seed=seed, forgetting=forgetting)
    study = validity(group.log, group.test, **options)
    skill = study.concepts["skill-0"]
    return {
        "r, final": skill.correlation,
        "r, mean": skill.mean_prediction_correlation,
        "over-prediction": skill.over_prediction,
        "mastered's score": skill.mastered.score,
        "mastered's lead": study.overall.mastered_lead,
        "overall r": study.overall.correlation,
        "overall over-prediction": study.overall.over_prediction,
    }


def audit_figures(learners, seed, **options):
    result = audit(cohort(learners, 3, seed=seed, most=14, hints=0.5).log, **options)
    strict, early = result.rules["strict"], result.early_claims["face_value"]
    return {
        "AUC": strict.estimate("auc"),
        "within skill": strict.estimate("within_skill_auc"),
        "mastered": strict.estimate("mastered_share"),
        "hint r": strict.estimate("hint_correlation"),
        "AUC contrast": result.contrasts["face_value"].auc,
        "on help": early.share,
        "early gap": early.difference,
        "equal-length gap": result.three_correct.difference_at_equal_length,
    }


@cache
def truth_of(figures, population, **options):
    truth = {name: found.value for name, found in figures(population, 0, **options).items()}
    planted = planted_over_prediction(options.get("forgetting", 0.3))
    return {name: planted if "over-prediction" in name else each for name, each in truth.items()}


def coverage(figures, learners, cohorts, population=POPULATION, **options):
    """For each figure, the share of its intervals that hold the truth."""
    truth = truth_of(figures, population, **options)
    held = {name: [] for name in truth}
    for seed in range(1, cohorts + 1):
        for name, found in figures(learners, seed, **options).items():
            if found and found.low is not None:
                held[name].append(found.low <= truth[name] <= found.high)
    return {name: np.mean(each) for name, each in held.items()}


def tune_coverage(learners, cohorts):
    """For the recommended policy, whose truth is its figures on all the cohorts together."""
    log = read_log(school(learners * cohorts, 4))
    pairs, fold, models = Pairs(log), deal_folds(log, 0), [fit(log)]
    rule = attrs.evolve(Tutoring.of(log, None, None).rule(pairs), fold=fold).with_predictors(models)
    everyone, held = LogReplay(rule, 7), defaultdict(list)
    for start in range(cohorts):
        found = tune(log.subset(log.learners[start::cohorts]), accuracy=0.85).recommended
        for (quarter, name), truth in everyone.figures(everyone.claims.under(found.mastery)):
            if quarter is None:
                low, high = found.intervals[name]
                held[name].append(low <= truth.value <= high)
    return {name: np.mean(each) for name, each in held.items()}


def show(rows):
    names = next(iter(rows.values()))
    cells = [(label, *(f"{each:.1%}" for each in row.values())) for label, row in rows.items()]
    print(table(("cohort", *names), cells), end="\n\n", flush=True)


def main(cohorts):
    for figures in audit_figures, validity_figures:
        held = partial(coverage, figures, cohorts=cohorts)
        rows = {
            "200 learners, no fit": held(200, fit=False),
            "50, fitted": held(50),
            "200, fitted": held(200),
            "200, fitted, threshold 0.95": held(200, threshold=0.95),
        }
        show(rows)
    show({"100, fitted": tune_coverage(100, cohorts // 2)})


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
