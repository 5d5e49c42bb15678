"""A table of tracks whose every value follows from a simple rule."""

import h5py
import numpy as np

MASSES = np.array([0.08, 1, 7.9, 8, 100])


def lifetime(mass):
    """Nine tenths of it are on the main sequence, and the rest as a red giant."""
    return 1e4 / mass**2


def write_tracks(path):
    """Dwarfs have R = M and L = 10 M³. Giants grow a hundredfold, and lose 40% of their mass."""
    shape = (2, len(MASSES))
    each = np.broadcast_to(MASSES, shape)
    durations = np.zeros((*shape, 9))
    durations[..., 0], durations[..., 2] = 0.9 * lifetime(each), 0.1 * lifetime(each)
    logarithm = np.log10(each)[..., None]
    with h5py.File(path, "w") as file:
        file.create_group("Hydrogen").update(
            Metallicity=[0.001, 0.02],
            InitialMass=each,
            PointsInPhase=[2, 0, 3, 0, 0, 0, 0, 0, 0],
            Duration=durations,
            Fate=np.where(each < 8, 1, 4),
            HeliumCore=0.4 * each,
            CarbonCore=0.3 * each,
            Elapsed=np.tile([0, 1, 0, 0.5, 1], (*shape, 1)),
            Mass=np.tile([1, 1, 1, 1, 0.6], (*shape, 1)),
            CoreMass=np.tile([0, 0, 0.1, 0.2, 0.4], (*shape, 1)),
            LogRadius=logarithm + [0, 0, 0, 1, 2],
            LogLuminosity=3 * logarithm + [1, 1, 1, 2, 3],
        )
    return str(path)
