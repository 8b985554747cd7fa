"""`workload`: how much practice mastery takes, with a model's BKT parameters and without them."""

import attrs
import numpy as np
import polars as pl

from graspkit.analysis.fitting.rows import parameter_table
from graspkit.analysis.logs.reading import read_log
from graspkit.analysis.reports.replay import Pairs
from graspkit.analysis.reports.statistics import Flags
from graspkit.analysis.reports.tutor_rule import ModelSource, Tutoring
from graspkit.core import Model, as_model
from graspkit.values import Value

_LEARNERS = 2000
MOST_ANSWERS = 100  # a learner who has not mastered the concept by then counts as so many


@attrs.frozen
class Practice(Value):
    """What it took simulated learners to master one concept.

    Attributes:
        answers: The mean number of answers. Nobody counts for more than 100.
        known: Of the learners who mastered it, the share who truly knew it then. None if none did.
    """

    answers: float
    known: float | None


@attrs.frozen
class Workload(Value):
    """Practice under the default policy, for learners who behave as the model's BKT fit says.

    Attributes:
        default: When mastery is judged with the default BKT parameters.
        fitted: When it is judged with the model's, as it is if the model is `for_mastery`.
    """

    default: Practice
    fitted: Practice


def workload(model: ModelSource) -> Workload:
    """Estimate what it would cost, and what it would gain, to judge mastery with a model.

    The learners are simulated. A replay of the real log would understate the cost, because its
    learners stop when their own tutor lets them go.

    Args:
        model: A fitted model, or its path.

    Raises:
        InputError: It is no model, or its file cannot be read.
        DataError: The file has a fault.
    """
    model = as_model(model)
    answers, knows = _simulate(model)
    pairs = Pairs(read_log(answers))
    # The log has its own order of learners. Their ids are their rows in `knows`.
    ids = pairs.log.frame["learner"].gather(pairs.opportunity[pairs.starts])
    knows = knows[ids.cast(pl.String).cast(pl.Int64).to_numpy()]

    def practice(served: Model | None) -> Practice:
        place = Tutoring.of(None, None, served).rule(pairs).replay().claimed
        mastered = np.flatnonzero(place < MOST_ANSWERS)
        knew = knows[mastered, place[mastered]]
        mean = float(np.minimum(place + 1, MOST_ANSWERS).mean())
        return Practice(round(mean, 1), round(float(knew.mean()), 2) if len(knew) else None)

    return Workload(practice(None), practice(attrs.evolve(model, for_mastery=True)))


def _simulate(model: Model) -> tuple[pl.DataFrame, Flags]:
    """A log of one concept for each learner, and whether they know it after each answer.

    Concepts get learners in proportion to those that they had in the model's log.
    """
    fits = model.concepts.values()
    learners = np.cumsum([fit.learners for fit in fits])
    concept = np.searchsorted(learners, np.arange(0.5, _LEARNERS) * learners[-1] / _LEARNERS)
    prior, learn, slip, guess, forget = parameter_table(fit.parameters for fit in fits)[concept].T

    rng = np.random.default_rng(0)
    right, knows_after = np.empty((2, _LEARNERS, MOST_ANSWERS), bool)
    knows = rng.random(_LEARNERS) < prior
    for place in range(MOST_ANSWERS):
        right[:, place] = rng.random(_LEARNERS) < np.where(knows, 1 - slip, guess)
        knows = rng.random(_LEARNERS) < np.where(knows, 1 - forget, learn)
        knows_after[:, place] = knows
    columns = {
        "learner": np.arange(_LEARNERS).repeat(MOST_ANSWERS),
        "concept": pl.Series(list(model.concepts)).gather(concept.repeat(MOST_ANSWERS)),
        "correct": right.ravel(),
    }
    return pl.DataFrame(columns), knows_after
