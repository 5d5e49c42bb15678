"""The package's first steps: imports, defaults, and what a notebook shows."""

import base64
import io
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import kickdrift

pytestmark = pytest.mark.usefixtures("with_executable")
BRIEF = {"cluster.n": 20, "run.end": 0.1}


def test_plot_is_there_after_a_plain_import_which_does_not_load_matplotlib():
    program = (
        "import kickdrift, sys; assert 'matplotlib' not in sys.modules; kickdrift.plot.summary"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_commands_are_functions_with_the_same_defaults(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert kickdrift.scenarios()["king"].startswith("An isolated open cluster")
    run = kickdrift.run("plummer", settings=BRIEF, quiet=True)
    assert run.path == tmp_path / "runs/plummer"
    stars = kickdrift.init("plummer", BRIEF | {"run.end": None})
    assert np.array_equal(np.column_stack([stars.x, stars.y, stars.z]), run[0].position)
    assert np.array_equal(np.column_stack([stars.vx, stars.vy, stars.vz]), run[0].velocity)
    assert kickdrift.info(run.path)["kinetic_energy"] == run.diagnostics["kinetic_energy"][-1]
    with pytest.raises(kickdrift.InputError, match="needs output"):
        kickdrift.run({"cluster": {"model": "plummer"}})
    with pytest.raises(kickdrift.InputError, match="nothing.txt"):
        kickdrift.info("nothing.txt")


def test_text_is_read_as_a_quantity(galactic_run):
    stars = galactic_run.at("200 kyr")
    assert stars.time == pytest.approx(0.2)
    in_kpc = kickdrift.density_profile(stars, ["0.001 kpc", "0.002 kpc"])
    assert in_kpc.counts == np.count_nonzero((stars.radius > 1) & (stars.radius < 2))
    for text, fault in {"2 pc": "is not Myr", "soon": "must be a number"}.items():
        with pytest.raises(kickdrift.InputError, match=fault):
            galactic_run.at(text)


def test_a_notebook_shows_a_table_and_a_picture_and_keeps_text_as_text(galactic_run, tmp_path):
    stars = galactic_run[-1]
    page = galactic_run._repr_html_()
    assert "4, from 0 to 0.3 Myr" in page and f"{stars.bound.sum()}, of mass" in page
    image = Image.open(io.BytesIO(base64.b64decode(re.search('base64,(.*?)"', page)[1])))
    assert np.mean(np.asarray(image.convert("L")) < 40) > 0.3
    named = replace(stars, component=np.where(stars.mass > 9, "<b>", "stars"))
    assert "&lt;b&gt;" in named._repr_html_() and "<b>" not in named._repr_html_()
    assert "0, of mass 0" in stars[:0]._repr_html_()
    runs = kickdrift.survey("plummer", tmp_path, vary={"cluster.seed": [4, 7]}, settings=BRIEF)
    assert "4, 7" in runs._repr_html_()
