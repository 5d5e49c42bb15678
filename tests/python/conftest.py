"""Clusters made with NumPy alone, so that these tests owe nothing to the executable's models."""

import itertools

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
