"""When events happened and why, and the lives and mergers that the log tells."""

from pathlib import Path

import numpy as np
import pytest
from command import assert_same_run, contents, sets
from matplotlib.figure import Figure
from orbits import AU, RSUN, among_others, binary, events, given

import kickdrift
import kickdrift.plot

SAMPLES = Path(__file__).parents[1] / "samples"


def test_a_kick_is_no_encounter(cli):
    cli.run(SAMPLES / "measures/supernova-as-ejection.toml", "run.end=40 Myr")
    supernovae = events("supernova")
    blasts = {each["time_myr"]: {each["id"], each["other_id"]} for each in supernovae}
    kicked = {each["id"]: each["time_myr"] for each in supernovae if each["kick"] > 50}
    ejections = events("ejection")
    by_supernovae = [each for each in ejections if each["cause"] == "supernova"]
    assert len(by_supernovae) > 10
    for each in by_supernovae:
        assert {each["id"], each["other_id"]} & blasts[each["time_myr"]]
        assert each["logged_time_myr"] >= each["time_myr"]
    for each in ejections:
        if each["time_myr"] >= kicked.get(each["id"], np.inf):
            assert each["cause"] == "supernova"
    broken = [each for each in events("binary_broken") if each["cause"] == "supernova"]
    assert broken
    assert all({each["id"], each["other_id"]} == blasts[each["time_myr"]] for each in broken)


def holes_in_a_cluster(a, velocity=0):
    rows = among_others(binary(10, 4, a) + [0, 0, 0, 0, velocity, 0, 0])
    return given(rows), f"cluster.stellar_type={[14, 14] + [1] * 60}", "stellar_evolution={}"


def test_a_recoil_throws_out_the_product_of_a_merger(cli):
    cli.run(*holes_in_a_cluster(0.6 * RSUN), "run.end=60 Myr")
    (merger,) = events("gw_merger")
    (ejection,) = (each for each in events("ejection") if each["id"] == 0)
    assert (ejection["cause"], ejection["time_myr"]) == ("recoil", merger["time_myr"])
    assert kickdrift.open_run("out").mergers["ejected"].tolist() == [False]


def test_a_removed_binary_has_the_time_at_which_it_would_have_merged(cli):
    scenario = (*holes_in_a_cluster(4 * RSUN, velocity=5), "run.end=3 Myr")
    cli.run(*scenario, "escapers.remove_beyond=8 pc", "run.end=30 Myr", output="removed")
    cli.run(*scenario, "run.end=3 Myr")
    pair = kickdrift.find_binaries(kickdrift.open_run("out")[0][:2])
    mergers = kickdrift.open_run("removed").mergers
    assert mergers["time_myr"] == pytest.approx(pair.merger_time, rel=1e-4)
    assert mergers["time_myr"][0] > 30
    assert mergers["ejected"].tolist() == [True]


@pytest.fixture
def envelope(cli):
    """A giant that engulfs its companion, and a time just after that and within its interval."""
    scenario = (given(binary(5, 1, 0.4 * AU)), "stellar_evolution={}")
    cli.run(*scenario, "run.end=150 Myr", "output.snapshot_every=150 Myr", output="first")
    (event,) = events("common_envelope", "first")
    return scenario, (event["time_myr"] + event["logged_time_myr"]) / 2


def test_the_log_explains_the_last_snapshot_and_an_extension_keeps_its_bytes(cli, envelope):
    scenario, time = envelope
    every = [f"output.{key}_every={time} Myr" for key in ("snapshot", "diagnostics")]
    cli.run(*scenario, *every, f"run.end={time} Myr")
    (event,) = events("common_envelope")
    assert event["mass_after"] == pytest.approx(kickdrift.open_run("out")[-1].mass[0], rel=0.01)
    finished = contents()["events.csv"]
    cli("resume", "out")
    assert contents()["events.csv"] == finished

    cli("resume", "out", *sets("run.end=150 Myr"))
    cli.run(*scenario, *every, "run.end=150 Myr", output="unbroken")
    assert_same_run("out", "unbroken")


def test_a_paused_simulation_has_logged_what_its_stars_show(cli, envelope):
    (path, _), time = envelope
    simulation = kickdrift.Simulation(
        path, settings={"stellar_evolution": {}, "run.end": "150 Myr"}
    )
    for when in (time, 150):
        simulation.advance_to(when)
        assert list(simulation.events["kind"]).count("common_envelope") == 1


def test_a_history_follows_a_star_into_its_product(cli):
    cli.run(SAMPLES / "orbits/second-hit-missed.toml")
    run = kickdrift.open_run("out")
    life = run.history(1)
    assert life["kind"].tolist() == ["collision", "collision"]
    assert (life["star_id"].tolist(), life["partner_id"].tolist()) == ([1, 0], [0, 2])
    assert len(run.history(3)["kind"]) == 0
    with pytest.raises(kickdrift.InputError, match="ID 4"):
        run.history(4)
    ax = kickdrift.plot.history(run, 1, Figure().subplots())
    assert [text.get_text() for text in ax.texts] == ["collision, 0", "collision, 2"]
    assert max(line.get_ydata().max() for line in ax.lines) == pytest.approx(21)
