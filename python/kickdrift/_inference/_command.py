"""The command `kickdrift fit`, which the executable hands over to."""

import argparse
import signal
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from .._drive import ERRORS
from .._errors import Error
from .._toml import Verbatim
from . import fit
from ._result import BEST_NAME, FIGURE_NAME

EXIT_CODES: dict[type, int] = {error: code for code, error in ERRORS.items()}


def assignment(text: str) -> tuple[str, Verbatim]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(
            f"expected a name and a value with = between, not {text!r}"
        )
    return key.strip().lower(), Verbatim(value)


def parser() -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(
        prog="kickdrift fit",
        description="Find the birth conditions that end at a cluster's present state. The key "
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


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(parser().parse_args(arguments))
    for name in ("priors", "targets", "settings"):
        options[name] = dict(options[name] or ())
    if options["output"] is None:
        options["output"] = f"runs/{Path(options['scenario']).stem}-fit"
    for stop in (signal.SIGTERM, signal.SIGUSR1):
        signal.signal(stop, signal.default_int_handler)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "No birth in the priors")
            found = fit(**options)
    except KeyboardInterrupt:
        same = "the same command" + " without --overwrite" * options["overwrite"]
        print(f"kickdrift: stopped by a signal; {same} goes on", file=sys.stderr)
        return 75
    except (Error, ModuleNotFoundError, OSError) as error:
        code = EXIT_CODES.get(type(error), 1)
        print(f"kickdrift: {'' if code == 75 else 'error: '}{error}", file=sys.stderr)
        return code
    print(found)
    print(f"The figure is {found.path / FIGURE_NAME}")
    if not found.is_reached:
        print("kickdrift: error: the targets are out of reach; widen the priors", file=sys.stderr)
        return 3
    print(f"The best scenario is {found.path / BEST_NAME}, and its run {found.best.path}")
    return 0
