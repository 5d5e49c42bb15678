"""Stars that evolve, as the package loads, measures and draws them."""

from pathlib import Path

import h5py
import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

import kickdrift
from kickdrift import StellarType, plot
from kickdrift.plot._colours import true_colours

matplotlib.use("agg")

PHYSICAL = "Msun,pc,km/s"
AU = 1 / 206264.806
G = 4.300917e-3


@pytest.fixture(scope="module")
def aged_run(with_executable, tmp_path_factory):
    scenario = {
        "cluster": {
            "model": "plummer",
            "n": 80,
            "half_mass_radius": "10 pc",
            "imf": {"kind": "power_law", "slope": 1, "min": "0.5 Msun", "max": "60 Msun"},
            "binaries": {
                "fraction": 0.8,
                "min_semi_major_axis": "5 Rsun",
                "max_semi_major_axis": "3 au",
            },
        },
        "stellar_evolution": {"kick_sigma": 0, "black_hole_spin": 0.3},
        "run": {"end": "30 Myr"},
    }
    return kickdrift.run(scenario, tmp_path_factory.mktemp("aged") / "run", threads=1)


@pytest.fixture
def ax():
    return Figure().subplots()


def test_snapshots_say_what_each_star_is(aged_run):
    first, last = aged_run[0], aged_run[-1]
    assert set(first.stellar_type_name) == {"low_mass_main_sequence", "main_sequence"}
    np.testing.assert_array_equal(first.initial_mass, first.mass)
    assert last.initial_mass.sum() == pytest.approx(first.mass.sum())
    stefan = last.stellar_radius**2 * (last.temperature / 5772) ** 4
    np.testing.assert_allclose(last.luminosity, stefan)
    holes = last[last.stellar_type == StellarType.BLACK_HOLE]
    assert len(holes) == aged_run.diagnostics["black_hole_count"][-1] > 0
    assert set(holes.stellar_type_name) == {"black_hole"}
    assert np.median(np.linalg.norm(holes.spin, axis=1)) == pytest.approx(0.3)


def test_the_names_of_the_types_are_the_files(aged_run):
    with h5py.File(aged_run.path / "snapshot_00000.hdf5") as file:
        names = file["Run/StellarTypeNames"].asstr()[:]
    assert list(names) == [each.name.lower() for each in StellarType]


def test_tables_surveys_and_bodies_have_the_stars_light(aged_run):
    stars = aged_run[-1]
    assert stars.to_pandas()["luminosity"].tolist() == stars.luminosity.tolist()
    assert stars.to_astropy()["stellar_radius"].unit == "solRad"
    assert kickdrift.as_bodies(stars).luminosity.sum() == pytest.approx(stars.luminosity.sum())
    brightest = kickdrift.observe(stars, distance=1e6, resolution=0).magnitude.min()
    assert brightest == pytest.approx(29.74 - 2.5 * np.log10(stars.luminosity.max()), abs=1e-3)


@pytest.mark.parametrize(
    ("m1", "m2", "a", "e", "myr"),
    [(10, 10, 0.01, 0, 1.60571), (30, 20, 0.1, 0.7, 101.152), (30, 20, 1, 0.99, 17.8615)],
)
def test_binaries_have_peters_merger_time(snapshot_of, m1, m2, a, e, myr):
    position = [[0, 0, 0], [a * AU * (1 + e), 0, 0]]
    velocity = [[0, 0, 0], [0, np.sqrt(G * (m1 + m2) / (a * AU) * (1 - e) / (1 + e)), 0]]
    found = kickdrift.find_binaries(snapshot_of([m1, m2], position, velocity, PHYSICAL))
    assert found.merger_time == pytest.approx([myr], rel=1e-5)
    assert found.pericentre == pytest.approx([a * AU * (1 - e)], rel=1e-5)


