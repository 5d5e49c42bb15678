"""A Simulation that is copied or pickled goes on as the original does."""

import copy
import pickle

import numpy as np
import pytest

from kickdrift import Simulation

pytestmark = pytest.mark.usefixtures("with_executable")

CLUSTER = {
    "model": "plummer",
    "n": 40,
    "half_mass_radius": "0.5 pc",
    "imf": {"kind": "kroupa", "min": "1 Msun", "max": "60 Msun"},
    "binaries": {"fraction": 0.4, "periods": "sana"},
    "component": [{"name": "black-holes", "n": 2, "mass": "9 Msun"}],
    "orbit": {"position": ["8 kpc", 0, 0], "velocity": [0, "220 km/s", 0], "rewind": "2 Myr"},
}
SCENARIOS = {
    "galaxy": {
        "cluster": CLUSTER,
        "field": [{"kind": "mw2014"}],
        "stellar_evolution": {"age": "4 Myr"},
        "escapers": {"detach_beyond": "1.5 pc", "remove_beyond": "3 pc"},
    },
    "leapfrog": {"cluster": {"model": "plummer", "n": 30}, "gravity": {"softening": 0.1}},
}


def assert_same(one, other):
    np.testing.assert_equal(one.diagnostics, other.diagnostics)
    np.testing.assert_equal(one.events, other.events)
    for name in ("ids", "mass", "position", "position_low", "velocity", "component", "luminosity"):
        np.testing.assert_equal(getattr(one.stars, name), getattr(other.stars, name))


def drag(time, position, velocity):
    return -0.1 * velocity


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_copy_goes_on_with_the_same_bits_through_edits(name):
    original = Simulation(SCENARIOS[name], threads=1)
    start = original.time
    steps = [
        lambda each: each.advance_to(start + 0.77),
        lambda each: each.kick([0.3, 0, 0], each.stars.ids[0]),
        lambda each: each.remove(each.stars.ids.max()),
        lambda each: each.add(2, [0.3, 0.2, 0.1], [0, 0, 0]),
        lambda each: each.advance_to(start + 2),
        lambda each: each.advance_to(start + 2.3),
    ]
    twin = original.copy()
    for step in steps:
        step(original)
        assert not np.array_equal(original.stars.velocity, twin.stars.velocity)
        step(twin)
        twin = pickle.loads(pickle.dumps(twin))
        assert_same(original, twin)


def test_a_copy_keeps_its_force_and_the_files_of_its_field(tmp_path):
    tides = tmp_path / "tides.txt"
    tides.write_text("".join(f"{time} 2 0 0 0 -1 0 0 0 -1\n" for time in range(3)))
    field = {"kind": "tidal_tensor", "path": tides, "time_unit": "Myr", "tensor_unit": "Gyr"}
    cluster = {"model": "plummer", "n": 20, "total_mass": "9 Msun", "half_mass_radius": "1 pc"}
    original = Simulation({"cluster": cluster, "field": [field]}, force=drag, threads=1)
    original.advance_to("300 kyr")
    tides.unlink()
    twin = copy.deepcopy(original)
    for each in (original, twin):
        each.advance_to(1)
    assert_same(original, twin)
    assert twin.diagnostics["exchanged_energy"] < -0.1 * twin.diagnostics["kinetic_energy"]


def test_advance_goes_from_snapshot_to_snapshot_until_the_end_or_the_dissolution():
    settings = {"cluster.n": 20, "run.end": 30, "output.snapshot_every": 10}
    simulation, times = Simulation("plummer", settings, threads=1), []
    while simulation.advance():
        times.append(simulation.time)
    assert times == [10, 20, 30]
    settings |= {"cluster.virial_ratio": 9, "run.stop_at_bound_fraction": 0.9}
    simulation = Simulation("plummer", settings | {"output.snapshot_every": 30}, threads=1)
    with pytest.warns(RuntimeWarning, match="dissolved"):
        assert not simulation.advance()
    assert 0 < simulation.time < 30 and not simulation.copy().advance()
