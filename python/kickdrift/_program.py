"""What the commands that are written in Python share. `kickdrift NAME` runs kickdrift-NAME."""

import argparse
import os
import re
import sys
import warnings
from collections.abc import Callable, Sequence

from ._errors import EXIT_CODES, Error, StoppedEarly
from ._version import __version__


def new_parser(command: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"kickdrift {command}", description=description)
    parser.add_argument("--version", action="version", version=f"kickdrift {__version__}")
    return parser


def say(text: object) -> None:
    print(f"kickdrift: {text}", file=sys.stderr)


def carry_out(
    parser: argparse.ArgumentParser, arguments: Sequence[str] | None, work: Callable[..., object]
) -> int:
    """Calls `work` with the options, and gives the executable's messages and exit codes."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words == ["--complete"]:
        print(*sorted(set(re.findall("--[a-z-]+", parser.format_usage()))), sep="\n")
        return 0
    options = vars(parser.parse_args(words))

    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            work(**options)
            sys.stdout.flush()
    except BrokenPipeError:  # A closed pipe wants no more, also when Python flushes at its exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (Error, ModuleNotFoundError, OSError) as error:
        message = str(error).replace("overwrite=True", "--overwrite")
        say(message if isinstance(error, StoppedEarly) else f"error: {message}")
        return next((code for kind, code in EXIT_CODES.items() if isinstance(error, kind)), 1)
    except MemoryError:
        say("error: there is not enough memory")
        return 1
    for warning in caught:
        say(f"warning: {warning.message}")
    return 0
