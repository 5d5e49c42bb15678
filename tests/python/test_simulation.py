"""kickdrift.Simulation, against the command, closed forms and galpy."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import astropy.units as u
import numpy as np
import pytest

import kickdrift
from kickdrift import InputError, Simulation

pytestmark = [
    pytest.mark.usefixtures("with_executable"),
    pytest.mark.filterwarnings("ignore:near time"),
]

PLUMMER = {"model": "plummer", "n": 60}
PHYSICAL = PLUMMER | {
    "half_mass_radius": "1 pc",
    "imf": {"kind": "kroupa", "min": "1 Msun", "max": "60 Msun"},
}
ORBIT = {"position": ["8 kpc", 0, "100 pc"], "velocity": [0, "220 km/s", 0]}
BAR = {"kind": "bar", "pattern_speed": "-39 km/s/kpc", "radius": "3.5 kpc", "strength": 0.015}
SCENARIOS = {
    "nested": {"cluster": PLUMMER | {"binaries": {"fraction": 0.2}}, "run": {"end": 1.3}},
    "one step": {"cluster": PLUMMER, "run": {"end": 1.3, "dt": 0.011}},
    "leapfrog": {"cluster": PLUMMER, "gravity": {"softening": 0.1}, "run": {"end": 1.3}},
    "backwards": {"cluster": PLUMMER, "run": {"end": -1.3}},
    "galaxy": {
        "cluster": PHYSICAL | {"orbit": ORBIT},
        "field": [{"kind": "mw2014"}, BAR],
        "stellar_evolution": {"age": "4 Myr"},
        "run": {"end": "2.6 Myr"},
    },
}
each_scenario = pytest.mark.parametrize("name", SCENARIOS)


def end_of(name):
    return float(str(SCENARIOS[name]["run"]["end"]).split()[0])


def bits(stars):
    arrays = {name: value for name, value in vars(stars).items() if isinstance(value, np.ndarray)}
    return {name: (value.dtype.kind, value.tolist()) for name, value in arrays.items()}


def assert_same_events(events, other):
    assert list(events) == list(other)
    for column in events:
        np.testing.assert_array_equal(events[column], other[column])


def energy(stars):
    i, j = np.triu_indices(len(stars), 1)
    r2 = np.sum((stars.position[i] - stars.position[j]) ** 2, axis=1) + stars.softening**2
    binding = stars.units.gravitational_constant * np.sum(stars.mass[i] * stars.mass[j] / r2**0.5)
    return stars.mass @ np.sum(stars.velocity**2, axis=1) / 2 - binding


def pair(**options):
    """On a circle, with a period of 2 pi."""
    position, velocity = [[-0.5, 0, 0], [0.5, 0, 0]], [[0, -0.5, 0], [0, 0.5, 0]]
    return Simulation(mass=0.5, position=position, velocity=velocity, units="nbody", **options)


def meddle(simulation, end, pauses=()):
    edits = {
        0.21: lambda: simulation.kick([0.1, 0, 0], [3, 7]),
        0.22: lambda: simulation.add(2 * simulation.stars.mass.min(), [1, 1, 0], [0, 0.1, 0]),
        0.37: lambda: simulation.move([0, 0.01, 0]),
        0.5: lambda: simulation.remove(5),
    }
    for share in sorted([*edits, *pauses]):
        simulation.advance_to(share * end)
        edits.get(share, lambda: None)()
    return simulation


@each_scenario
def test_it_has_the_bits_of_the_command_wherever_it_pauses(name, tmp_path):
    run = kickdrift.run(SCENARIOS[name], tmp_path, threads=1, quiet=True)
    simulation = Simulation(SCENARIOS[name], threads=2)
    pauses = np.random.default_rng(1).uniform(0, end_of(name), 15) if end_of(name) > 0 else [-0.4]
    for time in sorted([*pauses, *run.times[::5]], key=abs):
        simulation.advance_to(time)
        assert simulation.time == time
        if time in run.times:
            assert bits(simulation.stars) == bits(run.at(time))
    assert_same_events(simulation.events, run.events)
    last_row = {column: values[-1] for column, values in run.diagnostics.items()}
    np.testing.assert_equal(simulation.diagnostics, last_row)


@each_scenario
def test_after_edits_pauses_change_nothing_and_the_command_goes_on(name, tmp_path):
    end = end_of(name)
    simulation = meddle(Simulation(SCENARIOS[name], threads=1), end)
    simulation.save(tmp_path / "folder")
    simulation.advance_to(0.51 * end)
    simulation.save(tmp_path / "file.hdf5")
    assert bits(kickdrift.load(tmp_path / "file.hdf5")) == bits(simulation.stars)
    simulation.advance_to(end)
    assert abs(simulation.diagnostics["energy_error"]) < (1e-3 if name == "leapfrog" else 1e-4)

    paused = meddle(Simulation(SCENARIOS[name], threads=1), end, [0.1, 0.215, 0.23, 0.501, 0.9, 1])
    assert bits(paused.stars) == bits(simulation.stars)
    resumed = kickdrift.resume(tmp_path / "folder", threads=1)
    assert bits(resumed[-1]) == bits(simulation.stars)
    assert_same_events(resumed.events, simulation.events)
    branch = kickdrift.resume(tmp_path / "file.hdf5", output=tmp_path / "branch", threads=1)
    assert bits(branch[-1]) == bits(simulation.stars)
    for run in (resumed, branch):
        assert run.diagnostics["energy_error"][-1] == simulation.diagnostics["energy_error"]


@pytest.mark.parametrize("name", ["nested", "leapfrog"])
def test_each_edit_is_made_booked_and_logged(name):
    simulation = Simulation(SCENARIOS[name])
    simulation.advance_to(0.3)
    before, logged = simulation.stars, len(simulation.events["kind"])
    error = simulation.diagnostics["energy_error"]
    simulation.kick(np.outer(before.ids, [0.001, 0, 0]))
    simulation.move([[0.1, 0, 0], [0, 0.2, 0]], [4, 2])
    simulation.set_mass(0.05, 9)
    simulation.remove(before.ids == before.ids[-1])
    added = simulation.add(0.1, [[3, 0, 0], [0, 3, 0]], np.zeros((2, 3)), component="guests")

    stars, last = simulation.stars, len(before) - 1
    assert added.tolist() == [last + 1, last + 2]
    assert stars.component[-3:].tolist() == ["stars", "guests", "guests"]
    assert stars.velocity[8] - before.velocity[8] == pytest.approx([0.008, 0, 0])
    assert stars.position[2] - before.position[2] == pytest.approx([0, 0.2, 0])
    assert stars.mass[9] == 0.05
    row = simulation.diagnostics
    assert row["exchanged_energy"] == pytest.approx(energy(stars) - energy(before), abs=1e-9)
    assert row["energy_error"] == pytest.approx(error, abs=1e-11)
    log = {column: values[logged:].tolist() for column, values in simulation.events.items()}
    assert log["kind"] == ["kick", "move", "move", "mass_change", "removal", *["addition"] * 2]
    assert log["id"] == [last, 4, 2, 9, last, *added]
    assert log["time_nbody"] == pytest.approx([0.3] * 7)


@pytest.mark.parametrize("settings", [{}, {"run.integrator": "forward4", "run.dt": 0.003}])
def test_a_kick_between_steps_acts_at_just_its_time(settings):
    simulation = pair(settings=settings)
    simulation.advance_to(1.2345)
    simulation.kick(0.2 * simulation.stars.velocity)
    a = 1 / (2 - 1.2**2)
    simulation.advance_to(1.2345 + np.pi * a**1.5)
    apocentre = -(2 * a - 1) * np.array([np.cos(1.2345), np.sin(1.2345), 0])
    assert np.diff(simulation.stars.position, axis=0)[0] == pytest.approx(apocentre, abs=1e-7)


def test_a_cluster_can_be_built_around_a_tight_pair(plummer_arrays):
    simulation = pair()
    simulation.advance_to(1000)
    mass, position, velocity = plummer_arrays(100)
    simulation.add(1e5 * mass, 1e3 * position, 10 * velocity)
    simulation.advance_to(1100)
    assert abs(simulation.diagnostics["energy_error"]) < 1e-5


def test_stars_that_are_added_live_and_frequent_edits_do_not_hold_them_up():
    simulation = Simulation(SCENARIOS["galaxy"] | {"cluster": PHYSICAL | {"n": 20}, "field": None})
    star, hole = simulation.add(
        [80, 10] * u.Msun, [[50, 0, 0], [0, 50, 0]], np.zeros((2, 3)), stellar_type=[1, 14]
    )
    with pytest.raises(InputError, match="follows from its evolution"):
        simulation.set_mass(3, star)
    simulation.set_mass(12, hole)
    for time in np.linspace(0.1, 6, 60):
        simulation.advance_to(time)
        simulation.kick([1, 0, 0] * u.m / u.s, hole)
    log = simulation.events
    (explosion,) = log["encounter_time_myr"][(log["kind"] == "supernova") & (log["id"] == star)]
    assert 3 < explosion < 4.5
    assert simulation.stars.mass[-1] == 12
    assert np.all(np.diff(log["logged_time_myr"]) >= 0)


@pytest.mark.filterwarnings("ignore:the virial ratio")  # The selection has parted binaries.
def test_it_starts_from_some_of_the_stars_of_a_snapshot(galactic_run):
    stars = galactic_run[-1][::7]
    started = Simulation(stars, settings={"field": {"kind": "mw2014"}}).stars
    assert started.time == stars.time
    for name in ("ids", "mass", "position", "position_low", "velocity", "component", "origin"):
        assert np.array_equal(getattr(started, name), getattr(stars, name))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.kick([1, 2]), "shape"),
        (lambda s: s.kick([np.nan, 0, 0]), "not finite"),
        (lambda s: s.kick([1e200, 0, 0]), "must be finite and within"),
        (lambda s: s.kick([1j, 0, 0]), "real numbers"),
        (lambda s: s.kick([1, 0, 0] * u.km / u.s), "not bare"),
        (lambda s: s.move("far"), "must be a number"),
        (lambda s: s.move([1, 0, 0], 0), "are both at"),
        (lambda s: s.move([1, 0, 0], [1, 1]), "unique"),
        (lambda s: s.set_mass([1, -1]), "cannot be negative"),
        (lambda s: s.remove(7), "no star has the ID 7"),
        (lambda s: s.remove([[0], [0, 1]]), "different lengths"),
        (lambda s: s.remove([True]), "mask"),
        (lambda s: s.remove([0, 1]), "at least one star"),
        (lambda s: s.add(1, [2, 0, 0], [0, 0, 0], ids=1), "IDs must be unique"),
        (lambda s: s.add(1, [[2, 0, 0], [3, 0]], [0, 0, 0]), "real numbers"),
        (lambda s: s.add(1, [0, 0, 9], [0, 0, 0], stellar_type=14), "stellar evolution"),
        (lambda s: s.add(1, [0, 0, 0], [0, 0, 0]), "centre of a field"),
        (lambda s: s.advance_to(-1), "cannot turn back"),
        (lambda s: s.advance_to(np.inf), "not finite"),
        (lambda s: s.advance_to(1e300), "limit"),
    ],
)
def test_bad_input_is_refused_and_leaves_it_as_it_was(call, message):
    field = {"field": {"kind": "point_mass", "mass": 0.1}}
    simulation, untouched = pair(settings=field), pair(settings=field)
    with pytest.raises(InputError, match=message):
        call(simulation)
    for each in (simulation, untouched):
        each.advance_to(1)
    assert bits(simulation.stars) == bits(untouched.stars)
    assert_same_events(simulation.events, untouched.events)


def test_it_raises_and_warns_as_the_command_does():
    with pytest.raises(InputError, match="cluster.n"):
        Simulation("king", settings={"cluster.n": -1})
    with pytest.raises(InputError, match="given as arrays"):
        pair(scenario="king")
    with pytest.raises(ValueError, match="read-only"):
        pair().stars.velocity[0] = 0
    with pytest.warns(RuntimeWarning, match="cannot follow close encounters"):
        rough = Simulation({"cluster": PLUMMER, "run": {"integrator": "leapfrog", "dt": 0.1}})
    with pytest.raises(kickdrift.AccuracyError, match="run.max_energy_error"):
        rough.advance_to(100)
    assert rough.time == 0
    rough.advance_to(1e-4)


def test_saving_replaces_only_its_own_files_and_only_if_asked(tmp_path):
    simulation = pair()
    for name in ("run", "stars.h5"):
        simulation.save(tmp_path / name)
        with pytest.raises(InputError, match="overwrite"):
            simulation.save(tmp_path / name)
        simulation.save(tmp_path / name, overwrite=True)
    (tmp_path / "notes.h5").write_text("mine")
    with pytest.raises(InputError, match="in the way"):
        simulation.save(tmp_path / "notes.h5", overwrite=True)
    with pytest.raises(kickdrift.MachineError, match="cannot write"):
        simulation.save(tmp_path / "nowhere" / "stars.h5")


@pytest.mark.parametrize("name", ["nested", "leapfrog"])
def test_another_thread_runs_and_interrupts_it_and_it_goes_on_with_the_same_bits(
    name, press_ctrl_c
):
    simulation = Simulation(SCENARIOS[name], threads=1)
    press_ctrl_c(after=0.1)
    with pytest.raises(KeyboardInterrupt):
        simulation.advance_to(1e7)
    straight = Simulation(SCENARIOS[name], threads=1)
    for each in (straight, simulation):
        each.advance_to(simulation.time + 0.1)
    assert bits(simulation.stars) == bits(straight.stars)


def test_threads_may_start_the_first_simulations_together():
    code = """import kickdrift, concurrent.futures as futures
