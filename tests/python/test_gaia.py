"""Mock Gaia catalogues, against the Sun, the Pleiades, astropy and galpy."""

from dataclasses import replace

import astropy.units as u
import numpy as np
import pytest
from astropy.table import Table
from galpy.orbit import Orbit
from galpy.potential import MWPotential2014
from matplotlib.figure import Figure
from scipy import stats

import kickdrift
import kickdrift.plot
from kickdrift.plot._command import main as plot_command

pytestmark = pytest.mark.usefixtures("with_executable")
AU = u.au.to(u.pc)

# The Pleiades in Gaia DR3 with RUWE < 1.4: median absolute G and BP - RP, in bins of 0.5 mag in G.
PLEIADES_G, PLEIADES_COLOUR = np.loadtxt(
    [
        " 0.55 1.11 1.48 2.09 2.55 2.98 3.63 3.94 4.49 4.98 5.57 6.02 6.57 6.98 7.58 8.01 8.47",
        "-0.02 0.02 0.04 0.23 0.35 0.50 0.64 0.71 0.80 0.90 1.02 1.13 1.30 1.46 1.65 1.83 2.05",
    ]
)


def isochrone(mass, age, **options):
    """Single stars at 10 pc."""
    place = np.outer(np.arange(len(mass)), [1e-3, 0, 0])
    settings = {"stellar_evolution.age": f"{age} Myr", "run.integrator": "leapfrog"}
    simulation = kickdrift.Simulation(
        None, settings, mass=mass, position=place, velocity=1e5 * place, units="Msun,pc,km/s"
    )
    return kickdrift.observe(simulation.stars, survey="gaia", distance=10, errors=False, **options)


@pytest.fixture(scope="module")
def pleiades(tmp_path_factory):
    settings = {
        "cluster.n": 800,
        "cluster.orbit.rewind": "0.2 Myr",
        "output.snapshot_every": "1 Myr",
    }
    return kickdrift.run("pleiades", tmp_path_factory.mktemp("pleiades") / "run", settings=settings)


@pytest.fixture
def stars_like(snapshot_of):
    def make(position, velocity=0, temperature=5772, luminosity=1):
        ones = np.ones(len(position))
        stars = snapshot_of(ones, position, velocity + 0 * np.array(position), "Msun,pc,km/s")
        light = {"temperature": temperature * ones, "luminosity": luminosity * ones}
        return replace(stars, stellar_type=ones.astype(int), **light)

    return make


def test_the_sun_has_its_magnitude_and_colour_and_dust_reddens_it(stars_like):
    """Casagrande & VandenBerg (2018) give 4.67 and 0.82."""
    sun = stars_like([[0, 0, 0]])
    clear, dusty = (
        kickdrift.observe(sun, survey="gaia", distance=10, errors=False, extinction=extinction)[0]
        for extinction in (0, 1 * u.mag)
    )
    assert (clear["phot_g_mean_mag"], clear["bp_rp"]) == pytest.approx((4.67, 0.82), abs=0.04)
    assert dusty["phot_g_mean_mag"] - clear["phot_g_mean_mag"] == pytest.approx(0.83, abs=0.05)
    assert dusty["bp_rp"] - clear["bp_rp"] == pytest.approx(0.44, abs=0.04)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_main_sequence_is_that_of_the_pleiades():
    mass = np.geomspace(0.6, 3, 15)
    found = isochrone(mass, 112, extinction=0.17)
    colour, g = np.array(found["bp_rp"]), np.array(found["phot_g_mean_mag"])
    assert np.abs(colour - np.interp(g, PLEIADES_G, PLEIADES_COLOUR)).max() < 0.07
    # Above that the sequence is so steep that 0.03 mag in colour is 0.4 in G.
    assert np.abs(g - np.interp(colour, PLEIADES_COLOUR, PLEIADES_G))[mass < 2.3].max() < 0.2


def test_errors_are_seeded_and_as_large_as_stated_and_faint_stars_lack_what_gaia_lacks(pleiades):
    stars = pleiades[-1]
    true = kickdrift.observe(stars, survey="gaia", errors=False)
    mock = kickdrift.observe(stars, survey="gaia", seed=3)
    assert np.array_equal(
        mock["parallax"], kickdrift.observe(stars, survey="gaia", seed=3)["parallax"]
    )
    assert (mock["parallax"] != kickdrift.observe(stars, survey="gaia")["parallax"]).all()
    for name in ("parallax", "pmra", "pmdec", "radial_velocity"):
        pulls = np.array((mock[name] - true[name]) / mock[f"{name}_error"])
        assert stats.kstest(pulls[np.isfinite(pulls)], "norm").pvalue > 1e-3
    g = true["phot_g_mean_mag"]
    # Lindegren et al. (2021) give 0.02 to 0.03 mas up to G = 15, and 0.07 at 17.
    errors = np.interp([15, 17], np.sort(g), np.sort(mock["parallax_error"]))
    assert errors == pytest.approx([0.025, 0.07], rel=0.25)
    has_speed = np.isfinite(mock["radial_velocity"])
    assert has_speed[(g > 9) & (g < 14)].mean() > 0.95 and not has_speed[g > 16.3].any()
    assert g.max() < 20.7
    bright = kickdrift.observe(stars, survey="gaia", magnitude_limit=15)
    assert len(bright) == np.count_nonzero(g <= 15) < len(true)
    assert np.median(true["parallax"]) == pytest.approx(1000 / 134.84, rel=0.005)
    clear = kickdrift.observe(stars, survey="gaia", errors=False, extinction=0, magnitude_limit=12)
    assert 0.7 < (np.min(g) - np.min(clear["phot_g_mean_mag"])) / 0.17 < 1.1  # A_G over A_V.


