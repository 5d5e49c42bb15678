"""Tables that could be misread. Each sample holds the same 48 stars."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from command import last_stars, stars, write

SAMPLES = Path(__file__).parents[1] / "samples" / "files"
ROWS = np.loadtxt(SAMPLES / "one-line.txt", skiprows=1)
UNITS = "--units=Msun,pc,km/s"


def scenario(path, more=""):
    cluster = f"[cluster]\nmodel = 'file'\npath = '{path}'\nunits = 'Msun,pc,km/s'\n{more}\n"
    return write("a.toml", cluster + "[run]\nend = '0.01 Myr'\n")


def assert_same_stars(path):
    found = stars(path)
    rows = np.column_stack([found["Masses"], found["Coordinates"], found["Velocities"]])
    np.testing.assert_allclose(rows, ROWS, rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        *((name, [UNITS]) for name in ("amuse.txt", "numbered.txt", "gaia.csv", "pandas.txt")),
        ("one-line.txt", [UNITS]),
        ("amuse-si.txt", ["--units=kg,m,m/s"]),
        ("si.csv", ["--units=1000 g,100 cm,100 cm/s"]),
        ("mass-last.txt", [UNITS, "--columns=x,y,z,vx,vy,vz,m"]),
        ("journal.mrt", [UNITS, "--columns=m vx vy vz x y z"]),
    ],
)
def test_each_sample_gives_the_same_stars(cli, name, flags):
    assert cli("convert", SAMPLES / name, "a.hdf5", *flags).stderr == ""
    assert_same_stars("a.hdf5")


@pytest.mark.parametrize(
    "name", ["stars.fits", "stars.vot", "table.ipac", "amuse.hdf5", "journal.mrt"]
)
def test_formats_that_libraries_read_are_sent_to_the_importer(cli, name):
    shutil.copy(SAMPLES / name, "my stars")
    assert cli.error("info", "my stars", UNITS).endswith(
        "kickdrift import 'my stars' -o stars.hdf5"
    )


def test_a_catalogue_in_sky_coordinates_is_sent_to_the_importer(cli):
    write("sky.csv", "source_id,ra,dec,parallax,pmra,pmdec,rv,mass\n1,66,16,21,101,-28,39,1\n")
    assert cli.error("info", "sky.csv").endswith("kickdrift import sky.csv -o stars.hdf5")


@pytest.mark.parametrize("columns", ["'x y z vx vy vz m'", "['x','y','z','vx','vy','vz','mass']"])
def test_a_scenario_states_the_columns(cli, columns):
    path = SAMPLES / "mass-last.txt"
    assert "cluster.columns" in cli.error("run", scenario(path))
    cli.run(scenario(path, f"columns = {columns}"))
    assert_same_stars("out/snapshot_00000.hdf5")
    assert "only a table's" in cli.error("info", "out", "--columns=m,x,y,z,vx,vy,vz")


def test_gaias_ids_outlast_a_run_and_every_conversion(cli):
    ids = np.loadtxt(SAMPLES / "gaia.csv", "u8", delimiter=",", skiprows=1, usecols=0).tolist()
    cli.run(scenario(SAMPLES / "gaia.csv"))
    assert last_stars()["ParticleIDs"].tolist() == ids
    cli("convert", "out", "a.csv")
    cli("convert", "a.csv", "b.hdf5", UNITS)
    assert stars("b.hdf5")["ParticleIDs"].tolist() == ids
    assert set(json.loads(cli("info", "b.hdf5", "--json").stdout)["closest_pair"]["ids"]) < set(ids)


def test_ids_that_cannot_be_kept_are_never_replaced_in_silence(cli):
    text = (SAMPLES / "gaia.csv").read_text()
    write("a.csv", text.replace("3100000000000000128", "3.1E+18"))
    for arguments in (
        ["info", "a.csv", UNITS],
        ["convert", "a.csv", "a.hdf5", UNITS],
        ["init", scenario("a.csv"), "-o", "b.hdf5"],
        ["run", "a.toml"],
    ):
        assert 'not by their IDs: "3.1E+18" on line 2' in cli(*arguments).stderr


def test_info_says_when_it_cannot_read_a_snapshots_field(cli):
    cli("convert", SAMPLES / "gaia.csv", "a.hdf5", UNITS)
    assert cli("info", "a.hdf5").stderr == ""
    with h5py.File("a.hdf5", "r+") as file:
        del file["Run/Scenario"]
        file["Run/Scenario"] = np.array([b"[[field]]\nkind = 'bar'\n"])
    assert "measured without any external field" in cli("info", "a.hdf5").stderr