def test_written_stars_may_be_remnants(with_executable, tmp_path):
    def write(**options):
        place, rest = np.eye(3), np.zeros((3, 3))
        path = tmp_path / "mine.hdf5"
        return kickdrift.write_snapshot(path, [30, 1.4, 30], place, rest, units=PHYSICAL, **options)

    with pytest.raises(kickdrift.InputError, match=r"stellar_type\[1\]"):
        write(stellar_type=[1, 16, 1])
    with pytest.raises(kickdrift.InputError, match="longer than 1"):
        write(spin=np.ones((3, 3)))
    path = write(stellar_type=[StellarType.BLACK_HOLE, 13, 1], spin=np.diag([0.7, 0, 0]))
    scenario = {"cluster": {"model": "file", "path": path}, "stellar_evolution": {}}
    last = kickdrift.run(scenario | {"run": {"end": "0.1 Myr"}}, tmp_path / "run")[-1]
    assert last.stellar_type.tolist() == [14, 13, 1]
    assert last.spin[0].tolist() == [0.7, 0, 0]
    assert last.mass[0] == 30 > last.mass[2]


def test_colours_are_those_of_black_bodies():
    """The CIE's illuminant A, 2856 K, has x = 0.4476 and y = 0.4074. sRGB's white is 6504 K."""
    lamp, white, hot = true_colours(np.array([2856, 6504, 30000]))
    assert lamp == pytest.approx([1, 0.70, 0.39], abs=0.02)
    assert white.min() > 0.96
    assert hot[0] < hot[1] < hot[2]


def test_the_cluster_is_in_true_colours_with_rings_for_what_is_dark(aged_run, ax):
    stars = aged_run[-1]
    plot.cluster(stars, ax)
    brightest = stars.temperature[[stars.luminosity.argmax()]]
    np.testing.assert_allclose(ax.collections[0].get_facecolors()[-1:, :3], true_colours(brightest))
    assert ax.get_legend().get_texts()[0].get_text() == "black holes"
    assert len(ax.collections[1].get_offsets()) == np.count_nonzero(stars.stellar_type == 14)


def test_the_hr_diagram_has_the_hot_stars_on_the_left(aged_run, galactic_run, ax):
    stars = aged_run[0]
    plot.hr_diagram(stars, ax, style="light")
    expected = np.column_stack([stars.temperature, stars.luminosity])
    np.testing.assert_array_equal(ax.collections[0].get_offsets(), expected)
    assert ax.xaxis_inverted()
    with pytest.raises(kickdrift.InputError, match="stellar_evolution"):
        plot.hr_diagram(galactic_run[0], ax)


def test_the_history_of_mergers_has_a_mark_for_each_star_that_has_gone(aged_run, galactic_run, ax):
    plot.mergers(aged_run, ax)
    marks = sum(len(line.get_xdata()) for line in ax.lines if line.get_linestyle() == "None")
    marks -= aged_run.mergers["ejected"].sum()  # Those have rings too.
    assert marks == len(aged_run[0]) - len(aged_run[-1]) > 0
    titles = [each.get_ylabel() for each in plot.summary(aged_run).axes]
    assert ax.get_ylabel() in titles
    with pytest.raises(kickdrift.InputError, match="cannot merge"):
        plot.mergers(galactic_run, ax)


@pytest.fixture
def giants(with_executable):
    imf = {"kind": "salpeter", "min": "2 Msun", "max": "6 Msun"}
    cluster = {"model": "plummer", "n": 100, "half_mass_radius": "20 pc", "imf": imf}
    evolution = {"age": "300 Myr", "metallicity": 0.004}
    return kickdrift.Simulation({"cluster": cluster, "stellar_evolution": evolution})


def test_a_snapshots_stars_go_on_as_they_were(giants):
    picked = giants.stars[::2]
    assert 4 in picked.stellar_type
    again = kickdrift.Simulation(picked, settings={"stellar_evolution": {}})
    assert "metallicity = 0.004" in again.stars.scenario
    for simulation in (giants, again):
        simulation.advance_to(60)
    for name in ("stellar_type", "mass", "luminosity", "rotation_period", "initial_mass"):
        expected = getattr(giants.stars[::2], name)
        assert getattr(again.stars, name) == pytest.approx(expected, rel=0.02), name
    assert again.stars.turn_off_mass == pytest.approx(giants.stars.turn_off_mass)


