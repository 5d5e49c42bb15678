// The kinds and keys of [[field]] that read a file.
#include <fmt/core.h>

#include "core/limits.hpp"
#include "core/plain_file.hpp"
#include "fields/agama_grid.hpp"
#include "fields/table_fit.hpp"
#include "fields/trajectories.hpp"
#include "io/checksum.hpp"
#include "io/timed_tables.hpp"
#include "scenario/field_kinds.hpp"
#include "scenario/input_files.hpp"
#include "scenario/text.hpp"

namespace kickdrift {
namespace {

/// The file that a key names, or the copy that a run has kept of it beside its scenario.
class FieldFile {
 public:
  FieldFile(Section& term, std::string_view key, std::string_view checksum_key)
      : term_(term), checksum_key_(checksum_key), path_(term.path(key)), name_(term.text(key)) {
    std::error_code ignored;
    if (term.has(checksum_key) && exists(term.home() / copy_name(), ignored)) {
      path_ = term.home() / copy_name();
    }
    std::ifstream file = term.checked(
        key, [&] { return open_plain_file(path_, "expected a table", limits::field_file_bytes); });
    bytes_ = std::make_shared<const std::string>(std::istreambuf_iterator<char>(file),
                                                 std::istreambuf_iterator<char>());
  }

  const std::string& bytes() const { return *bytes_; }
  std::string source() const { return path_.string(); }

  /// Once it has been read, and its numbers have this checksum.
  void keep(std::uint32_t checksum, FieldSources& sources) const {
    require_checksum(term_, checksum, "the table", checksum_key_);
    sources.files.push_back({copy_name(), bytes_});
  }

 private:
  /// Another path in the scenario, or another checksum, never finds this copy.
  std::string copy_name() const {
    const std::uint64_t checksum = term_.integer(checksum_key_, 0, UINT32_MAX);
    return fmt::format("{}{:08x}{}", KeptFile::prefix,
                       checksum_of(fmt::format("{} {}", name_, checksum)), KeptFile::suffix);
  }

