"""Stars that start at an age, or with a type."""

from pathlib import Path

import numpy as np
import pytest
from command import diagnostics, last_stars, sets, snapshots, stars, write
from orbits import AU, G, binary, events, given

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.mark.parametrize(
    ("name", "age"),
    [("age-skips-envelope", 100), ("age-without-waves", 10000), ("black-hole-pair", 400)],
)
def test_an_age_gives_what_a_run_from_birth_gives(cli, name, age):
    scenario = SAMPLES / f"stellar/{name}.toml"
    cli.run(scenario, "stellar_evolution.age=0", f"run.end={age} Myr")
    cli("init", scenario, "-o", "aged.hdf5", *sets(f"stellar_evolution.age={age} Myr"))
    aged, last = stars("aged.hdf5"), last_stars()
    assert len(aged["Masses"]) == 1
    assert aged["StellarType"] == last["StellarType"]
    assert aged["Masses"] == pytest.approx(last["Masses"], rel=0.01)


def test_a_binary_that_a_supernova_breaks_is_left_apart_and_nearly_at_rest(cli):
    scenario = given(binary(12, 1, 3000 * AU))
    cli("init", scenario, "-o", "aged.hdf5", *sets("stellar_evolution.age=100 Myr"))
    aged = stars("aged.hdf5")
    assert aged["StellarType"].tolist() == [13, 1]
    apart, speed = (np.linalg.norm(np.diff(aged[k], axis=0)) for k in ("Coordinates", "Velocities"))
    assert speed**2 * apart > 2 * G * aged["Masses"].sum()
    assert np.abs(aged["Coordinates"]).max() < 0.11 and np.abs(aged["Velocities"]).max() < 1


def test_an_aged_cluster_has_the_stated_size_and_virial_ratio(cli):
    cli.run(SAMPLES / "stellar/age-segregated.toml", "run.end=0")
    row = diagnostics()
    assert (row["half_mass_radius"][0], row["virial_ratio"][0]) == pytest.approx((2, 0.5), rel=0.03)


def test_aged_clusters_keep_their_motions(cli):
    cli("init", SAMPLES / "stellar/age-two-clusters.toml", "-o", "aged.hdf5")
    aged = stars("aged.hdf5")
    for number, expected in enumerate([[0, 0, 0], [-10, 0, 0]]):
        its = aged["Component"] == number
        motion = np.average(aged["Velocities"][its], axis=0, weights=aged["Masses"][its])
        assert motion == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("kick", "least", "most"), [(265, 0, 5), (0, 95, 100)])
def test_an_aged_cluster_has_lost_the_neutron_stars_that_were_kicked(cli, kick, least, most):
    imf = "{kind='salpeter',min='10 Msun',max='14 Msun'}"
    cluster = f"{{model='plummer',n=100,half_mass_radius='1 pc',imf={imf}}}"
    settings = [f"cluster={cluster}", "cluster.component={name='dwarfs',n=50,mass='0.5 Msun'}"]
    settings += [f"stellar_evolution={{age='50 Myr',kick_sigma='{kick} km/s'}}"]
    cli("init", write("empty.toml", ""), "-o", "aged.hdf5", *sets(*settings))
    assert least <= np.count_nonzero(stars("aged.hdf5")["StellarType"] == 13) <= most


def test_a_table_keeps_its_types_on_the_way_in_and_out(cli):
    cli.run(SAMPLES / "stellar/types-dropped.toml")
    assert last_stars()["StellarType"][:5].tolist() == [14, 14, 13, 11, 0]
    assert last_stars()["Masses"][:2].tolist() == [20, 12]
    assert events("supernova") == []
    cli("convert", snapshots()[-1], "again.csv")
    cli("convert", "again.csv", "again.hdf5", "--units", "Msun,pc,km/s")
    assert np.array_equal(stars("again.hdf5")["StellarType"], last_stars()["StellarType"])


def test_petars_types_are_read(cli):
    lines = (SAMPLES / "layouts/petar-bse-galpy.txt").read_text().splitlines()
    cells = lines[1].split()
    cells[12] = "11"
    table = write("petar.txt", "\n".join([lines[0], " ".join(cells), *lines[2:]]))
    cli("convert", table, "petar.hdf5", "--units", "Msun,pc,pc/Myr")
    assert stars("petar.hdf5")["StellarType"].tolist() == [11, 1, 1, 1]


@pytest.mark.parametrize(("cell", "expected"), [("Black Hole", 14), ("3.0", 3), ("G2V", None)])
def test_a_type_is_a_name_or_a_number(cli, cell, expected):
    table = write("one.csv", f"m,x,y,z,vx,vy,vz,Stellar Type\n2,0,0,0,0,0,0,{cell}\n")
    words = ["convert", table, "one.hdf5", "--units", "Msun,pc,km/s"]
    if expected is None:
        assert "G2V" in cli.error(*words)
    else:
        cli(*words)
        assert stars("one.hdf5")["StellarType"] == expected


def test_types_that_a_run_has_no_use_for_are_not_dropped_silently(cli):
    table = SAMPLES / "stellar/types-dropped.csv"
    scenario = write("s.toml", f'cluster={{model="file",path="{table}",units="Msun,pc,km/s"}}')
    assert "plain points" in cli("init", scenario, "-o", "points.hdf5").stderr


def test_every_type_can_be_given(cli):
    masses = [0.5, 2, 2, 2, 2, 2, 2, 2, 2, 0.9, 0.3, 0.6, 1.2, 1.4, 10]
    scenario = given([[mass, 1e3 * k, 0, 0, 0, 0, 0] for k, mass in enumerate(masses)])
    types = list(range(15))
    cli.run(scenario, "stellar_evolution={}", f"cluster.stellar_type={types}", "run.end=2 Gyr")
    first = stars(snapshots()[0])
    assert (first["StellarType"].tolist(), first["Masses"].tolist()) == (types, masses)
    assert last_stars()["StellarType"][1:].min() >= 10


def test_a_component_that_is_called_a_black_hole_is_one(cli):
    cli.run(SAMPLES / "stellar/component-named-black-hole.toml")
    last = last_stars()
    assert last["Masses"][last["StellarType"] == 14].tolist() == [150]
