"""Stars that live and die, against COSMIC, PeTar and closed forms."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from command import assert_same_run, bits, diagnostics, last_stars, sets, snapshots, stars, write
from made_up_tracks import lifetime, write_tracks
from orbits import AU, RSUN, G, binary, elements, events, given

ROOT = Path(__file__).parents[2]

CLUSTER = """
[cluster]
model = "plummer"
n = 60
half_mass_radius = "3 pc"
imf = {kind = "kroupa", min = "3 Msun", max = "80 Msun"}
binaries = {fraction = 0.7, min_semi_major_axis = "5 Rsun", max_semi_major_axis = "30 au"}
[stellar_evolution]
[run]
end = "16 Myr"
[output]
snapshot_every = "4 Myr"
diagnostics_every = "1 Myr"
"""


def reference(name):
    lines = (ROOT / "tests/samples/stellar" / name).read_text().splitlines()
    return np.genfromtxt([line for line in lines if line[0] != "#"], delimiter=",", names=True)


def at_rest(masses):
    return [[mass, 1e3 * k, 0, 0, 0, 0, 0] for k, mass in enumerate(masses)]


def test_single_stars_live_and_die_as_in_cosmic(cli):
    for star in reference("single_stars.csv"):
        mass, death = star["initial_mass"], star["remnant_time"]
        # Snapshots at half of the main sequence, and just before and after the death.
        half, end = star["ms_lifetime"] / 2, 1.01 * death
        settings = [
            f"stellar_evolution.metallicity={star['metallicity']}",
            f"run={{integrator='leapfrog',dt='{end / 8} Myr',end='{end} Myr'}}",
            f"output={{snapshot_every='{half} Myr',diagnostics_every='{0.99 * death} Myr'}}",
        ]
        cli.run(given(at_rest([mass])), *settings, flags=["--overwrite"])
        middle, last, rows = stars(snapshots()[1]), last_stars(), diagnostics()
        found = [middle[name][0] for name in ("Masses", "StellarRadius", "Luminosity")]
        expected = [star[name] for name in ("half_mass", "half_radius", "half_luminosity")]
        assert found == pytest.approx(expected, rel=0.01), mass
        remnants = sum(rows[f"{k}_count"] for k in ("white_dwarf", "neutron_star", "black_hole"))
        assert not remnants[rows["time_myr"] < 0.995 * death].any(), mass
        assert last["StellarType"] == star["remnant_type"], mass
        assert last["Masses"] == pytest.approx(star["remnant_mass"], rel=0.01), mass
        assert last["InitialMass"] == mass


def test_a_population_keeps_the_mass_that_cosmic_gives(cli):
    edges = np.geomspace(0.08, 100, 61)
    mass = np.sqrt(edges[1:] * edges[:-1])
    number = np.where(mass < 0.5, (mass / 0.5) ** -0.3, (mass / 0.5) ** -1.3)
    number /= number @ mass
    scenario = given(at_rest(mass))
    for row in reference("population.csv"):
        table = f"{{metallicity={row['metallicity']},age='{row['age_myr']} Myr'}}"
        cli("init", scenario, "-o", "aged.hdf5", "--overwrite", *sets(f"stellar_evolution={table}"))
        aged = stars("aged.hdf5")
        shares, kind = number[aged["ParticleIDs"]] * aged["Masses"], aged["StellarType"]
        masks = [kind < 15, (kind >= 10) & (kind <= 12), kind == 13, kind == 14]
        expected = [row[k] for k in ("total", "white_dwarfs", "neutron_stars", "black_holes")]
        assert [shares[mask].sum() for mask in masks] == pytest.approx(expected, abs=3e-4), row


def test_the_rapid_engine_leaves_no_black_hole_in_the_gap(cli):
    def remnants(engine):
        table = f"stellar_evolution={{age='50 Myr',supernova='{engine}'}}"
        cli("init", given(at_rest(np.linspace(10, 39, 40))), "-o", f"{engine}.h5", *sets(table))
        mass = stars(f"{engine}.h5")["Masses"]
        return np.count_nonzero((mass > 2.5) & (mass < 4.5))

    assert remnants("rapid") == 0 < remnants("delayed")


def test_a_lone_star_explodes_on_time_and_flies_off(cli):
    cli.run(given(at_rest([12])), "stellar_evolution={}", "run.end=30 Myr")
    (supernova,) = events()
    assert (supernova["kind"], supernova["stellar_type_after"]) == ("supernova", 13)
    assert 0 <= supernova["time_myr"] - supernova["encounter_time_myr"] < 0.1
    assert np.linalg.norm(last_stars()["Velocities"]) == pytest.approx(supernova["kick"])
    booked = diagnostics()["stellar_evolution_energy"][-1]
    assert booked == pytest.approx(supernova["mass_after"] * supernova["kick"] ** 2 / 2)


def test_a_wind_widens_a_binary_as_jeans_found(cli):
    """A brown dwarf raises no tide, and catches no wind."""
    cli.run(given(binary(3, 0.05, 15 * AU, 0.3)), "stellar_evolution={}", "run.end=600 Myr")
    last = last_stars()
    assert last["StellarType"].tolist() == [11, 0]
    a, e = elements(last)
    assert (a * last["Masses"].sum(), e) == pytest.approx((15 * 3.05 * AU, 0.3), rel=1e-6)


def test_a_supernova_without_a_kick_changes_an_orbit_as_blaauw_found(cli):
    cli.run(given(binary(12, 11, 100 * AU)), "stellar_evolution.kick_sigma=0", "run.end=21 Myr")
    (row,) = events("supernova")
    before, last = row["semi_major_axis_before"], last_stars()
    total = row["mass"] + row["other_mass"]
    lost = (row["mass"] - row["mass_after"]) / total
    assert before * total == pytest.approx(2300 * AU, rel=1e-3)  # A little wind is caught.
    assert row["semi_major_axis"] == pytest.approx(before * (1 - lost) / (1 - 2 * lost), rel=1e-6)
    assert elements(last)[1] == pytest.approx(lost / (1 - lost), rel=1e-6)
    recoil = np.linalg.norm(np.average(last["Velocities"], axis=0, weights=last["Masses"]))
    orbital_speed = np.sqrt(G * total / before) * row["other_mass"] / total
    assert recoil == pytest.approx(lost / (1 - lost) * orbital_speed, rel=1e-3)


@pytest.mark.parametrize(
    ("pair", "end", "kind", "types"),
    [
        ((3, 0.8, 700), 600, "common_envelope", [11, 1]),
        ((5, 0.5, 9), 110, "collision", None),
    ],
)
def test_close_binaries_interact(cli, pair, end, kind, types):
    m1, m2, a = pair
    cli.run(given(binary(m1, m2, a * RSUN)), "stellar_evolution={}", f"run.end={end} Myr")
    rows, last = events(kind), last_stars()
    assert (rows[0]["id"], rows[0]["other_id"]) == (0, 1)
    assert np.abs(last["Masses"] @ last["Velocities"]).max() < 1e-6
    assert np.abs(diagnostics()["energy_error"]).max() < 1e-8
    if types is None:
        assert last["InitialMass"].tolist() == [m1 + m2]
    else:
        assert last["StellarType"].tolist() == types


def test_the_books_match_their_closed_form(cli):
    """Every output is at the end of an interval, and one long step keeps the stars in place."""
    rng = np.random.default_rng(1)
    mass, place, velocity = (
        rng.uniform(9, 60, 20),
        rng.normal(size=(20, 3)),
        rng.normal(size=(20, 3)),
    )
    omega, softening = 1e-9, 0.1
    scenario = given(np.column_stack([mass, 1e9 * place, velocity]).tolist())
    settings = [
        "stellar_evolution={}",
        f"gravity.softening={softening} pc",
        f"field={{kind='harmonic',omega='{omega} km/s/pc'}}",
        "run={dt='20 Myr',end='20 Myr'}",
        "output={snapshot_every='20 Myr',diagnostics_every='20 Myr'}",
    ]
    cli.run(scenario, *settings)
    last = last_stars()
    change, kick = last["Masses"] - mass, last["Velocities"] - velocity
    assert np.count_nonzero(np.linalg.norm(kick, axis=1) > 10) > 5
    per_mass = (velocity**2).sum(axis=1) / 2 + last["Potential"] + last["ExternalPotential"]
    kicks = last["Masses"] @ (velocity * kick + kick**2 / 2).sum(axis=1)
    booked = diagnostics()["stellar_evolution_energy"][-1]
    assert booked == pytest.approx(change @ per_mass + kicks, rel=1e-8)


def test_a_cluster_keeps_its_energy_and_resumes_exactly(each_backend):
    scenario = write("young.toml", CLUSTER)
    settings = ["stellar_evolution.age=4.5 Myr", "cluster.imf.min=8 Msun", "cluster.n=30"]
    settings += ["output={snapshot_every='0.25 Myr',diagnostics_every='0.25 Myr'}"]
    each_backend.run(scenario, *settings, "run.end=1.5 Myr", output="whole")
    each_backend.run(scenario, *settings, "run.end=0.75 Myr")
    each_backend("resume", "out", *sets("run.end=1.5 Myr"))
    assert_same_run("out", "whole")
    assert events("supernova")
    assert np.abs(diagnostics()["energy_error"]).max() < 2e-5


def test_a_young_cluster_makes_remnants_and_counts_them(cli):
    cli.run(write("young.toml", CLUSTER))
    assert {"supernova", "mass_transfer"} <= {row["kind"] for row in events()}
    rows, last = diagnostics(), last_stars()
    assert np.abs(rows["energy_error"]).max() < 2e-5
    holes = last["Masses"][last["StellarType"] == 14]
    assert (rows["black_hole_count"][-1], rows["black_hole_mass"][-1]) == pytest.approx(
        (len(holes), holes.sum())
    )


def test_generated_binaries_do_not_start_in_contact(cli):
    settings = [
        "cluster.binaries.max_semi_major_axis=20 Rsun",
        "run.end=0.05 Myr",
        "output=default",
    ]
    cli.run(write("young.toml", CLUSTER), *settings)
    assert events() == []
    assert diagnostics()["binary_count"][-1] == 25


def test_a_snapshots_stars_carry_on_at_their_age(cli):
    """COSMIC's steps then fall at other times."""

    def from_file(name):
        return write("next.toml", f'cluster = {{model = "file", path = "{name}"}}')

    scenario = given(at_rest([1, 5, 15, 40]))
    cli.run(scenario, "stellar_evolution.metallicity=0.001", "run.end=12 Myr", output="whole")
    following = from_file(snapshots("whole")[3])
    cli.run(following, "stellar_evolution={}", "run={start=0,end='8.4 Myr'}")
    for name in ("Masses", "StellarType", "Luminosity", "InitialMass"):
        assert last_stars()[name] == pytest.approx(last_stars("whole")[name], rel=1e-4)
    for setting, words in [("metallicity=0.02", "have 0.001"), ("age=1 Myr", "carry on")]:
        assert words in cli.error(
            "init", following, "-o", "a.h5", *sets(f"stellar_evolution.{setting}")
        )
    cli("convert", snapshots()[-1], "copy.hdf5")
    assert bits("copy.hdf5")["Luminosity"] == bits(snapshots()[-1])["Luminosity"]


