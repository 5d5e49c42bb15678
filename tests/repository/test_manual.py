"""The manual names all that users can type or read, and shows only what can be redrawn.

`mkdocs build` checks its links.
"""

import re
import subprocess
from importlib.metadata import entry_points
from pathlib import Path

import pytest

import kickdrift

ROOT = Path(__file__).parents[2]
PAGES = sorted((ROOT / "docs").rglob("*.md"))


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def test_every_scenario_key_is_documented_under_its_table():
    keys = re.findall(r'^ +"(\w+\.[\w.]+)",$', (ROOT / "src/scenario/keys.hpp").read_text(), re.M)
    sections = dict(
        re.findall(r"^## `\[+([\w.]+)\]+`\n(.*?)(?=^## |\Z)", page("scenarios"), re.M | re.S)
    )
    assert len(keys) > 40
    for key in keys:
        table, _, name = key.rpartition(".")
        assert f"`{name}`" in sections[table], key


def test_every_command_and_flag_is_documented(kickdrift_executable, capsys):
    def help_of(*command):
        # The package's own commands answer here, which spares a start of Python for each.
        for script in entry_points(group="console_scripts", name="-".join(["kickdrift", *command])):
            with pytest.raises(SystemExit):
                script.load()(["--help"])
            return capsys.readouterr().out
        return subprocess.check_output([kickdrift_executable, *command, "--help"], text=True)

    commands = re.findall(r"^  ([a-z]+)  ", help_of(), re.M)
    assert len(commands) >= 8
    for command in commands:
        assert f"kickdrift {command}" in page("commands")
        for flag in re.findall(r"--[a-z-]+", help_of(command)):
            assert re.search(rf"{flag}\b", page("commands")), flag


def test_every_public_name_of_python_is_in_the_reference():
    listed = re.findall(r"^::: kickdrift\.(.*)", "".join(map(Path.read_text, PAGES)), re.M)
    public = {*kickdrift.__all__, *(f"plot.{name}" for name in kickdrift.plot.__all__)}
    assert sorted(listed) == sorted(public - {"__version__", "plot"})


def test_every_guide_draws_a_picture_and_every_picture_is_drawn():
    drawn = {"demo.png", "changeover.png"}
    for path in [ROOT / "docs/tutorial.md", *ROOT.glob("docs/guides/*")]:
        (picture,) = re.findall(r'savefig\("(.*?)"', path.read_text())
        assert f"images/{picture})" in path.read_text()
        drawn.add(picture)
    assert {path.name for path in ROOT.glob("docs/images/*")} == drawn


def test_the_pages_that_the_readme_and_the_code_name_exist():
    named = set(re.findall(r"\]\((?!https?:)([^)#]+)", (ROOT / "README.md").read_text()))
    for folder in ["cmake", "data", "include", "kernels", "python", "scripts", "src"]:
        for path in filter(Path.is_file, (ROOT / folder).rglob("*")):
            if path.suffix == ".pyc":
                continue
            named |= {each.decode() for each in re.findall(rb"docs/[\w/-]+\.md", path.read_bytes())}
    assert "docs/formats.md" in named
    assert [name for name in named if not (ROOT / name).exists()] == []
