"""The manual's examples run, on fewer stars and for less time, and show what their text says."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import kickdrift

ROOT = Path(__file__).parents[2]
SCRIPT = runpy.run_path(str(ROOT / "scripts/draw-manual"))

# What each page's text is changed to.
SMALLER = {
    "../README": {
        "```sh\nscripts/demo": "```text\n",
        "run mine.toml": 'run mine.toml --set cluster.n=40 --set "run.end=1 Myr"',
        "12 Myr": "2 Myr",
        "kickdrift plot runs/mine": "",  # The tutorial has it.
    },
    "tutorial": {
        "n = 1500": "n = 40",
        "max =": 'min = "2 Msun"\nmax =',
        "100 Myr": "20 Myr",
        "110 Myr": "21 Myr",
    },
    "from-nbody6": {},
    "galaxies": {'"galaxy.hdf5")': '"galaxy.hdf5", tolerance=0.01)'},
    "models": {},
    "surveys": {"--draws 64": '--draws 2 --set cluster.n=32 --set "run.end=0.1 Myr"'},
    "python/simulation": {},
    "guides/core-collapse": {"n=512": "n=32"},
    "guides/mass-segregation": {'"n": 500': '"n": 100', "1, 13": "1, 5", '"1 Myr"': '"5 Myr"'},
    "guides/blue-stragglers": {"run blue-stragglers": "run blue-stragglers --set cluster.n=30"},
    "guides/black-holes": {
        "run black-hole-mergers": 'run black-hole-mergers --set cluster.n=40 --set "run.end=2 Myr"'
        ' --set "cluster.binaries.max_semi_major_axis=0.04 au"'
    },
    "guides/tails": {"n=1500": 'n=64 --set "cluster.orbit.rewind=100 Myr"'},
    "guides/real-cluster": {
        "run pleiades": 'run pleiades --set cluster.n=100 --set "cluster.orbit.rewind=2 Myr"',
        '"members.csv"': '"mock.fits"',
    },
    "guides/own-stars": {"count = 600": "count = 40"},
    "guides/surveys": {"n=400": 'n=40 --set "run.end=2 Myr"', "1..4": "1..2"},
    "guides/live": {'"cluster.n": 500': '"cluster.n": 100', "30, 51": "30, 3"},
    "guides/scattering": {"0.25, 4, 9": "0.7, 3, 2", "count=3000": "count=200"},
    "guides/long-runs": {"n=256": "n=32", "end=20": "end=5", "end=7": "end=3"},
}


@pytest.fixture
def follow(kickdrift_executable, tmp_path, monkeypatch):
    """Follows a page in an empty folder, and returns the names of its Python."""
    monkeypatch.setenv("KICKDRIFT_EXECUTABLE", str(kickdrift_executable))
    monkeypatch.setenv("PATH", str(kickdrift_executable.parent), prepend=":")
    monkeypatch.chdir(tmp_path)

    def follow(page):
        text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
        for large, small in SMALLER[page].items():
            assert large in text
            text = text.replace(large, small)
        names = SCRIPT["follow"](text)
        assert all(Path(picture).exists() for picture in SCRIPT["pictures_of"](text))
        return names

    return follow


def test_no_page_with_an_example_is_left_out():
    """Installing and benchmarks take minutes, so other scripts try those pages' commands."""
    elsewhere = {"install", "performance", "validation", "gpu", "architecture"}
    for path in (ROOT / "docs").rglob("*.md"):
        page = path.relative_to(ROOT / "docs").with_suffix("").as_posix()
        if re.search(r"(?<!<!-- not run -->)\n```(sh|python|toml title)", path.read_text()):
            assert page in SMALLER.keys() | elsewhere


def test_the_readme_extends_its_run(follow):
    assert follow("../README")["stars"].time == pytest.approx(2)


def test_the_tutorials_massive_stars_explode_early(follow):
    names = follow("tutorial")
    assert 3 < names["supernovae"].min() < 20
    assert abs(names["run"].diagnostics["energy_error"]).max() < 1e-4
    assert names["run"].times[-1] == pytest.approx(21)
    assert Path("runs/open/summary.png").exists()


