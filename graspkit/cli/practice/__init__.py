"""`graspkit practice`: take a course in the terminal, as a learner would.

`session` runs the tutor's loop and saves progress, and `preview` opens one problem. `question` puts
one question, `inputs` reads its answer, `material` turns a course's lessons, pictures and maths
into text, and `terminal` reads and writes lines. The rules about hints, retries, lessons and secret
marks are the tutor's.
"""

import argparse
import sys
from pathlib import Path

from graspkit.cli.output import add_format, note, show_json
from graspkit.cli.practice.material import Material
from graspkit.cli.practice.preview import preview
from graspkit.cli.practice.session import PracticeSession, SavedProgress
from graspkit.cli.practice.terminal import Terminal
from graspkit.course import load_course
from graspkit.errors import InputError
from graspkit.tutor import Tutor


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("course", metavar="COURSE", help="a course file or an academy manifest")
    parser.add_argument(
        "--goal", action="append", metavar="ID", help="work only towards this goal or concept"
    )
    parser.add_argument("--diagnostic", action="store_true", help="begin with a placement test")
    parser.add_argument(
        "--problem", metavar="ID", help="ask only this problem, and keep no progress"
    )
    parser.add_argument("--learner", default="me", metavar="NAME", help="default: me")
    parser.add_argument("--seed", type=int, default=0, metavar="S")
    saving = parser.add_mutually_exclusive_group()
    saving.add_argument(
        "--state",
        type=Path,
        metavar="FILE",
        help="where progress is kept (default: the course file's name with .progress.jsonl, here)",
    )
    saving.add_argument("--no-save", action="store_true", help="start afresh, and keep nothing")
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    source, learner, as_json = Path(arguments.course), arguments.learner, arguments.format == "json"
    course = load_course(source)
    terminal = Terminal(sys.stderr if as_json else sys.stdout)
    material = Material(course, source.parent)
    if arguments.problem is not None:
        if arguments.goal or arguments.diagnostic or arguments.state or as_json:
            raise InputError(
                "--problem keeps no progress, so leave out --goal, --diagnostic, --state and "
                "--format."
            )
        preview(arguments.problem, material, terminal, arguments.seed)
        return 0
    tutor = Tutor(course, seed=arguments.seed)
    path = None if arguments.no_save else arguments.state or Path(f"{source.stem}.progress.jsonl")
    saved = SavedProgress(tutor, learner, path)
    if arguments.diagnostic:
        tutor.start_diagnostic(learner, goal=arguments.goal)
    try:
        PracticeSession(tutor, learner, arguments.goal, terminal, material, saved).run()
    finally:  # Ctrl-C too
        if path and path.exists():
            note(f"Progress is saved in {path}.")
    if as_json:
        show_json(tutor.progress(learner, goal=arguments.goal))
    return 0
