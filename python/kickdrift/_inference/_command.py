"""The command `kickdrift fit`."""

import argparse
import signal
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._errors import AccuracyError, StoppedEarly
from .._program import carry_out, new_parser
from .._toml import Verbatim
from . import fit
from ._result import BEST_NAME, FIGURE_NAME


def assignment(text: str) -> tuple[str, Verbatim]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(
            f"expected a name and a value with = between, not {text!r}"
        )
    return key.strip().lower(), Verbatim(value)


def parser() -> argparse.ArgumentParser:
    result = new_parser(
        "fit",
        "Find the birth conditions that end at a cluster's present state. The key "
        "cluster.like gives defaults for the priors and the targets.",
    )
    add = result.add_argument
    add("scenario", metavar="SCENARIO", help="a TOML file, or the name of a built-in one")
    for flag, name, form, example in (
        ("--prior", "priors", "KEY=LAW", "a key to fit, as in 'cluster.n=loguniform(500, 5000)'"),
        ("--target", "targets", "COLUMN=VALUE", "a column at the end, as in bound_mass=275+-30"),
        ("--set", "settings", "KEY=VALUE", "change a key of the scenario"),
    ):
        add(flag, dest=name, metavar=form, help=example, type=assignment, action="append")
    add("--members", type=int, metavar="N", help="how many runs; by default 12 for each prior")
    add("-o", "--output", metavar="DIR", help="the fit's folder; runs/NAME-fit by default")
    add("--overwrite", action="store_true", help="start anew, and do not go on")
    add("-q", "--quiet", action="store_true", help="leave out the progress")
    for flag in ("jobs", "threads", "backend", "device", "wall-limit", "checkpoint-every"):
        add(f"--{flag}", metavar="VALUE", help="as for kickdrift survey")
    return result


def report(**options: Any) -> None:
    for name in ("priors", "targets", "settings"):
        options[name] = dict(options[name] or ())
    if options["output"] is None:
        options["output"] = f"runs/{Path(options['scenario']).stem}-fit"
    for stop in (signal.SIGTERM, signal.SIGUSR1):
        signal.signal(stop, signal.default_int_handler)
    warnings.filterwarnings("ignore", "No birth in the priors")
    try:
        found = fit(**options)
    except KeyboardInterrupt:
        same = "the same command" + " without --overwrite" * options["overwrite"]
        raise StoppedEarly(f"stopped by a signal; {same} goes on") from None
    print(found)
    print(f"The figure is {found.path / FIGURE_NAME}")
    if not found.is_reached:
        raise AccuracyError("the targets are out of reach; widen the priors")
    print(f"The best scenario is {found.path / BEST_NAME}, and its run {found.best.path}")


def main(arguments: Sequence[str] | None = None) -> int:
    return carry_out(parser(), arguments, report)
