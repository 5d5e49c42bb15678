#include "stellar/model.hpp"

#include <fmt/core.h>

#include <cmath>

#include "kickdrift/error.hpp"

namespace kickdrift::stellar {
namespace {

constexpr double heaviest_at_birth = 1000;

/// A table may be in single precision, and still serves the values that its maker typed.
bool is_within(double value, double least, double most) {
  return value >= least * (1 - 1e-6) && value <= most * (1 + 1e-6);
}

void check_metallicity(double metallicity, std::string_view source, double least, double most) {
  if (is_within(metallicity, least, most)) return;
  throw InputError(fmt::format(
      "{} has {} (it is the fraction of the mass, and not [Fe/H])", source,
      least == most ? fmt::format("only {:g}", least) : fmt::format("{:g} to {:g}", least, most)));
}

}  // namespace

Model::Model(Settings chosen, const TrackTable* table)
    : settings(std::move(chosen)), namelist_(settings.flags.namelist()) {
  const double metallicity = settings.metallicity;
  if (table == nullptr) {
    check_metallicity(metallicity, "COSMIC", least_metallicity, most_metallicity);
    return;
  }
  const std::vector<double>& tabulated = table->grid.metallicities;
  check_metallicity(metallicity, table->name, tabulated.front(), tabulated.back());
  tracks.emplace(table->grid, metallicity);
  tracks_hash = table->hash;
  table_name_ = table->name;
}

void Model::check_initial_mass(double mass) const {
  if (tracks && !is_within(mass, tracks->lightest(), tracks->heaviest())) {
    throw InputError(fmt::format("a star has {:g} Msun, but {} has tracks from {:g} to {:g} Msun",
                                 mass, table_name_, tracks->lightest(), tracks->heaviest()));
  }
  if (mass <= heaviest_at_birth) return;
  throw InputError(fmt::format(
      "a star has {:g} Msun, but can be born with at most {:g}; tag a black hole as one", mass,
      heaviest_at_birth));
}

cosmic::Setting Model::setting(int attempt) const {
  // A user's table may reach beyond COSMIC's range.
  const double metallicity = std::clamp(settings.metallicity, least_metallicity, most_metallicity);
  // Under Z = 0.0008 the radii of stars over 200 Msun are extrapolated, and can fall below 0.
  const double factor = metallicity < 8e-4 ? 1.2 : 0.995;
  return {namelist_, metallicity * std::pow(factor, std::max(attempt - 3, 0)),
          std::pow(0.7, attempt % 4)};
}

}  // namespace kickdrift::stellar
