"""How often the 95% intervals hold the truth, on simulated cohorts.

python -m tests.reports.coverage [COHORTS]
"""

import sys

import numpy as np

from graspkit.analysis import audit, validity
from graspkit.cli.output import table
from tests.reports.simulated import cohort, planted_over_prediction

# A cohort this large stands in for the truth, where no formula gives it.
POPULATION = 200_000


def validity_figures(learners, seed, fit=False, **world):
    group = cohort(learners, 2, seed=seed, **world)
    study = validity(group.log, group.test, fit=fit)
    skill = study.concepts["skill-0"]
    return {
        "r, final": skill.correlation,
        "r, mean": skill.mean_prediction_correlation,
        "over-prediction": skill.over_prediction,
        "mastered's score": skill.mastered.score,
        "overall r": study.overall.correlation,
        "overall over-prediction": study.overall.over_prediction,
    }


def audit_figures(learners, seed):
    result = audit(cohort(learners, 3, seed=seed, most=14, hints=0.5).log, fit=False)
    strict = result.rules["strict"]
    return {
        "AUC": strict.estimate("auc"),
        "within skill": strict.estimate("within_skill_auc"),
        "mastered": strict.estimate("mastered_share"),
        "hint r": strict.estimate("hint_correlation"),
        "AUC contrast": result.contrasts["face_value"].auc,
        "early gap": result.early_claims["face_value"].difference,
        "equal-length gap": result.three_correct.difference_at_equal_length,
    }


def coverage(figures, truth, cohorts):
    """For each figure, the share of its intervals that hold the truth."""
    held = {name: [] for name in truth}
    for seed in range(1, cohorts + 1):
        for name, found in figures(seed).items():
            if found and found.low is not None:
                held[name].append(found.low <= truth[name] <= found.high)
    return {name: np.mean(each) for name, each in held.items()}


def validity_coverage(learners, cohorts, fit=False, population=POPULATION, **world):
    truth = {name: e.value for name, e in validity_figures(population, 0, **world).items()}
    planted = planted_over_prediction(world.get("forgetting", 0.0))
    truth |= {"over-prediction": planted, "overall over-prediction": planted}
    return coverage(lambda seed: validity_figures(learners, seed, fit, **world), truth, cohorts)


def audit_coverage(learners, cohorts):
    truth = {name: found.value for name, found in audit_figures(POPULATION // 2, 0).items()}
    return coverage(lambda seed: audit_figures(learners, seed), truth, cohorts)


def show(rows):
    names = next(iter(rows.values()))
    cells = [(label, *(f"{share:.1%}" for share in row.values())) for label, row in rows.items()]
    print(table(("cohort", *names), cells), end="\n\n", flush=True)


def main(cohorts):
    show(
        {
            "40 learners": validity_coverage(40, cohorts),
            "200 learners": validity_coverage(200, cohorts),
            "200, 30% forget": validity_coverage(200, cohorts, forgetting=0.3),
            "200, one item": validity_coverage(200, cohorts, items=1),
            "200, 30% forget, fitted": validity_coverage(200, cohorts, True, forgetting=0.3),
        }
    )
    show({f"{learners} learners": audit_coverage(learners, cohorts) for learners in (40, 200)})


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
