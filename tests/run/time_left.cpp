#include "run/time_left.hpp"

#include <doctest/doctest.h>

#include <string>

namespace kickdrift {
namespace {

/// Measured at even shares of a whole run.
struct Recording {
  std::string name;
  double relaxation_time;
  std::vector<double> seconds;
  std::vector<double> crossing_time;
};

const std::vector<Recording> recordings{
    {"an open cluster with binaries, slowed early by a multiple",
     0.24,
     {0.0,  1.8,  4.1,  11.1, 14.0, 16.2, 18.3, 19.7, 21.0, 22.6, 23.8, 24.9, 25.6, 26.0,
      26.5, 27.0, 27.4, 27.8, 28.2, 28.7, 29.1, 29.5, 30.0, 30.5, 30.9, 31.3, 31.8, 32.2,
      32.6, 33.0, 33.5, 34.2, 35.0, 35.6, 36.0, 36.4, 36.9, 37.2, 37.6, 37.9, 38.3},
     {1.0, 0.9, 1.1, 1.3, 1.7, 1.8, 2.1, 2.5, 2.8, 3.2, 3.2, 3.8, 4.3, 4.9,
      5.3, 5.2, 4.5, 4.2, 4.3, 4.5, 4.8, 4.6, 4.5, 5.1, 5.2, 5.3, 5.4, 5.3,
      5.3, 4.8, 4.4, 4.3, 4.7, 5.1, 5.3, 5.4, 5.1, 5.2, 5.4, 5.5, 5.3}},
    {"the same with another seed, which expands at once",
     0.22,
     {0.0,  2.7,  6.0,  7.1,  7.8,  8.4,  9.0,  9.6,  10.0, 10.3, 10.6, 11.2, 11.7, 12.1,
      12.6, 13.1, 13.5, 14.1, 14.6, 15.0, 15.6, 16.0, 16.5, 17.0, 17.5, 18.0, 18.5, 19.0,
      19.6, 20.1, 20.7, 21.2, 21.8, 22.3, 22.8, 23.4, 24.0, 24.5, 25.1, 25.7, 26.2},
     {1.0, 1.2, 2.1, 4.0, 5.3, 5.2, 5.4, 5.8, 6.3, 6.9, 6.8, 6.6, 6.3, 6.6,
      7.0, 7.0, 7.2, 6.8, 6.8, 6.9, 7.1, 7.2, 6.6, 6.9, 7.1, 7.1, 7.3, 7.8,
      8.2, 7.7, 7.5, 7.3, 7.3, 7.8, 8.1, 8.3, 8.0, 8.5, 9.1, 9.0, 9.2}},
    {"a compact cluster that its massive stars blow up, timed by its counted work",
     0.51,
     {0.0,  7.4,  13.9, 22.5, 28.6, 31.0, 32.9, 34.1, 35.0, 35.9, 36.9,
      38.0, 38.9, 39.9, 40.8, 41.8, 42.9, 43.9, 44.8, 45.9, 47.2, 48.2,
      48.9, 49.6, 50.4, 51.1, 51.9, 52.6, 53.4, 54.2, 54.8, 55.4, 56.0},
     {1.0, 0.9, 1.0, 1.3, 1.3, 2.4, 2.6, 3.3, 4.0, 3.6, 3.3, 3.6, 3.6, 3.6, 3.7, 3.7, 3.6,
      3.7, 3.7, 3.9, 4.5, 4.7, 5.2, 5.1, 5.1, 4.9, 5.0, 4.8, 5.1, 5.3, 5.7, 5.7, 5.3}},
    {"a dense young cluster",
     5.1,
     {0.0,   4.6,   9.1,   12.7,  16.3,  19.8,  23.3,  26.6,  29.8,  33.1,  36.4,
      39.2,  42.0,  45.6,  49.2,  53.4,  57.6,  65.2,  72.7,  78.1,  83.6,  86.9,
      90.3,  94.4,  98.5,  101.9, 105.3, 108.5, 111.6, 117.6, 123.6, 131.1, 138.6,
      143.3, 148.1, 152.0, 155.9, 159.6, 163.4, 169.8, 176.3},
     {1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.1, 1.1, 1.1, 1.0, 1.0,
      1.0, 1.0, 1.0, 1.0, 1.1, 1.1, 1.1, 1.2, 1.2, 1.2, 1.2, 1.2, 1.2, 1.2,
      1.2, 1.2, 1.2, 1.2, 1.2, 1.2, 1.2, 1.2, 1.2, 1.2, 1.2, 1.3, 1.3}},
    {"equal masses through core collapse",
     0.05,
     {0.0,  1.4,   2.8,   4.2,   5.6,   7.3,   9.0,   10.8,  12.4,  14.3,  16.4,  18.6,  21.1, 23.8,
      26.1, 28.4,  30.6,  33.1,  35.7,  39.2,  42.0,  44.9,  49.0,  53.4,  59.7,  66.0,  72.1, 78.4,
      87.8, 100.9, 120.4, 132.8, 141.8, 148.3, 157.3, 171.0, 183.3, 190.7, 195.7, 201.8, 206.9},
     {1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.1, 1.0, 0.9, 1.0, 1.1, 0.9, 1.0, 1.0,
      1.0, 1.1, 1.1, 1.0, 1.2, 1.1, 1.2, 1.1, 1.2, 1.2, 1.3, 1.3, 1.4, 1.4,
      1.4, 1.5, 1.6, 1.5, 1.9, 1.9, 1.9, 1.8, 1.9, 2.0, 2.1, 2.3, 2.3}},
};

}  // namespace

TEST_CASE("after a tenth of a run, the time left is right to within 3 times") {
  for (const Recording& run : recordings) {
    TimeLeft left(run.relaxation_time);
    const std::size_t parts = run.seconds.size() - 1;
    for (std::size_t k = 0; k < parts; ++k) {
      left.note(run.seconds[k], static_cast<double>(k) / parts, run.crossing_time[k]);
      if (10 * k < parts) continue;
      const double ratio = left.seconds().value() / (run.seconds.back() - run.seconds[k]);
      INFO(run.name, ", at ", k, " of ", parts, ": ", ratio);
      CHECK((ratio > 1.0 / 3 && ratio < 3));
    }
  }
}

TEST_CASE("steps of one cost are foreseen exactly, also in a run that was resumed") {
  TimeLeft left(std::nullopt);
  left.note(7, 0.5, 1);
  CHECK(!left.seconds());
  for (int k = 1; k <= 1000; ++k) left.note(7 + 0.01 * k, 0.5 + 1e-4 * k, 1 + k);
  CHECK(left.seconds().value() == doctest::Approx(40));
}

}  // namespace kickdrift
