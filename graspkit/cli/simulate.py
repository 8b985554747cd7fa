"""`graspkit simulate`: compare selectors and Fast-Forward strategies on simulated learners."""

import argparse
import json
import re
import sys
import time
from contextlib import redirect_stdout, suppress
from pathlib import Path

from graspkit import analysis
from graspkit.cli import log_options
from graspkit.cli.output import add_format, note, progress_bar, show, show_json, table
from graspkit.cli.overwriting import refuse_overwriting
from graspkit.course import PluginChoice, load_course
from graspkit.errors import InputError, PluginError
from graspkit.plugins import Group, build
from graspkit.plugins.options import OptionsError
from graspkit.plugins.registry import require_registered
from graspkit.simulation import (
    AfmLearners,
    BktLearners,
    Comparison,
    ConceptResult,
    Population,
    Realism,
    Run,
    read_afm,
    simulate,
)

_PLUGIN = "NAME[:KEY=VALUE,...]"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("course", help="a course file or an academy manifest")
    parser.epilog = (
        "An option's VALUE is JSON, plain text, or @FILE for a list with an item a line."
    )
    add = parser.add_argument_group("what to compare (default: the course's policy)").add_argument
    add("--selector", action="append", metavar=_PLUGIN, help="repeat to compare")
    add("--fast-forward", action="append", metavar=_PLUGIN, help="repeat to compare; 'off' is none")
    add("--model", metavar="JSON", help="a fitted model for the tutor to use")

    add = parser.add_argument_group("learners").add_argument
    add("--learners", type=int, default=1000, metavar="N", help="for each run (default: 1000)")
    add("--like", metavar="LOG", help="learners fitted to this log file or database URL")
    add("--afm", metavar="CSV", help="concept, intercept, slope (default: BKT learners)")
    add("--ability-sd", type=float, metavar="X", help="in log-odds (default: 0)")
    add(
        "--hint-rate",
        type=float,
        metavar="P",
        help="the share of misses that a hint turns into right answers",
    )
    add("--half-life-days", type=float, metavar="X", help="how fast learners forget overnight")
    add(
        "--knows-at",
        type=float,
        metavar="P",
        help="the AFM success rate that counts as knowing (default: 0.8)",
    )
    add("--seed", type=int, default=0, metavar="S", help="(default: 0)")

    add = parser.add_argument_group("limits (default: one session, until done)").add_argument
    add("--goal", action="append", metavar="ID", help="a goal or concept to work to; repeatable")
    add("--max-problems", type=int, metavar="N", help="for each learner")
    add("--max-steps", type=int, metavar="N", help="for each learner")
    add("--days", type=int, metavar="N", help="come back daily, also for reviews")
    add("--steps-per-day", type=int, metavar="N", help="stop for the day after this many")
    add("--workers", type=int, metavar="N", help="processes (default: one for each core)")

    add = parser.add_argument_group("output").add_argument
    add("--by-concept", action="store_true", help="also print a row for each concept")
    add("--figures", type=Path, metavar="FOLDER", help="draw by-concept.png and by-selector.png")
    add("--log", metavar="JSONL", help="write every event")
    add_format(parser)
    log_options.add_log_options(parser, course=None)


def run(arguments: argparse.Namespace) -> int:
    course = load_course(arguments.course)
    inputs = arguments.course, arguments.afm, arguments.model, arguments.like, arguments.concept_map
    refuse_overwriting([arguments.log], inputs)
    if folder := arguments.figures:
        from graspkit.simulation import figures  # a missing extra stops the run before it starts

        if folder.is_file():
            raise InputError(f"{folder} is a file. Give --figures a folder.")
        folder.mkdir(parents=True, exist_ok=True)
    with redirect_stdout(sys.stderr):  # what a plugin prints is not part of the result
        comparison = simulate(
            course,
            selectors=_plugins(Group.SELECTORS, arguments.selector),
            fast_forwards=_plugins(Group.FAST_FORWARD, arguments.fast_forward),
            goal=arguments.goal,
            learners=arguments.learners,
            population=_population(arguments),
            model=arguments.model,
            seed=arguments.seed,
            max_problems=arguments.max_problems,
            max_steps=arguments.max_steps,
            days=arguments.days,
            steps_per_day=arguments.steps_per_day,
            workers=arguments.workers,
            log=arguments.log,
            progress=_ProgressLine(),
        )
    if arguments.format == "json":
        show_json(comparison)
    else:
        show(_summary(comparison))
        if comparison.realism:
            show(f"\n{_realism(comparison.realism)}")
        if arguments.by_concept:
            show(f"\n{_by_concept(comparison)}")
    for each in comparison.runs:
        if each.finished_share < 1:
            note(
                f"{each.selector}, {each.fast_forward}: {1 - each.finished_share:.1%} of learners "
                f"met a limit before they were done."
            )
    if folder:
        figures.draw_by_concept(comparison, folder / "by-concept.png")
        figures.draw_by_selector(comparison, folder / "by-selector.png")
    return 0


