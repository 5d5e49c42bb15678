"""The methods that a run used, with their references, from references.toml."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources
from typing import Any

import tomli

from ._errors import InputError
from ._folder import Run, open_run
from ._given import path_of
from ._program import carry_out, new_parser
from ._read import load
from ._simulation import Simulation
from ._snapshot import Snapshot
from ._survey import TABLE_NAME, Survey, open_survey
from ._types import PathLike
from ._version import __version__

WIDTH = 88
Source = PathLike | Snapshot | Run | Survey | Simulation


def scenarios_of(source: Source) -> list[str]:
    if isinstance(source, Snapshot):
        return [source.scenario] if source.scenario else []
    if isinstance(source, Simulation):
        return scenarios_of(source.stars)
    if isinstance(source, Run):
        return scenarios_of(source[-1]) if len(source) > 0 else []
    if isinstance(source, Survey):
        return [each for run in source for each in scenarios_of(run)]
    path = path_of(source)
    if (path / TABLE_NAME).is_file():
        return scenarios_of(open_survey(path))
    return scenarios_of(open_run(path) if path.is_dir() else load(path))


def values_at(node: Any, names: Sequence[str]) -> Iterator[Any]:
    """Of a dotted key, in every table that has it."""
    if not names:
        yield node.lower() if isinstance(node, str) else node
    elif isinstance(node, list):
        for each in node:
            yield from values_at(each, names)
    elif isinstance(node, dict) and names[0] in node:
        yield from values_at(node[names[0]], names[1:])


def holds(conditions: Mapping[str, Any], scenario: Mapping[str, Any]) -> bool:
    def is_met(key: str, wanted: Any) -> bool:
        values = list(values_at(scenario, key.split(".")))
        if isinstance(wanted, list):
            return any(value in wanted for value in values)
        return any(value != 0 for value in values) == bool(wanted)

    return all(is_met(key, wanted) for key, wanted in conditions.items())


def cite(source: Source, *, bibcodes: bool = False) -> str:
    """The methods that a run used and their references, as text to print.

    `source` is a run, a survey, a snapshot, the path of one, or a `Simulation`. With `bibcodes` the
    text has only ADS's codes, one a line, from which ADS exports BibTeX.
    """
    scenarios = [tomli.loads(text) for text in scenarios_of(source)]
    if not scenarios:
        raise InputError(f"{source} holds no snapshot of a run, so its methods are not known")
    known = tomli.loads((resources.files("kickdrift") / "references.toml").read_text("utf-8"))
    methods = [
        method
        for method in known["methods"]
        if any(holds(method["when"], each) for each in scenarios)
    ]
    references = {key: known["references"][key] for each in methods for key in each["cites"]}
    listed = [references[key] for key in sorted(references)]
    if bibcodes:
        return "\n".join(each["bibcode"] for each in listed)

    lines = ["Methods"]
    for method in methods:
        names = "; ".join("{authors} {year}".format(**references[key]) for key in method["cites"])
        sentence = f"{method['says']} ({names})." if names else f"{method['says']}."
        lines += textwrap.wrap(sentence, WIDTH, initial_indent="- ", subsequent_indent="  ")
    lines += ["", "References"]
    lines += ["- {authors} {year}, {journal} [{bibcode}]".format(**each) for each in listed]
    return "\n".join([*lines, "", f"Please name kickdrift too. This is version {__version__}."])


def main(arguments: Sequence[str] | None = None) -> int:
    parser = new_parser("cite", "Print the methods that a run used, and their references.")
    parser.add_argument("source", metavar="RUN", help="a run's or a survey's folder, or a snapshot")
    parser.add_argument("--bibcodes", action="store_true", help="only ADS's codes, one a line")
    return carry_out(parser, arguments, lambda **options: print(cite(**options)))
