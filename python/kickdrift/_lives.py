"""What lets a Simulation carry on a Snapshot's stars. src/core/life_tables.hpp has its rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ._types import Floats, Rows

STAR_WIDTH = 10


@dataclass(frozen=True)
class Lives:
    stars: Floats
    draws: Any
    transfers: Floats
    metallicity: float
    age: float
    turn_off_mass: float
    tracks: str

    def __getitem__(self, rows: Rows) -> "Lives":
        return replace(self, stars=self.stars[rows], draws=self.draws[rows])

    def for_module(self, initial_mass: Floats) -> dict[str, Any]:
        return {
            "Stars": self.stars.flatten(),
            "Draws": self.draws.astype(np.uint64),
            "Transfers": self.transfers.flatten(),
            "InitialMass": np.array(initial_mass),
            "Metallicity": self.metallicity,
            "Age_Myr": self.age,
            "Tracks": self.tracks,
        }


def lives_of(stored: Mapping[str, Any]) -> Lives:
    """From the datasets and attributes of a snapshot's group Run/Lives."""
    return Lives(
        np.reshape(stored["Stars"], (len(stored["Draws"]), STAR_WIDTH)),
        stored["Draws"],
        stored.get("Transfers", np.empty(0)),
        float(stored["Metallicity"]),
        float(stored["Age_Myr"]),
        float(stored.get("TurnOffMass", np.nan)),
        stored["Tracks"],
    )


def from_tracks(stored: Mapping[str, Any], types: Any, time: float) -> dict[str, Any]:
    """In 0.2.0 each star was a place on a track, as src/io/stellar_group.cpp reads it."""
    stars = np.zeros((len(types), STAR_WIDTH))
    ages = np.maximum(time - stored["BirthTime"], 0)
    guides = np.where(stored["TrackType"] == 7, 2, 1)
    stars[:, [0, 1, 3, 5]] = np.column_stack([types, guides, stored["TrackMass"], ages])
    return {**stored, "Stars": stars, "Age_Myr": np.sort(ages)[len(ages) * 3 // 4]}
