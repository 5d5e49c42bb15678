"""The command under mpirun, on this machine alone."""

import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from command import (
    ENDLESS,
    Command,
    assert_same_run,
    contents,
    finish,
    last_stars,
    sets,
    snapshots,
    wait_for,
)
from orbits import AU, RSUN, binary, events, flyby, given

SHORT = ["run.end=0.05", "run.dt=0.0125", "output={snapshot_every=0.025,diagnostics_every=1}"]
MPIRUN = ["mpirun", "--oversubscribe", "--allow-run-as-root", "--mca", "mpi_yield_when_idle", "1"]


@pytest.fixture
def ranks(cli, variant, monkeypatch):
    monkeypatch.setenv("OMPI_MCA_pml", "ob1")  # Shared memory: no network is looked for.
    monkeypatch.setenv("OMPI_MCA_btl", "self,vader")
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # Open MPI has its own.

    def command(count, on_standin=False):
        if on_standin:
            return Command(
                [*MPIRUN, "-n", count, variant("mpi-standin", "MPI and CUDA")], ["--backend=cuda"]
            )
        return Command([*MPIRUN, "-n", count, variant("mpi", "MPI")], cli.flags)

    return command


def assert_close(folder, other, limit):
    assert np.abs(last_stars(folder)["Velocities"] - last_stars(other)["Velocities"]).max() < limit


@pytest.mark.parametrize(
    ("count", "n", "integrator", "on_standin"),
    [
        (1, 100, "leapfrog", False),
        (2, 1001, "yoshida4", False),
        (3, 1000, "nested", False),
        (3, 1000, "rk4", False),
        (3, 2, "forward4", False),
        (1, 50, "leapfrog", True),
        (2, 201, "nested", True),
        (3, 200, "forward4", True),
        (3, 2, "leapfrog", True),
    ],
)
def test_ranks_agree_with_one_process(cli, ranks, count, n, integrator, on_standin):
    softening = 0 if integrator == "nested" else 0.05
    settings = [
        *SHORT,
        f"cluster.n={n}",
        f"run.integrator={integrator}",
        f"gravity={{softening={softening},precision='double'}}",
    ]
    if integrator == "nested":
        settings.append("run.split_radius=0.1")
    cli.run("plummer", *settings, output="alone")
    done = ranks(count, on_standin).run("plummer", *settings)
    assert done.stdout.count("Finished") == done.stderr.count("back end") == 1
    assert_close("out", "alone", 1e-10)


@pytest.mark.parametrize("n", [1, 100])
def test_a_cuda_aware_mpi_gives_the_bits_of_staging(ranks, monkeypatch, n):
    settings = [*SHORT, f"cluster.n={n}", "field={kind='harmonic',omega=1}"]
    monkeypatch.setenv("KICKDRIFT_STANDIN_DEVICES", "2")
    monkeypatch.setenv("KICKDRIFT_STANDIN_AWARE_MPI", "1")  # What MPI says of itself is not enough.
    assert "pinned" in ranks(3, on_standin=True).run("plummer", *settings, output="staged").stderr
    monkeypatch.setenv("KICKDRIFT_CUDA_AWARE_MPI", "1")
    assert "CUDA-aware" in ranks(3, on_standin=True).run("plummer", *settings).stderr
    assert_same_run("out", "staged")


def test_ranks_resume_bit_for_bit_and_on_another_number(cli, ranks):
    settings = [*SHORT, "cluster.n=1000"]
    ranks(3).run("plummer", *settings, output="unbroken")
    ranks(3).run("plummer", *settings, flags=["--wall-limit=0s"], code=75)
    ranks(3)("resume", "out")
    assert_same_run("out", "unbroken")
    assert "bits will differ" in ranks(2)("resume", "out", "--from=1", "-o", "fewer").stderr
    assert_close("fewer", "unbroken", 1e-13)


def test_a_failure_ends_all_ranks_with_one_message(cli, ranks):
    assert "run.dt" in ranks(3).error("run", "kepler", *sets("run.dt=0"))
    too_tight = sets("run.max_energy_error=1e-16")
    assert "energy error" in ranks(3).error("run", "kepler", "-o", "out", *too_tight, code=3)
    before = contents()
    assert "already holds a run" in ranks(3).error("run", "kepler", "-o", "out")
    assert contents() == before


def test_ranks_that_hold_different_stars_stop_at_once(ranks, tmp_path):
    lone = ranks(1)
    command = ["run", "plummer", "-o", "out", *sets("cluster.n=100", "run.end=1e6"), *lone.flags]
    second = [":", "-n", "1", lone.program[-1], *command, *sets("cluster.seed=2")]
    assert "different stars" in lone.error(*command, *second, code=1)
    assert not list(tmp_path.glob("out/*.hdf5"))


