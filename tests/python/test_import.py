import gzip
import subprocess
from pathlib import Path

import astropy.units as u
import h5py
import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table

import kickdrift
from kickdrift._import._command import main
from kickdrift._import._names import WORDS

SAMPLES = Path(__file__).parents[1] / "samples" / "files"
ROWS = np.loadtxt(SAMPLES / "one-line.txt", skiprows=1)
NAMES = ["mass", "x", "y", "z", "vx", "vy", "vz"]
IDS = [2**62 + 1 + k for k in range(48)]
UNITS = "--units=Msun,pc,km/s"

# Pal 5, with a second star beside it. galpy puts the first at (7319.65, 223.65, 15725.01) pc.
CATALOGUE = """source_id,ra,dec,parallax,pmra,pmdec,radial_velocity,mass
4418920808577110785,229.019,-0.121,0.0455788514,-2.7298,-2.654,-58.61,0.8
4418920808577110787,229.02,-0.12,0.0456,-2.73,-2.65,-58.1,0.7
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def imported(capsys):
    def call(source, *flags, warning=None):
        code = main([str(source), "-o", "out.hdf5", "--overwrite", *flags])
        errors = capsys.readouterr().err
        assert code == 0 and (warning in errors if warning else errors == ""), errors
        return kickdrift.load("out.hdf5")

    return call


@pytest.fixture
def refusal(capsys):
    def call(source, *flags):
        assert main([str(source), "-o", "none.hdf5", *flags]) == 2
        assert not Path("none.hdf5").exists()
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return call


@pytest.fixture
def table():
    """In other units, in another order, and with IDs."""
    units = [u.kg, *[u.kpc] * 3, *[u.pc / u.Myr] * 3]
    ours = [u.Msun, *[u.pc] * 3, *[u.km / u.s] * 3]
    columns = {
        n.upper(): (c * a).to(b) for n, c, a, b in zip(NAMES, ROWS.T, ours, units, strict=True)
    }
    return Table({"source_id": IDS, **dict(reversed(columns.items()))})


def assert_same_stars(stars):
    np.testing.assert_allclose(
        np.column_stack([stars.mass, stars.position, stars.velocity]), ROWS, 1e-9
    )


@pytest.mark.parametrize("name", ["stars.fits", "stars.vot", "table.ipac", "journal.mrt"])
def test_samples_come_with_their_own_units(imported, name):
    assert_same_stars(imported(SAMPLES / name))


def test_a_file_without_units_asks_for_them(imported, refusal):
    assert "mass has no unit; state the units with --units" in refusal(SAMPLES / "amuse.hdf5")
    stars = imported(SAMPLES / "amuse.hdf5", UNITS)
    assert_same_stars(stars)
    assert stars.ids.tolist() == list(range(1, 49))
    assert not imported(SAMPLES / "amuse.hdf5", "--units=nbody").units.physical


@pytest.mark.parametrize("kind", ["fits", "votable", "ascii.ecsv", "ascii.ipac", "hdf5", "gzip"])
def test_units_and_ids_are_kept_whatever_the_files_name(imported, table, kind):
    options = {"path": "a/b", "serialize_meta": True} if kind == "hdf5" else {}
    table.write("data", format="fits" if kind == "gzip" else kind, **options)
    if kind == "gzip":
        Path("data").write_bytes(gzip.compress(Path("data").read_bytes()))
    stars = imported("data")
    assert_same_stars(stars)
    assert stars.ids.tolist() == IDS
    assert_same_stars(imported("data", UNITS, warning="own units overrule"))


def write_amuse(times, mass, length, speed, time_unit):
    with h5py.File("amuse.hdf5", "w") as file:
        for k, time in enumerate(times, 1):
            group = file.create_group(f"data/{k:010}")
            group.attrs.update(timestamp=time, timestamp_unit=time_unit)
            group["keys"] = np.array(IDS, "u8") + np.uint64(2**63)
            for name, values, unit in zip(
                NAMES, ROWS.T, [mass, *[length] * 3, *[speed] * 3], strict=True
            ):
                group.create_dataset(f"attributes/{name}", data=values).attrs["units"] = unit


def test_amuses_units_keys_and_times_are_read(imported, refusal):
    kg, m, s = (f"system.get('S.I.').base('{name}')" for name in ("mass", "length", "time"))
    units = [f"(1.98892e+30 * {kg})", f"(3.08567758128e+16 * {m})", f"((1000.0 * {m}) * ({s}**-1))"]
    write_amuse([1, 2], *units, f"(31556925993600.004 * {s})")
    assert "--table: data/0000000001, data/0000000002" in refusal("amuse.hdf5")
    stars = imported("amuse.hdf5", "--table=data/0000000002")
    assert_same_stars(stars)
    assert (stars.time, stars.ids[0]) == (pytest.approx(2, rel=1e-4), IDS[0] + 2**63)

    write_amuse([3], *["system.get('generic').base('mass')"] * 4)
    stars = imported("amuse.hdf5")
    assert (stars.time, stars.units.physical) == (3, False)

    write_amuse([0], "open('ran', 'w')", *units[1:], s)
    assert "is not a known unit" in refusal("amuse.hdf5")
    assert not Path("ran").exists()


def test_plain_hdf5_and_numpy_arrays_are_read(imported, refusal):
    arrays = {"m": ROWS[:, 0], "pos": ROWS[:, 1:4], "vel": ROWS[:, 4:], "seed": 3}
    with h5py.File("plain.h5", "w") as file:
        file.create_group("cluster").update(arrays | {"pos": ROWS[:, 1:4] / 1000})
        file["cluster/pos"].attrs["units"] = "kpc"
    assert_same_stars(imported("plain.h5", UNITS, warning="pos is in kpc"))
    with h5py.File("wide.h5", "w") as file:
        file["data"] = ROWS
    np.savez("named.npz", **arrays)
    np.savez("bare.npz", ROWS)
    np.save("rows.npy", ROWS)
    np.save("records.npy", np.rec.fromarrays(ROWS.T[::-1], names=NAMES[::-1]))
    for name in ("wide.h5", "named.npz", "bare.npz", "rows.npy", "records.npy"):
        assert_same_stars(imported(name, UNITS))
    np.save("eight.npy", np.column_stack([ROWS[:, ::-1], np.arange(48) + 5]))
    assert "8 columns have no names" in refusal("eight.npy", UNITS)
    stars = imported("eight.npy", UNITS, "--columns=vz,vy,vx,z,y,x,m,id")
    assert_same_stars(stars)
    assert stars.ids[0] == 5


def test_the_function_takes_objects_too(table, galactic_run):
    frame = Table(ROWS, names=NAMES).to_pandas()
    for source in (ROWS, frame, dict(frame)):
        assert_same_stars(
            kickdrift.load(
                kickdrift.import_stars(source, "a.h5", units="msun,pc,km/s", overwrite=True)
            )
        )
    assert_same_stars(kickdrift.load(kickdrift.import_stars(table, "b.h5")))
    stars = galactic_run[1]
    again = kickdrift.load(kickdrift.import_stars(stars.to_astropy(), "c.h5"))
    for name in ("ids", "position", "component", "time"):
        np.testing.assert_array_equal(getattr(again, name), getattr(stars, name))


@pytest.mark.parametrize(
    "text",
    [
        CATALOGUE,
        "\ufeffPal 5 members\r\n\r\n" + CATALOGUE.upper().replace("\n", "\r\n") + ",,,,,,,\r\n",
        CATALOGUE.replace(",", ";").replace(".", ","),
        "# " + CATALOGUE.replace(",", "  "),
        CATALOGUE.replace(
            "mass\n", "mass\n,deg,deg,mas,mas/yr,mas/yr,km/s,Msun\n---,---\n"
        ).replace(",", "\t"),
    ],
)
def test_a_catalogue_is_put_where_galpy_has_it(imported, text):
    Path("members.csv").write_bytes(text.encode())
    stars = imported("members.csv")
    assert stars.ids.tolist() == [4418920808577110785, 4418920808577110787]
    assert stars.mass.tolist() == [0.8, 0.7]
    star = stars.galactocentric()
    np.testing.assert_allclose(star.position[0], [7319.65, 223.65, 15725.01], atol=0.1)
    np.testing.assert_allclose(star.velocity[0], [-47.48451, -163.28448, -11.85013], atol=0.02)
    np.testing.assert_allclose(stars.to_skycoord().ra.deg, [229.019, 229.02], atol=1e-9)


@pytest.mark.usefixtures("with_executable")
@pytest.mark.parametrize(
    ("header", "flags"),
    [
        ("mass, x, y, z, vx, vy, vz", []),
        ("first the mass, then x y z and vx vy vz", ["--columns=m,x,y,z,vx,vy,vz"]),
    ],
)
def test_a_header_that_does_not_fit_the_rows_is_read_as_convert_does(imported, header, flags):
    np.savetxt("stars.txt", ROWS, header=header)
    assert imported("stars.txt", UNITS, *flags).mass == pytest.approx(ROWS[:, 0])


@pytest.mark.usefixtures("with_executable")
def test_a_run_from_a_catalogue_starts_on_its_orbit(imported):
    Path("members.csv").write_text(CATALOGUE)
    stars = imported("members.csv")
    cluster = {"model": "file", "path": "out.hdf5"}
    run = kickdrift.run(
        {"cluster": cluster, "field": [{"kind": "mw2014"}], "run": {"end": "0.1 Myr"}}, "run"
    )
    np.testing.assert_allclose(run[0].to_skycoord().pm_dec.value, [-2.654, -2.65], atol=1e-9)
    np.testing.assert_allclose(
        run[-1].origin - stars.origin, 0.1023 * stars.origin_velocity, atol=0.1
    )


@pytest.mark.parametrize(
    ("old", "new", "message", "cure", "warning"),
    [
        ("-58.1,", ",", "radial_velocity in 1", "--drop-incomplete", "left out"),
        ("0.0456,", "-0.1,", "parallax in 1", "--drop-incomplete", "left out"),
        (",mass", ",Mass50", "no column for mass", "--columns=mass=Mass50", None),
        ("parallax", "dist", "dist has no unit", "--units=Msun,kpc,km/s", None),
        ("source_id", "time", "time has 2 values", "--columns=_=time", None),
        ("source_id", "MASS", "both MASS and mass", "--columns=mass=mass", None),
    ],
)
def test_each_refusal_has_a_way_forward(imported, refusal, old, new, message, cure, warning):
    Path("a.csv").write_text(CATALOGUE.replace(old, new))
    line = refusal("a.csv")
    assert message in line and cure.partition("=")[0] in line
    assert imported("a.csv", cure, warning=warning).mass[0] == 0.8


def test_several_tables_and_several_times_are_refused(imported, refusal, table):
    parts = [fits.table_to_hdu(each) for each in (table[:5], table, table[[0, 1, 0, 1]])]
    fits.HDUList([fits.PrimaryHDU(), *parts]).writeto("a.fits")
    assert "--table: 1, 2, 3" in refusal("a.fits")
    assert_same_stars(imported("a.fits", "--table=2"))
    assert "several times" in refusal("a.fits", "--table=3")


def test_ids_that_have_lost_digits_are_replaced_with_a_warning(imported):
    Path("a.csv").write_text(CATALOGUE.replace("4418920808577110785", "4.41892E+18"))
    assert imported("a.csv", warning="numbered by row").ids.tolist() == [0, 1]


def test_bad_files_are_refused_in_one_line_and_harm_nothing(refusal, imported, capsys):
    for name in ("stars.fits", "stars.vot", "amuse.hdf5", "table.ipac"):
        Path("cut").write_bytes((SAMPLES / name).read_bytes()[:6000])
        assert "cut: " in refusal("cut", UNITS)
    for content in (b"", b"hello\n", bytes(range(256)), CATALOGUE.replace("0.7", "heavy").encode()):
        Path("junk").write_bytes(content)
        assert refusal("junk").startswith("kickdrift: error: junk")
    Path("sum.csv").write_text(CATALOGUE + "Total,1,1,1,1,1,1,1.5\n")
    assert "row 3 is a summary" in refusal("sum.csv")
    np.save("pickled.npy", np.array([{}]))
    assert "cannot be read" in refusal("pickled.npy")
    assert "does not exist" in refusal("absent")
    assert "must be nbody" in refusal(SAMPLES / "stars.fits", "--units=pc,Msun,km/s")

    imported(SAMPLES / "stars.fits")
    before = Path("out.hdf5").read_bytes()
    assert main([str(SAMPLES / "stars.vot"), "-o", "out.hdf5"]) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert main(["out.hdf5", "-o", "./out.hdf5", "--overwrite"]) == 2
    assert Path("out.hdf5").read_bytes() == before


def test_sky_coordinates_outrank_x_y_z_whose_zero_is_not_known(imported, refusal):
    stars = imported(SAMPLES / "sky-and-xyz.ecsv")
    np.testing.assert_allclose(stars.origin, [-8041, 4, 6], atol=0.5)
    table = Table.read(SAMPLES / "sky-and-xyz.ecsv")
    del table["radial_velocity"]
    table.write("a.ecsv")
    assert "as they are with --columns _=ra" in refusal("a.ecsv")
    assert imported("a.ecsv", "--columns=_=ra").position[0, 0] == table["X"][0]


@pytest.mark.parametrize(
    ("name", "flags", "count"),
    [
        ("average.csv", [], 5),
        ("mass-as-column-vector.h5", [UNITS], 10),
        ("mass-unit-spelling.fits", [], 8),
        ("vizier-two-tables.tsv", [], 8),
        ("vizier-two-tables.tsv", ["--table=members"], 8),
    ],
)
def test_awkward_files_are_read_whole(imported, name, flags, count):
    assert len(imported(SAMPLES / name, *flags)) == count


def test_no_row_is_dropped_or_believed_in_silence(imported, refusal):
    assert "'#12,0.7" in refusal(SAMPLES / "hash.csv", UNITS)
    text = (SAMPLES / "hash.csv").read_text()
    for cure, masses in [('"#12"', [1.2, 2.4, 0.8, 0.7]), ("# 12", [1.2, 2.4, 0.8])]:
        Path("a.csv").write_text(text.replace("#12", cure))
        assert imported("a.csv", UNITS).mass.tolist() == masses
    assert "-999 looks like the mark of a missing" in refusal(SAMPLES / "sentinel.csv")
    assert len(imported(SAMPLES / "sentinel.csv", "--drop-incomplete", warning="left out")) == 4


def test_an_unknown_unit_can_be_stated(imported, refusal):
    Path("a.csv").write_text(CATALOGUE.replace("pmra", "pmra [masa]").replace(",mass", ",m [suns]"))
    assert "--columns 'mass[Msun]=m [suns]'" in refusal("a.csv")
    columns = "--columns=pmra[mas/yr]=pmra [masa],mass[kg]=m [suns]"
    assert imported("a.csv", columns).mass[0] == pytest.approx((0.8 * u.kg).to_value("Msun"), abs=0)
    stars = imported("a.csv", UNITS, columns.partition(",")[0], warning="not a known unit")
    np.testing.assert_allclose(stars.to_skycoord().pm_ra_cosdec.value, [-2.7298, -2.73])


def test_radii_and_two_speeds_get_seeded_directions(imported):
    table = Table.read(SAMPLES / "r-vr-vt.fits")
    stars = imported(SAMPLES / "r-vr-vt.fits", "--units=nbody")
    radius = np.linalg.norm(stars.position, axis=1)
    radial = (stars.position * stars.velocity).sum(axis=1) / radius
    tangential = np.linalg.norm(np.cross(stars.position, stars.velocity), axis=1) / radius
    np.testing.assert_allclose([radius, radial, tangential], [table[n] for n in ("r", "vr", "vt")])
    for seed, is_same in [(0, True), (1, False)]:
        again = imported(SAMPLES / "r-vr-vt.fits", "--units=nbody", f"--seed={seed}")
        assert np.array_equal(again.position, stars.position) == is_same

    # As COSMIC stores it: a DataFrame with a row of no mass at either end.
    rows = np.pad(np.array(table.as_array().tolist()), [(1, 1), (0, 0)])
    rows[3, -1] = 1
    with h5py.File("cmc.hdf5", "w") as file:
        group = file.create_group("CLUS_OBJ_DATA")
        group.update(block0_items=np.array(table.colnames, "S"), block0_values=rows)
        group.attrs["nblocks"] = 1
    framed = imported("cmc.hdf5", "--units=nbody", warning="1 binaries are each read as one body")
    assert np.array_equal(framed.position, stars.position)


def test_too_many_rows_are_refused_before_they_are_read(refusal):
    Path("a.gz").write_bytes(gzip.compress(b"m x y z vx vy vz\n" + b"1\n" * 17_000_000, 1))
    assert "more rows than the limit" in refusal("a.gz", UNITS)


@pytest.mark.parametrize("k", range(10))
def test_both_readers_take_the_same_names(imported, kickdrift_executable, k):
    def name(quantity, units):
        words = [word for word, meaning in WORDS["name"].items() if meaning.key == quantity]
        return words[k % len(words)].upper() + units[k % len(units)]

    names = [name(axis, ["", "_in_pc", " (parsec)"]) for axis in ("z", "y", "x")]
    names += [name(axis, ["_km_s", "", " [km / s]"]) for axis in ("vz", "vy", "vx")]
    names += [name("mass", ["", "_solar_masses"]), name("id", [""]), "origin_y", "M_G", "T"]
    rows = [[*row[[3, 2, 1, 6, 5, 4, 0]], n + 7, 8000, n, n] for n, row in enumerate(ROWS)]
    np.savetxt("a.csv", rows, delimiter=",", header=",".join(names), comments="")
    subprocess.check_output([kickdrift_executable, "convert", "a.csv", "b.hdf5", UNITS])
    for stars in (imported("a.csv", UNITS), kickdrift.load("b.hdf5")):
        assert_same_stars(stars)
        assert (stars.ids[0], stars.origin[1]) == (7, 8000)


@pytest.mark.usefixtures("with_executable")
def test_the_layouts_of_other_codes_need_no_other_command(imported, capsys):
    source = SAMPLES.parent / "layouts" / "nbabel.txt"
    stars = imported(source, "--units=nbody")
    assert np.array_equal(stars.position, np.loadtxt(source)[:, 2:5])
    assert main([str(source), "-o", "bare.hdf5"]) == 2
    assert "--units" in capsys.readouterr().err
