"""The command, as a user runs it. Each test has a folder of its own as its working directory."""

import itertools
import subprocess

import pytest
from command import Command, scenario

import kickdrift


@pytest.fixture
def cli(kickdrift_executable, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KICKDRIFT_EXECUTABLE", str(kickdrift_executable))
    return Command([kickdrift_executable], ["--backend=cpu"])


@pytest.fixture
def born(cli):
    def init(cluster, **tables):
        done = cli("init", scenario(cluster, **tables), "-o", "stars.hdf5", "--overwrite")
        init.warnings = done.stderr
        return kickdrift.load("stars.hdf5")

    return init


@pytest.fixture
def evolve(kickdrift_executable, tmp_path, monkeypatch):
    """Runs the scenario whose tables are the arguments."""
    monkeypatch.setenv("KICKDRIFT_EXECUTABLE", str(kickdrift_executable))
    numbers = itertools.count()
    return lambda **tables: kickdrift.run(tables, tmp_path / f"run{next(numbers)}", threads=1)


@pytest.fixture(scope="session")
def variant(kickdrift_executable):
    """Finds the build of the command on other providers, such as kickdrift-mpi."""

    def find(suffix, needs):
        path = kickdrift_executable.with_name(f"kickdrift-{suffix}")
        if not path.exists():
            pytest.skip(f"{path.name} was not built: it needs {needs}")
        return path

    return find


@pytest.fixture(scope="session")
def why_no_gpu(kickdrift_executable):
    command = [kickdrift_executable, "check", "--backend=cuda", "--quiet"]
    stderr = subprocess.run(command, capture_output=True, text=True).stderr
    return stderr.partition("cannot be used: ")[2].strip()


@pytest.fixture(params=["cpu", "stand-in", "gpu"])
def each_backend(request, cli, kickdrift_executable, variant, why_no_gpu):
    if request.param == "cpu":
        return cli
    if request.param == "stand-in":
        return Command([variant("standin", "the CUDA Toolkit")], ["--backend=cuda"])
    if why_no_gpu:
        pytest.skip(f"CUDA did not run on a GPU: {why_no_gpu}")
    return Command([kickdrift_executable], ["--backend=cuda"])
