"""The `graspkit` command: parse, call, print.

Each command is a module here with `add_arguments(parser)` and `run(arguments) -> int`. Only the
one that was asked for is imported. Exit 0: fine. 1: the input has faults. 2: the call is wrong.
"""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from keyword import iskeyword
from typing import NoReturn

from graspkit.cli.output import note
from graspkit.errors import GraspkitError, InputError, MissingExtraError

COMMANDS = {
    "import": "make a course of a question bank, a curriculum or OATutor content",
    "concepts": "write a course's concepts as a sheet, or merge its prerequisites back",
    "validate": "check course files",
    "diff": "show what a course change does to live learners",
    "graph": "draw a course's prerequisite graph",
    "plugins": "list the installed plugins",
    "practice": "take a course in the terminal",
    "migrate": "create or upgrade a database's tables",
    "rebuild": "bring a database's states up to date with a course",
    "simulate": "compare selectors on simulated learners",
    "fit": "fit a model to a log",
    "predict": "predict each row of a log",
    "evaluate": "cross-validate models on a log",
    "audit": "show what mastery claims rest on",
    "validity": "compare mastery estimates with a later test",
    "tune": "find the mastery policy that costs the fewest answers",
    "inspect": "find the problems and concepts to fix",
}


def console() -> NoReturn:
    """The entry point of the process.

    It may tune the garbage collector, which the library must not.
    """
    # Imports and large courses are millions of live objects, and scanning them is wasted time.
    gc.set_threshold(1_000_000)
    status = main()
    gc.freeze()  # or the interpreter scans them all once more as it exits
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has every script
    try:
        return _run(words)
    except (InputError, MissingExtraError) as error:
        note(f"graspkit: {error}")
        return 2
    except BrokenPipeError:
        # The reader has closed the pipe, as `head` does. Send output to the null device, or Python
        # would report the error again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (GraspkitError, OSError) as error:
        note(f"graspkit: {error}")
        return 1
    except KeyboardInterrupt:
        return 130


def _run(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="graspkit", description="Knowledge tracing for tutors.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = import_module(f"graspkit.cli.{name}{'_' * iskeyword(name)}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(words)
    if arguments.version:
        from importlib.metadata import version

        print(f"graspkit {version('graspkit')}")
        return 0
    if "run" not in arguments:
        parser.error("name a command")
    return int(arguments.run(arguments))
