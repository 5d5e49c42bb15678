"""Tabulated and named galaxies, held to galpy, gala, Agama and closed forms."""

import shutil
from pathlib import Path

import astropy.units as u
import h5py
import numpy as np
import pytest
from command import assert_same_run, diagnostics, sets, write
from test_changing_fields import DISC_ORBIT, galpy_orbit, listed

import kickdrift
from kickdrift import _toml
from kickdrift._potentials import field_at

pytestmark = pytest.mark.filterwarnings("ignore:::galpy")

SAMPLES = Path(__file__).parents[1] / "samples" / "fields"
AGAMA_UNITS = {"length_unit": "kpc", "velocity_unit": "km/s"}
STAR = listed([[1, 0, 0, 0, 0, 0, 0]], orbit=DISC_ORBIT)
START = np.array([-7000, 1000, 50]), np.array([9, 205, 8])


def errors(found, true):
    return np.linalg.norm(found - true, axis=1) / np.linalg.norm(true, axis=1)


def lopsided(position):
    """A Plummer sphere that is off centre, in kpc and km/s."""
    return -4e5 / np.sqrt(np.sum((position - [0.3, -0.2, 0.1]) ** 2, axis=1) + 9)


@pytest.fixture(scope="module")
def triaxial(kickdrift_executable, tmp_path_factory):
    from galpy import potential

    halo = potential.LogarithmicHaloPotential(normalize=0.4, core=0.5, b=0.9, q=0.8)
    galaxy = potential.MWPotential2014[1] + halo
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KICKDRIFT_EXECUTABLE", str(kickdrift_executable))
        return galaxy, kickdrift.tabulate_potential(galaxy, tmp_path_factory.mktemp("t") / "t.hdf5")


def test_an_orbit_in_a_triaxial_table_is_galpys_and_so_is_one_as_it_turns(evolve, triaxial):
    from galpy.potential import SolidBodyRotationWrapperPotential

    galaxy, table = triaxial
    assert table.largest_error < 1e-4 and table.median_error < 1e-6 and table.shape[0] > 2
    field = {"kind": "table", "path": table.path}
    turned = SolidBodyRotationWrapperPotential(pot=galaxy, omega=30 * 8 / 220, pa=np.radians(20))
    for keys, potential in (({}, galaxy), ({"pattern_speed": "30 km/s/kpc", "angle": 20}, turned)):
        run = evolve(cluster=STAR, field=field | keys, run={"end": "400 Myr"})
        end = run[-1].galactocentric().position[0]
        assert np.linalg.norm(end - galpy_orbit(*START, potential, 400)) < 0.05
        assert np.abs(run.diagnostics["energy_error"]).max() < 1e-7


def test_a_table_gives_the_tide_and_the_friction_of_its_galaxy(cli, evolve):
    from galpy.potential import MWPotential2014

    table = kickdrift.tabulate_potential(MWPotential2014, "mw.hdf5")
    faster = kickdrift.tabulate_potential(MWPotential2014, "b.hdf5", units="8 kpc,240 km/s")
    stars = evolve(cluster=STAR, field={"kind": "table", "path": faster.path}, run={"end": 0})[0]
    assert stars.sun_velocity[1] == pytest.approx(252.24)
    cluster = listed([[1e7, 0, 0, 0, 0, 0, 0]], orbit=DISC_ORBIT | {"rewind": "30 Myr"})
    exact, tabulated = (
        evolve(cluster=cluster, field=field, gravity={"dynamical_friction": True}, run={"end": 0})
        for field in ({"kind": "mw2014"}, {"kind": "table", "path": table.path})
    )
    for column in ("jacobi_radius", "origin_x", "exchanged_energy"):
        assert tabulated.diagnostics[column] == pytest.approx(exact.diagnostics[column], rel=1e-4)


