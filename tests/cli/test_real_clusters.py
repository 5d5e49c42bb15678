"""Clusters by their names, and their arrival at the observed place."""

import csv
import re
from pathlib import Path

import astropy.units as u
import numpy as np
import pytest
from astropy.coordinates import Galactocentric, SkyCoord
from command import assert_same_run, bits, diagnostics, sets, snapshots, write
from galpy.orbit import Orbit

import kickdrift

BUILT_IN = Path(__file__).parents[2] / "data/clusters.csv"
SMALL = ["cluster.n=120", "cluster.half_mass_radius=1.5 pc", "cluster.orbit.rewind=40 Myr"]
SOFT = ["cluster.n=100", "run.dt=0.25 Myr", "cluster.orbit.rewind=1 Gyr", "output=default"]
BAR = "{kind='bar',radius='3.5 kpc',pattern_speed='40 km/s/kpc'}"

# Made-up clusters in the two layouts.
HUNT = """\
"Name","ID","AllNames","RA_ICRS","DE_ICRS","pmRA","pmDE","dist50","RV","logAge50","AV50","r50Jpc"
"Alpha_1",1,"Alpha_1,M_110,Twin",10.5,-20.25,1.5,-2.5,800.5,12.5,8.0,0.4,2.5
"Beta_22",2,"Beta_22,Twin",11.5,-21.25,1.5,-2.5,900.5,"nan",7.0,0.1,2.5
"""
VIZIER = """\
#Title: clusters

Name\tAllNames\tRA_ICRS\tDE_ICRS\tpmRA\tpmDE\tdist50\tRV\tlogAge50\tAV50
 \t \tdeg\tdeg\tmas/yr\tmas/yr\tpc\tkm/s\t[yr]\tmag
-------\t---\t---\t---\t---\t---\t---\t---\t---\t---
Alpha_1   \tAlpha_1,M_110\t 10.5\t-20.25\t1.5\t-2.5\t800.5\t12.5\t8.0\t0.4
"""
LOCAL_VOLUME = """\
key;ra;dec;name;vlos_systemic;pmra;pmdec;age;distance;metallicity
messier_0110;10,5;-20,25;Alpha 1;12,5;1,5;-2,5;0,1;0,8005;-1
"""


def stored(cli, *settings, scenario="pleiades"):
    cli("init", scenario, *sets("cluster.n=20", *settings), "-o", "stars.hdf5", "--overwrite")
    text = kickdrift.load("stars.hdf5").scenario
    return {key: value.strip('"') for key, value in re.findall(r"^(\w+) = (.*)", text, re.M)}


def as_observed(keys):
    names = ("ra", "dec", "distance", "pm_ra_cosdec", "pm_dec", "radial_velocity")
    return SkyCoord(**{name: u.Quantity(keys[name]) for name in names})


def miss(stars):
    """Of the centre from the scenario's place on the sky, by astropy, in pc and km/s."""
    keys = dict(re.findall(r'^(\w+) = "(.*)"', stars.scenario.partition("[sun]")[0], re.M))
    frame = Galactocentric(
        galcen_distance=np.hypot(8000, 20.8) * u.pc,
        z_sun=20.8 * u.pc,
        galcen_v_sun=[11.1, 232.24, 7.25] * u.km / u.s,
    )
    seen, stars = as_observed(keys).transform_to(frame), stars.galactocentric()
    return (
        np.linalg.norm(stars.centre - seen.cartesian.xyz.to_value("pc")),
        np.linalg.norm(stars.centre_velocity - seen.velocity.d_xyz.to_value("km/s")),
    )


@pytest.mark.parametrize(
    ("scenario", "settings"),
    [
        ("pleiades", [*SMALL, "stellar_evolution.age=0"]),
        ("pal5", [*SOFT, f"field[1]={BAR}"]),
        ("pal5", [*SOFT, "gravity.dynamical_friction=true", "cluster.half_mass_radius=25 pc"]),
    ],
)
def test_a_rewound_cluster_arrives_and_says_by_what_correction(cli, scenario, settings):
    done = cli.run(scenario, *settings)
    run = kickdrift.open_run("out")
    assert max(miss(run[-1])) < 0.01
    kicks = run.events["speed"][run.events["kind"] == "steering"]
    assert re.search(rf"by {len(kicks)} kicks? of {np.sqrt(np.mean(kicks**2)):.2g} km", done.stdout)
    rows = diagnostics()
    assert 0 < rows["orbit_offset"][-1] < 3 * rows["bound_half_mass_radius"][-1]  # The last move.
    assert abs(rows["energy_error"][-1] - rows["energy_error"][-2]) < 1e-4


def test_steering_leaves_the_stars_motions_among_themselves_alone(cli):
    """In a harmonic field the tide is the same everywhere. The run is too short for chaos."""
    settings = [
        *SOFT,
        "field[0]={kind='harmonic',omega='2 km/s/kpc'}",
        "gravity={softening='20 pc'}",
    ]
    settings += ["cluster.orbit.rewind=200 Myr"]
    cli.run("pal5", *settings)
    cli.run("pal5", *settings, "cluster.orbit.arrive=false", output="free")
    steered, free = kickdrift.open_run("out")[-2], kickdrift.open_run("free")[-2]
    assert np.linalg.norm(steered.origin - free.origin) > 0.1
    assert "steering" not in kickdrift.open_run("free").events["kind"]
    assert np.abs(steered.position - free.position).max() < 1e-6


