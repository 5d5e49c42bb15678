"""Hold the GPU's pair kernels to their instruction budgets, from their machine code for sm_90.

A kernel's inner loop is the innermost loop with the most reciprocal roots. Each root is one pair of
stars: two interactions in a symmetric kernel, and one in the others. No kernel of any kind may
spill registers or add floats atomically.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

SKIPPED = 77
LAWS = ("newton", "smooth", "potential")
PRECISIONS = ("double", "mixed", "single")

# Issue slots and FP64 operations per interaction. The one-sided kernel is also the benchmark's
# baseline, and its budgets are what NVIDIA's nbody sample needs.
BUDGETS = {
    ("symmetric", "newton", "single"): (9.1, 0),
    ("symmetric", "newton", "mixed"): (12.1, 0),
    ("symmetric", "newton", "double"): (13, 9.5),
    ("symmetric", "smooth", "single"): (11.1, 0),
    ("symmetric", "potential", "double"): (9, 6),
    ("symmetric", "potential", "mixed"): (10, 0),
    ("shell", "smooth", "single"): (27, 0),
    ("OneSided", "smooth", "single"): (18.3, 0),
    ("OneSided shared", "smooth", "single"): (18.3, 0),
    ("OneSided", "newton", "single"): (15, 0),
    ("OneSided", "newton", "double"): (33, 18),
}

OTHERS = (
    "catch_up",
    "GatherHarvest",
    "add_changing",
    "GiveKeys",
    "sum_tides",
    "pack_runs",
    "WrapPaths",
    "FindPairs",
    "MoveMembers",
    "CloseSteps",
    "Sort",
)

# An H100 SXM starts this many thread-instructions a second, and half as many in FP64.
H100_SLOTS = 132 * 128 * 1.98e9

KERNEL = re.compile(r"[\d_](symmetric|OneSided|shell)I.*?LawE(\d)E.*?PrecisionE(\d)E")
INSTRUCTION = re.compile(r"/\*([0-9a-f]{4,})\*/\s+(?:@!?\w+\s+)?([\w.]+)([^;]*);")


class Instruction(NamedTuple):
    address: int
    opcode: str
    operands: str


def count(code: list[Instruction], opcodes: str) -> int:
    return sum(re.match(opcodes, each.opcode) is not None for each in code)


def inner_loop(code: list[Instruction]) -> list[Instruction]:
    loops = []
    for branch in code:
        target = re.search(r"0x([0-9a-f]+)\s*$", branch.operands)
        if branch.opcode.startswith("BRA") and target:
            start = int(target[1], 16)
            loops.append([each for each in code if start <= each.address <= branch.address])
    loops = [loop for loop in loops if count(loop, "MUFU.RSQ")]
    innermost = [outer for outer in loops if not any(set(loop) < set(outer) for loop in loops)]
    return max(innermost, key=lambda loop: (count(loop, "MUFU.RSQ"), -len(loop)))


def kernels_in(listing: str) -> dict[str, list[Instruction]]:
    parts = re.split(r"Function : (\S+)", listing)
    return {
        symbol: [Instruction(int(a, 16), b, c) for a, b, c in INSTRUCTION.findall(text)]
        for symbol, text in zip(parts[1::2], parts[2::2], strict=True)
    }


def pair_kernels(listing: str) -> dict[tuple[str, str, str], list[Instruction]]:
    return {
        (
            found[1] + " shared" * ("together" in symbol),
            LAWS[int(found[2])],
            PRECISIONS[int(found[3])],
        ): code
        for symbol, code in kernels_in(listing).items()
        if (found := KERNEL.search(symbol))
    }


def faults_in(kernels: dict[tuple[str, str, str], list[Instruction]]) -> list[str]:
    """Print the counts, and return what is wrong with them."""
    faults = [f"{' '.join(key)}: not found" for key in BUDGETS if key not in kernels]
    print(f"{'per interaction':30} {'slots':>6} {'FP64':>6}  H100 ceiling, modelled")
    for key, code in sorted(kernels.items()):
        name = " ".join(key)
        loop = inner_loop(code)
        interactions = count(loop, "MUFU.RSQ") * (2 if key[0] == "symmetric" else 1)
        slots = len(loop) / interactions
        fp64 = count(loop, "D(ADD|MUL|FMA|SETP)") / interactions
        print(f"{name:30} {slots:6.2f} {fp64:6.2f}  {H100_SLOTS / max(slots, 2 * fp64):.2e}/s")
        most_slots, most_fp64 = BUDGETS.get(key, (slots, fp64))
        if slots > most_slots or fp64 > most_fp64:
            faults.append(f"{name}: over its budget of {most_slots} slots and {most_fp64} FP64")
        if count(code, "LDL|STL"):
            faults.append(f"{name}: spills registers")
        if count(code, r"ATOM|RED\b|REDG"):
            faults.append(f"{name}: uses atomics")
    return faults


def faults_in_the_others(listing: str) -> list[str]:
    """These may count with atomic integers. An addition of floats could be a loop of CAS."""
    kernels = {name: code for name, code in kernels_in(listing).items() if not KERNEL.search(name)}
    faults = [f"{name}: not found" for name in OTHERS if not any(name in each for each in kernels)]
    for name, code in kernels.items():
        # The library's sine keeps an array in local memory, for huge angles.
        if count(code, "LDL|STL") and "add_changing" not in name:
            faults.append(f"{name}: spills registers")
        if count(code, r"(ATOM|RED)\S*\.(B?F\d\d|CAS)"):
            faults.append(f"{name}: adds floats atomically")
    return faults


def tool_path(toolkit: str) -> str:
    """Some toolkits lack the disassembler, which NVIDIA also ships on PyPI."""
    environments = [Path(sys.prefix), Path(__file__).parents[2] / ".venv"]
    wheels = [str(p) for e in environments for p in e.glob("lib/*/site-packages/nvidia/*/bin")]
    return os.pathsep.join([toolkit, *wheels, os.environ["PATH"]])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable")
    parser.add_argument("--toolkit", default="/usr/local/cuda/bin", help="the folder of nvcc")
    arguments = parser.parse_args()

    path = tool_path(arguments.toolkit)
    listing = ""
    if all(shutil.which(tool, path=path) for tool in ("cuobjdump", "nvdisasm")):
        command = ["cuobjdump", "--dump-sass", "--gpu-architecture=sm_90", arguments.executable]
        listing = subprocess.check_output(command, env={**os.environ, "PATH": path}, text=True)
    if "code for sm_90" not in listing:
        print("Counting instructions needs cuobjdump, nvdisasm and a build for sm_90")
        return SKIPPED

    faults = faults_in(pair_kernels(listing)) + faults_in_the_others(listing)
    print(*faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