start = lambda n: len(kickdrift.Simulation("plummer", {"cluster.n": n}).stars)
print(*futures.ThreadPoolExecutor(4).map(start, range(40, 44)))"""
    environment = os.environ | {"PYTHONPATH": str(Path(kickdrift.__file__).parents[1])}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed == "40 41 42 43\n"


def test_the_package_is_imported_without_the_module():
    code = "import kickdrift; print('imported'); kickdrift.Simulation('king')"
    package = str(Path(kickdrift.__file__).parents[1])
    environment = os.environ | {"PYTHONPATH": package, "KICKDRIFT_EXECUTABLE": "/bin/true"}
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )
    assert done.stdout == "imported\n"
    assert "MachineError: kickdrift's compiled module" in done.stderr


def test_a_save_that_fails_keeps_the_last_one_and_its_edits(tmp_path):
    simulation = Simulation("plummer", {"cluster.n": 16, "run.end": 0.3})
    simulation.add(0.5, [3, 0, 0], [0, 0, 0])
    folder = simulation.save(tmp_path / "saved")
    simulation.advance_to(0.2)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8000, limits[1]))
    try:
        with pytest.raises(kickdrift.MachineError):
            simulation.save(folder, overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [len(stars) for stars in kickdrift.open_run(folder)] == [17]
    assert len(kickdrift.resume(folder, quiet=True)[-1]) == 17

    assert kickdrift.open_run(simulation.save(folder, overwrite=True)).times.tolist() == [0.2]
    (folder / "snapshot_00000.hdf5").unlink()
    with pytest.raises(InputError, match="lacks the edits"):
        kickdrift.resume(folder, quiet=True)


def test_events_that_are_read_as_they_come_are_those_of_the_log(tmp_path):
    simulation = Simulation("kepler")
    first = simulation.events
    for _ in range(9):
        simulation.kick([1e-9, 0, 0])
        earlier = simulation.events
    simulation.add(0.1, [9, 0, 0], [0, 0, 0], ids=2**63 + 1)
    assert (len(first["kind"]), len(earlier["kind"])) == (0, 9)
    for name, column in kickdrift.open_run(simulation.save(tmp_path / "saved")).events.items():
        np.testing.assert_equal(simulation.events[name].tolist(), column.tolist())
        assert simulation.events[name].dtype == column.dtype


def test_quiet_keeps_warnings_and_a_dict_finds_its_files_here(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("tides.txt").write_text("t xx yy zz xy xz yz\n0 1 -1 -1 0 0 0\n10 1 -1 -1 0 0 0\n")
    scenario = {"cluster": PLUMMER, "field": [{"kind": "tidal_tensor", "path": "tides.txt"}]}
    kickdrift.run(scenario | {"run": {"end": 0, "integrator": "leapfrog"}}, "run", quiet=True)
    (line,) = capsys.readouterr().err.splitlines()
    assert "warning: leapfrog cannot follow close encounters" in line


def test_a_kick_that_unbinds_a_tight_binary_far_from_the_origin_keeps_the_energy():
    """The pair holds ten million times the third star's energy, and has drifted to x = 8."""
    speed = np.sqrt(2e6) / 2
    simulation = Simulation(
        mass=[1, 1, 1],
        position=[[5e-7, 0, 0], [-5e-7, 0, 0], [10, 0, 0]],
        velocity=[[0, speed, 0], [0, -speed, 0], [0, 0.5, 0]],
        units="nbody",
    )
    simulation.advance_to(50)
    simulation.kick(-2 * np.diff(simulation.stars.velocity[:2], axis=0)[0], ids=0)
    simulation.advance_to(55)
    assert abs(simulation.energy_error) < 1e-6


def test_stars_that_are_born_leaving_each_other_have_had_no_encounter():
    ejections = 0
    for seed in range(12):
        random = np.random.default_rng(seed)
        position, velocity = random.normal(size=(2, 12, 3))
        mass = random.uniform(0.1, 1, 12)
        simulation = Simulation(mass=mass, position=position, velocity=velocity, units="nbody")
        simulation.advance_to(5)
        assert np.all(simulation.events["time_nbody"] >= 0)
        ejections += np.count_nonzero(simulation.events["kind"] == "ejection")
    assert ejections > 0
