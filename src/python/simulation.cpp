#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "core/life_tables.hpp"
#include "python/arrays.hpp"
#include "python/bindings.hpp"
#include "run/live_run.hpp"

namespace kickdrift::python {
namespace {

using Texts = std::vector<std::string>;

std::string string_of(const nb::bytes& path) { return {path.c_str(), path.size()}; }

/// From a dict like the group Run/Lives, with its tables flat and the initial masses.
StellarColumns lives_of(const nb::dict& lives, const std::vector<std::uint8_t>& types) {
  return {.type = types,
          .initial_mass = vector_of<double>(lives["InitialMass"]),
          .stars = stars_of_table(vector_of<double>(lives["Stars"])),
          .transfers = transfers_of_table(vector_of<double>(lives["Transfers"])),
          .draws = vector_of<std::uint64_t>(lives["Draws"]),
          .metallicity = nb::cast<double>(lives["Metallicity"]),
          .age = nb::cast<double>(lives["Age_Myr"]),
          .tracks_hash = nb::cast<std::string>(lives["Tracks"])};
}

nb::dict dict_of(const StellarColumns& stellar) {
  nb::dict lives;
  lives["Stars"] = array_of(table_of(stellar.stars));
  lives["Transfers"] = array_of(table_of(stellar.transfers));
  lives["Draws"] = array_of(stellar.draws);
  lives["Metallicity"] = stellar.metallicity;
  lives["Age_Myr"] = stellar.age;
  lives["TurnOffMass"] = stellar.turn_off_mass;
  lives["Tracks"] = stellar.tracks_hash;
  return lives;
}

/// From a dict whose keys are the names of a snapshot file's datasets and attributes.
Snapshot given_stars(const nb::dict& given) {
  Snapshot snapshot;
  Particles& stars = snapshot.stars;
  const auto point = [&](const std::string& name) {
    return PhasePoint{vectors_of(given[(name + "Position").c_str()]).at(0),
                      vectors_of(given[(name + "Velocity").c_str()]).at(0)};
  };
  stars.ids = vector_of<std::uint64_t>(given["ParticleIDs"]);
  stars.mass = vector_of<double>(given["Masses"]);
  stars.position = vectors_of(given["Coordinates"]);
  stars.velocity = vectors_of(given["Velocities"]);
  if (given.contains("CoordinatesLow")) stars.position_low = vectors_of(given["CoordinatesLow"]);
  if (given.contains("Component")) {
    stars.component = vector_of<std::uint32_t>(given["Component"]);
    stars.component_names = nb::cast<Texts>(given["ComponentNames"]);
  }
  if (given.contains("StellarType")) {
    snapshot.stellar.type = vector_of<std::uint8_t>(given["StellarType"]);
  }
  if (given.contains("Lives")) snapshot.stellar = lives_of(given["Lives"], snapshot.stellar.type);
  if (given.contains("Spin")) snapshot.stellar.spin = vectors_of(given["Spin"]);
  if (given.contains("OriginPosition")) stars.origin = point("Origin");
  if (given.contains("Time")) snapshot.time = nb::cast<double>(given["Time"]);
  snapshot.units.physical = nb::cast<bool>(given["PhysicalUnits"]);
  return snapshot;
}

/// Under the names of a Python Snapshot's fields. Arrays that the run does not have are left out.
nb::dict fields_of(const LiveRun& run) {
  const Snapshot snapshot = run.snapshot();
  nb::dict fields;
  const auto column = [&](const char* name, const auto& values) {
    if (!values.empty()) fields[name] = array_of(values);
  };
  const auto point = [&](const std::string& name, const PhasePoint& value) {
    fields[name.c_str()] = array_of(value.position);
    fields[(name + "_velocity").c_str()] = array_of(value.velocity);
  };
  const Particles& stars = snapshot.stars;
  column("ids", stars.ids);
  column("mass", stars.mass);
  column("position", stars.position);
  column("position_low", stars.position_low);
  column("velocity", stars.velocity);
  column("component", stars.component);
  column("potential", snapshot.potential);
  column("tidal_strength", snapshot.tidal_strength);
  column("bound", snapshot.bound);
  column("cluster", snapshot.cluster);
  column("stellar_type", snapshot.stellar.type);
  column("stellar_radius", snapshot.stellar.radius);
  column("luminosity", snapshot.stellar.luminosity);
  column("temperature", snapshot.stellar.temperature);
  column("initial_mass", snapshot.stellar.initial_mass);
  column("core_mass", snapshot.stellar.core_mass);
  column("rotation_period", snapshot.stellar.rotation_period);
  column("mass_transfer_rate", snapshot.stellar.transfer_rate);
  if (!snapshot.stellar.stars.empty()) fields["lives"] = dict_of(snapshot.stellar);
  column("spin", snapshot.stellar.spin);
  point("centre", snapshot.centre);
  point("origin", stars.origin);
  if (snapshot.sun) point("sun", *snapshot.sun);
  fields["component_names"] = stars.component_names;
  fields["units"] =
      nb::make_tuple(snapshot.units.physical, snapshot.henon.mass, snapshot.henon.length);
  fields["time"] = snapshot.time;
  fields["softening"] = snapshot.softening;
  fields["scenario"] = snapshot.scenario;
  return fields;
}

nb::dict diagnostics_of(const LiveRun& run) {
  nb::dict row;
  for (const auto& [name, value] : run.diagnostics()) row[name.c_str()] = value;
  return row;
}

/// The header of events.csv, and the lines of the events from `first` on.
Texts lines_of(const Events& events, std::size_t first, const LiveRun& run) {
  const EventColumns columns = event_columns(run.setup());
  const auto line_of = [&](const Event& event, std::string Cell::*part) {
    std::string line;
    for (const Cell& cell : columns.cells_of(event)) line += cell.*part + ',';
    line.pop_back();
    return line;
  };
  Texts lines{line_of({}, &Cell::column)};
  for (const Event& event : std::span(events).subspan(first))
    lines.push_back(line_of(event, &Cell::text));
  return lines;
}

/// The package keeps `function` alive for as long as the run, and has it check what it returns.
UserForce force_from(nb::handle function) {
  if (function.is_none()) return {};
  return [function](double time, const std::vector<Vec3>& position,
                    const std::vector<Vec3>& velocity) {
    const nb::gil_scoped_acquire acquire;
    return vectors_of(function(time, array_of(position), array_of(velocity)));
  };
}

void start(LiveRun* run, const nb::bytes& name, const std::optional<std::string>& text,
           const Texts& settings, const std::optional<nb::dict>& stars, const std::string& backend,
           std::optional<int> device, std::optional<int> threads, nb::handle function) {
  const Document document = scenario_of(name, text, settings);
  const Snapshot given = stars ? given_stars(*stars) : Snapshot{};
  const Snapshot* arrays = stars ? &given : nullptr;
  const UserForce force = force_from(function);
  const nb::gil_scoped_release release;
  new (run) LiveRun(document, {backend, device, threads}, arrays, force);
}

void thaw(LiveRun* run, const nb::bytes& folder, const std::string& backend,
          std::optional<int> device, std::optional<int> threads, nb::handle function) {
  new (run) LiveRun(string_of(folder), {backend, device, threads}, force_from(function));
}

bool advance(LiveRun& run) {
  bool has_arrived = false;
  without_gil(
      [&](const std::function<bool()>& must_stop) { has_arrived = run.advance(must_stop); });
  return has_arrived;
}

void advance_to(LiveRun& run, double time) {
  without_gil([&](const std::function<bool()>& must_stop) { run.advance_to(time, must_stop); });
}

void edit(LiveRun& run, const std::function<Changes(const Editor&)>& ask) {
  const nb::gil_scoped_release release;
  run.edit(ask);
}

/// Binds one of the Editor's functions that take values and, optionally, IDs.
template <auto change, auto values_of>
void edit_each(LiveRun& run, nb::handle values, nb::handle ids) {
  const auto given = values_of(values);
  std::optional<Editor::Ids> named;
  if (!ids.is_none()) named = vector_of<std::uint64_t>(ids);
  edit(run, [&](const Editor& editor) { return (editor.*change)(given, named); });
}

void add(LiveRun& run, const nb::dict& stars) {
  const Snapshot given = given_stars(stars);
  edit(run, [&](const Editor& editor) { return editor.add(given); });
}

void remove(LiveRun& run, nb::handle ids) {
  const Editor::Ids named = vector_of<std::uint64_t>(ids);
  edit(run, [&](const Editor& editor) { return editor.remove(named); });
}

void save(const LiveRun& run, const nb::bytes& path, bool overwrite) {
  run.save(string_of(path), overwrite);  // With the GIL, in case h5py shares our HDF5.
}

}  // namespace

void bind_simulation(nb::module_& module) {
  const nb::arg values("values");
  const auto ids = nb::arg("ids").none();
  nb::class_<LiveRun>(module, "LiveRun")
      .def("__init__", start, nb::arg("name"), nb::arg("text").none(), nb::arg("settings"),
           nb::arg("stars").none(), nb::arg("backend"), nb::arg("device").none(),
           nb::arg("threads").none(), nb::arg("force").none())
      .def("__init__", thaw, nb::arg("folder"), nb::arg("backend"), nb::arg("device").none(),
           nb::arg("threads").none(), nb::arg("force").none())
      .def("freeze", [](const LiveRun& run, const nb::bytes& path) { run.freeze(string_of(path)); })
      .def("advance", advance)
      .def("advance_to", advance_to)
      .def("fields", fields_of)
      .def("diagnostics", diagnostics_of)
      .def("event_lines",
           [](const LiveRun& run, std::size_t first) { return lines_of(run.events(), first, run); })
      .def("open_event_lines",
           [](const LiveRun& run) { return lines_of(run.open_events(), 0, run); })
      .def("take_warnings", &LiveRun::take_warnings)
      .def("new_ids", &LiveRun::new_ids)
      .def("add", add)
      .def("remove", remove)
      .def("kick", edit_each<&Editor::kick, vectors_of>, values, ids)
      .def("move", edit_each<&Editor::move, vectors_of>, values, ids)
      .def("set_mass", edit_each<&Editor::set_mass, vector_of<double>>, values, ids)
      .def("save", save);
}

}  // namespace kickdrift::python