def test_the_arrival_depends_on_no_stop_and_no_cadence(cli):
    settings = [*SOFT, "gravity.dynamical_friction=true", "output.snapshot_every=200 Myr"]
    settings += ["output.diagnostics_every=50 Myr", "cluster.orbit.rewind=400 Myr"]
    cli.run("pal5", *settings)
    cli.run("pal5", *settings, "run.end=-200 Myr", output="halves")
    cli("resume", "halves", "--set=run.end=0")
    assert_same_run("out", "halves")
    cli.run("pal5", *settings, "output={diagnostics_every='17 Myr'}", output="other")
    assert bits(snapshots("other")[-1]) == bits(snapshots()[-1])


def test_a_cluster_that_has_dissolved_is_not_moved(cli):
    done = cli.run("pal5", *SOFT, "cluster.virial_ratio=50")
    assert "No cluster is left at time 0" in done.stdout


def test_a_name_fills_in_the_orbit_the_age_and_the_metallicity(cli):
    keys = stored(cli, "cluster.like=m44")
    assert [keys[name] for name in ("distance", "rewind", "kind")] == [
        "183.49 pc",
        "631 Myr",
        "mw2014",
    ]
    assert float(keys["metallicity"]) == pytest.approx(0.02 * 10**0.16, 1e-4)
    keys = stored(cli, "cluster.orbit.rewind=12 Myr", "cluster.orbit.distance=130 pc")
    assert [keys[name] for name in ("distance", "age")] == ["130 pc", "100 Myr"]
    assert "metallicity" not in stored(cli, "cluster.imf=default", "cluster.total_mass=9 Msun")
    whole = stored(cli, "cluster.like=Hyades", "stellar_evolution=default", scenario="hyades")
    assert "metallicity" not in whole


@pytest.mark.parametrize(
    ("field", "kinds"),
    [
        (BAR, ["bar", "mw2014"]),
        ("{kind='logarithmic',circular_velocity='230 km/s'}", ["logarithmic"]),
    ],
)
def test_a_name_brings_the_milky_way_unless_the_scenario_has_a_galaxy(cli, field, kinds):
    stored(cli, f"field[0]={field}", "cluster.orbit.rewind=1 Myr")
    assert re.findall(r'field]]\nkind = "(\w+)"', kickdrift.load("stars.hdf5").scenario) == kinds


def test_every_built_in_name_is_known_and_the_globular_ones_are_where_galpy_has_them(cli):
    rows = list(
        csv.DictReader(line for line in BUILT_IN.read_text().splitlines() if line[0] != "#")
    )
    assert len(rows) >= 24
    for row in rows:
        ours = as_observed(stored(cli, f"cluster.like={row['name']}", "cluster.orbit.rewind=0"))
        if row["half_light_radius"]:
            name = (row["other_names"] or row["name"]).partition(",")[0].replace("Palomar", "Pal")
            theirs = Orbit.from_name(name)
            assert [ours.ra.deg, ours.dec.deg] == pytest.approx(
                [theirs.ra(), theirs.dec()], abs=0.02
            )
            assert ours.distance.kpc == pytest.approx(theirs.dist(), 0.02)
            assert ours.pm_dec.value == pytest.approx(theirs.pmdec(), abs=0.1)
            assert ours.radial_velocity.value == pytest.approx(theirs.vlos(), abs=2)


@pytest.mark.parametrize("text", [HUNT, VIZIER, LOCAL_VOLUME])
@pytest.mark.parametrize("name", ["alpha1", "M 110"])
def test_a_catalogue_is_read_in_either_layout(cli, text, name):
    keys = stored(cli, f"cluster.like={name}", f"cluster.catalogue={write('clusters.csv', text)}")
    found = [
        keys[name] for name in ("ra", "dec", "distance", "pm_dec", "radial_velocity", "rewind")
    ]
    assert found == ["10.5 deg", "-20.25 deg", "800.5 pc", "-2.5 mas/yr", "12.5 km/s", "100 Myr"]
    assert float(keys["metallicity"]) == (0.002 if text == LOCAL_VOLUME else 0.02)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["cluster.like=Plejades"], "the nearest are Pleiades, Hyades, "),
        (["cluster.like=Beta 2", "cluster.catalogue=hunt.csv"], "the nearest are Beta_22"),
        (["cluster.like=Twin", "cluster.catalogue=hunt.csv"], "both Alpha_1 and Beta_22"),
        (["cluster.like=Beta 22", "cluster.catalogue=hunt.csv"], "radial_velocity is missing"),
        (["cluster.like=Alpha 1", "cluster.catalogue=bad.csv"], 'bad.csv:2: dist50 is "far"'),
        (["cluster.catalogue=stars.txt"], "stars.txt has no header"),
        (["cluster.orbit={ra=200,dec=0}"], "cluster.like names Pleiades"),
        (["cluster.orbit.position=[0,0,0]"], "cluster.like gives the orbit too"),
    ],
)
def test_a_name_that_cannot_be_used_is_refused_with_its_cause(cli, settings, words):
    write("hunt.csv", HUNT)
    write("bad.csv", HUNT.replace("800.5", "far"))
    write("stars.txt", "1 0 0 0 0 0 0\n")
    assert words in cli.error("run", "pleiades", *sets(*settings))
