"""What the build makes of the nvcc and the cards that it finds, with scripts in their place."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

CMAKE_FOLDER = Path(__file__).parents[2] / "cmake"
CUDA_12_4 = "sm_50 sm_70 sm_75 sm_80 sm_86 sm_89 sm_90"
CUDA_13 = "sm_75 sm_80 sm_86 sm_89 sm_90 sm_100 sm_103 sm_120"


@pytest.fixture
def cmake(tmp_path):
    """Runs lines of CMake beside an nvcc and an nvidia-smi that print the given texts."""

    def run(lines, nvcc, smi=None, **variables):
        for name, text in {"nvcc": nvcc, "nvidia-smi": smi}.items():
            (tmp_path / name).write_text(f"#!/bin/sh\necho '{text}'\nexit {int(text is None)}\n")
            (tmp_path / name).chmod(0o755)
        (tmp_path / "script.cmake").write_text(f"cmake_minimum_required(VERSION 3.25)\n{lines}")
        options = [f"-D{name}={value}" for name, value in variables.items()]
        command = [shutil.which("cmake"), *options, "-P", tmp_path / "script.cmake"]
        environment = {"PATH": f"{tmp_path}{os.pathsep}{os.defpath}"}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        return done.returncode, " ".join((done.stdout + done.stderr).split())

    return run


def test_an_old_nvcc_is_named_and_leaves_a_build_for_the_cpu(cmake):
    lines = f'include("{CMAKE_FOLDER}/cuda.cmake")\nmessage("has CUDA: ${{KICKDRIFT_HAVE_CUDA}}")'
    banner = "Cuda compilation tools, release 11.8, V11.8.89"
    code, text = cmake(lines, banner, KICKDRIFT_CUDA="AUTO")
    assert code == 0 and "CUDA 11.8" in text and "has CUDA: OFF" in text
    code, text = cmake(lines, banner, KICKDRIFT_CUDA="ON")
    assert code != 0 and "CUDA 11.8" in text


CARDS = f"""include("{CMAKE_FOLDER}/nvcc.cmake")
options_for_cards(options nvcc "${{CARDS}}")
message("${{options}}")"""


@pytest.mark.parametrize(
    ("cards", "nvcc", "present", "machine_code"),
    [
        ("AUTO", CUDA_13, "8.6\n9.0\n9.0", [86, 90]),
        ("AUTO", CUDA_12_4, "6.1\n12.0", []),
        ("AUTO", CUDA_13, None, [75, 80, 89, 90, 100, 120]),
        ("PRESENT", CUDA_13, None, []),
        ("ALL", CUDA_12_4, "8.6", [75, 80, 89, 90]),
        ("80;103", CUDA_13, "8.6", [80, 103]),
    ],
)
def test_machine_code_is_for_the_cards_present_or_else_for_all(
    cmake, cards, nvcc, present, machine_code
):
    code, text = cmake(CARDS, nvcc, present, CARDS=cards)
    expected = ["compute_75", *(f"sm_{each}" for each in machine_code)]
    assert code == 0 and text.partition("--gpu-code=")[2].split(",") == expected


def test_a_v100_is_served_while_nvcc_knows_it(cmake):
    code, text = cmake(CARDS, CUDA_12_4, "7.0", CARDS="AUTO")
    assert code == 0 and text.endswith("--gpu-code=compute_70,sm_70")
    assert cmake(CARDS, CUDA_13, CARDS="70")[0] != 0


@pytest.mark.parametrize("cards", ["120", "50", "H100"])
def test_a_named_card_that_cannot_be_served_is_refused(cmake, cards):
    code, text = cmake(CARDS, CUDA_12_4, CARDS=cards)
    assert code != 0 and f"KICKDRIFT_CARDS has {cards}" in text