  Section& term_;
  std::string_view checksum_key_;
  std::filesystem::path path_;
  std::string name_;
  std::shared_ptr<const std::string> bytes_;
};

/// The unit that a table counts in, in those of the run. It must be the one `in_header` if there is
/// one. `rule` says why the key is needed.
double read_table_unit(const Section& term, std::string_view name, const Measure& measure,
                       std::string_view rule, const std::string& in_header = "") {
  if (!term.units().physical) return 1;
  if (!term.has(name)) term.refuse(name, rule);
  const auto size_of = [&](const std::string& text) {
    return term.checked(name, [&] { return convert(parse_quantity(text), measure); });
  };
  const double unit = size_of(term.text(name));
  if (unit < 1e-30 || unit > 1e30)
    term.refuse(name, fmt::format("must be from 1e-30 to 1e30 {}", measure.unit));
  // A factor in the key may be one in the header, which is not read.
  if (!in_header.empty() && parse_quantity(term.text(name)).unit != text::folded(in_header) &&
      unit != size_of(in_header)) {
    term.refuse(name, fmt::format("the table's header says {}", in_header));
  }
  return measure.unit == measures::time.unit ? term.units().from_clock(unit) : unit;
}

/// Puts the table's times into the run's units. Returns the unit of its rows, which `key` names.
template <std::size_t Width>
double read_units_of(TimedTable<Width>& table, const Section& term, std::string_view key,
                     const Measure& measure, std::string_view rule) {
  const double time_unit =
      read_table_unit(term, "time_unit", measures::time, rule, table.time_unit);
  for (double& time : table.times) time *= time_unit;
  return read_table_unit(term, key, measure, rule, table.value_unit);
}

fields::FittedTable fit_own_table(const Section& term, const FieldFile& file) {
  const PotentialGrid grid = read_potential_grid(file.bytes(), file.source());
  if (grid.is_physical != term.units().physical) {
    term.refuse("path", grid.is_physical
                            ? "the table is in physical units, and this run has none"
                            : "the table has no physical units, and this run has; give units to "
                              "tabulate_potential");
  }
  for (const char* key : {"length_unit", "velocity_unit"}) {
    const bool is_for_trajectory = key[0] == 'l' && term.has("trajectory");
    if (term.has(key) && !is_for_trajectory)
      term.refuse(key, "this table states its own units; remove the key");
  }
  return fields::fit_table(grid);
}

fields::FittedTable fit_agama_export(const Section& term, const FieldFile& file) {
  const AgamaExport expansions = read_agama_export(file.bytes(), file.source());
  constexpr std::string_view rule =
      "Agama's file does not say its units; after setUnits(length=1, velocity=1, mass=1), "
      "length_unit is \"kpc\" and velocity_unit is \"km/s\"";
  const double length = read_table_unit(term, "length_unit", measures::length, rule);
  const double velocity = read_table_unit(term, "velocity_unit", measures::velocity, rule);
  return fields::fit_table(fields::grid_of(expansions, file.source()), length, velocity);
}

}  // namespace

StatedTerms read_potential_table(Section& term, FieldSources& sources) {
  const FieldFile file(term, "path", "checksum");
  const fields::FittedTable fitted =
      is_hdf5(file.bytes()) ? fit_own_table(term, file) : fit_agama_export(term, file);
  file.keep(checksum_of(file.bytes()), sources);
  sources.arrays.push_back(fitted.numbers);
  const PotentialTable& table = fitted.table;
  if (!term.has("pattern_speed") && !term.has("angle")) {
    return [=](const UnitSystem&) { return std::vector<TermLaw>{{table}}; };
  }
  if (table.end == 1) {
    term.refuse(term.has("pattern_speed") ? "pattern_speed" : "angle",
                "the table is the same all round its axis, so turning it changes nothing");
  }
  // The part that is the same all round stays a steady term, as a galaxy does under a bar.
  const StatedTurning turning(term.fallback("angle", {"0 deg"}).fallback("pattern_speed", {0.0}));
  PotentialTable round = table;
  PotentialTable rest = table;
  round.end = rest.first = 1;
  rest.far_gm = rest.far_potential = 0;
  return [=](const UnitSystem& units) {
    return std::vector<TermLaw>{{round}, turning.turn({rest, Role::ripple}, units)};
  };
}

StatedTerms read_mcmillan17(Section& /*term*/, FieldSources& sources) {
  static const fields::FittedTable fitted =
      fields::fit_table(read_potential_grid(built_in_mcmillan17_image(), "mcmillan17"));
  sources.arrays.push_back(fitted.numbers);
  return [](const UnitSystem&) { return std::vector<TermLaw>{{fitted.table}}; };
}

StatedTerms read_tidal_tensor(Section& term, FieldSources& sources) {
  constexpr std::string_view rule =
      "times are in time_unit, and tensors in 1 / tensor_unit^2, as in \"Gyr\"";
  const FieldFile file(term, "path", "checksum");
  TimedTable<6> table = read_tensor_table(file.bytes(), file.source());
  const double tensor_unit = read_units_of(table, term, "tensor_unit", measures::time, rule);
  file.keep(table.checksum, sources);
  for (auto& row : table.rows) {
    for (double& component : row) component /= tensor_unit * tensor_unit;
  }
  TermLaw law{{LinearTide{}, Role::tensor}};
  law.tensors = std::make_shared<const TideTable>(std::move(table.times), std::move(table.rows));
  return [=](const UnitSystem&) { return std::vector{law}; };
}

std::shared_ptr<const Trajectory> read_trajectory(Section& term, FieldSources& sources) {
  constexpr std::string_view rule =
      "a trajectory's times are in time_unit and its places in length_unit, as in \"Gyr\" and "
      "\"kpc\"";
  const FieldFile file(term, "trajectory", "trajectory_checksum");
  TimedTable<3> table = read_trajectory_table(file.bytes(), file.source());
  const double length_unit = read_units_of(table, term, "length_unit", measures::length, rule);
  file.keep(table.checksum, sources);
  for (auto& row : table.rows) {
    for (double& coordinate : row) coordinate *= length_unit;
  }
  return fields::spline_through(table.times, table.rows);
}

}  // namespace kickdrift
