#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <limits>

#include "core/limits.hpp"
#include "star_table_support.hpp"

using namespace kickdrift;
using namespace kickdrift::table_test;

namespace {
const std::string row = "0.5 1 2 3 4 5 6\n";
const std::string names = "m,x,y,z,vx,vy,vz\n";
}  // namespace

TEST_CASE("a row of the wrong width is refused with the columns wanted and found") {
  check_refused(row + "0.5 1 2 3 4 5\n", {"stars.txt:2:", "expected 7 columns", "found 6"});
  check_refused(row + "\n# c\n0.5 1 2 3 4 5 6 7\n", {"stars.txt:4:", "expected 7", "found 8"});
  check_refused("0.5 1 2 3 4 5\n" + row, {"stars.txt:1:", "expected 7", "found 6"});
  check_refused(names + "1,2,3,4,5,6\n", {"stars.txt:2:", "expected 7", "found 6"});
  check_refused("# id m x y z vx vy vz\n" + row, {"stars.txt:2:", "expected 8", "found 7"});
  check_refused(names + "0,5,1,5,2,5,3,5,4,5,5,5,6,5\n", {"expected 7", "found 14"});
}

TEST_CASE("a bad value is refused with its line and column, even in the first row") {
  check_refused(row + "-0.5 1 2 3 4 5 6\n", {"stars.txt:2:", "mass", "-0.5", "negative"});
  for (const std::string bad : {"nan", "-inf", "1e999", "abc", "1.2.3", "+-1", "0x10", "#DIV/0!"}) {
    const std::string faulty = "0.5 1 " + bad + " 3 4 5 6\n";
    check_refused(row + faulty, {"stars.txt:2:", "y (column 3)", bad, "finite number"});
    check_refused(faulty + row, {"stars.txt:1:", "y (column 3)", bad});
  }
  check_refused(names + "1,2,,4,5,6,7\n", {"stars.txt:2:", "y (column 3) is empty"});
  check_refused(names + "1,2,3,4,5,6,7\n#N/A,2,3,4,5,6,7\n", {"stars.txt:3:", "#N/A"});
  check_refused("#N/A 1 2 3 4 5 6\n" + row, {"stars.txt:1:", "#N/A"});
  check_refused("name m x y z vx vy vz\nA " + row + "TOTAL: " + row, {":3:", "a summary"});
  check_refused("1 " + row + "1.5 " + row, {"stars.txt:2:", "whole number"});
  check_refused("m x y z vx vy vz component\n1 2 3 4 5 6 7 \xE9toiles\n", {"not UTF-8"});
}

TEST_CASE("what could be read in two ways is refused") {
  check_refused("1,500 1 2 3 4 5 6\n", {"1,500", "thousands"});
  check_refused("0,5;1.000;2;3;4;5;6\n", {"1.000", "0,5", "one decimal mark"});
  check_refused("m x y z vx vy vz Z\n1 2 3 4 5 6 7 8\n", {"\"z\" (column 4)", "\"Z\" (column 8)"});
  check_refused("m x_pc y_pc z_kpc vx vy vz\n" + row, {"z_kpc", "different units"});
  check_refused("1 2 3 4 5 6 7 8 9\n", {"an ID or a mass"});
  check_refused("a,b,c,d,e,f,g\n1,2,3,4,5,6,7\n", {"stars.txt:1:", "not known"});
  check_refused("0,1,2,3,4,5,6\n1,2,3,4,5,6,7\n", {"stars.txt:1:", "not known"});
  check_refused("m x y z vx vy vz origin_x\n1 2 3 4 5 6 7 8\n1 3 3 4 5 6 7 9\n", {":3:", "origin"});
}

