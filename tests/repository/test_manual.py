"""The manual names all that users can type or read, and its links lead somewhere."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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


def test_every_command_and_flag_is_documented(kickdrift_executable):
    def help_of(*command):
        return subprocess.check_output([kickdrift_executable, *command, "--help"], text=True)

    commands = re.findall(r"^  ([a-z]+)  ", help_of(), re.M)
    assert len(commands) >= 8
    for command in commands:
        assert f"kickdrift {command}" in page("commands")
        for flag in re.findall(r"--[a-z-]+", help_of(command)):
            assert re.search(rf"{flag}\b", page("commands")), flag


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_to_files_and_headings(path):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", path.read_text()):
        file = path.parent / target if target else path
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