def test_an_old_cluster_starts_in_equilibrium_with_its_tagged_remnants(cli):
    settings = [
        "cluster={model='plummer',n=2000,half_mass_radius='2 pc',imf={kind='kroupa'}}",
        "cluster.component={name='black-holes',n=3,mass='300 Msun'}",
        "stellar_evolution={age='1 Gyr',black_hole_spin=0.5}",
    ]
    report = cli("init", write("empty.toml", ""), "-o", "old.hdf5", *sets(*settings)).stdout
    assert float(report.split("virial ratio of ")[1].split(",")[0]) == pytest.approx(0.5, abs=0.07)
    old = stars("old.hdf5")
    assert old["Masses"][old["StellarType"] < 10].max() < 2.4
    assert old["Masses"][old["Component"] == 1].tolist() == [300] * 3
    assert np.linalg.norm(old["Spin"], axis=1) == pytest.approx(0.5 * (old["StellarType"] == 14))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["cluster.units=nbody", "run.end=1"], "unit-free"),
        (["run.end=-1 Myr"], "backwards"),
        (["stellar_evolution.metallicity=-1.5"], "0.0001 to 0.03"),
        (["cluster.stars=[[3000,0,0,0,0,0,0]]"], "at most 1000"),
        (["cluster.stellar_type=neutron_star"], "at most 2.5"),
        (["cluster.stellar_type=purple_giant"], "black_hole"),
        (["cluster.stars=[[0.2,0,0,0,0,0,0]]", "cluster.stellar_type=6"], "no such star"),
        (["stellar_evolution.cosmic.windflag=4"], "no meaning"),
        (["stellar_evolution.cosmic.qcflag=1.5"], "whole number from 0 to 5"),
        (["stellar_evolution.cosmic.alpha1=[1,2,3]"], "one number or 2"),
        (["stellar_evolution.cosmic.net=1"], "cosmic.neta"),
        (["stellar_evolution.cosmic.rtmsflag=1"], "within 10%"),
        (["stellar_evolution={kick_sigma='9 km/s',cosmic={sigma=8}}"], "kick_sigma"),
        (["cluster.stellar_type=[1,14,14]"], "3 types for 2 stars"),
        (["stellar_evolution.supernova=prompt"], "delayed"),
        (["stellar_evolution.tracks=stars.toml"], "HDF5"),
        (["run.integrator=leapfrog", "gravity.relativity=true"], "nested"),
        (["run.integrator=leapfrog", "collisions={}"], "nested"),
    ],
)
def test_what_cannot_be_evolved_is_refused_with_the_reason(cli, settings, words):
    changes = sets("stellar_evolution={}", "run.end=1 Myr", *settings)
    assert words in cli.error("run", given(at_rest([1, 5])), "-o", "out", *changes)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("name", "index", "value", "words"),
    [
        ("LogRadius", (1, 2, 3), np.nan, "Hydrogen/LogRadius[1, 2, 3] is nan"),
        ("Mass", (0, 2, 3), 1.5, "not rise"),
        ("InitialMass", (0, 2), 0.01, "exceed the one before"),
        ("Fate", None, None, "Hydrogen/Fate is missing"),
    ],
)
def test_a_bad_table_of_tracks_is_refused_with_the_cause(cli, name, index, value, words):
    with h5py.File(write_tracks("mine.hdf5"), "r+") as file:
        if index is None:
            del file["Hydrogen"][name]
        else:
            file["Hydrogen"][name][index] = value
    changes = sets("stellar_evolution.tracks=mine.hdf5", "run.end=1 Myr")
    assert words in cli.error("run", given(at_rest([1])), *changes)