def test_a_function_with_no_symmetry_is_tabulated_and_continued_as_a_point_mass(cli):
    table = kickdrift.tabulate_potential(
        lopsided, "t.hdf5", units="kpc,km/s", radii=(1, 10) * u.kpc, outer_radius=30 * u.kpc
    )
    field = [{"kind": "table", "path": table.path}]
    places = np.array([[0, 0, 2], [0, 0, -2], [3, -4, 0], [-1, 2, -6], [20, 9, 3], [400, 0, 300.0]])
    offset = places - [0.3, -0.2, 0.1]
    true = -400 * offset / (np.sum(offset**2, axis=1, keepdims=True) + 9) ** 1.5
    found = errors(field_at(field, 1000 * places)[1], true)
    assert found[:-1].max() < 1e-5 and found[-1] < 0.02

    # The force is the potential's gradient on the way through the blend too.
    ray = np.linspace(2e4, 7e4, 501)[:, None] * [0.6, 0, 0.8]
    potential, pull = field_at(field, ray)
    slope = (potential[2:] - potential[:-2]) / 200
    np.testing.assert_allclose(-slope, pull[1:-1] @ [0.6, 0, 0.8], rtol=1e-4)


def test_what_cannot_be_tabulated_is_named_and_a_rough_table_is_warned_of(cli):
    small = {"units": "nbody", "radii": (1, 2), "outer_radius": 2}
    for potential, options, words in [
        (lopsided, {}, "does not say its units"),
        (lopsided, {"units": "kpc,Myr"}, "a length and a velocity"),
        ("mw2014", {}, "must be one of galpy, gala or Agama"),
        (lambda position: position, small, "one potential for each row"),
        (lambda position: np.log(3 - position[:, 0]), small, "not finite at"),
        (lopsided, small | {"radii": (2, 1)}, "radii must be"),
        (lopsided, {"units": "kpc,km/s", "radii": (0.5, 100)}, "radii needs a unit"),
        (lopsided, {"units": "kpc,km/s", "outer_radius": 200}, "outer_radius needs a unit"),
        (lambda place: -lopsided(place), small, "repels everywhere"),
    ]:
        with pytest.raises(kickdrift.InputError, match=words):
            kickdrift.tabulate_potential(potential, "t.hdf5", **options)
    assert not Path("t.hdf5").exists()
    with pytest.warns(RuntimeWarning, match="not smooth"):
        kickdrift.tabulate_potential(
            lambda at: np.abs(np.hypot(*at.T[:2]) - 1.5), "t.hdf5", **small
        )
    with pytest.raises(kickdrift.InputError, match="overwrite=True"):
        kickdrift.tabulate_potential(lopsided, "t.hdf5", **small)


def test_an_export_of_agama_pulls_as_it_does_there(cli):
    places, true = np.hsplit(np.loadtxt(SAMPLES / "agama-forces.txt"), 2)
    field = {"kind": "table", "path": SAMPLES / "agama.ini"} | AGAMA_UNITS
    found = errors(1000 * field_at([field], 1000 * places)[1], true)
    assert found.max() < 1e-3 and np.median(found) < 1e-5


def test_the_named_galaxies_have_their_libraries_forces_and_their_own_suns(evolve):
    places = [[-8000, 1000, 30], [600, 0, -200], [2e4, -3e4, 4e4]]
    # From galpy 1.12.1 and gala 1.11.0, in (km/s)^2 / pc.
    galpy = [
        [6.69197536, -0.83649692, -0.18766762],
        [-28.99881318, 0, 21.91211448],
        [-0.2968385, 0.44525775, -0.59646499],
    ]
    gala = [
        [6.47994851, -0.80999356, -0.21644582],
        [-31.47268103, 0, 23.58393787],
        [-0.25027102, 0.37540653, -0.50271826],
    ]
    for kind, true, sun in (
        ("mcmillan17", galpy, [-8210, 245.34]),
        ("mw2022", gala, [-8121.97, 245.6]),
    ):
        assert errors(field_at([{"kind": kind}], places)[1], true).max() < 1e-5
        stars = evolve(cluster=STAR, field={"kind": kind}, run={"end": 0})[0]
        assert [stars.sun[0], stars.sun_velocity[1]] == pytest.approx(sun, abs=0.01)


