"""The kinds of stars and binaries that papers count."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._multiples import find_binaries
from ._snapshot import Snapshot
from ._stellar_types import StellarType as Type
from ._types import Ids

BLUE_STRAGGLER_MARGIN = 1.05
LEAST_ACCRETION_RATE = 1e-14  # Msun/yr, which gives about 1e32 erg/s on a neutron star.


@dataclass(frozen=True, eq=False, repr=False)
class Kinds:
    """IDs. Those of binaries have the shape (count, 2), with the more compact star first."""

    blue_stragglers: Ids
    """Main-sequence stars over 1.05 times the snapshot's `turn_off_mass`."""
    x_ray_binaries: Ids
    """A neutron star or a black hole accretes over 1e-14 Msun/yr, which gives about 1e32 erg/s."""
    cataclysmic_variables: Ids
    """A main-sequence star overflows on to a white dwarf."""
    double_white_dwarfs: Ids
    double_compact_objects: Ids
    """Two neutron stars or black holes, or one of each."""

    def counts(self) -> dict[str, int]:
        return {each.name: len(getattr(self, each.name)) for each in fields(self)}

    def __repr__(self) -> str:
        return f"<Kinds: {', '.join(f'{n} {name}' for name, n in self.counts().items())}>"


def find_kinds(stars: Snapshot) -> Kinds:
    """Name the blue stragglers and the binaries with remnants, by the rules that `Kinds` states."""
    types, rates = stars.stellar_type, stars.mass_transfer_rate
    if types is None:
        raise InputError("these stars are plain points; kinds need [stellar_evolution]")
    if rates is None:  # In 0.2.0 mass transfer took no time, so no snapshot shows any.
        rates = np.zeros(len(stars))
    rows = find_binaries(stars).rows
    rows = np.take_along_axis(rows, np.argsort(-types[rows], axis=1, kind="stable"), axis=1)
    first, second = types[rows].T
    gain, loss = rates[rows].T

    def is_white_dwarf(kind: NDArray[np.int64]) -> NDArray[np.bool_]:
        return (kind >= Type.HELIUM_WHITE_DWARF) & (kind <= Type.OXYGEN_WHITE_DWARF)

    def is_compact(kind: NDArray[np.int64]) -> NDArray[np.bool_]:
        return np.isin(kind, [Type.NEUTRON_STAR, Type.BLACK_HOLE])

    is_heavy = stars.mass > BLUE_STRAGGLER_MARGIN * stars.turn_off_mass
    pairs = stars.ids[rows]
    return Kinds(
        stars.ids[(types <= Type.MAIN_SEQUENCE) & is_heavy],
        pairs[is_compact(first) & (gain > LEAST_ACCRETION_RATE)],
        pairs[is_white_dwarf(first) & (second <= Type.MAIN_SEQUENCE) & (loss < 0)],
        pairs[is_white_dwarf(first) & is_white_dwarf(second)],
        pairs[is_compact(first) & is_compact(second)],
    )