def test_types_come_back_from_other_libraries_tables(giants, tmp_path):
    stars = giants.stars
    path = kickdrift.import_stars(stars.to_astropy(), tmp_path / "table.hdf5")
    again = kickdrift.Simulation(kickdrift.load(path), settings={"stellar_evolution": {}})
    assert np.array_equal(again.stars.stellar_type, stars.stellar_type)
    table = Path(__file__).parents[1] / "samples/stellar/types-dropped.ecsv"
    imported = kickdrift.load(kickdrift.import_stars(table, tmp_path / "ecsv.hdf5"))
    assert imported.stellar_type[:4].tolist() == [14, 14, 13, 11]


def test_the_kinds_that_papers_count_are_named(with_executable):
    simulation = kickdrift.Simulation(
        {"stellar_evolution": {"age": "2 Gyr"}},
        mass=[1],
        position=[[0, 0, 0]],
        velocity=[[0, 0, 0]],
        units="Msun,pc,km/s",
    )
    rsun = 2.2546e-8
    pairs = [
        (1.4, 13, 0.6, 1, 1.9),
        (0.9, 11, 0.4, 1, 1.5),
        (0.6, 11, 0.5, 11, 50),
        (10, 14, 1.4, 13, 99),
    ]
    for k, (mass, kind, other, other_kind, a) in enumerate(pairs, 1):
        first = simulation.add(mass, [1e3 * k, 0, 0], [0, 0, 0], stellar_type=kind)
        simulation.add(other, a=a * rsun, primary=first, stellar_type=other_kind)
    simulation.add(1.9, [0, 1e3, 0], [0, 0, 0])
    simulation.advance_to(900)
    kinds = kickdrift.find_kinds(simulation.stars)
    assert simulation.stars.turn_off_mass == pytest.approx(1.48, abs=0.03)  # Hurley et al. (2000).
    assert kinds.blue_stragglers.tolist() == [9]
    assert kinds.x_ray_binaries.tolist() == [[1, 2]]
    assert kinds.cataclysmic_variables.tolist() == [[3, 4]]
    assert kinds.double_white_dwarfs.tolist() == [[5, 6]]
    assert kinds.double_compact_objects.tolist() == [[7, 8]]


@pytest.mark.parametrize("ending", ["kick", "removal", "escape", "collision"])
def test_a_transfer_that_is_broken_off_has_an_end_in_the_log(with_executable, ending):
    simulation = kickdrift.Simulation(
        {"stellar_evolution": {}, "escapers": {"remove_beyond": "900 pc"}},
        mass=[1.4],
        position=[[0, 0, 0]],
        velocity=[[0, 0, 0]],
        stellar_type=["oxygen white dwarf"],
        units="Msun,pc,km/s",
    )
    simulation.add(0.4, a=1.3 * 2.2546e-8)
    simulation.advance_to(5)
    stars = simulation.stars
    assert stars.mass_transfer_rate[1] < 0
    if ending == "kick":
        simulation.kick([0, 0, 900], [1])
    elif ending == "removal":
        simulation.remove(0)
    elif ending == "escape":
        others = np.random.default_rng(1).normal(size=(2, 20, 3))
        simulation.add(1, 1e4 + others[0], 0.1 * others[1])
    else:
        simulation.kick(stars.velocity[0] - stars.velocity[1], [1])
    simulation.advance_to(20)
    log = simulation.events
    assert list(log["kind"][np.char.startswith(log["kind"], "mass_transfer")]) == [
        "mass_transfer",
        "mass_transfer_end",
    ]
    (row,) = np.flatnonzero(log["kind"] == "mass_transfer_end")
    assert log["mass_after"][row] == pytest.approx(stars.mass[1], rel=0.02)
    assert ending == "kick" or 0 not in simulation.stars.ids or 1 not in simulation.stars.ids
