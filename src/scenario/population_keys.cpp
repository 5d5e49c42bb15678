#include "scenario/population_keys.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>
#include <utility>

#include "core/limits.hpp"
#include "models/mass_function.hpp"
#include "models/periods.hpp"
#include "scenario/text.hpp"

namespace kickdrift {
namespace {

/// In a unit-free run the mass function gives only ratios, but its breaks are still in Msun.
double stellar_mass(const Section& section, std::string_view name, bool physical) {
  if (!physical && section.written(name).unit.empty()) {
    return section.positive(name, measures::mass).in({});
  }
  return absolute_size(section, name, measures::mass);
}

MassFunction read_broken_power_law(const Section& imf, bool physical, double min, double max) {
  const auto* list = imf.value("breaks").as<Value::List>();
  const bool is_bare =
      !physical && list != nullptr && !list->empty() && list->front().as<std::string>() == nullptr;
  MassFunction function{imf.sizes("slopes", nullptr),
                        imf.sizes("breaks", is_bare ? nullptr : &measures::mass), min, max};
  if (std::ranges::any_of(function.slopes, [](double slope) { return std::abs(slope) > 10; })) {
    imf.refuse("slopes", "each must be from -10 to 10");
  }
  if (function.breaks.size() + 1 != function.slopes.size()) {
    imf.refuse("slopes", fmt::format("the breaks make {} pieces", function.breaks.size() + 1));
  }
  double lighter = 0;
  for (const double mass : function.breaks) {
    if (mass <= std::exchange(lighter, mass)) imf.refuse("breaks", "must be positive, and rise");
  }
  return function;
}

MassFunction read_chabrier(Section& imf, bool physical, double min, double max) {
  imf.fallback("characteristic_mass", {"0.079 Msun"}).fallback("width", {0.69});
  const double peak = stellar_mass(imf, "characteristic_mass", physical);
  if (peak < 0.01 || peak > 1) imf.refuse("characteristic_mass", "must be from 0.01 to 1 Msun");
  if (min < 1e-4) imf.refuse("min", "Chabrier's law is drawn from 0.0001 Msun up");
  return chabrier(peak, imf.number_between("width", 0.2, 2), min, max);
}

MassFunction read_mass_function(Section imf, bool physical) {
  const std::size_t kind =
      imf.choice("kind", {"kroupa", "salpeter", "broken_power_law", "chabrier", "power_law"});
  const double min = stellar_mass(imf.fallback("min", {"0.08 Msun"}), "min", physical);
  const double max = stellar_mass(imf.fallback("max", {"100 Msun"}), "max", physical);
  if (min >= max) imf.refuse("min", fmt::format("must be below cluster.imf.max, {} Msun", max));
  if (kind == 0) return kroupa(min, max);
  if (kind == 1) return salpeter(min, max);
  if (kind == 2) return read_broken_power_law(imf, physical, min, max);
  if (kind == 3) return read_chabrier(imf, physical, min, max);
  return {.slopes = {imf.number_between("slope", -10, 10)}, .min = min, .max = max};
}

ModelLength semi_major_axis(Section& binaries, std::string_view name, double usual, bool physical) {
  binaries.fallback(name, physical ? Value{fmt::format("{} nbody", usual)} : Value{usual});
  if (!physical) return {binaries.positive(name, measures::length).in({}), true};
  const Quantity given = binaries.written(name);
  if (given.unit == "nbody" && given.number > 0) return {given.number, true};
  return {absolute_size(binaries, name, measures::length), false};
}

void read_semi_major_axes(Section& binaries, BinaryPopulation& population, bool physical) {
  const bool has_min = binaries.has("min_semi_major_axis");
  if (has_min != binaries.has("max_semi_major_axis") && physical) {
    binaries.refuse(has_min ? "max_semi_major_axis" : "min_semi_major_axis",
                    "the two ends of the range must be given together");
  }
  const ModelLength min = semi_major_axis(binaries, "min_semi_major_axis", 1e-5, physical);
  const ModelLength max = semi_major_axis(binaries, "max_semi_major_axis", 1e-3, physical);
  if (min.in_henon_units != max.in_henon_units) {
    binaries.refuse("min_semi_major_axis", "both ends of the range must be in nbody, or neither");
  }
  if (min.value > max.value) {
    binaries.refuse("min_semi_major_axis", "cannot be above cluster.binaries.max_semi_major_axis");
  }
  population.min_semi_major_axis = min;
  population.max_semi_major_axis = max;
}

/// A number, "observed", or rows of a primary's mass and the fraction there.
void read_fraction(const Section& binaries, BinaryPopulation& population, bool physical) {
  const Value& given = binaries.value("fraction");
  const auto* word = given.as<std::string>();
  const auto* rows = given.as<Value::List>();
  if (rows == nullptr && (word == nullptr || word->find_first_of("0123456789") != word->npos)) {
    population.fraction = binaries.number_between("fraction", 0, 1);
    return;
  }
  constexpr std::string_view rule =
      "must be a number from 0 to 1, \"observed\", or rows of a rising mass and a fraction, as in "
      "[[\"0.1 Msun\", 0.2], [\"10 Msun\", 0.9]]";
  if (word != nullptr ? text::folded(*word) != "observed" : rows->empty())
    binaries.refuse("fraction", rule);
  if (!physical) binaries.refuse("fraction", "one that depends on mass needs a physical cluster");
  if (word != nullptr) {
    population.fractions = observed_fractions();
    return;
  }
  double lighter = 0;
  for (const Value& row : *rows) {
    const auto* cells = row.as<Value::List>();
    if (cells == nullptr || cells->size() != 2) binaries.refuse("fraction", rule);
    const double mass = binaries.checked(
        "fraction", [&] { return convert(quantity_of(cells->front()), measures::mass); });
    const Quantity share = binaries.checked("fraction", [&] { return quantity_of(cells->back()); });
    if (mass <= std::exchange(lighter, mass) || !share.unit.empty() || share.number < 0 ||
        share.number > 1) {
      binaries.refuse("fraction", rule);
    }
    population.fractions.push_back({mass, share.number});
  }
}

BinaryPopulation read_binaries(Section binaries, bool physical) {
  BinaryPopulation population;
  read_fraction(binaries, population, physical);
  std::vector<std::string_view> eccentricities{"thermal", "circular"};
  std::vector<std::string_view> pairings{"uniform_ratio", "random", "equal"};
  if (binaries.has("periods")) {
    population.periods =
        static_cast<Periods>(binaries.choice("periods", {"kroupa", "sana", "field"}));
    if (!physical) binaries.refuse("periods", "periods in days need a physical cluster");
    if (population.periods != Periods::sana) {
      population.sana_above =
          absolute_size(binaries.fallback("sana_above", {"5 Msun"}), "sana_above", measures::mass);
    }
    binaries.fallback("eccentricities", {"observed"}).fallback("pairing", {"observed"});
    eccentricities.emplace_back("observed");
    pairings.emplace_back("observed");
  } else {
    read_semi_major_axes(binaries, population, physical);
    binaries.fallback("eccentricities", {"thermal"}).fallback("pairing", {"uniform_ratio"});
  }
  population.eccentricities =
      static_cast<Eccentricities>(binaries.choice("eccentricities", eccentricities));
  population.pairing = static_cast<Pairing>(binaries.choice("pairing", pairings));
  if (binaries.has("min_hardness"))
    population.min_hardness = binaries.number_between("min_hardness", 0, 1e6);
  if (binaries.has("triple_fraction")) {
    population.triple_fraction = binaries.number_between("triple_fraction", 0, 1);
  }
  return population;
}

void read_component_masses(Section& each, Component& component, bool in_solar_masses,
                           bool physical) {
  const auto mass = [&](std::string_view name) {
    return in_solar_masses ? stellar_mass(each, name, physical)
                           : each.positive(name, measures::mass).in({});
  };
  if (!each.has("min_mass") && !each.has("max_mass")) {
    component.mass = mass("mass");
    return;
  }
  if (each.has("mass")) each.refuse("mass", "give either it, or min_mass and max_mass");
  const double slope = each.fallback("slope", {0.0}).number_between("slope", -10, 10);
  component.masses = {.slopes = {slope}, .min = mass("min_mass"), .max = mass("max_mass")};
  if (component.masses->min >= component.masses->max)
    each.refuse("min_mass", "must be below max_mass");
}

/// The slopes give way to a total mass, but only by as much as a survey could overlook.
void require_total_in_reach(const Section& cluster, const MassFunction& imf, double n,
                            double total) {
  const double most_tilt = 0.25 + 3 / std::sqrt(n);
  const double least = n * mean_mass(imf, most_tilt);
  const double most = n * mean_mass(imf, -most_tilt);
  if (total >= least && total <= most) return;
  cluster.refuse(
      "total_mass",
      fmt::format("{} stars of this mass function have about {:.4g} Msun, and can be given "
                  "{:.4g} to {:.4g}; leave out cluster.n or cluster.total_mass, or change "
                  "cluster.imf.min and max",
                  n, n * mean_mass(imf, 0), least, most));
}

/// Without `n`, stars are drawn until they have the total mass, and keep their masses as drawn.
void read_count(const Section& cluster, ClusterModel& model) {
  if (cluster.has("n") || !model.total_mass) {
    model.n = cluster.integer("n", 1, limits::stars);
    if (model.imf && model.total_mass) {
      require_total_in_reach(cluster, *model.imf, static_cast<double>(model.n), *model.total_mass);
    }
    return;
  }
  if (!model.imf) cluster.refuse("n", "a total_mass needs it, or a [cluster.imf] to draw from");
  model.n = count_to_reach(*model.imf, *model.total_mass, limits::stars + 1,
                           Random(model.seed, Random::Stream::masses));
  model.total_mass.reset();
  if (model.n == 0) cluster.refuse("total_mass", "that is less than the first star drawn");
  if (model.n > limits::stars) {
    cluster.refuse("total_mass",
                   fmt::format("that makes more stars than the limit of {}", limits::stars));
  }
}

void read_components(const Section& cluster, ClusterModel& model, bool physical) {
  std::set<std::string> names{"stars"};
  std::uint64_t total = model.n;
  for (Section& each : cluster.child("component").repeats()) {
    const bool is_central =
        each.has("place") && each.choice("place", {"spread", "centre", "center"}) > 0;
    if (is_central) each.fallback("n", {std::int64_t{1}});
    Component component{.name = each.text("name"),
                        .n = each.integer("n", 1, limits::stars),
                        .is_central = is_central};
    if (is_central &&
        (component.n > 1 || std::ranges::any_of(model.components, &Component::is_central))) {
      each.refuse("place", "only one body can be at the centre");
    }
    if (is_central && model.n < 16)
      each.refuse("place", "a centre needs 16 stars or more around it");
    if (!names.insert(component.name).second) each.refuse("name", "that name is taken");
    total += component.n;
    if (total > limits::stars) {
      each.refuse("n", fmt::format("that makes more stars than the limit of {}", limits::stars));
    }
    read_component_masses(each, component, physical || model.imf, physical);
    model.components.push_back(component);
  }
}

}  // namespace

double absolute_size(const Section& section, std::string_view name, const Measure& measure) {
  const Quantity given = section.written(name);
  if (given.number <= 0) section.refuse(name, "must be positive");
  const double size = section.checked(name, [&] { return convert(given, measure); });
  if (size < 1e-30 || size > 1e30) {
    section.refuse(name, fmt::format("must be from 1e-30 to 1e30 {}", measure.unit));
  }
  return size;
}

void read_population(const Section& cluster, ClusterModel& model) {
  const bool physical = model.is_physical();
  if (cluster.has("imf")) model.imf = read_mass_function(cluster.child("imf"), physical);
  read_count(cluster, model);
  if (cluster.has("binaries")) model.binaries = read_binaries(cluster.child("binaries"), physical);
  read_components(cluster, model, physical);
}

}  // namespace kickdrift
