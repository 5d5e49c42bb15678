"""Bad input is refused with its place, its value and the rule, before anything is written."""

import os
from pathlib import Path

import pytest
from command import PAIR, assert_same_run, sets, write

CLEAN = """[cluster]
model = "king"
n = 50
w0 = 6
half_mass_radius = "2 pc"
total_mass = "100 Msun"

[run]
end = "0.5 Myr"
"""


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("w0 = 6", "w0 = -3", ["king.toml:4:", "cluster.w0 is -3", "from 1 to 12"]),
        ("n = 50", "n = 0", ["king.toml:3:", "cluster.n is 0", "16777216"]),
        ("n = 50", "n = 1e12", ["king.toml:3:", "limit of 16777216"]),
        ("n = 50", "n = 50.5", ["king.toml:3:", "whole number"]),
        ("n = 50", "n = 50\nn = 60", ["king.toml:4:"]),
        ("n = 50", "n = 50\nN = 60", ["king.toml:", "twice"]),
        ("w0 = 6", "", ["cluster.w0 is missing"]),
        ("half_mass_radius", "half_mas_radius", ["king.toml:5:", "half_mass_radius"]),
        ("[run]", "[rnu]", ["king.toml:8:", "run"]),
        ('"2 pc"', "2", ["king.toml:5:", "unit"]),
        ('"2 pc"', "2 pc", ["king.toml:5:", "quotes"]),
        ('"2 pc"', '"2 Myr"', ["king.toml:5:", "a length"]),
        ('"2 pc"', '"2,5 pc"', ["king.toml:5:"]),
        ('"2 pc"', "“2 pc”", ["king.toml:5:", "quotes"]),
        (
            '"king"',
            '"kong"',
            ["king.toml:2:", "plummer, king, lowered_isothermal, uniform, fractal, file, stars"],
        ),
        ('"king"', '"plummer"', ["king.toml:4:", "cluster.w0", "no effect"]),
        ('"0.5 Myr"', "0.5", ["king.toml:9:", "run.end", "unit"]),
        ('end = "0.5 Myr"', "", ["run.end is missing"]),
        (CLEAN, "", ["king.toml", "cluster.model is missing"]),
    ],
)
def test_a_fault_in_the_file_is_named(cli, old, new, words):
    message = cli.error("run", write("king.toml", CLEAN.replace(old, new)))
    assert all(word in message for word in words), message
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("scenario", "setting", "words"),
    [
        ("plummer", "run.dt=0", ["run.dt", "positive"]),
        ("plummer", "run.dt=1e-20", ["run.dt", "limit"]),
        (
            "plummer",
            "run={start=1e17,end=1.0000000000000001e17,dt=1}",
            ["run.dt", "too few digits"],
        ),
        ("plummer", "run.end=nan", ["run.end"]),
        ("plummer", "run.end=inf", ["run.end"]),
        ("plummer", "run.end=5 Myr", ["run.end", "no physical units"]),
        ("plummer", "run.max_energy_error=0", ["run.max_energy_error", "positive"]),
        ("plummer", "run.integrator=nested", ["run.integrator", "softening must be 0"]),
        ("plummer", "run.tolerance=1e-8", ["run.tolerance", "no effect"]),
        ("plummer", "gravity.softening=-1", ["gravity.softening", "negative"]),
        ("plummer", "gravity.precision=half", ["double, mixed, single"]),
        ("plummer", "output.snapshot_every=5e-9", ["output.snapshot_every", "limit is 1000000"]),
        ("plummer", "field.kind=point_mass", ["field[0].mass is missing"]),
        ("plummer", "field.kind=mw2014", ["mw2014", "units"]),
        ("plummer", "cluster.sede=2", ["cluster.seed"]),
        ("king", "cluster.imf.min=200 Msun", ["cluster.imf.m"]),
        ("kepler", "run.end=1 trh", ["run.end", "32 stars"]),
        ("kepler", "cluster.stars=[]", ["cluster.stars"]),
        ("kepler", "cluster.stars=[[1,0,0,0,0,0]]", ["row 1", "6 values"]),
        ("kepler", "cluster.stars=[[1,0,0,0,0,0,0],[-1,1,0,0,0,0,0]]", ["row 2", "negative"]),
        ("kepler", "cluster.stars=[[1,0,0,0,0,0,0],[1,nan,0,0,0,0,0]]", ["row 2", "finite"]),
        ("kepler", "cluster.stars=[[1,1,0,0,0,0,0],[1,1,0,0,0,1,0]]", ["rows 1 and 2"]),
    ],
)
def test_a_fault_in_a_setting_is_named_before_a_large_cluster_is_made(
    cli, scenario, setting, words
):
    huge = [] if scenario == "kepler" else ["cluster.n=16000000"]
    message = cli.error("run", scenario, *sets(*huge, setting))
    assert all(word in message for word in words), message
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "a command is needed"),
        (["fly"], "fly"),
        (["run"], "SCENARIO"),
        (["run", "plumer"], "plummer"),
        (["run", "missing.toml"], "missing.toml does not exist"),
        (["run", "."], "directory"),
        (["run", "kepler", "-o", ""], "empty"),
        (["run", "kepler", "--threads=0"], "--threads"),
        (["run", "kepler", "--backend=opencl"], "--backend"),
        (["run", "kepler", "--device=0"], "--backend is cpu"),
        (["run", "kepler", "--wall-limit=23"], "23h"),
        (["run", "kepler", "--checkpoint-every=soon"], "--checkpoint-every"),
        (["resume", "out", "--from=1"], "--output"),
        (["resume", "out", "-o", "new"], "--from"),
        (["init", "kepler", "-o", "stars.fits"], ".hdf5"),
        (["info", "missing"], "missing does not exist"),
        (["info", "."], "no snapshots"),
        (["bench", "--n=1"], "--n"),
        (["bench", "--n=-5"], "--n"),
        (["bench", "--precision=half"], "double, mixed or single"),
        (["bench", "--integrator=hermite"], "leapfrog"),
        (["scenarios", "m67"], "hyades"),
    ],
)
def test_bad_usage_says_what_was_expected(cli, arguments, words):
    assert words in cli.error(*arguments)
    assert not list(Path().iterdir())


