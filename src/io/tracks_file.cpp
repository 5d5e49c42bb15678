#include "io/tracks_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/plain_file.hpp"
#include "io/checksum.hpp"
#include "io/hdf5.hpp"

namespace kickdrift {
namespace {

constexpr std::uint64_t most_tracks_bytes = 256U << 20U;
constexpr std::uint64_t most_track_values = 1U << 24U;

/// What single precision, or a table's own rounding, may do to a value near 1.
constexpr double track_rounding = 1e-4;

/// A dataset of a table, which can name any of its values in a refusal.
class TrackArray {
 public:
  /// Of any size, with `rank` dimensions.
  TrackArray(const hdf5::Node& file, const std::string& group, const char* name, std::size_t rank)
      : name_(group + "/" + name) {
    if (!file[group].has(name)) refuse("is missing");
    const hdf5::Node dataset = file[name_];
    shape = dataset.shape();
    if (shape.size() != rank) {
      refuse(fmt::format("has {} dimensions, but must have {}", shape.size(), rank));
    }
    const double count = std::reduce(shape.begin(), shape.end(), 1.0, std::multiplies<double>());
    if (count == 0) refuse("is empty");
    if (count > most_track_values) {
      refuse(fmt::format("has more than the limit of {} values", most_track_values));
    }
    values.resize(static_cast<std::size_t>(count));
    dataset.read(values.data(), shape);
    require_all([](double value) { return std::isfinite(value); }, "be finite");
  }

  TrackArray(const hdf5::Node& file, const std::string& group, const char* name,
             const hdf5::Shape& expected)
      : TrackArray(file, group, name, expected.size()) {
    if (shape == expected) return;
    refuse(fmt::format("has the shape {}, but must have {}", listed(shape), listed(expected)));
  }

  double operator[](std::size_t k) const { return values[k]; }

  void require(bool holds, std::size_t k, std::string_view rule) const {
    if (holds) return;
    hdf5::Shape index(shape.size());
    for (std::size_t axis = shape.size(), rest = k; axis-- > 0; rest /= shape[axis]) {
      index[axis] = rest % shape[axis];
    }
    throw hdf5::Error(
        fmt::format("{}{} is {:.7g}, but must {}", name_, listed(index), values[k], rule));
  }

  template <class Test>
  void require_all(const Test& test, std::string_view rule) const {
    for (std::size_t k = 0; k < values.size(); ++k) require(test(values[k]), k, rule);
  }

  void require_positive_and_rising() const {
    for (std::size_t k = 0; k < values.size(); ++k) {
      require(values[k] > 0, k, "be positive");
      require(k % shape.back() == 0 || values[k] > values[k - 1], k, "exceed the one before");
    }
  }

  [[noreturn]] void refuse(std::string_view problem) const {
    throw hdf5::Error(fmt::format("{} {}", name_, problem));
  }

  hdf5::Shape shape;
  std::vector<double> values;

 private:
  static std::string listed(const hdf5::Shape& numbers) {
    std::string text;
    for (const std::uint64_t n : numbers) text += fmt::format("{}{}", text.empty() ? "" : ", ", n);
    return "[" + text + "]";
  }

