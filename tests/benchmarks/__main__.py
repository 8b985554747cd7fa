"""Prints one table of every benchmark, or of the areas named: python -m tests.benchmarks tutor"""

import sys
from importlib import import_module
from pathlib import Path

from graspkit.cli.output import table


def number(value):
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def cells(row):
    ratio = row.peer / row.value if row.peer and row.value else None
    figures = (row.value, row.peer, ratio, row.peak_mb)
    return (row.name, row.unit, row.target, row.peer_name, *map(number, figures))


def main():
    every = sorted(path.stem[6:] for path in Path(__file__).parent.glob("bench_*.py"))
    rows = []
    for area in sys.argv[1:] or every:
        print(f"measuring {area}", file=sys.stderr)
        rows += map(cells, import_module(f"tests.benchmarks.bench_{area}").measure())
    header = ("what", "unit", "target", "peer", "ours", "peer's", "peer / ours", "peak MB")
    print(table(header, rows, left=4))


if __name__ == "__main__":
    main()
