#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "python/arrays.hpp"
#include "python/bindings.hpp"
#include "run/orbit.hpp"
#include "scenario/built_in.hpp"
#include "scenario/prior.hpp"
#include "scenario/real_cluster.hpp"
#include "scenario/settings.hpp"

namespace kickdrift::python {
namespace {

/// What a fit needs to know of a scenario: its keys, its seed, and the facts of `cluster.like`.
nb::dict describe_scenario(const nb::bytes& name, const std::optional<std::string>& text,
                           const std::vector<std::string>& settings) {
  Document document = scenario_of(name, text, settings);
  nb::dict found;
  found["keys"] = document.differences(Document("", ""));
  found["seed"] = Section(document, "cluster")
                      .fallback("seed", {std::int64_t{1}})
                      .integer("seed", 0, INT64_MAX);
  if (const std::optional<RealCluster> real = read_real_cluster(document)) {
    found["age"] = real->age;
    found["bound_mass"] = real->mass;
    found["bound_mass_error"] = real->mass_error;
    found["bound_half_mass_radius"] = real->half_mass_radius;
    found["projected_radius"] = real->projected_radius;
    found["half_light_radius"] = real->half_light_radius;
  }
  return found;
}

/// The Sun's position and velocity at `time`, in the field of a scenario that a run has stored.
/// `folder` may hold the run's copies of its tables. No cloud is known to have met the Sun.
nb::tuple sun_at(const std::string& scenario, const nb::bytes& folder, nb::handle at_time_zero,
                 double time) {
  const RunUnits units{.physical = true};
  Document document(scenario, "the snapshot's scenario",
                    std::string(folder.c_str(), folder.size()));
  Settings settings = StatedSettings(document, units, 0).in({units});
  std::erase_if(settings.gravity.history.laws,
                [](const TermLaw& law) { return std::holds_alternative<Clouds>(law.term.shape); });
  const std::vector<Vec3> given = vectors_of(at_time_zero);
  const PhasePoint sun =
      GalacticPath({given.at(0), given.at(1)}, settings.gravity, units.from_clock(time)).at_end();
  return nb::make_tuple(array_of(sun.position), array_of(sun.velocity));
}

/// The potential and the acceleration of a scenario's fields at these places, at a time on its
/// clock.
nb::tuple field_at(const nb::bytes& name, const std::optional<std::string>& text,
                   const std::vector<std::string>& settings, bool is_physical, double time,
                   nb::handle places) {
  const RunUnits units{is_physical};
  Document document = scenario_of(name, text, settings);
  Gravity gravity{.constant = units.gravitational_constant()};
  StatedField(document, units).add_to(gravity, {units}, units.from_clock(time));
  document.refuse_unused("field");
  std::vector<double> potential;
  std::vector<Vec3> acceleration;
  for (const Vec3 place : vectors_of(places)) {
    potential.push_back(field_potential(gravity.field, place));
    acceleration.push_back(field_acceleration(gravity.field, place));
  }
  return nb::make_tuple(array_of(std::move(potential)), array_of(acceleration));
}

}  // namespace

Document scenario_of(const nb::bytes& name, const std::optional<std::string>& text,
                     const std::vector<std::string>& settings) {
  const std::string source(name.c_str(), name.size());
  return (text ? Document(*text, source) : open_scenario(source)).with(settings);
}

void bind_scenario(nb::module_& module) {
  module.def("describe_scenario", describe_scenario, nb::arg("name"), nb::arg("text").none(),
             nb::arg("settings"));
  module.def("sun_at", sun_at);
  module.def("turn_off_mass", usual_turn_off_mass);
  module.def("field_at", field_at, nb::arg("name"), nb::arg("text").none(), nb::arg("settings"),
             nb::arg("is_physical"), nb::arg("time"), nb::arg("places"));
  nb::class_<Prior>(module, "Prior")
      .def(nb::init<std::string_view>())
      .def_prop_ro("key", &Prior::key)
      .def_prop_ro("unit", &Prior::unit)
      .def_prop_ro("is_logarithmic", &Prior::is_logarithmic)
      .def("at", &Prior::at)
      .def("text_at", &Prior::text_at);
}

}  // namespace kickdrift::python
