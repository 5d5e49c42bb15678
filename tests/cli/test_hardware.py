"""Choosing, checking and timing the hardware."""

import filecmp
import json
import re

import pytest
from command import Command, assert_same_run, diagnostics

BRIEF = ["run.end=0.01", "run.dt=0.005", "output.snapshot_every=0.005"]


@pytest.fixture
def auto(cli, variant):
    """The command at its default back end, on a machine with a GPU."""
    return Command([variant("standin", "the CUDA Toolkit")])


def back_end_of(done):
    return re.search(r"back end +(.*)", done.stderr)[1]


@pytest.mark.parametrize("each_backend", ["cpu", "gpu"], indirect=True)
def test_check_passes_on_every_back_end(each_backend):
    """scripts/check-ptx runs it on the stand-in."""
    report = each_backend("check").stdout
    assert "checks passed" in report and "FAILED" not in report
    assert all(f"{precision} forces" in report for precision in ["double", "mixed", "single"])


def test_without_a_gpu_auto_says_why_and_cuda_is_an_error(cli, why_no_gpu):
    if not why_no_gpu:
        pytest.skip("there is a GPU")
    assert why_no_gpu in cli.error("run", "kepler", "--backend=cuda", code=1)
    assert f"no GPU, as {why_no_gpu}" in cli("run", "kepler", "--backend=auto").stderr


def test_auto_takes_the_cpu_for_a_few_stars_and_says_so(cli, auto):
    small = ["cluster.n=100", "gravity=default", "run.end=0.25"]
    said = back_end_of(auto.run("plummer", *small, flags=["--wall-limit=0s"], code=75))
    assert said.startswith("cpu") and "faster than a GPU" in said
    assert "bits will differ" not in auto("resume", "out").stderr
    cli.run("plummer", *small, output="on-cpu")
    assert_same_run("out", "on-cpu")
    assert back_end_of(auto.run("plummer", "cluster.n=256", *BRIEF, output="b")).startswith("cuda")


@pytest.mark.parametrize("flag", ["--backend=cuda", "--device=0"])
def test_a_gpu_that_was_asked_for_is_kept_through_a_resume(auto, flag):
    first = auto.run("plummer", "cluster.n=20", *BRIEF, flags=[flag, "--wall-limit=0s"], code=75)
    assert back_end_of(first).startswith("cuda")
    assert back_end_of(auto("resume", "out")).startswith("cuda")


def test_a_resumed_run_keeps_the_steps_and_checks_of_a_gpu(auto):
    outputs = "output={snapshot_every=0.25,diagnostics_every=0.25}"
    scenario = ["plummer", "cluster.n=120", "gravity=default", "run.end=0.5", outputs]
    auto.run(*scenario, flags=["--backend=cuda"], output="unbroken")
    auto.run(*scenario, flags=["--backend=cuda", "--wall-limit=0s"], code=75)
    auto("resume", "out")
    assert_same_run("out", "unbroken")
    assert filecmp.cmp("out/checkpoint.hdf5", "unbroken/checkpoint.hdf5", shallow=False)


def test_a_busy_gpu_is_passed_over_and_check_fails_if_all_are_busy(auto, monkeypatch):
    monkeypatch.setenv("KICKDRIFT_STANDIN_BUSY", "1")
    assert "no GPU could be checked: GPU 0" in auto.error("check", "--quiet", code=1)
    monkeypatch.setenv("KICKDRIFT_STANDIN_DEVICES", "2")
    assert back_end_of(auto.run("plummer", "cluster.n=256", *BRIEF)).startswith("cuda")
    assert "busy" in auto.error("run", "kepler", "--device=0", code=1)


def test_listing_the_scenarios_does_not_look_for_the_driver(cli, why_no_gpu, monkeypatch):
    if "no CUDA back end" in why_no_gpu:
        pytest.skip(why_no_gpu)
    monkeypatch.setenv("LD_DEBUG", "libs")
    assert "libcuda.so" in cli("init", "kepler", "-o", "a.csv", "--backend=auto").stderr
    assert "libcuda.so" not in cli("scenarios").stderr


def test_tasks_that_mpi_has_not_joined_are_refused_unless_independent(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("SLURM_NTASKS", "8")  # As in a batch script, which starts one process.
    cli.run("plummer", "cluster.n=20", *BRIEF, output="batch")
    monkeypatch.setenv("SLURM_STEP_NUM_TASKS", "8")
    refusal = cli.error("run", "kepler", "-o", "out")
    assert "8 tasks" in refusal and "--mpi=pmix" in refusal and not (tmp_path / "out").exists()
    assert "MPI" in cli.error("resume", "batch")
    assert "MPI" in cli.error("survey", "plummer", "--vary=cluster.seed=1,2")
    cli.run("plummer", "cluster.n=20", *BRIEF, flags=["--independent"])


def test_a_run_refuses_a_kernel_whose_first_forces_are_wrong(auto, monkeypatch):
    monkeypatch.setenv("KICKDRIFT_STANDIN_BUG", "symmetric shfl.sync.idx.b32 shfl.sync.bfly.b32")
    assert "first force" in auto.error("run", "plummer", "--set=cluster.n=2400", code=1)
    assert "checks failed" in auto.error("check", "--backend=cuda", code=1)


def test_the_benchmark_reports_rates_that_agree_with_each_other(cli):
    done = cli("bench", "--n=200", "--precision=double,mixed", "--integrator=yoshida4", "--json")
    baseline, *rows = json.loads(done.stdout)["rows"]
    assert [row["precision"] for row in rows] == ["double", "mixed"]
    for row, most_error in zip(rows, [1e-14, 5e-6], strict=True):
        rate = row["interactions_per_second"]["median"]
        assert rate == pytest.approx(3 * 200 * 199 * row["steps_per_second"]["median"])
        assert row["speedup"] == pytest.approx(rate / baseline["interactions_per_second"]["median"])
        assert 0 < row["force_error"] < most_error
    assert "peak unknown" in done.stderr


def test_the_benchmark_follows_whole_runs_with_and_without_binaries(cli):
    rows = json.loads(cli("bench", "--n=128", "--integrator=nested", "--json").stdout)["rows"]
    assert [row["nested"]["binary_fraction"] for row in rows] == [0, 0.5, 0.3]
    real = rows.pop()["nested"]
    assert real["cluster"] == "young" and real["serial_share"] > 0 and real["energy_error"] < 1e-5
    for figures in (row["nested"] for row in rows):
        binaries = [
            f"cluster.binaries.fraction={each}" for each in [figures["binary_fraction"]] if each
        ]
        end = figures["duration"]
        settings = ["cluster.n=128", "gravity={precision='single'}", f"run.end={end}", *binaries]
        cli.run("plummer", *settings, flags=["--overwrite"])
        assert figures["energy_error"] == pytest.approx(abs(diagnostics()["energy_error"][-1]))


def test_help_and_version(cli):
    assert cli("--version").stdout.startswith("kickdrift 0.")
    assert "--wall-limit" in cli("run", "--help").stdout