def test_a_failure_of_one_rank_alone_does_not_hang_the_others(ranks):
    lone = ranks(1)
    second = [":", "-n", "1", lone.program[-1], "run", "missing.toml", *lone.flags]
    assert "missing.toml" in lone.error("run", "plummer", *second)


def rank_of(mpirun):
    tasks = Path(f"/proc/{mpirun.pid}/task").glob("*/children")
    return max(int(child) for task in tasks for child in task.read_text().split())


@pytest.mark.parametrize("how", ["SIGUSR1", "SIGTERM", "a killed rank"])
def test_a_job_that_is_stopped_resumes(ranks, how):
    job = ranks(2).start("run", "plummer", "-o", "out", *sets(*ENDLESS))
    wait_for("out/checkpoint.hdf5", job)
    if how == "a killed rank":
        os.kill(rank_of(job), signal.SIGKILL)
    else:
        job.send_signal(getattr(signal, how))
    if how == "SIGUSR1":
        assert finish(job, 75).stderr.count("with a checkpoint") == 1
    else:
        job.communicate(timeout=60)
        assert job.returncode != 0
    assert "resuming at" in ranks(2)("resume", "out", "--wall-limit=0s", code=75).stderr


def test_a_build_without_mpi_refuses_ranks_and_its_lock_keeps_independent_ones_apart(cli, ranks):
    if "libmpi" in Path(cli.program[0]).read_text(errors="replace"):
        pytest.skip("this build has MPI")
    job = Command([*ranks(2).program[:-1], *cli.program], cli.flags)
    line = ["run", "plummer", "-o", "out", *sets(*ENDLESS)]
    assert "MPI has not joined" in job(*line, code=2).stderr
    assert "another kickdrift process" in job.error(*line, "--independent")
    assert len(snapshots()) <= 1


def test_the_benchmark_reports_the_share_of_communication(ranks):
    done = ranks(2)("bench", "--n=512", "--precision=mixed", "--integrator=leapfrog", "--json")
    report = json.loads(done.stdout)
    assert 0 < report["rows"][0]["communication_share"] < 1


@pytest.mark.parametrize("on_standin", [False, True])
def test_ranks_remove_the_same_stars_as_one_process(cli, ranks, on_standin):
    hot = [
        "cluster={model='plummer',n=24,virial_ratio=1.2}",
        "gravity={precision='double'}",
        "output=default",
        "run={end=3,dt=0.015625,split_radius=0.25,tolerance=1e-4}",
        "escapers.remove_beyond=1.5",
    ]
    cli.run("plummer", *hot, output="alone")
    ranks(2, on_standin).run("plummer", *hot)
    ids = last_stars()["ParticleIDs"].tolist()
    assert ids == last_stars("alone")["ParticleIDs"].tolist()
    assert Path("out/events.csv").read_text().count("removal") == 24 - len(ids) > 0
    assert_close("out", "alone", 1e-8)


@pytest.mark.parametrize("on_standin", [False, True])
def test_ranks_let_stars_explode_and_merge_as_one_process_does(cli, ranks, on_standin):
    rng = np.random.default_rng(1)
    others = np.column_stack([np.full(40, 1), rng.normal(size=(40, 6)) * np.repeat([5, 0.1], 3)])
    away = np.array([0, 1, 0, 0, 0, 0, 0])
    pairs = [binary(10, 5, 0.01 * AU), flyby(1, 2, RSUN, 3, 0.01) + away, [60, 60, 0, 0, 0, 0, 0]]
    scenario = given(np.vstack([*pairs, others]))
    settings = ["stellar_evolution.age=4 Myr", f"cluster.stellar_type={[14, 14] + [1] * 43}"]
    settings += ["run.end=0.7 Myr", "gravity.precision=double"]
    cli.run(scenario, *settings, output="alone")
    ranks(2, on_standin).run(scenario, *settings)
    kinds = [row["kind"] for row in events()]
    assert kinds == [row["kind"] for row in events(folder="alone")]
    assert {"collision", "gw_merger", "supernova"} <= set(kinds)
    # The last bit of an earlier time can move COSMIC's supernova by 1e-6 of its own, and its kick.
    found, expected = (last_stars(folder)["Velocities"] for folder in ("out", "alone"))
    assert found == pytest.approx(expected, rel=1e-6, abs=1e-6)


def test_the_ranks_share_out_the_members_of_a_survey(cli, ranks):
    line = ["survey", "plummer", *sets("cluster.n=30", *SHORT), "--vary=cluster.seed=1..5"]
    assert "5 of 5 members finished" in ranks(2)(*line, "-o", "out").stdout
    cli(*line, "-o", "alone")
    assert Path("out/survey.csv").read_text() == Path("alone/survey.csv").read_text()
    for member in Path("alone").glob("member_*"):
        assert_same_run(member, Path("out", member.name))
    refusal = ranks(2).error(*line, "--vary=cluster.virial_ratio=0.5,-1", "-o", "bad")
    assert refusal.startswith("member 1 (") and not Path("bad").exists()
