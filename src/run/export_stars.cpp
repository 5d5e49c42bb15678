#include "run/export_stars.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/publish.hpp"
#include "io/star_file.hpp"
#include "run/records.hpp"
#include "scenario/text.hpp"

namespace kickdrift {
namespace {

/// Binaries whose separation changes noticeably when their places are rounded to doubles.
std::size_t count_too_tight(const Particles& stars, const Measurement& measurement, Vec3 shift) {
  return std::ranges::count_if(measurement.diagnostics.binaries, [&](const Binary& binary) {
    const Vec3 whole = stars.separation(binary.first, binary.second);
    const Vec3 rounded =
        (stars.position[binary.second] + shift) - (stars.position[binary.first] + shift);
    return norm(rounded - whole) > 1e-6 * norm(whole);
  });
}

bool is_evolved(std::uint8_t type) { return !stellar::is_main_sequence(stellar::Type{type}); }

std::string frame_of(const PhasePoint& origin, bool galactocentric, int digits) {
  if (galactocentric) return "in the galaxy's frame";
  if (origin == PhasePoint{}) return "in a frame at rest at zero";
  const auto text = [&](Vec3 v) {
    return fmt::format("({1:.{0}g}, {2:.{0}g}, {3:.{0}g})", digits, v.x, v.y, v.z);
  };
  return "relative to an origin at " + text(origin.position) + " that moves at " +
         text(origin.velocity);
}

}  // namespace

StarExport::StarExport(std::filesystem::path path, bool overwrite, bool galactocentric)
    : path_(std::move(path)), galactocentric_(galactocentric) {
  const auto refuse = [&](std::string_view problem) {
    throw InputError(fmt::format("{} {}", path_.string(), problem));
  };
  const std::string extension = text::folded(path_.extension().string());
  if (extension == ".hdf5" || extension == ".h5") {
    format_ = Format::snapshot;
  } else if (extension == ".csv") {
    format_ = Format::csv;
  } else if (extension == ".10") {
    format_ = Format::dat10;
  } else {
    refuse("must end in .hdf5 for a snapshot, .csv for a table, or .10 for NBODY6's dat.10");
  }
  if (galactocentric && format_ == Format::snapshot) {
    refuse("is a snapshot, which keeps its origin; --galactocentric is for tables");
  }
  if (exists(path_) && !is_regular_file(path_)) refuse("exists and is not a file");
  if (exists(symlink_status(path_)) && !overwrite) refuse("exists; replace it with --overwrite");
}

std::string StarExport::write(Snapshot snapshot, const Measurement& measurement,
                              Reporter& reporter) const {
  const Particles& stars = snapshot.stars;
  if (path_.has_parent_path()) create_directories(path_.parent_path());
  if (format_ != Format::snapshot && std::ranges::any_of(snapshot.stellar.type, is_evolved)) {
    if (format_ == Format::dat10 || !snapshot.stellar.stars.empty()) {
      reporter.warning(fmt::format("this table holds no stellar {}; a snapshot keeps them",
                                   format_ == Format::csv ? "ages" : "types or ages"));
    }
  }
  if (format_ == Format::snapshot) {
    snapshot.centre = measurement.diagnostics.centre;
    if (!measurement.is_estimate) snapshot.potential = measurement.potential;
    snapshot.bound = measurement.diagnostics.bound;
    add_surroundings(snapshot, measurement.diagnostics, measurement.gravity);
    write_snapshot(path_, snapshot);
  } else if (format_ == Format::csv) {
    publish_text(path_, format_csv(stars, galactocentric_, snapshot.stellar.type));
  } else {
    const Vec3 shift = galactocentric_ ? stars.origin.position : Vec3{};
    if (const std::size_t count = count_too_tight(stars, measurement, shift); count > 0) {
      reporter.warning(
          fmt::format("{} binaries are too tight for the digits of dat.10; a snapshot "
                      "or a CSV file keeps them",
                      count));
    }
    publish_text(path_, format_dat10(stars, galactocentric_));
  }
  const int digits = format_ == Format::dat10 ? 17 : 6;  // That file does not hold the origin.
  return fmt::format("Wrote {}: {} stars with a virial ratio of {:.5g}{}, in {}, {}",
                     path_.string(), stars.size(), internal_virial_ratio(measurement.diagnostics),
                     measurement.is_estimate ? " (W is estimated; --exact sums it)" : "",
                     snapshot.units.physical ? "Msun,pc,km/s" : "nbody units (G = 1)",
                     frame_of(stars.origin, galactocentric_, digits));
}

}  // namespace kickdrift
