"""The members of a fit. Their only record is the survey's own, which outlasts any kill."""

import csv
import json
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import InputError
from .._survey import OWN_COLUMNS, TABLE_NAME, open_survey
from .._types import Floats
from ._priors import Priors


class Members:
    """For each member, the text of each key, such as "2.5 pc"."""

    def __init__(self, priors: Priors) -> None:
        self._priors = priors
        self._rows: list[list[str]] = []

    def __len__(self) -> int:
        return len(self._rows)

    def read(self, folder: Path) -> None:
        """Takes up those of an earlier fit. Its priors and targets may have been others."""
        if not (folder / TABLE_NAME).exists():
            return
        keys = set(open_survey(folder).table) - {*OWN_COLUMNS, "cluster.seed"}
        with (folder / TABLE_NAME).open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        if keys == set(self._priors.keys):
            self._rows = [[row[key].removeprefix("'") for key in self._priors.keys] for row in rows]
        units = {tuple(text.partition(" ")[2] for text in row) for row in self._rows}
        if units != {tuple(law.unit for law in self._priors.laws)}:
            raise InputError(
                f"{folder} holds a survey of other keys, or in other units; replace it with "
                "--overwrite, or choose another folder with -o"
            )

    def add(self, quantiles: Floats) -> None:
        for row in quantiles:
            self._rows.append(
                [law.text_at(each) for law, each in zip(self._priors.laws, row, strict=True)]
            )

    @property
    def births(self) -> Floats:
        return np.array([[float(text.partition(" ")[0]) for text in row] for row in self._rows])

    @property
    def lists(self) -> dict[str, list[Any]]:
        """As `survey` takes them."""
        return {
            law.key: list(column if law.unit else map(json.loads, column))
            for law, column in zip(self._priors.laws, zip(*self._rows, strict=True), strict=True)
        }