def _population(arguments: argparse.Namespace) -> Population:
    names = ("ability_sd", "hint_rate", "half_life_days", "knows_at")
    traits = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    if arguments.like is not None:
        if traits or arguments.afm is not None:
            option = next(iter(traits), "afm").replace("_", "-")
            raise InputError(f"--like takes the learners from the log. Leave out --{option}.")
        log = log_options.read(arguments, arguments.like)
        with progress_bar("Fitting learners") as progress:
            return analysis.fit_learners(log, progress=progress)
    if arguments.afm is not None:
        return AfmLearners(read_afm(arguments.afm), **traits)
    if "knows_at" in traits:
        raise InputError("--knows-at is for AFM learners. Give --afm too, or leave it out.")
    return BktLearners(**traits)


def _plugins(group: Group, texts: list[str] | None) -> list[str | PluginChoice] | None:
    return None if texts is None else [_plugin(group, text) for text in texts]


def _plugin(group: Group, text: str) -> str | PluginChoice:
    # No entry point's name has an equals sign, but one may have a colon.
    name, _, rest = text.partition(":") if "=" in text else (text, "", "")
    if "=" in name:
        raise InputError(f"Write a plugin with options as NAME:KEY=VALUE,KEY=VALUE, not {text!r}.")
    # A wrong name or option is a usage error. A broken plugin is a different kind of error.
    try:
        require_registered(group, name := name.strip())
    except PluginError as error:
        raise InputError(str(error)) from None
    if not (options := _options(rest)):
        return name
    try:
        build(group, name, options)
    except OptionsError as error:
        raise InputError(str(error)) from None
    return PluginChoice(name, options)


def _options(text: str) -> dict[str, object]:
    options: dict[str, object] = {}
    while text:
        key, equals, text = (part.strip() for part in text.partition("="))
        if not equals or "," in key:
            raise InputError(
                f"{key.partition(',')[0]!r} is not KEY=VALUE. A comma ends an option: write "
                "decimals with a point, and lists as JSON or @FILE."
            )
        if key in options:
            raise InputError(f"The option {key!r} is given twice. Keep one.")
        options[key], text = _value(text)
    return options


def _value(text: str) -> tuple[object, str]:
    """The value that the text starts with, and what follows its comma."""
    with suppress(ValueError, RecursionError):
        value, end = json.JSONDecoder(parse_constant=str).raw_decode(text)
        trailing, _, rest = text[end:].partition(",")
        if not trailing.strip():
            return value, rest
    word, _, rest = (part.strip() for part in text.partition(","))
    # JSON does not read `.5` as a number, but users expect it to be one
    if re.fullmatch(r"-?\.[0-9]+", word):
        return float(word), rest
    return _lines(word[1:]) if word.startswith("@") else word, rest


def _lines(path: str) -> list[str]:
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path} as UTF-8 text: {error}.") from error
    return [line.strip() for line in lines if line.strip()]


class _ProgressLine:
    """Rewrites one line on a terminal. Elsewhere it writes a line every few seconds."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._shown = time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        if done == total or time.monotonic() - self._shown > (0.1 if self._live else 5.0):
            self._shown = time.monotonic()
            end = "\r" if self._live and done < total else "\n"
            print(f"Simulated {done:,} of {total:,} learners", end=end, file=sys.stderr, flush=True)


def _summary(comparison: Comparison) -> str:
    header = ["selector", "fast-forward", "overpractice", "change", "false mastery"]
    header += ["underpractice", "steps", "post-test", "mastered", "success"]
    rows = [
        (
            each.selector,
            each.fast_forward,
            _figure(each, "overpractice", ".2f"),
            "" if (change := comparison.change(each)) is None else f"{change:+.1%}",
            _figure(each, "false_mastery", ".1%"),
            _figure(each, "underpractice", ".2f"),
            _figure(each, "steps", ".1f"),
            _figure(each, "post_test", ".1%"),
            _figure(each, "mastered_share", ".1%"),
            _figure(each, "expected_success", ".1%"),
        )
        for each in comparison.runs
    ]
    footer = f"Means of {comparison.learners:,} simulated learners, ± the 95% interval."
    return f"{table(header, rows, left=2)}\n\n{footer}"


def _realism(realism: Realism) -> str:
    figures = {
        **{f"right at opportunity {number}": each for number, each in realism.accuracy.items()},
        "after a right answer, minus after a miss": realism.streak_gap,
        "SD between learners": realism.learner_sd,
    }
    rows = [(name, f"{x.real:.1%}", f"{x.simulated:.1%}") for name, x in figures.items() if x]
    if not rows:
        return "The log is too small to tell whether the simulated learners are like its own."
    verdict = "are close to" if realism.is_close else "differ from"
    return (
        f"{table(('', 'real', 'simulated'), rows)}\n\n"
        f"On the log's own questions, the simulated learners {verdict} the real ones.\n"
        "A log does not tell which order teaches best. Only a trial with real learners can."
    )


def _by_concept(comparison: Comparison) -> str:
    measures = ("overpractice", "underpractice")
    rows = [
        (each.selector, each.fast_forward, name, *(_figure(own, m, ".2f") for m in measures))
        for each in comparison.runs
        for name, own in each.concepts.items()
    ]
    return table(("selector", "fast-forward", "concept", *measures), rows, left=3)


def _figure(result: Run | ConceptResult, name: str, style: str) -> str:
    mean, interval = getattr(result, name), result.intervals[name]
    if mean is None:
        return "-"
    margin = interval and max(mean - interval[0], interval[1] - mean)
    return f"{mean:{style}}" + (f" ±{margin:{style}}".rstrip("%") if margin else "")