def test_the_scenario_for_newcomers_from_nbody6_takes_a_dat_10(follow):
    follow("from-nbody6")
    Path("dat.10").write_text("1 -1 0 0 0 -0.03 0\n2 0.5 0 0 0 0.015 0\n")
    assert kickdrift.init("mine.toml").mass.tolist() == [1, 2]


def test_two_clusters_are_tagged_apart(follow):
    follow("models")
    assert set(kickdrift.init("pair.toml").component) == {"stars-0", "stars-1"}


def test_galpys_galaxy_is_tabulated(follow):
    assert follow("galaxies")["table"].largest_error < 0.01


def test_a_planet_is_added_on_its_orbit(follow):
    pairs = kickdrift.find_binaries(follow("python/simulation")["simulation"].stars)
    assert pairs.semi_major_axis[pairs.ids[:, 0] == 7] * 206265 == pytest.approx([5.2], rel=1e-4)


def test_a_survey_draws_from_its_priors(follow):
    follow("surveys")
    drawn = kickdrift.open_survey("runs/king-survey").parameters["cluster.w0"]
    assert len(set(drawn)) == 2 and (abs(drawn - 6) <= 3).all()


def test_the_halo_grows_as_the_core_collapses(follow):
    halo = follow("guides/core-collapse")["run"].diagnostics["lagrangian_radius_90"]
    assert halo[-10:].mean() > 1.2 * halo[0]


def test_massive_stars_end_nearer_the_centre_than_light_ones(follow):
    light, _, massive = follow("guides/mass-segregation")["radii"][:, -2:].mean(axis=(0, 1))
    assert massive < light


def test_blue_stragglers_lie_above_the_turn_off(follow):
    names = follow("guides/blue-stragglers")
    assert names["stars"].turn_off_mass == pytest.approx(2.8, abs=0.2)
    assert (names["stragglers"].mass > names["stars"].turn_off_mass).all()


def test_black_holes_merge_and_recoil(follow):
    names = follow("guides/black-holes")
    assert np.median(names["log"]["kick"][names["merged"]]) > 15


def test_palomar_5_arrives_at_the_cross(follow):
    sky = follow("guides/tails")["sky"]
    assert [np.median(sky.ra.deg), np.median(sky.dec.deg)] == pytest.approx([229, -0.1], abs=0.1)


def test_the_pleiades_have_their_proper_motion(follow):
    assert np.median(follow("guides/real-cluster")["mock"]["pmdec"]) == pytest.approx(
        -45.5, abs=0.5
    )


def test_the_filament_goes_into_nbody6s_format(follow):
    names = follow("guides/own-stars")
    assert np.loadtxt("dat.10")[:, 0] == pytest.approx(names["mass"])
    assert names["run"][-1].time == pytest.approx(10)


def test_more_stars_stay_at_a_higher_efficiency(follow):
    names = follow("guides/surveys")
    assert names["bound"][names["efficient"], -1].mean() > names["bound"][:2, -1].mean()


def test_a_shock_and_a_drag_are_exchanged_energy(follow):
    names = follow("guides/live")
    shocked, braked = names["shocked"].diagnostics, names["braked"].diagnostics
    assert shocked["exchanged_energy"] > 0 == names["quiet"].diagnostics["exchanged_energy"]
    # The drag takes 2 K / 50 in each Myr.
    assert braked["exchanged_energy"] == pytest.approx(-0.08 * braked["kinetic_energy"], rel=0.3)
    assert max(abs(shocked["energy_error"]), abs(braked["energy_error"])) < 1e-5
    assert kickdrift.open_run("runs/shocked").times == pytest.approx([30])


def test_only_fast_stars_ionise_and_the_light_star_is_replaced(follow):
    names = follow("guides/scattering")
    assert names["seen"].tolist() == [False, True]
    assert names["light_out"][0] > 3 * names["massive_out"][0] > 0


def test_a_resumed_run_is_identical_and_a_branch_departs(follow):
    apart = follow("guides/long-runs")["apart"]
    assert max(apart["resumed"]) == 0 < apart["branch"][-1]
