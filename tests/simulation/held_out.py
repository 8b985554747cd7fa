"""least-overpractice against the best other built-in: python -m tests.simulation.held_out

Its weights were chosen on the pools of seeds 0 to 10. These are from 100 up.
"""

import sys
from statistics import fmean

from graspkit.cli.output import table
from graspkit.plugins import Group, installed
from graspkit.simulation import simulate
from tests.simulation.pools import FAMILIES, afm_learners, generated

OURS, SEEDS, LEARNERS = "least-overpractice", range(100, 106), 100


def main(strategy="remaining-mastered"):
    built_in = [
        p.name for p in installed() if (p.package, p.group) == ("graspkit", Group.SELECTORS)
    ]
    selectors = [OURS, *(name for name in built_in if name != OURS)]
    rows = []
    for family in FAMILIES:
        pairs = []
        for seed in SEEDS:
            course = generated(family, seed)
            ours, *others = simulate(
                course,
                selectors=selectors,
                fast_forwards=strategy,
                population=afm_learners(course, seed) if seed % 2 else None,
                learners=LEARNERS,
            ).runs
            best = min(others, key=lambda run: run.overpractice)
            pairs.append((ours.overpractice, best.overpractice))
            print(family, seed, *pairs[-1], best.selector, file=sys.stderr)
        means = [f"{fmean(column):.1f}" for column in zip(*pairs, strict=True)]
        worse = sum(ours > best for ours, best in pairs)
        closest = max(ours - best for ours, best in pairs)
        rows.append((family, *means, f"{worse} of {len(pairs)}", f"{closest:+.2f}"))
    print(table(("family", OURS, "best other", "pools where worse", "largest difference"), rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
