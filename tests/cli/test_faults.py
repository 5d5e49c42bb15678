"""Kills, damaged files, and a machine that runs out of something."""

import os
import random
import resource
import shutil
import time
from pathlib import Path

import h5py
import pytest
from command import ENDLESS, assert_same_run, contents, finish, sets, snapshots, wait_for

SMALL = ["cluster.n=40", "run.end=0.4", "output={snapshot_every=0.1,diagnostics_every=0.025}"]
SANITIZED = pytest.mark.skipif(
    "KICKDRIFT_SANITIZED" in os.environ, reason="sanitizers reserve terabytes"
)


@pytest.mark.parametrize("softening", [0.05, 0])
def test_a_hundred_kills_at_random_moments_change_no_bit(cli, softening):
    dice = random.Random(softening)
    settings = [
        "cluster.n=40",
        f"gravity.softening={softening}",
        "run.dt=1/64",
        "run.end=0.5",
        "output={snapshot_every=0.03,diagnostics_every=0.01}",
    ]
    cli.run("plummer", *settings, output="unbroken")
    first = ["run", "plummer", "-o", "out", *sets(*settings)]
    kills = inside_a_write = 0
    while kills < 100:
        has_begun = Path("out/scenario.toml").exists()
        process = cli.start(*(["resume", "out"] if has_begun else first), "--checkpoint-every=0s")
        process.stderr.readline()  # It is about to write.
        time.sleep(dice.uniform(0, 0.02))
        process.kill()
        stderr = process.communicate()[1]
        assert process.returncode in (0, -9) and "damaged" not in stderr, stderr
        if process.returncode == 0 or len(snapshots()) == len(snapshots("unbroken")):
            assert_same_run("out", "unbroken")
            shutil.rmtree("out")
        kills += process.returncode == -9
        inside_a_write += any(Path().glob("out/.*.tmp"))
    cli(*(["resume", "out"] if Path("out/scenario.toml").exists() else first))
    assert_same_run("out", "unbroken")
    assert inside_a_write >= 10
    assert not any(Path("out").glob(".*.tmp"))


