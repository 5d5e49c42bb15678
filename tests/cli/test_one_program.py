"""The commands that the package carries out, and completion in the shell."""

import re
import subprocess
from importlib import resources
from pathlib import Path

import pytest
import tomli
from command import Command

import kickdrift

KNOWN = tomli.loads((resources.files("kickdrift") / "references.toml").read_text("utf-8"))
KEYS = (Path(__file__).parents[2] / "src/scenario/keys.hpp").read_text()


def test_a_run_cites_what_it_used_and_nothing_else(cli, kickdrift_executable):
    bare = Command([kickdrift_executable])
    cli.run("hyades", "cluster.n=30", "cluster.orbit.rewind=0")
    codes = bare("cite", "out", "--bibcodes").stdout.split()
    assert {"1966AJ.....71...64K", "2020ApJ...898...71B", "2015ApJS..216...29B"} <= set(codes)
    assert "1911MNRAS..71..460P" not in codes
    said = bare("cite", "out").stdout
    assert "delayed" in said and "rapid" not in said and "natal kick" in said
    soft = ["cluster.n=20", "run.end=0", "run.integrator=yoshida6"]
    cli.run("plummer", *soft, output="soft")
    cited = re.findall(r"^- (\w+).*\]$", kickdrift.cite("soft/snapshot_00000.hdf5"), re.M)
    assert cited == ["Aarseth", "Casertano", "Plummer", "Yoshida"]
    assert "is not a run's folder" in bare.error("cite", ".")
    closed = bare.start("cite", "out")
    closed.stdout.close()
    assert (closed.stderr.read(), closed.wait()) == ("", 0)
    closed.stderr.close()


def test_the_cited_references_exist_and_their_conditions_name_keys():
    assert {key for each in KNOWN["methods"] for key in each["cites"]} <= set(KNOWN["references"])
    for key in {key for each in KNOWN["methods"] for key in each["when"]}:
        assert f'"{key.partition(".cosmic.")[0]}' in KEYS


def test_a_missing_package_is_named(kickdrift_executable, tmp_path):
    failure = Command([kickdrift_executable]).error("plot", "x", code=1, env={"PATH": tmp_path})
    assert "needs the Python package" in failure


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("s", ["scenarios", "survey"]),
        ("run pl", ["pleiades", "plummer", "plan.toml"]),
        ("run king --wa", ["--wall-limit"]),
        ("survey king --vary cluster.w", ["cluster.w0="]),
        ("import --d", ["--drop-incomplete"]),
        ("info pl", []),  # The shell then offers files.
    ],
)
def test_bash_completes_commands_flags_scenarios_and_keys(cli, kickdrift_executable, line, offered):
    Path("plan.toml").touch()
    script = f"""
        PATH={kickdrift_executable.parent}:$PATH
        eval "$(kickdrift completion bash)"
        COMP_WORDS=(kickdrift {line}) COMP_CWORD={len(line.split())}
        _kickdrift kickdrift {line.split()[-1]} 2>/dev/null
        echo "${{COMPREPLY[@]}}"
    """
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == offered