def test_a_run_goes_on_from_its_own_copies_when_the_files_have_moved(each_backend):
    cli = each_backend
    shutil.copy(SAMPLES / "agama.ini", "galaxy.ini")
    write("path.txt", "\n".join(f"{t} {-6.9 + t / 50} {1 + t / 5} 0.05" for t in (0, 0.3, 1)))
    cloud = {"kind": "plummer", "mass": "1e5 Msun", "scale_radius": "10 pc"}
    cloud |= {"trajectory": "path.txt", "time_unit": "Myr", "length_unit": "kpc"}
    scenario = {
        "cluster": {"model": "plummer", "n": 20, "total_mass": "200 Msun", "orbit": DISC_ORBIT}
        | {"half_mass_radius": "1 pc"},
        "field": [{"kind": "table", "path": "galaxy.ini"} | AGAMA_UNITS, cloud],
        "output": {"snapshot_every": "0.25 Myr", "diagnostics_every": "0.25 Myr"},
    }
    write("a.toml", _toml.document(scenario))
    cli.run("a.toml", "run.end=0.5 Myr")
    assert np.abs(diagnostics()["energy_error"]).max() < 1e-5
    cli.run("a.toml", "run.end=0.25 Myr", output="first")
    Path("galaxy.ini").unlink()
    write("path.txt", "0 1 1 1\n9 2 2 2")
    Path("first").rename("again")
    cli("resume", "again", *sets("run.end=0.5 Myr"))
    assert_same_run("out", "again")
    cli("resume", "out", "--from", "out/snapshot_00001.hdf5", "-o", "branch")
    assert "external field" not in cli("info", "branch").stderr
    changed = sets(f"field[0].path={SAMPLES / 'agama-forces.txt'}")
    assert "agama-forces.txt is neither" in cli.error("run", "out/scenario.toml", *changed)


def test_damaged_tables_and_keys_that_conflict_are_refused_by_name(cli, triaxial):
    def refusal(**keys):
        with pytest.raises(kickdrift.InputError) as caught:
            field_at([{"kind": "table"} | keys], [[1, 0, 0]])
        return str(caught.value)

    whole = triaxial[1].path.read_bytes()
    Path("cut.hdf5").write_bytes(whole[: len(whole) // 2])
    Path("flipped.hdf5").write_bytes(whole[:-9000] + bytes([whole[-9000] ^ 1]) + whole[-8999:])
    for name in ("cut.hdf5", "flipped.hdf5"):
        assert f"{name} is a damaged table" in refusal(path=name)
    with h5py.File(shutil.copy(triaxial[1].path, "bare.hdf5"), "r+") as file:
        file.attrs["PhysicalUnits"] = 0
    assert "the table has no physical units" in refusal(path="bare.hdf5")
    assert "states its own units" in refusal(path=triaxial[1].path, length_unit="pc")
    assert "has changed" in refusal(path=triaxial[1].path, checksum=7)

    export = (SAMPLES / "agama.ini").read_text()
    assert "length_unit is missing" in refusal(path=SAMPLES / "agama.ini")
    wrong = {"length_unit": "kpc", "velocity_unit": "Myr"}
    assert "must be a velocity" in refusal(path=SAMPLES / "agama.ini", **wrong)
    for text, words in [
        (export[: export.rindex("\n", 0, -1)], "before their sizes say"),
        (export.replace("gridSizeR=12", "gridSizeR=11"), "expected the line #dPhi/dr"),
        (export.replace("lmax=2", "lmax=3"), "has 10 values and not 17"),
        (export.replace("lmax=2", "lmax=2\ncenter=1,0,0"), '"center=1,0,0" is not read'),
        (export + "\n[Potential2]\ntype=DiskAnsatz\n", "tabulate_potential"),
    ]:
        assert words in refusal(path=write("a.ini", text), **AGAMA_UNITS)