TEST_CASE("text that may name the columns is never passed over for the usual order") {
  for (const std::string text : {
           "# positions, velocities and masses",
           "# The order is vz vy vx, then z y x, then mass",
           "# mass, then the velocity, then the position",
           "# mass\n# vx\n# vy\n# vz\n# x\n# y\n# z",
           "# columns 1-3: position, 4-6: velocity, 7: mass",
           "# mass (7), position (1-3), velocity (4-6)",
           "# mass: 7, x: 1, y: 2, z: 3, vx: 4, vy: 5, vz: 6",
           "# 1:mass 2:vx 3:vy 4:vz 5:x 6:y 9:z",
           "# Masse Ort_x Ort_y Ort_z Tempo_x Tempo_y Tempo_z",
           "q1 q2 q3 p1 p2 p3 mu",
           "# a,b,c,d,e,f,g",
           "# pc pc pc km/s km/s km/s Msun",
           "# m x y z vx vy vz\n# x y z vx vy vz m",
       }) {
    check_refused((text + '\n').append(row), {"stars.txt:", "--columns"});
  }
  check_refused("# the age, and then mass, x, y, z, vx, vy, vz\n0.1 " + row, {"--columns"});
  check_refused("-1 2 3 4 5 6 0.5\n", {"negative", "line of names"});
}

TEST_CASE("whole numbers that could be masses or IDs are refused") {
  check_refused("3 0 0 0 0 0 0 1\n4 1 0 0 0 1 0 2\n", {"IDs, masses", "m,x,y,z,vx,vy,vz,id"});
  check_refused("1 " + row + "1 " + row, {"IDs, masses", "--columns"});
  check_refused("1 1 0 0 0 0 0\n2 2 0 0 0 0 0\n3 3 0 0 0 0 0\n4 4 0 0 0 0 0\n",
                {"counts the rows"});
  check_refused("m x y z vx vy vz\n3 0 0 0 0 0 0 1\n4 1 0 0 0 1 0 2\n", {"expected 7", "found 8"});
  check_refused(" m x y z vx vy vz note\n0 " + row + "1 " + row + "2 " + row + "3 " + row,
                {"counts the rows"});
  CHECK(read_text("1 3 1 3 0 0 0 0\n2 4 -2 -1 0 0 0 0\n").stars.mass == std::vector{3.0, 4.0});
}

TEST_CASE("a table that holds several times is refused") {
  check_refused("time m x y z vx vy vz\n0 " + row + "0.5 " + row, {":3:", "one time"});
  check_refused("t_myr m x y z vx vy vz\n0 " + row + "0.5 " + row, {":3:", "one time"});
  check_refused("0 " + row + "1 " + row + "0 " + row + "1 " + row, {"only 2 IDs", "several times"});
  check_refused("# t = 0\n" + row + "# t = 0.5\n" + row, {":3:", "another time"});
  check_refused("1 0.0\n" + row + "1 0.5\n" + row, {":3:", "another time"});
}

TEST_CASE("a quote that is never closed does not swallow the stars below it") {
  const std::string head = "m,x,y,z,vx,vy,vz,note\n1,2,3,4,5,6,7,\"a\n";
  check_refused(head, {"stars.txt:2:", "not closed"});
  check_refused(head + "1,3,3,4,5,6,7,\"\n", {"stars.txt:2:", "not closed"});
  check_refused(head + "b\"\n1,2\n", {"stars.txt:4:", "expected 8"});
}

TEST_CASE("a file that holds fewer stars than its header states is refused") {
  check_refused("0\n3\n0.0\n1 " + row + "2 " + row, {"states 3 stars", "holds 2"});
  check_refused("0\n1000000000000\n0.0\n1 " + row, {"limit of 16777216"});
}

