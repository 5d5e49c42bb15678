#include "run/load_stars.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/flat.hpp"
#include "io/gadget.hpp"
#include "io/importable.hpp"
#include "io/star_file.hpp"
#include "run/measure_stars.hpp"

namespace kickdrift {
namespace {

[[noreturn]] void ask_for_units(const Particles& stars, const std::filesystem::path& path,
                                std::string_view units_option) {
  const std::string source = path.string();
  if (const auto kind = importable_kind(path)) {
    throw InputError(
        fmt::format("{} is {}; state its units with {}, or take the file's own with: {}", source,
                    *kind, units_option, import_line(source)));
  }
  const double own_ratio = internal_virial_ratio(measure_stars(stars, {}, {}).diagnostics);
  std::vector<std::string> readings;
  for (const char* name : {"nbody", "Msun,pc,km/s", "Msun,pc,pc/Myr", "Msun,kpc,km/s", "kg,m,m/s",
                           "1e10 Msun,kpc,km/s"}) {
    const FileUnits units = parse_file_units(name);
    const double gm = RunUnits{units.physical}.gravitational_constant() * units.mass;
    const double ratio = own_ratio * units.velocity * units.velocity * units.length / gm;
    readings.push_back(fmt::format("{:.5g} as \"{}\"", ratio, name));
  }
  throw InputError(
      fmt::format("{} does not record its units, so state them with {}. Its virial ratio, which is "
                  "0.5 in equilibrium, would be {}",
                  source, units_option, fmt::join(readings, "; ")));
}

StarFile read_table(const std::filesystem::path& path, const std::optional<std::string>& columns) {
  try {
    return read_star_table(path, columns);
  } catch (const InputError&) {
    const auto kind = importable_kind(path);
    if (!kind) throw;
    throw InputError(fmt::format("{} is {}, which is read by: {}", path.string(), *kind,
                                 import_line(path.string())));
  }
}

LoadedStars load_own(const std::filesystem::path& path, const std::optional<FileUnits>& units,
                     std::string_view units_option) {
  Snapshot snapshot = read_snapshot(path, Reading::stars);
  if (units && *units != FileUnits{.physical = snapshot.units.physical}) {
    throw InputError(fmt::format("{} records its own units, {}, and {} names others; leave it out",
                                 path.string(), snapshot.units.physical ? "Msun,pc,km/s" : "nbody",
                                 units_option));
  }
  validate_stars(snapshot.stars, path.string(), /*softened=*/true);
  return {std::move(snapshot), "kickdrift snapshot", true};
}

}  // namespace

void apply_units(Particles& stars, const FileUnits& units) {
  const std::span<double> high = as_doubles(stars.position);
  const std::span<double> low = as_doubles(stars.position_low);
  for (std::size_t k = 0; k < low.size(); ++k) {
    low[k] = units.length * low[k] + std::fma(units.length, high[k], -(units.length * high[k]));
  }
  for (double& coordinate : high) coordinate *= units.length;
  for (double& component : as_doubles(stars.velocity)) component *= units.velocity;
  for (double& mass : stars.mass) mass *= units.mass;
  stars.origin = {units.length * stars.origin.position, units.velocity * stars.origin.velocity};
}

LoadedStars load_stars(const std::filesystem::path& path, const std::optional<FileUnits>& units,
                       std::string_view units_option, const std::optional<std::string>& columns) {
  const FileKind kind = kind_of_file(path);
  if (kind != FileKind::other && columns) {
    throw InputError(path.string() + " is an HDF5 file, and only a table's columns can be stated");
  }
  if (kind == FileKind::snapshot || kind == FileKind::damaged_hdf5) {
    return load_own(path, units, units_option);
  }
  StarFile file = kind == FileKind::other_hdf5 ? read_gadget(path) : read_table(path, columns);
  if (units) apply_units(file.stars, *units);
  validate_stars(file.stars, path.string(), /*softened=*/true);
  if (!units) ask_for_units(file.stars, path, units_option);

  const RunUnits run{units->physical};
  const double time = run.to_clock(file.time.value_or(0) * units->length / units->velocity);
  return {.snapshot = {.stars = std::move(file.stars),
                       .stellar = {.type = std::move(file.types)},
                       .units = run,
                       .time = time},
          .format = std::move(file.format),
          .warnings = std::move(file.warnings)};
}

}  // namespace kickdrift
