"""Clusters made with NumPy alone, so that these tests owe nothing to the executable's models."""

import itertools
import os
import signal
import threading

import numpy as np
import pytest

import kickdrift


@pytest.fixture(scope="session")
def plummer_arrays():
    """Plummer's density with G = M = a = 1, and Gaussian velocities of its local dispersion."""

    def draw(n, seed=1):
        random = np.random.default_rng(seed)
        radius = (random.uniform(size=(n, 1)) ** (-2 / 3) - 1) ** -0.5
        direction = random.normal(size=(n, 3))
        position = radius * direction / np.linalg.norm(direction, axis=1, keepdims=True)
        velocity = random.normal(size=(n, 3)) / np.sqrt(6 * np.sqrt(1 + radius**2))
        return np.full(n, 1 / n), position, velocity

    return draw


@pytest.fixture
def snapshot_of(tmp_path):
    """Writes arrays to a file and loads them."""
    numbers = itertools.count()

    def make(mass, position, velocity, units="nbody", **options):
        path = tmp_path / f"stars_{next(numbers)}.hdf5"
        kickdrift.write_snapshot(path, mass, position, velocity, units=units, **options)
        return kickdrift.load(path)

    return make


@pytest.fixture(scope="session")
def with_executable(kickdrift_executable):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KICKDRIFT_EXECUTABLE", str(kickdrift_executable))
        yield


@pytest.fixture
def press_ctrl_c():
    """From another thread. A background job ignores the signal, and REBOUND keeps its handler."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return lambda after: threading.Timer(after, os.kill, [os.getpid(), signal.SIGINT]).start()


@pytest.fixture(scope="session")
def galactic_run(with_executable, tmp_path_factory):
    """A brief run with all that a snapshot can hold: units, an orbit, binaries and a component."""
    scenario = {
        "cluster": {
            "model": "plummer",
            "n": 600,
            "half_mass_radius": "3 pc",
            "imf": {"kind": "kroupa", "min": "0.1 Msun", "max": "5 Msun"},
            "binaries": {
                "fraction": 0.3,
                "min_semi_major_axis": "1e-9 pc",
                "max_semi_major_axis": "1 pc",
            },
            "component": [{"name": "$black$ holes", "n": 5, "mass": "10 Msun"}],
            "orbit": {"position": ["8 kpc", 0, 0], "velocity": [0, "220 km/s", 0]},
        },
        "field": [{"kind": "mw2014"}],
        "run": {"end": "0.3 Myr"},
        "output": {"snapshot_every": "0.1 Myr"},
    }
    return kickdrift.run(scenario, tmp_path_factory.mktemp("galactic") / "run")
