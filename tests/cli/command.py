"""Running the command, and reading what it wrote with h5py and NumPy alone."""

import resource
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np

from kickdrift import _toml

PAIR = """
[cluster]
model = "stars"
stars = [[0.5, -0.5, 0, 0, 0, -0.5, 0], [0.5, 0.5, 0, 0, 0, 0.5, 0]]
"""

# Never ends within a test, and has no output on the way.
ENDLESS = ["cluster.n=200", "run.end=1e6", "output.diagnostics_every=1e6"]


def sets(*settings):
    return [f"--set={setting}" for setting in settings]


class Command:
    def __init__(self, program, flags=()):
        self.program = program
        self.flags = list(flags)

    def line(self, arguments):
        takes_flags = arguments and arguments[0] != "scenarios" and not arguments[0].startswith("-")
        has_own = any(str(each).startswith("--backend") for each in arguments)
        flags = self.flags if takes_flags and not has_own else []
        return [str(each) for each in (*self.program, *arguments[:1], *flags, *arguments[1:])]

    def start(self, *arguments, limits=None, **options):
        def set_limits():
            for name, value in limits.items():
                resource.setrlimit(name, (value, value))

        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        preexec = set_limits if limits else None
        return subprocess.Popen(
            self.line(arguments), encoding="utf-8", preexec_fn=preexec, **(pipes | options)
        )

    def __call__(self, *arguments, code=0, **options):
        return finish(self.start(*arguments, **options), code)

    def run(self, scenario, *settings, output="out", flags=(), **options):
        return self("run", scenario, "-o", output, *sets(*settings), *flags, **options)

    def error(self, *arguments, code=2, **options):
        """The one line that a failure prints."""
        stderr = self(*arguments, code=code, **options).stderr
        assert stderr.count("kickdrift: error: ") == 1, stderr
        return stderr.partition("kickdrift: error: ")[2].splitlines()[0]


def finish(process, code):
    try:
        stdout, stderr = process.communicate(timeout=120)
    finally:
        process.kill()
    assert process.returncode == code, stderr
    return subprocess.CompletedProcess(process.args, code, stdout, stderr)


def wait_for(path, process):
    deadline = time.monotonic() + 120
    while not Path(path).exists():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.002)


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def scenario(cluster, **tables):
    return write("birth.toml", _toml.document({"cluster": cluster, **tables}))


def snapshots(folder="out"):
    return sorted(Path(folder).glob("snapshot_*.hdf5"))


def time_of(path):
    with h5py.File(path) as file:
        header = file["Header"].attrs
        return header.get("Time_Myr", header["Time"])


def stars(path):
    with h5py.File(path) as file:
        found = {name: data[:] for name, data in file["PartType4"].items()}
        return found | dict(file["Frame"].attrs)


def last_stars(folder="out"):
    return stars(snapshots(folder)[-1])


def bits(path):
    return {name: values.tobytes() for name, values in stars(path).items()}


def diagnostics(folder="out"):
    return np.genfromtxt(Path(folder, "diagnostics.csv"), delimiter=",", names=True, ndmin=1)


def contents(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def assert_same_run(folder, other):
    for name in ("diagnostics.csv", "events.csv"):
        assert Path(folder, name).read_text() == Path(other, name).read_text()
    assert [path.name for path in snapshots(folder)] == [path.name for path in snapshots(other)]
    for path in snapshots(folder):
        assert bits(path) == bits(Path(other, path.name)), path
