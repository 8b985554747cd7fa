"""`graspkit rebuild`: bring a database's states up to date with a course, ahead of a deploy."""

import argparse
from contextlib import closing

from graspkit.cli.migrate import add_database_arguments, store_from
from graspkit.cli.output import progress_bar, show
from graspkit.course import load_course
from graspkit.tutor import Tutor


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("course", metavar="COURSE", help="a course file or an academy manifest")
    add_database_arguments(parser)
    parser.add_argument("--model", metavar="FILE", help="the fitted model that workers will load")


def run(arguments: argparse.Namespace) -> int:
    course = load_course(arguments.course)
    with closing(store_from(arguments)) as store, progress_bar("Rebuilding") as progress:
        count = Tutor(course, store=store, model=arguments.model).rebuild(progress=progress)
    show(f"Rebuilt the states of {count:,} {'learner' if count == 1 else 'learners'}.")
    return 0
