"""Importing a bank of 5,000 made-up questions in each format, and then importing it again."""

import os
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.harness import Row, whole_process
from tests.importing import bank_files as files

QUESTIONS, PER_CONCEPT, PICTURE_EVERY = 5_000, 25, 10


def made_up():
    """Each question's number, topic, text and options, and a picture of 20 kB for some."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(3_000)]
    for n in range(QUESTIONS):
        text = " ".join(chance.choices(words, k=25))
        options = [" ".join(chance.choices(words, k=5)) for _ in range(4)]
        picture = None if n % PICTURE_EVERY else files.PNG + chance.randbytes(20_000)
        yield n, f"Topic {n // PER_CONCEPT}", text, options, picture


def table(folder):
    lines = ["topic,question,a,b,c,d,answer,image"]
    for n, topic, text, options, picture in made_up():
        if picture:
            (folder / f"{n}.png").write_bytes(picture)
        lines.append(
            ",".join([topic, text, *options, "ABCD"[n % 4], f"{n}.png" if picture else ""])
        )
    (folder / "bank.csv").write_text("\n".join(lines))
    return folder / "bank.csv"


def moodle(folder):
    """Every fifth question is a cloze with three typed gaps."""
    parts = []
    for n, topic, text, options, picture in made_up():
        if n % PER_CONCEPT == 0:
            parts.append(files.category(topic))
        if n % 5 == 4:
            gaps = " ".join(f"{{1:SHORTANSWER:={option}}}" for option in options[:3])
            parts.append(files.question("cloze", f"<p>{text} {gaps}</p>", name=f"Q{n}"))
            continue
        text = f"<p>{text}</p>" + ('<img src="@@PLUGINFILE@@/a.png">' if picture else "")
        answers = [files.answer(each, 100 * (k == n % 4)) for k, each in enumerate(options)]
        embedded = files.embedded("a.png", picture) if picture else ""
        parts.append(files.question("multichoice", text, *answers, name=f"Q{n}", files=embedded))
    (folder / "bank.xml").write_text(files.quiz(*parts))
    return folder / "bank.xml"


def cartridge(folder):
    members, banks = {}, {}
    for n, topic, text, options, picture in made_up():
        if picture:
            members[f"web_resources/{n}.png"] = picture
            text += f'<img src="$IMS-CC-FILEBASE$/{n}.png">'
        key = files.rule(files.compare(n % 4))
        item = files.item("multiple_choice", text, files.labels(*options), key, ident=f"i{n}")
        banks.setdefault(topic, []).append(item)
    for topic, items in banks.items():
        members[f"{topic}.xml.qti"] = files.qti(*items, ident=topic, title=topic, is_bank=True)
    return files.zipped(folder / "bank.imscc", members)


def measure():
    with TemporaryDirectory() as name:
        folder = Path(name)
        sources = {"a table": table, "Moodle XML": moodle, "a Canvas cartridge": cartridge}
        for kind, write in sources.items():
            source, output = write(folder), folder / f"{write.__name__}.yaml"
            command = [sys.executable, "-m", "graspkit", "import", source, "-o", output]
            for again in ("", ", again"):
                taken, peak = whole_process(list(map(os.fspath, command)), repeats=1)
                what = f"graspkit import, {QUESTIONS:,} questions in {kind}{again}"
                yield Row(what, taken, "s", "10 (500 MB)", peak_mb=peak)
