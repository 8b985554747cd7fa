"""The answers that `most-gain` saves against `guided`, on simulated learners fitted to real logs.

The tutor's model is fitted to every second student of a log, and the learners to the others. The
selector was chosen on the first half of the algebra log alone, and with another seed.
"""

import json
from functools import partial

import graspkit as gk
from graspkit.analysis import fit, fit_learners, read_log
from tests.benchmarks.harness import Row
from tests.simulation.savings import (
    A_WEEK_LATER,
    AT_ONCE,
    Shuffled,
    curves,
    lead_when_stopped,
    saving,
    with_interval,
)
from tests.support import DATA

CONCEPTS, PROBLEMS, LEARNERS, SEED = 20, 30, 300, 1
# Each is a log, and whether the fitted parameters also judge mastery.
CASES = (
    ("algebra05.tsv", False),
    ("assist09-test.tsv", False),
    ("forget-se.csv", False),
    ("algebra05.tsv", True),
)
READING = {"forget-se.csv": {"pass_score": 1}}
# Limits on a learner's answers, each a quarter above the last. The last is no limit.
LIMITS = (0, *(round(5 * 1.25**n) for n in range(26)), None)


def measure():
    if DATA.is_dir():
        for name, for_mastery in CASES:
            yield from compare(name, for_mastery)


def course_of(log):
    """The log's commonest concepts, with problems of one step and no prerequisites."""
    counts = log.frame["concepts"].explode().cast(str).value_counts().rows()
    names = [name for name, _ in sorted(counts, key=lambda row: (-row[1], row[0]))[:CONCEPTS]]
    problems = [
        {"id": f"p{name}-{n}", "steps": [{"concepts": [name]}]}
        for name in names
        for n in range(PROBLEMS)
    ]
    concepts = [{"id": name} for name in names]
    return gk.parse_course(
        json.dumps({"course": {"id": "c"}, "concepts": concepts, "problems": problems})
    )


def compare(name, for_mastery):
    log = read_log(DATA / "logs" / name, **READING.get(name, {}))
    earlier, others = log.subset(log.learners[::2]), log.subset(log.learners[1::2])
    run = partial(
        curves,
        course_of(earlier),
        fit_learners(others),
        limits=LIMITS,
        model=fit(earlier, for_mastery=for_mastery),
        learners=LEARNERS // 3 if for_mastery else LEARNERS,  # these practise far longer
        seed=SEED,
    )
    guided = run("guided")
    answers, _, post_test = guided[:, -1].mean(0)
    title = f"{name}, for_mastery={for_mastery}"
    yield Row(f"{title}: guided, to a post-test of {post_test:.3f}", answers, "answers")
    for label, selector in (("most-gain", "most-gain"), ("placebo", Shuffled())):
        ours = run(selector)
        lead, low, high = with_interval(partial(lead_when_stopped, share=0.8), ours, guided)
        what = f"  {label} stopped at 80%, minus guided ({100 * low:.1f} to {100 * high:.1f})"
        yield Row(what, 100 * lead, "post-test points")
        for when, score in (("a week later", A_WEEK_LATER), ("at once", AT_ONCE)):
            for share in (0.25, 0.5, 0.8, 1):
                figure = partial(saving, share=share, score=score)
                saved, low, high = with_interval(figure, ours, guided)
                what = f"  {label}, {when}, guided at {share:.0%} ({low:.0%} to {high:.0%})"
                has_target = (name, label, share) == ("algebra05.tsv", "most-gain", 1)
                yield Row(what, 100 * saved, "% fewer answers", "≥ 20" if has_target else "")