@pytest.mark.parametrize(("axis", "sources", "motion"), [(1, 1, 0), (30, 1, 0.6), (100, 2, None)])
def test_a_pair_is_one_brighter_source_whose_fast_orbit_is_averaged(
    stars_like, axis, sources, motion
):
    speed = np.sqrt(2 / axis) * 29.785
    pair = stars_like(
        [[0, 0, 0], [axis * AU, 0, 0]], [[0, 0, 0], [0, speed, 0]], luminosity=np.array([4, 1])
    )
    mock = kickdrift.observe(pair, survey="gaia", distance=100, errors=False)
    assert len(mock) == sources
    if sources == 1:
        assert mock["phot_g_mean_mag"][0] == pytest.approx(9.67 - 2.5 * np.log10(5), abs=0.04)
        assert mock["pmdec"][0] == pytest.approx(-motion * speed / 2 / 0.47405, abs=1e-3)


def test_an_earlier_snapshot_is_seen_from_where_the_sun_was_then():
    settings = {"cluster.n": 100, "cluster.half_mass_radius": "0.5 pc"}
    stars = kickdrift.Simulation("pleiades", settings).stars
    mock = kickdrift.observe(stars, survey="gaia", errors=False, magnitude_limit=99)
    sun = Orbit([1, -11.1 / 220, 232.24 / 220, 0.0208 / 8, 7.25 / 220, 0], ro=8, vo=220)
    sun.integrate(np.linspace(0, -112, 50) * u.Myr, MWPotential2014)
    then = 1e3 * np.array([-sun.x(-112 * u.Myr), sun.y(-112 * u.Myr), sun.z(-112 * u.Myr)])
    expected = np.linalg.norm(stars.origin - then)
    assert 1000 / np.median(mock["parallax"]) == pytest.approx(expected, abs=1)


@pytest.mark.parametrize("name", ["mock.fits", "mock.csv", "mock.ecsv"])
def test_the_table_is_read_back_by_the_importer(pleiades, tmp_path, name):
    stars = pleiades[-1]
    kickdrift.observe(stars, survey="gaia", errors=False, resolution=0).write(tmp_path / name)
    with pytest.warns(UserWarning, match="lack a usable value"):
        kickdrift.import_stars(tmp_path / name, tmp_path / "back.hdf5", drop_incomplete=True)
    back = kickdrift.load(tmp_path / "back.hdf5").galactocentric()
    first = stars.galactocentric()[np.searchsorted(stars.ids, back.ids)]
    assert len(back) > 100 and back.mass == pytest.approx(first.mass)
    assert np.abs(back.position - first.position).max() < 1e-6
    assert np.abs(back.velocity - first.velocity).max() < 1e-6


def test_pictures_lay_the_model_over_a_catalogue_under_viziers_names(pleiades, tmp_path):
    mock = kickdrift.observe(pleiades[-1], survey="gaia")
    rows = [(359.5, 24, 20, -45, 10, 12, 12.5, 11.5), (56, 25, 21, -46, 1, 13, np.nan, 12)]
    names = ("RA_ICRS", "DE_ICRS", "pmRA", "pmDE", "Plx", "Gmag", "BPmag", "RPmag")
    Table(rows=rows, names=names).write(tmp_path / "members.csv")
    for draw, expected in {
        kickdrift.plot.sky: [[-0.5, 24], [56, 25]],
        kickdrift.plot.proper_motions: [[20, -45], [21, -46]],
        kickdrift.plot.colour_magnitude: [[1, 7]],
    }.items():
        observed, *model = draw(mock, tmp_path / "members.csv", Figure().subplots()).collections
        np.testing.assert_allclose(observed.get_offsets(), expected)
        assert sum(len(each.get_offsets()) for each in model) == len(mock)
    assert plot_command([str(pleiades.path), "--gaia", str(tmp_path / "members.csv")]) == 0
    assert (pleiades.path / "gaia.png").exists()
    with pytest.raises(kickdrift.InputError, match="no column for bp_rp"):
        kickdrift.plot.colour_magnitude(mock, mock["ra", "dec"], Figure().subplots())


def test_what_gaia_cannot_see_is_refused(pleiades, galactic_run):
    for stars, options, words in [
        (galactic_run[0], {"luminosity": galactic_run[0].mass}, "stellar_evolution"),
        (pleiades[-1], {"extinction": -1}, "from 0 to"),
        (pleiades[-1], {"survey": "sdss"}, "the only one"),
        (pleiades[-1], {"survey": None, "extinction": 1}, "has no effect"),
    ]:
        with pytest.raises(kickdrift.InputError, match=words):
            kickdrift.observe(stars, **{"survey": "gaia"} | options)