TEST_CASE("the wrong kind of file is refused, saying what was expected") {
  const std::string expected = "expected a text table";
  const std::string options = "0 1 1 0 1 0 5 0 3 2\n";
  check_refused("", {"is empty", expected});
  check_refused(names, {"holds no stars", expected});
  check_refused("[cluster]\nn = 10\n", {"holds no stars", expected});
  check_refused("\x89HDF\r\n\x1A\n", {"HDF5", expected});
  check_refused("\x1F\x8B\x08", {"compressed", expected});
  check_refused("\xFF\xFEm", {"UTF-16"});
  check_refused(row + std::string(1, '\0'), {"binary", expected});
  check_refused("1 1e6 0\n100 1 10 7 50 1 10\n" + options + options + options, {"control card"});
  check_refused("id x y z vx vy vz\n1 2 3 4 5 6 7\n", {"no column for mass"});
  check_refused("# id x y z vx vy vz\n1 2 3 4 5 6 7\n", {"no column for mass"});
  check_refused("# ra dec plx pmra pmdec rv g\n" + row, {"no column for mass, x"});
  check_refused(std::string(limits::table_line_bytes + 1, '1'), {"stars.txt:1:", "longer than"});
  std::string prose;
  for (int k = 0; k <= 10'000; ++k) prose += "text\n";
  check_refused(prose + row, {"limit of 10000 lines"});
}

TEST_CASE("a path that is no plain file is refused without being opened") {
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path() / ("étoiles " + std::to_string(getpid()));
  fs::create_directory(folder);
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  std::ofstream(folder / "stars") << row;
  CHECK(read_star_table(folder / "stars").stars.size() == 1);
  fs::resize_file(folder / "stars", limits::table_bytes + 1);  // Sparse, so it takes no room.

  check_throws([&] { read_star_table(folder / "stars"); }, {"limit of 16384 MiB"});
  check_throws([&] { read_star_table(folder); }, {"is a directory"});
  check_throws([&] { read_star_table(folder / "pipe"); }, {"is a pipe"});
  check_throws([&] { read_star_table(folder / "absent"); }, {"absent does not exist"});
  fs::remove_all(folder);
}

TEST_CASE("stars that cannot be evolved are refused by row") {
  Particles stars;
  const auto validate = [&] { validate_stars(stars, "given", /*softened=*/false); };
  check_throws(validate, {"given: there are no stars"});
  stars.add(1, {1, 0, 0}, {});
  stars.add(0, {2, 0, 0}, {});
  stars.add(1, {3, 0, 0}, {});
  CHECK_NOTHROW(validate());

  SUBCASE("a negative mass") {
    stars.mass[1] = -1;
    check_throws(validate, {"row 2", "mass -1"});
  }
  SUBCASE("a velocity that is not a number") {
    stars.velocity[2].y = std::numeric_limits<double>::quiet_NaN();
    check_throws(validate, {"row 3", "velocity", "nan"});
  }
  SUBCASE("a position whose square overflows") {
    stars.position[0].z = 1e200;
    check_throws(validate, {"row 1", "position", "1e+100"});
  }
  SUBCASE("a repeated ID") {
    stars.ids[2] = 0;
    check_throws(validate, {"rows 1 and 3", "ID 0"});
  }
  SUBCASE("two stars at one point, unless they are softened or their remainders differ") {
    stars.position[2] = {1, -0.0, 0};
    check_throws(validate, {"rows 1 and 3", "(1, 0, 0)", "softening"});
    CHECK_NOTHROW(validate_stars(stars, "given", /*softened=*/true));
    stars.position_low = {{}, {}, {1e-20, 0, 0}};
    CHECK_NOTHROW(validate());
  }
}

TEST_CASE("a label that begins like a comment is neither dropped nor believed") {
  const std::string head = "star,m,x,y,z,vx,vy,vz\nA,1,2,3,4,5,6,7\n";
  check_refused(head + "#12,1,3,3,4,5,6,7\n", {":3:", "a star or a comment"});
  CHECK(read_text(head + "\"#12\",1,3,3,4,5,6,7\n#N/A,1,4,3,4,5,6,7\n").stars.size() == 3);
  CHECK(read_text(head + "# 12,1,3,3,4,5,6,7\n").stars.size() == 1);
  CHECK(read_text(row + '#' + row).stars.size() == 1);
}

TEST_CASE("an average is a summary only if the row begins with that word") {
  const std::string head = "id name m x y z vx vy vz\n1 A " + row;
  CHECK(read_text(head + "2 average " + row).stars.size() == 2);
  check_refused(head + "Average - " + row, {":3:", "a summary"});
}

TEST_CASE("the mark of a missing value is refused, unless other values are as large") {
  const std::string marked = row + "0.5 2 2 3 4 5.5 6\n0.5 3 2 3 4 -999 6\n";
  check_refused(marked, {"vy (column 6) is -999 for star number 3", "missing"});
  CHECK(read_text(marked + "0.5 4 2 3 4 -700 6\n").stars.size() == 4);
}

TEST_CASE("x, y and z beside sky coordinates are taken only if they are stated") {
  const std::string text = "m x y z u v w ra dec\n0.5 1 2 3 4 5 6 66.7 16.1\n";
  check_refused(text, {"relative to the Sun", "--columns", "kickdrift import"});
  CHECK(read_text(text, "m,x,y,z,vx,vy,vz").stars.size() == 1);
  check_refused("id m r vr vt\n1 0.5 1 2 3\n", {"kickdrift import"});
}
