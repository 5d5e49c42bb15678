"""Dependencies run one way, and each heavy library has one home. docs/architecture.md says why."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]

# What each part may include, besides itself and the public headers.
USES = {
    "include": "",
    "core": "",
    "kernels": "core",
    "analysis": "core",
    "dynamics": "core",
    "io": "core",
    "launch": "core",
    "models": "core analysis",
    "scenario": "core dynamics models",
    "check": "core kernels dynamics models",
    "bench": "core kernels dynamics analysis check",
    "run": "core kernels dynamics analysis models io scenario",
    "cli": "core kernels dynamics analysis io scenario run check bench launch",
    "main.cpp": "cli",
    "simulation.cpp": "scenario run",
}

HOMES = {
    r"thrust/|cuda": "kernels/cuda/",
    r"hwy/": "kernels/cpu/",
    r"hdf5\.h": "src/io/hdf5.cpp",
    r"toml\+\+/": "src/scenario/value.cpp",
    r"CLI/": "src/cli/dispatch.cpp",
    r"mpi\.h": "src/launch/mpi.cpp",
    r"iostream|cstdio": "src/cli/",
}


def includes(pattern):
    found = [
        (path.relative_to(ROOT).as_posix(), header)
        for folder in ["include", "src", "kernels"]
        for path in (ROOT / folder).rglob("*.*")
        for header in re.findall(f"^#include {pattern}", path.read_text(), re.MULTILINE)
    ]
    assert len(found) > 100
    return found


def part_of(path):
    return path.removeprefix("src/").split("/")[0]


def test_each_part_includes_only_those_below_it():
    for path, header in includes(r'"(\S+/\S+)"'):
        part = part_of(path)
        allowed = [part, "kickdrift", *USES[part].split()]
        assert part_of(header) in allowed or header.startswith("hwy/"), f"{path} includes {header}"


def test_the_table_has_no_cycle():
    order = list(USES)
    for part, used in USES.items():
        assert all(order.index(each) < order.index(part) for each in used.split())


def test_each_library_stays_at_home():
    for path, header in includes(r"<(\S+)>"):
        for pattern, home in HOMES.items():
            assert path.startswith(home) or not re.match(pattern, header), f"{path}: {header}"
        if path.startswith("include/"):
            assert re.fullmatch(r"\w+", header), f"{path} needs more than the standard library"
        if part_of(path) in ["dynamics", "analysis", "models"]:
            assert header not in ["fstream", "filesystem"], f"{path} touches files"