def test_a_users_table_is_followed_and_must_stay_the_same(cli):
    settings = [f"stellar_evolution.tracks={write_tracks('mine.hdf5')}", "run.end=11 Gyr"]
    cli.run(given(at_rest([1, 20])), *settings)
    middle, last, (supernova,) = stars(snapshots()[5]), last_stars(), events("supernova")
    assert (middle["Luminosity"][0], middle["StellarRadius"][0]) == pytest.approx((10, 1))
    assert (last["StellarType"][0], last["Masses"][0]) == pytest.approx((11, 0.6))
    assert (supernova["time_myr"], supernova["mass"]) == pytest.approx((lifetime(20), 12))
    fallback = 1 - (0.133 - 0.093 / 10.6) * (11 - 6)  # Fryer et al. (2012).
    assert last["Masses"][1] == pytest.approx(0.9 * (1.4 + fallback * 10.6))

    with h5py.File("mine.hdf5", "r+") as file:
        file["Hydrogen/LogLuminosity"][...] -= 1
    assert "lived by the table" in cli.error("resume", "out", *sets("run.end=12 Gyr"))


def test_a_star_leaves_a_users_table_when_it_overflows(cli):
    settings = [f"stellar_evolution.tracks={write_tracks('mine.hdf5')}", "run.end=2.6 Gyr"]
    cli.run(given(binary(2, 0.5, 40 * RSUN)), *settings)
    assert stars(snapshots()[8])["Luminosity"] == pytest.approx([80, 1.25])
    assert 0.9 * lifetime(2) < events("common_envelope")[0]["time_myr"] < lifetime(2)


def test_cosmics_flags_act_and_are_all_stored(cli):
    settings = ["stellar_evolution.cosmic={windflag=-1,LBV_flag=0,pisn=0}", "run.end=5 Myr"]
    cli.run(given(at_rest([100])), *settings)
    assert events("supernova")[0]["mass"] == pytest.approx(100)
    stored = Path("out/scenario.toml").read_text()
    assert all(f"\n{line}\n" in stored for line in ["windflag = -1", "neta = 0.5", "st_tide = 1"])


@pytest.mark.parametrize("metallicity", [0.0001, 0.02])
def test_the_heaviest_stars_live_and_die(cli, metallicity):
    """At Z = 0.0001, COSMIC's own radii are NaN above 270 Msun."""
    settings = [f"stellar_evolution.metallicity={metallicity}", "run.end=5 Myr"]
    cli.run(given(at_rest([300, 1000, 1])), *settings)
    assert len(events("supernova")) == 2
    assert all(np.isfinite(stars(path)["StellarRadius"]).all() for path in snapshots())