def cut(path):
    os.truncate(path, path.stat().st_size // 2)


def empty(path):
    os.truncate(path, 0)


def flip_a_velocity(path):
    with h5py.File(path) as file:
        offset = file["Restart/start.stars.velocity"].id.get_chunk_info(0).byte_offset
    flip(path, offset + 5)


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 4
    path.write_bytes(data)


@pytest.mark.parametrize("damage", [cut, empty, flip_a_velocity])
@pytest.mark.parametrize(
    "names", ["checkpoint.hdf5", "snapshot_00002.hdf5", "*point*.hdf5", "*.hdf5"]
)
def test_resume_falls_back_past_damaged_files_and_keeps_them(cli, damage, names):
    cli.run("plummer", *SMALL, output="unbroken")
    cli.run("plummer", *SMALL, "run.end=0.2")
    damaged = {}
    for path in list(Path("out").glob(names)):
        damage(path)
        damaged[path.name] = path.read_bytes()
    stderr = cli("resume", "out", *sets("run.end=0.4")).stderr
    assert (
        "falling back" in stderr
        and all(name in stderr for name in damaged)
        and "HDF5-DIAG" not in stderr
    )
    assert_same_run("out", "unbroken")
    assert damaged.items() <= contents("out/set_aside/1").items()


def test_no_flipped_bit_in_a_checkpoint_changes_the_result(cli):
    dice = random.Random(1)
    cli.run("plummer", *SMALL, "run.end=0.125", output="unbroken")
    cli.run("plummer", *SMALL, "run.end=0.1", output="whole")
    detected = 0
    for _ in range(40):
        shutil.rmtree("out", ignore_errors=True)
        checkpoint = shutil.copytree("whole", Path("out")) / "checkpoint.hdf5"
        flip(checkpoint, dice.randrange(checkpoint.stat().st_size))
        stderr = cli("resume", "out", *sets("run.end=0.125")).stderr
        assert "HDF5" not in stderr.replace("hdf5", "").replace("not an HDF5", "")
        detected += "damaged" in stderr
        assert_same_run("out", "unbroken")
    assert detected >= 20  # The rest fall on padding.


def test_a_row_that_was_cut_short_is_dropped(cli):
    cli.run("plummer", *SMALL, output="unbroken")
    cli.run("plummer", *SMALL, "run.end=0.2")
    with Path("out/diagnostics.csv").open("a") as rows:
        rows.write("0.225,1e-")
    cli("resume", "out", *sets("run.end=0.4"))
    assert_same_run("out", "unbroken")


@pytest.mark.parametrize("most_bytes", [1000, 20_000, 60_000])
def test_a_disk_that_fills_gives_one_line_and_leaves_earlier_files_whole(cli, most_bytes):
    settings = [*SMALL, "output.diagnostics_every=1/512"]
    cli.run("plummer", *settings, output="unbroken")
    cli.run("plummer", *settings, "run.end=0.1")
    limits = {resource.RLIMIT_FSIZE: most_bytes}
    stderr = cli("resume", "out", *sets("run.end=0.4"), "-q", code=1, limits=limits).stderr
    assert stderr.count("\n") == 1 and "cannot write out/" in stderr and "File too large" in stderr
    assert not any(Path("out").glob(".*.tmp"))
    assert "damaged" not in cli("resume", "out", *sets("run.end=0.4")).stderr
    assert_same_run("out", "unbroken")


def test_a_folder_that_cannot_be_written_gives_one_line(cli):
    Path("file").touch()
    assert "cannot make file/out" in cli.error("run", "kepler", "-o", "file/out", code=1)


def test_a_result_that_cannot_be_written_is_a_failure(cli):
    with Path("list.txt").open("w") as file:
        message = cli.error("scenarios", stdout=file, limits={resource.RLIMIT_FSIZE: 10}, code=1)
    assert "standard output" in message


def test_a_reader_that_goes_away_does_not_stop_a_run(cli):
    reader, writer = os.pipe()
    os.close(reader)
    finish(cli.start("run", "plummer", "-o", "out", *sets(*SMALL), stdout=writer, stderr=writer), 0)
    os.close(writer)
    assert len(snapshots()) == 5


def test_a_run_warns_if_its_snapshots_will_not_fit(cli):
    count = 1_000_000
    if shutil.disk_usage(".").free > count * 5e6:
        pytest.skip("this disk has room for them")
    settings = [
        "cluster.n=40000",
        "gravity.precision=single",
        f"run.end={count}",
        "output.snapshot_every=1",
    ]
    assert (
        "snapshots need" in cli.run("plummer", *settings, flags=["--wall-limit=0s"], code=75).stderr
    )


@SANITIZED
def test_exhausted_memory_gives_one_line(cli):
    limits = {resource.RLIMIT_AS: 600 << 20}
    assert (
        cli.error(
            "run", "plummer", *sets("cluster.n=16000000"), "--threads=1", code=1, limits=limits
        )
        == "out of memory"
    )
    assert not Path("runs").exists()


@SANITIZED
def test_threads_that_do_not_fit_in_memory_give_one_line(cli):
    limits = {resource.RLIMIT_AS: 600 << 20}
    stderr = cli.run("plummer", flags=["--threads=1000", "-q"], code=1, limits=limits).stderr
    assert stderr.startswith("kickdrift: error: ") and stderr.count("\n") == 1


@SANITIZED
def test_a_file_that_claims_a_huge_n_is_refused_in_little_memory(cli):
    with h5py.File("huge.hdf5", "w") as file:
        for name in ["Coordinates", "Velocities"]:
            file.create_dataset(f"PartType4/{name}", (10**12, 3), "f8", chunks=(8, 3))
        file.create_dataset("PartType4/Masses", (10**12,), "f8", chunks=(8,))
    limits = {resource.RLIMIT_AS: 600 << 20}
    assert "1000000000000 rows" in cli.error(
        "info", "huge.hdf5", "--units=nbody", "--threads=1", limits=limits
    )


@SANITIZED
def test_very_many_outputs_leave_memory_and_open_files_flat(cli):
    process = cli.start(
        "run",
        "plummer",
        "-o",
        "out",
        "-q",
        *sets(*ENDLESS, "cluster.n=8", "run.end=1000", "output.snapshot_every=0.01"),
    )
    try:
        sizes = []
        for index in (100, 700):
            wait_for(f"out/snapshot_{index:05}.hdf5", process)
            status = Path(f"/proc/{process.pid}/statm").read_text()
            sizes.append(int(status.split()[1]) * resource.getpagesize())
        assert len(list(Path(f"/proc/{process.pid}/fd").iterdir())) < 10
        assert sizes[1] - sizes[0] < 1 << 20
    finally:
        process.kill()
        process.communicate()


def test_a_cuda_error_gives_one_line_and_the_run_resumes(cli, variant):
    on_standin = type(cli)([variant("standin", "the CUDA Toolkit")], ["--backend=cuda"])
    on_standin.run("plummer", *SMALL, output="unbroken")
    faulty = os.environ | {"KICKDRIFT_STANDIN_FAULT_AFTER": "300"}
    stderr = on_standin.run("plummer", *SMALL, flags=["-q"], env=faulty, code=1).stderr
    assert stderr.count("\n") == 1 and "illegal memory access" in stderr
    assert 1 <= len(snapshots()) < 5
    on_standin("resume", "out")
    assert_same_run("out", "unbroken")

    small = os.environ | {"KICKDRIFT_STANDIN_MEMORY": "500000"}
    assert "0.5 MB free" in on_standin.error("run", "plummer", env=small, code=1)
    assert not Path("runs").exists()