def test_nothing_waits_on_a_pipe(cli):
    os.mkfifo("pipe.toml")
    for command in ["run", "info"]:
        assert "pipe" in cli.error(command, "pipe.toml")


def test_a_scenario_past_the_limits_is_refused(cli):
    with Path("big.toml").open("w") as file:
        file.truncate(17 << 20)
    assert "16 MiB" in cli.error("run", "big.toml")
    for deep in [
        "a = " + "[" * 100_000,
        "a" + ".a" * 100_000 + " = 1",
        "[a" + ".a" * 100_000 + "]",
    ]:
        assert "deep.toml:1" in cli.error("run", write("deep.toml", deep))


def test_a_scenario_reads_the_same_however_it_was_saved(cli):
    cli.run(write("clean.toml", CLEAN), output="clean")
    text = "\ufeff# Mon amas\n\n" + CLEAN.upper().replace(" = ", "\t=\t").replace("2 PC", " 2PC")
    Path("mon amas é.toml").write_bytes(text.replace("\n", "  \r\n").encode())
    cli.run("mon amas é.toml", output="très loin", env=os.environ | {"LC_ALL": "de_DE.UTF-8"})
    assert_same_run("très loin", "clean")


def test_a_star_file_given_as_the_scenario_is_named_as_such(cli):
    message = cli.error("run", write("stars.txt", "0.5 -0.5 0 0 0 -0.5 0\n0.5 0.5 0 0 0 0.5 0\n"))
    assert "stars.txt:1" in message and "scenario" in message


def test_stars_at_one_point_run_with_softening(cli):
    twins = "cluster.stars=[[1,0,0,0,0,0.1,0],[1,0,0,0,0,-0.1,0]]"
    assert (
        "Finished"
        in cli.run(write("pair.toml", PAIR), twins, "gravity.softening=1", "run.end=1").stdout
    )
