"""A force of the user's own, held to closed forms."""

import astropy.units as u
import numpy as np
import pytest

import kickdrift

CLUSTER = {"cluster": {"model": "plummer", "n": 30, "binaries": {"fraction": 0.3}}}
LONE = {"mass": [1], "position": [[1, 0, 0]], "velocity": [[0, 2, 0]]}


@pytest.fixture(autouse=True)
def with_module(kickdrift_executable, monkeypatch):
    monkeypatch.setenv("KICKDRIFT_EXECUTABLE", str(kickdrift_executable))


def drag(time, position, velocity):
    return -0.1 * velocity


@pytest.mark.parametrize("integrator", ["nested", "forward4"])
def test_a_force_of_time_place_and_speed_is_followed_to_second_order(integrator):
    def error(dt):
        # Its solution is x = cos(t) and y = 2 sin(t).
        run = kickdrift.Simulation(
            settings={"run.dt": dt, "run.integrator": integrator},
            **LONE,
            units="nbody",
            force=lambda t, x, v: -x - v + [-np.sin(t), 2 * np.cos(t), 0],
        )
        run.advance_to(3.01)
        assert abs(run.diagnostics["energy_error"]) < 1e-12
        return np.linalg.norm(run.stars.position[0] - [np.cos(3.01), 2 * np.sin(3.01), 0])

    assert np.log2(error(0.04) / error(0.02)) == pytest.approx(2, abs=0.1)


def test_drag_shrinks_an_orbit_at_the_default_step():
    pair = {"mass": [0.5, 0.5], "position": [[0.5, 0, 0], [-0.5, 0, 0]], "units": "nbody"}
    run = kickdrift.Simulation(**pair, velocity=[[0, 0.5, 0], [0, -0.5, 0]], force=drag)
    run.advance_to(5)
    momentum = run.stars.mass @ np.cross(run.stars.position, run.stars.velocity)
    assert momentum[2] == pytest.approx(0.25 * np.exp(-0.5), rel=1e-3)
    assert run.diagnostics["exchanged_energy"] < -0.1
    assert abs(run.diagnostics["energy_error"]) < 1e-7


@pytest.mark.parametrize("pull", [[3, 0, 0], [3, 0, 0] * u.km / u.s / u.Myr])
def test_its_arrays_are_in_the_galaxys_frame_and_its_times_in_myr(pull):
    seen = []

    def force(time, position, velocity):
        seen.append((time, position[0, 0], velocity[0, 1]))
        return pull

    orbit = {"position": ["8 kpc", 0, 0], "velocity": [0, "200 km/s", 0]}
    run = kickdrift.Simulation(
        {"cluster": {"orbit": orbit}}, **LONE, units="Msun,pc,km/s", force=force
    )
    run.advance_to(2)
    assert seen[0] == (0, 8001, 202) and run.stars.velocity[0, 0] == pytest.approx(6)


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (lambda velocity: 1 / 0, ZeroDivisionError),
        (lambda velocity: velocity[:2], kickdrift.InputError),
        (lambda velocity: velocity * np.nan, kickdrift.InputError),
    ],
)
def test_an_exception_leaves_the_simulation_as_it_was(fault, error):
    def force(time, position, velocity):
        return fault(velocity) if is_broken and time > 0.7 else drag(time, position, velocity)

    is_broken = True
    run, unbroken = (kickdrift.Simulation(CLUSTER, force=each) for each in (force, drag))
    run.advance_to(0.13)
    before = run.stars.position
    with pytest.raises(error):
        run.advance_to(1)
    assert run.time == 0.13 and np.array_equal(run.stars.position, before)
    is_broken = False
    run.advance_to(1)
    unbroken.advance_to(1)
    assert np.array_equal(run.stars.position, unbroken.stars.position)
    assert abs(run.diagnostics["energy_error"]) < 1e-5


def test_saving_says_that_the_force_is_left_out(tmp_path):
    with pytest.warns(RuntimeWarning, match="cannot hold force"):
        kickdrift.Simulation(CLUSTER, force=drag).save(tmp_path / "a.hdf5")
