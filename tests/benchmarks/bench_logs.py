"""Reading a log through each kind of source, beside pandas merely loading the same file."""

import gzip
import json
import sys
import tempfile
from datetime import timedelta
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from graspkit.analysis import read_log, to_xapi
from graspkit.events.assistance import Assistance
from graspkit.events.exports import write_export
from graspkit.events.types import Answer
from graspkit.tables.writing import write_csv
from tests.benchmarks.harness import Row, seconds, whole_process
from tests.support import DATA, START

ROWS = 200_000
EVENTS = 20_000


def table(rows):
    """Learners who take turns, as in a server's log."""
    random = np.random.default_rng(0)
    item = random.integers(20_000, size=rows)
    return pl.DataFrame(
        {"user_id": random.integers(rows // 100, size=rows), "item_id": item}
    ).with_columns(
        pl.format("user-{}", "user_id").alias("user_id"),
        skill=pl.format("skill {}", pl.col("item_id") % 150),
        timestamp=pl.lit(START) + pl.duration(seconds=pl.int_range(rows)),
        correct=pl.Series(random.random(rows) < 0.7).cast(pl.Int8),
        hints=pl.Series(random.poisson(0.2, rows)),
    )


def transactions(frame):
    return frame.select(
        pl.col("user_id").alias("Anon Student Id"),
        pl.col("timestamp").dt.strftime("%Y-%m-%d %H:%M:%S").alias("Time"),
        pl.col("item_id").mod(150).alias("Problem Name"),
        pl.lit("x").alias("Step Name"),
        (pl.col("hints") + 1).alias("Attempt At Step"),
        pl.col("correct").replace_strict({0: "INCORRECT", 1: "CORRECT"}).alias("Outcome"),
        pl.col("skill").alias("KC (Default)"),
    )


def events(count):
    """One in five is a second try."""
    for number in range(count):
        at = START + timedelta(seconds=number)
        task = f"task {number - (number % 5 == 1)}"
        yield Answer(
            id=f"e{number}", learner=f"user-{number // 100}", course="course", at=at, arrived_at=at,
            concepts=(f"skill {number // 5 % 150}",), problem=f"item {number // 5 % 2000}", step=0,
            task=task, opportunity=task, correct=number % 5 > 0, assistance=Assistance.NONE,
        )  # fmt: skip


def timed(name, call, peer=None, repeats=3):
    call()
    beside = {"peer_name": "pandas, loading only", "peer": seconds(peer, repeats)} if peer else {}
    return Row(name, seconds(call, repeats), "s", **beside)


def tables(folder, rows):
    frame, size = table(rows), f"{rows:,} rows"
    csv, parquet, lines, steps = (folder / f"log.{end}" for end in ("csv", "pq", "jsonl", "txt"))
    frame.write_csv(csv)
    frame.write_parquet(parquet)
    frame.write_ndjson(lines)
    transactions(frame).write_csv(steps, separator="\t")
    zipped = folder / "log.csv.gz"
    zipped.write_bytes(gzip.compress(csv.read_bytes(), 1))
    load = partial(pd.read_csv, csv, parse_dates=["timestamp"])
    repeats = 3 if rows == ROWS else 1
    for name, source, peer in (
        ("CSV", csv, load),
        ("gzipped CSV", zipped, None),
        ("Parquet", parquet, None),
        ("JSON Lines", lines, None),
        ("polars frame", frame, None),
        ("pandas frame", load(), None),
        ("DataShop transactions", steps, None),
    ):
        yield timed(f"read_log, {name}, {size}", partial(read_log, source), peer, repeats)
    yield timed(f"write_csv, {size}", partial(write_csv, frame, folder / "out.csv"))
    program = "import sys, graspkit.analysis as a; a.read_log(sys.argv[1])"
    took, peak = whole_process([sys.executable, "-c", program, str(csv)], repeats)
    yield Row(f"read_log, CSV, {size}, whole process", took, "s", peak_mb=peak)


def own_events(folder, count):
    made, size = list(events(count)), f"{count:,} events"
    export, statements = folder / "export.jsonl", folder / "xapi.jsonl"
    learners = (made[start : start + 100] for start in range(0, count, 100))
    export.write_text("".join(write_export(own[0].learner, own) for own in learners))
    convert = partial(to_xapi, made, home_page="https://example.org")
    statements.write_text("".join(f"{json.dumps(statement)}\n" for statement in convert()))
    array = folder / "xapi.json"
    array.write_text(json.dumps(convert()))
    sources = {"events": made, "export": export, "xAPI": statements, "xAPI array": array}
    for name, source in sources.items():
        yield timed(f"read_log, {name}, {size}", partial(read_log, source), repeats=1)
    yield Row(f"to_xapi, {size}", seconds(convert, 1), "s")


def measure():
    for name in ("assist09-train.tsv", "kdd-cup.tsv"):
        if (path := DATA / "logs" / name).exists():
            load = partial(pd.read_csv, path, sep="\t")
            yield timed(f"read_log, {name}", partial(read_log, path), load, 5)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for scale in (1, 10):
            yield from tables(folder, ROWS * scale)
            yield from own_events(folder, EVENTS * scale)
        marks = np.random.default_rng(0).integers(2, size=(ROWS // 50, 50))
        pl.DataFrame(marks).with_row_index("student").write_csv(wide := folder / "wide.csv")
        yield timed(f"read_log, gradebook, {ROWS:,} marks", partial(read_log, wide))
        book = folder / "log.xlsx"
        table(ROWS // 10).with_columns(pl.col("timestamp").dt.replace_time_zone(None)).write_excel(
            book
        )
        yield timed(f"read_log, workbook, {ROWS // 10:,} rows", partial(read_log, book))
