"""Dependencies run one way, and each heavy library has one home. docs/architecture.md says why."""

import collections
import graphlib
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]

# What each part may include, besides itself and the public headers.
USES = {
    "include": "",
    "core": "",
    "kernels": "core",
    "analysis": "core",
    "orbits": "core",
    "dynamics": "core analysis orbits",
    "processes": "core analysis orbits dynamics stellar",
    "io": "core",
    "launch": "core",
    "stellar": "core",
    "models": "core analysis",
    "fields": "core analysis io",
    "scenario": "core dynamics fields models io stellar",
    "check": "core kernels dynamics models analysis",
    "bench": "core kernels dynamics check run scenario",
    "run": "core kernels orbits dynamics analysis processes models io scenario stellar",
    "survey": "core kernels io scenario run",
    "cli": "core kernels dynamics analysis io scenario run survey check bench launch",
    "scatter": "kernels orbits",
    "python": "core kernels scenario run scatter",
    "main.cpp": "cli",
    "simulation.cpp": "scenario run",
}

HOMES = {
    r"thrust/|cub/|cuda": "kernels/cuda/",
    r"hwy/": "kernels/cpu/",
    r"hdf5\.h": "src/io/hdf5.cpp",
    r"toml\+\+/": "src/scenario/value.cpp",
    r"CLI/": "src/cli/dispatch.cpp",
    r"mpi\.h": "src/launch/mpi.cpp",
    r"nanobind/": "src/python/",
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


def test_the_parts_include_each_other_in_no_cycle():
    graph = collections.defaultdict(set)
    for path, header in includes(r'"(\S+/\S+)"'):
        graph[part_of(path)] |= {part_of(header)} - {part_of(path)}
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("core") < order.index("run") < order.index("cli")


def test_each_library_stays_at_home():
    for path, header in includes(r"<(\S+)>"):
        for pattern, home in HOMES.items():
            assert path.startswith(home) or not re.match(pattern, header), f"{path}: {header}"
        if path.startswith("include/"):
            assert re.fullmatch(r"\w+", header), f"{path} needs more than the standard library"
        if part_of(path) in ["orbits", "dynamics", "analysis", "models", "processes", "stellar"]:
            assert header not in ["fstream", "filesystem"], f"{path} touches files"
