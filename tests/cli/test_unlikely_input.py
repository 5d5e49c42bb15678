"""Input that would silently give something other than what its user meant."""

import re
import warnings
from pathlib import Path

import pytest
from command import scenario, stars

import kickdrift

PAIR = {"model": "stars", "units": "Msun,pc,km/s"}
PAIR["stars"] = [[20, 0, 0, 0, 0, 0, 0], [1, 1, 0, 0, 0, 0.3, 0]]


def test_stars_that_would_outlive_themselves_are_reported_at_the_start(cli):
    """The main sequence of 20 Msun lasts 8.8 Myr (Hurley, Pols & Tout 2000)."""

    def warning(*settings):
        return cli.run(scenario(PAIR), *settings, flags=["--overwrite", "--quiet"]).stderr

    assert "1 star of up to 20 Msun would die" in warning("run.end=10 Myr")
    assert warning("run.end=8 Myr") == ""
    assert warning("run.end=10 Myr", "stellar_evolution={}") == ""
    assert warning("run.end=10 Myr", "collisions={}", "cluster.stellar_type=[14,1]") == ""

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        simulation = kickdrift.Simulation({"cluster": PAIR})
        for time, count in [(8, 0), (10, 1), (11, 1)]:
            simulation.advance_to(time)
            assert len(caught) == count


def test_two_whole_milky_ways_are_refused(cli):
    file = scenario(PAIR, field=[{"kind": "mw2014"}, {"kind": "mw2022"}])
    assert "mw2014 is a whole Milky Way already" in cli.error("init", file, "-o", "a.hdf5")


def test_a_field_that_is_added_to_a_stored_scenario_is_not_taken_for_its_gas(cli):
    cli.run("embedded", "cluster.n=20", "run.end=0")
    added = '[[field]]\nkind = "point_mass"\nmass = "1e9 Msun"\n\n'
    text = Path("out/scenario.toml").read_text()
    Path("more.toml").write_text(text.replace("[[field]]", added + "[[field]]", 1))
    cli.run("more.toml", output="more")
    kinds = re.findall(r'\[\[field]]\nkind = "(\w+)"', Path("more/scenario.toml").read_text())
    assert kinds == ["point_mass", "mw2014", "gas"]
    first, second = (stars(f"{name}/snapshot_00000.hdf5")["Masses"] for name in ("out", "more"))
    assert first == pytest.approx(second)
