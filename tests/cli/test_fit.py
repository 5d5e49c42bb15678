"""kickdrift fit. scripts/validate-clusters tries its intervals on real runs."""

import json
import signal
from pathlib import Path

import numpy as np
import pytest
from command import bits, finish, scenario, snapshots, wait_for
from matplotlib.figure import Figure

import kickdrift
from kickdrift._inference import Priors, next_round, posterior_of
from kickdrift._inference._command import main

# It ends as it was born, but for the scatter of its masses.
BRIEF = {"model": "plummer", "imf": {"kind": "kroupa", "max": "2 Msun"}}
PRIORS = {"cluster.n": "loguniform(40, 400)", "cluster.half_mass_radius": "uniform(1 pc, 4 pc)"}
FLAGS = [f"--prior={key}={law}" for key, law in PRIORS.items()]
TARGETS = ["--target=bound_mass=50+-2", "--target=bound_half_mass_radius=0.002 ± 0.0001 kpc"]


def arguments(*flags):
    return [scenario(BRIEF, run={"end": 0}), "-o", "out", "--members=12", *flags]


@pytest.fixture
def fit(cli, kickdrift_executable, monkeypatch, capsys):
    """The command within this process, which spares it the seconds that its imports take."""
    monkeypatch.setenv("KICKDRIFT_EXECUTABLE", str(kickdrift_executable))
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(*flags, code=0):
        assert main(arguments(*flags)) == code
        return "".join(capsys.readouterr())

    return run


def test_a_fit_finds_the_birth_and_goes_on_after_a_signal(cli, fit, monkeypatch):
    process = cli.start("fit", *arguments(*FLAGS, *TARGETS))
    wait_for("out/member_00003", process)
    process.send_signal(signal.SIGTERM)
    assert "the same command goes on" in finish(process, 75).stderr
    assert "cluster.half_mass_radius = " in fit(*FLAGS, *TARGETS) and Path("out/fit.png").exists()

    monkeypatch.setattr(Figure, "savefig", lambda *_, **__: None)  # It takes half of the time.
    targets = {"bound_mass": (50, 2), "bound_half_mass_radius": (2, 0.1)}
    found = kickdrift.fit("birth.toml", "whole", priors=PRIORS, targets=targets, members=12)
    assert Path("out/survey.csv").read_text() == Path("whole/survey.csv").read_text()
    intervals = json.loads(Path("out/fit.json").read_text())["intervals"]
    assert intervals["cluster.n"] == pytest.approx(found.interval("cluster.n"))
    for key, truth in {"cluster.n": 50 / 0.36, "cluster.half_mass_radius": 2}.items():
        low, _, high = found.interval(key)
        assert 0.7 * truth < low < truth < high < 1.4 * truth
    cli.run("out/best.toml", output="again")
    assert bits(snapshots("again")[-1]) == bits(snapshots(found.best.path)[-1])

    # The same members serve another target, and no birth reaches this one.
    said = fit(*FLAGS, "--target=bound_mass=1000+-50", code=3)
    assert "No birth in the priors reaches the targets" in said
    assert not Path("out/best.toml").exists()


def test_a_name_gives_the_targets_and_the_priors(fit, monkeypatch):
    monkeypatch.setattr(Figure, "savefig", lambda *_, **__: None)
    settings = {"cluster.like": "Coma Ber", "cluster.orbit.rewind": 0, "stellar_evolution.age": 0}
    with pytest.warns(RuntimeWarning, match="No birth in the priors"):
        found = kickdrift.fit("pleiades", "out", settings=settings, members=12, quiet=True)
    assert found.targets == {
        "bound_mass": (49, 12),
        "projected_radius": (2.86, pytest.approx(0.286)),
    }
    assert not found.is_reached and len(found.samples["cluster.n"]) == 0
    stars = found.best[-1]
    sky = stars[stars.bound].to_skycoord()
    centre = kickdrift.observe(stars, survey="gaia")  # Only its median place is used.
    angle = sky.separation(type(sky)(np.median(centre["ra"]), np.median(centre["dec"]), unit="deg"))
    radius = found.endings["projected_radius"][found.best_member]
    assert radius == pytest.approx(85.25 * np.median(angle.rad), rel=0.1)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (FLAGS, "needs cluster.like, or a target"),
        (TARGETS, "a fit needs priors"),
        ([*FLAGS, "--target=mass=3"], "mass cannot be a target"),
        ([*FLAGS, "--target=bound_mass=heavy"], "needs a number"),
        ([*FLAGS, *TARGETS, "--prior=cluster.n=uniform(-9, 90)"], "at an end of the priors"),
    ],
)
def test_a_fit_that_cannot_work_is_refused_before_any_run(fit, flags, words):
    assert words in fit(*flags, code=2)
    assert not Path("out").exists()


def test_the_intervals_hold_the_truth_as_often_as_they_say(cli):
    """On a formula with a bend, correlated scatter and births that dissolve, in place of runs."""
    priors = Priors([f"{key}={law}" for key, law in PRIORS.items()])
    random = np.random.default_rng(1)

    def end(quantiles):
        (n, radius), luck = priors.at(quantiles).T, random.normal(size=(2, len(quantiles)))
        mass = (0.4 * n - 8 * radius) * np.exp(0.1 * luck[0])
        size = radius**0.6 * n**0.1 * np.exp(0.04 * luck[0] + 0.04 * luck[1])
        return np.where(mass > 8, [mass, size], np.nan).T

    ranks, widths = [], []
    while len(ranks) < 12:
        truth = random.uniform(size=(1, 2))
        if np.isnan(seen := end(truth)[0]).any():
            continue
        aims = {"bound_mass": (seen[0], 0), "size": (seen[1], 0)}
        quantiles = next_round(priors, None, 0, 64, len(ranks))
        samples = posterior_of(priors, priors.at(quantiles), end(quantiles), aims).draw(400, 0)
        ranks.append(np.mean(samples < truth, axis=0))
        widths.append(np.diff(np.quantile(samples, [0.05, 0.95], axis=0), axis=0))
    assert np.mean(np.abs(np.array(ranks) - 0.5) < 0.45) >= 0.8
    assert np.median(widths) < 0.3
