"""kickdrift survey, against runs of its members on their own."""

import csv
import os
import signal
from pathlib import Path

import pytest
from command import assert_same_run, contents, finish, sets, snapshots, time_of, wait_for
from scipy import stats

SMALL = ["cluster.n=32", "run.end=0.2 trh", "output={snapshot_every='0.1 trh'}"]
SEEDS = "--vary=cluster.seed=1..3"


def survey(*flags, settings=SMALL, scenario="king", output="out"):
    return ["survey", scenario, "-o", output, *sets(*settings), *flags]


def table(folder="out"):
    with Path(folder, "survey.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def statuses(folder="out"):
    return [row["status"] for row in table(folder)]


def assert_same_members(folder, other):
    assert table(folder) == table(other)
    for row in table(folder):
        assert_same_run(Path(folder, row["folder"]), Path(other, row["folder"]))


def test_each_member_has_the_bits_of_a_run_on_its_own(cli):
    radii = "--vary=cluster.half_mass_radius=1 pc, 2 pc"
    done = cli(*survey("--vary=cluster.seed=4..5", radii, "--jobs=3"))
    assert "4 of 4 members finished" in done.stdout
    grid = [(row["cluster.seed"], row["cluster.half_mass_radius"]) for row in table()]
    assert grid == [("4", "1 pc"), ("4", "2 pc"), ("5", "1 pc"), ("5", "2 pc")]
    for row, (seed, radius) in zip(table(), grid, strict=True):
        settings = [*SMALL, f"cluster.seed={seed}", f"cluster.half_mass_radius={radius}"]
        cli.run("king", *settings, output="alone", flags=["--overwrite"])
        assert_same_run("alone", Path("out", row["folder"]))
        assert (row["status"], float(row["time"])) == ("finished", time_of(snapshots("alone")[-1]))


def test_members_share_a_gpu_with_the_bits_of_runs_on_their_own(cli, variant):
    gpu = type(cli)([variant("standin", "the CUDA Toolkit")], ["--backend=cuda"])
    settings = ["cluster.n=24", "gravity=default", "run.end=0.02", "output={snapshot_every=0.02}"]
    gpu(*survey(SEEDS, "--jobs=3", settings=settings, scenario="plummer"))
    assert statuses() == ["finished"] * 3
    gpu.run("plummer", *settings, "cluster.seed=2", output="alone")
    assert_same_run("alone", "out/member_00001")


def test_a_fault_of_the_gpu_stops_the_survey_and_blames_one_member(cli, variant):
    gpu = type(cli)([variant("standin", "the CUDA Toolkit")], ["--backend=cuda"])
    settings = ["cluster.n=24", "gravity=default", "run.end=0.02", "output={snapshot_every=0.02}"]
    command = survey(SEEDS, "--jobs=1", settings=settings, scenario="plummer")
    faulty = os.environ | {"KICKDRIFT_STANDIN_FAULT_AFTER": "10"}
    assert "a fault of the GPU stopped the survey" in gpu(*command, env=faulty, code=1).stderr
    assert statuses() == ["failed", "pending", "pending"]
    gpu(*command)
    assert statuses() == ["finished"] * 3


def test_a_member_that_fails_ends_no_other(cli):
    done = cli(*survey("--vary=run.max_energy_error=1,1e-15,0.5", "--threads=1"), code=3)
    assert "member 1 (run.max_energy_error=1e-15) failed" in done.stderr
    assert statuses() == ["finished", "failed", "finished"]
    assert "past run.max_energy_error" in table()[1]["message"]
    assert table()[1]["time"] == table()[1]["largest_energy_error"] == ""


def test_a_failure_of_the_machine_is_tried_again(cli):
    cli(*survey("--vary=cluster.seed=1"))
    Path("out/member_00001").write_text("in the way")
    assert "1 of 3 members failed" in cli.error(*survey(SEEDS), code=1)
    Path("out/member_00001").unlink()
    cli(*survey(SEEDS))
    assert statuses() == ["finished"] * 3


@pytest.mark.parametrize(
    ("lists", "words"),
    [
        (["cluster.seed=0..9223372036854775807"], "limit of 100000"),
        (["cluster.seed=1..1000", "cluster.n=10..1009"], "1e+06 members"),
        (["cluster.seed=5..1"], "a range goes up"),
        (["cluster.w0=1.5..3"], "whole number"),
        (["cluster.seed=1,,2"], "missing"),
        (["cluster.seed=1..3,2"], "2 is given twice"),
        (["cluster.seed"], "KEY=VALUE"),
        (["cluster.seed=1", "Cluster.Seed=2"], "varied already"),
        (["cluster.sede=1,2"], "cluster.seed"),
        (["cluster.seed=1,2", "cluster.w0=3,-3"], "member 1 (cluster.seed=1, cluster.w0=-3)"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_is_written(cli, lists, words):
    assert words in cli.error(*survey(*(f"--vary={each}" for each in lists)))
    assert not Path("out").exists()


def test_stops_kills_and_wall_limits_lose_nothing(cli):
    settings = ["cluster.n=50", "run.end=2 trh", "output={snapshot_every='0.25 trh'}"]
    line = survey(SEEDS, "--jobs=2", settings=settings)
    cli(*survey(SEEDS, settings=settings, output="unbroken"))

    done = cli(*line, "--wall-limit=1e-6s", code=75)
    assert "the same command goes on" in done.stderr and "warning" not in done.stderr
    assert statuses() == ["unfinished", "unfinished", "pending"]
    for number, snapshot, code in [(signal.SIGTERM, 1, 75), (signal.SIGKILL, 3, -9)]:
        process = cli.start(*line)
        wait_for(f"out/member_00000/snapshot_0000{snapshot}.hdf5", process)
        process.send_signal(number)
        finish(process, code)
    cli(*line)
    assert_same_members("out", "unbroken")

    before = contents("out/member_00002")
    cli(*line)
    assert contents("out/member_00002") == before


def test_it_can_grow_and_go_further_but_not_change(cli):
    fixed = [*SMALL, "output.diagnostics_every=0.05 trh"]
    cli(*survey("--vary=cluster.seed=1..2", settings=fixed))
    longer = [*fixed, "run.end=0.4 trh"]
    cli(*survey(SEEDS, settings=longer))
    cli(*survey(SEEDS, settings=longer, output="at-once"))
    assert_same_members("out", "at-once")

    assert "another cluster.n" in cli.error(*survey(SEEDS, settings=[*longer, "cluster.n=33"]))
    assert "cluster.seed=1..3" in cli.error(*survey("--vary=cluster.seed=2..4", settings=longer))
    Path("out/member_00001/notes.txt").write_text("mine")
    cli(*survey("--vary=cluster.w0=3", "--overwrite"))
    assert len(table()) == 1 and not Path("out/member_00002").exists()
    assert contents("out/member_00001") == {"notes.txt": b"mine"}


def test_it_leaves_other_files_alone(cli):
    Path("out").mkdir()
    Path("out/survey.csv").write_text("mine")
    assert "in the way" in cli.error(*survey(SEEDS, "--overwrite"))
    assert contents() == {"survey.csv": b"mine"}


def test_values_stay_whole_and_stay_text_in_the_table(cli):
    component = "cluster.component={name='a', n=1, mass='1 Msun'}"
    cli(*survey('--vary=cluster.component.name="=1+1","b,c"', settings=[*SMALL, component]))
    assert [row["cluster.component.name"] for row in table()] == ["'=1+1", "b,c"]


PRIORS = [
    "--prior=cluster.half_mass_radius=loguniform(0.5 pc, 8 pc)",
    "--prior=cluster.w0=normal(6, 1)",
    "--prior=cluster.n=uniform(10, 30)",
]


def test_members_are_drawn_from_priors_and_more_draws_keep_the_first(cli):
    settings = ["run.end=0"]
    cli(*survey(*PRIORS, "--draws=5", settings=settings))
    first = table()
    cli(*survey(*PRIORS, "--draws=32", settings=settings))
    rows = table()
    assert rows[:5] == first
    assert [int(row["cluster.seed"]) for row in rows] == list(range(1, 33))
    for key, law in {
        "cluster.half_mass_radius": stats.loguniform(0.5, 8),
        "cluster.w0": stats.norm(6, 1),
        "cluster.n": stats.uniform(10, 20),
    }.items():
        values = [float(row[key].removesuffix(" pc")) for row in rows]
        assert stats.kstest(values, law.cdf).statistic < 0.07  # Chance alone would give 0.15.
    assert "32 other members" in cli.error(*survey(PRIORS[0], "--draws=40", settings=settings))


def test_draws_are_combined_with_a_grid_and_lists_can_go_together(cli):
    cli(*survey(PRIORS[1], "--draws=2", "--vary=cluster.seed=7,8"))
    assert [row["cluster.seed"] for row in table()] == ["7", "8", "7", "8"]
    assert len({row["cluster.w0"] for row in table()[:2]}) == 1
    cli(*survey("--vary=cluster.w0=3,3,7", SEEDS, "--together", output="paired"))
    pairs = [(row["cluster.w0"], row["cluster.seed"]) for row in table("paired")]
    assert pairs == [("3", "1"), ("3", "2"), ("7", "3")]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--prior=cluster.w0=3..7", "--draws=2"], "expected KEY=uniform(LOW, HIGH)"),
        (["--prior=cluster.w0=uniform(7, 3)", "--draws=2"], "must be above the first"),
        (["--prior=run.end=uniform(1 Myr, 2 Gyr)", "--draws=2"], "the same unit"),
        (["--prior=cluster.w=uniform(3, 7)", "--draws=2"], "the nearest is cluster."),
        ([PRIORS[0]], "--draws"),
        (["--vary=cluster.w0=3,7", SEEDS, "--together"], "it needs 2 values"),
    ],
)
def test_priors_that_cannot_be_drawn_are_refused(cli, flags, words):
    assert words in cli.error(*survey(*flags))