  std::string name_;
};

using FirstPoints = decltype(TrackGrid::first_point);

FirstPoints read_first_points(const hdf5::Node& file, const std::string& group) {
  const TrackArray counts(file, group, "PointsInPhase", hdf5::Shape{track_phases});
  counts.require_all(
      [](double n) { return n == 0 || (n >= 2 && n <= most_track_values && n == std::floor(n)); },
      "be 0, or a whole number from 2");
  FirstPoints first{};
  for (std::size_t k = 0; k < track_phases; ++k) {
    first[k + 1] = first[k] + static_cast<std::size_t>(counts[k]);
  }
  return first;
}

/// Fills in everything but the points. The tracks are in the file's order.
std::vector<TabulatedTrack> read_lives(const hdf5::Node& file, const std::string& group,
                                       const TrackArray& masses, const FirstPoints& first) {
  const TrackArray durations(file, group, "Duration",
                             {masses.shape[0], masses.shape[1], track_phases});
  const TrackArray fates(file, group, "Fate", masses.shape);
  const TrackArray helium(file, group, "HeliumCore", masses.shape);
  const TrackArray carbon(file, group, "CarbonCore", masses.shape);
  fates.require_all([](double n) { return n >= 0 && n <= 4 && n == std::floor(n); },
                    "be 0, 1, 2, 3 or 4");

  std::vector<TabulatedTrack> tracks;
  for (std::size_t k = 0; k < masses.values.size(); ++k) {
    TabulatedTrack& track = tracks.emplace_back(TabulatedTrack{
        masses[k], {}, static_cast<Fate>(static_cast<int>(fates[k])), helium[k], carbon[k]});
    for (std::size_t phase = 0; phase < track_phases; ++phase) {
      const std::size_t at = k * track_phases + phase;
      const double duration = track.durations[phase] = durations[at];
      durations.require(duration >= 0, at, "not be negative");
      durations.require(duration > 0 || phase != 0, at, "be positive: stars start here");
      durations.require(duration == 0 || first[phase + 1] > first[phase], at,
                        "be 0, since PointsInPhase gives the phase no points");
    }
    for (const TrackArray* core : {&helium, &carbon}) {
      core->require((*core)[k] >= 0, k, "not be negative");
      if (track.fate != Fate::collapse) continue;
      core->require((*core)[k] > 0 && (*core)[k] <= masses[k] * (1 + track_rounding), k,
                    "be positive and at most the initial mass, since the star collapses");
    }
  }
  return tracks;
}

void read_points(const hdf5::Node& file, const std::string& group, const hdf5::Shape& shape,
                 const FirstPoints& first, std::vector<TabulatedTrack>& tracks) {
  const TrackArray elapsed(file, group, "Elapsed", shape);
  const TrackArray mass(file, group, "Mass", shape);
  const TrackArray core(file, group, "CoreMass", shape);
  const TrackArray radius(file, group, "LogRadius", shape);
  const TrackArray luminosity(file, group, "LogLuminosity", shape);
  for (const TrackArray* logarithm : {&radius, &luminosity}) {
    logarithm->require_all([](double value) { return std::abs(value) <= 9; },
                           "be from -9 to 9: it is a decimal logarithm of solar units");
  }

  std::size_t at = 0;
  for (TabulatedTrack& track : tracks) {
    mass.require(std::abs(mass[at] - 1) <= track_rounding, at,
                 "be 1: masses are over the initial mass");
    double least_mass = 1;
    track.points.reserve(first.back());
    for (std::size_t phase = 0; phase < track_phases; ++phase) {
      const bool is_skipped = track.durations[phase] == 0;
      for (std::size_t k = first[phase]; k < first[phase + 1]; ++k, ++at) {
        if (is_skipped) {
          track.points.push_back({.mass = least_mass});
          continue;
        }
        const bool is_first = k == first[phase];
        elapsed.require(!is_first || elapsed[at] == 0, at, "be 0 at the start of a phase");
        elapsed.require(k + 1 < first[phase + 1] || elapsed[at] == 1, at,
                        "be 1 at the end of a phase");
        elapsed.require(is_first || elapsed[at] >= elapsed[at - 1], at, "not fall within a phase");
        mass.require(mass[at] > 0, at, "be positive");
        mass.require(mass[at] <= least_mass + track_rounding, at, "not rise along a track");
        core.require(core[at] >= 0 && core[at] <= 1 + track_rounding, at,
                     "be from 0 to 1: masses are over the initial mass");
        if (k > 0) least_mass = std::min(least_mass, mass[at]);
        track.points.push_back({elapsed[at], least_mass, core[at], radius[at], luminosity[at]});
      }
    }
  }
}

TrackGrid read_grid(const hdf5::Node& file, const std::string& group) {
  const TrackArray metallicities(file, group, "Metallicity", 1);
  metallicities.require_all([](double z) { return z > 0 && z < 1; },
                            "be between 0 and 1: it is a fraction of the mass, and not [Fe/H]");
  metallicities.require_positive_and_rising();
  const TrackArray masses(file, group, "InitialMass", 2);
  if (masses.shape[0] != metallicities.shape[0] || masses.shape[1] < 2) {
    masses.refuse("must have a row for each metallicity, with at least two masses");
  }
  masses.require_positive_and_rising();

  TrackGrid grid{metallicities.values, read_first_points(file, group)};
  std::vector<TabulatedTrack> tracks = read_lives(file, group, masses, grid.first_point);
  read_points(file, group, {masses.shape[0], masses.shape[1], grid.first_point.back()},
              grid.first_point, tracks);
  grid.rows.resize(masses.shape[0]);
  for (std::size_t k = 0; k < tracks.size(); ++k) {
    grid.rows[k / masses.shape[1]].push_back(std::move(tracks[k]));
  }
  return grid;
}

}  // namespace

TrackTable read_tracks(const std::filesystem::path& path) {
  constexpr std::string_view expected = "a table of tracks is an HDF5 file";
  std::ifstream file = open_plain_file(path, expected, most_tracks_bytes);
  const std::string name = path.string();
  if (!hdf5::has_signature(path)) {
    throw InputError(fmt::format("{} is of another format; {}", name, expected));
  }
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  try {
    return {name, fmt::format("crc32:{:08x}", checksum_of(bytes)),
            read_grid(hdf5::Node::open_image(bytes), "Hydrogen")};
  } catch (const hdf5::Error& error) {
    throw InputError(fmt::format("{} is not a usable table of tracks: {}", name, error.what()));
  }
}

}  // namespace kickdrift
