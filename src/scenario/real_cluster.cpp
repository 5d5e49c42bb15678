#include "scenario/real_cluster.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <numbers>

#include "scenario/field_keys.hpp"
#include "scenario/section.hpp"
#include "scenario/text.hpp"

namespace kickdrift {
namespace {

/// Z, as the tracks have it for the Sun, and their range.
constexpr double solar_metallicity = 0.02;
constexpr double least_metallicity = 0.0001;
constexpr double most_metallicity = 0.03;

/// In degrees. Published centres of the Hyades differ by up to two.
constexpr double largest_disagreement = 5;

std::vector<std::string> nearest_names(std::string_view name,
                                       const std::vector<std::string>& names) {
  std::map<std::string, std::string> written;
  for (const std::string& each : names) written.emplace(plain_name(each), each);
  written.erase("");
  std::vector<std::string_view> left;
  left.reserve(written.size());
  for (const auto& [plain, each] : written) left.push_back(plain);
  std::vector<std::string> nearest;
  while (nearest.size() < 3 && !left.empty()) {
    const std::string_view next = text::nearest(plain_name(name), left);
    nearest.push_back(text::excerpt(written.at(std::string(next))));
    std::erase(left, next);
  }
  return nearest;
}

void require_same_place(const Section& orbit, const RealCluster& real) {
  if (!real.ra || !real.dec) return;
  constexpr double radian = 180 / std::numbers::pi;
  const double dec = orbit.degrees("dec", -90, 90) / radian;
  const double cosine = std::sin(dec) * std::sin(*real.dec / radian) +
                        std::cos(dec) * std::cos(*real.dec / radian) *
                            std::cos((orbit.degrees("ra", 0, 360) - *real.ra) / radian);
  if (cosine > std::cos(largest_disagreement / radian)) return;
  orbit.refuse("ra", fmt::format("cluster.like names {}, which is at ra {:g} and dec {:g} deg; "
                                 "remove one of them",
                                 text::excerpt(real.name), *real.ra, *real.dec));
}

void fill_in_orbit(Section& orbit, const RealCluster& real) {
  for (const char* key : {"position", "velocity"}) {
    if (orbit.has(key)) orbit.refuse(key, "cluster.like gives the orbit too; remove one of them");
  }
  const auto fill = [&](std::string_view key, const RealCluster::Fact& fact, const char* unit) {
    if (fact) orbit.fallback(key, {fmt::format("{:.10g} {}", *fact, unit)});
    if (orbit.has(key)) return;
    orbit.refuse(
        key, fmt::format("the catalogue has no value for {}; give one", text::excerpt(real.name)));
  };
  fill("ra", real.ra, "deg");
  fill("dec", real.dec, "deg");
  fill("distance", real.distance, "pc");
  fill("pm_ra_cosdec", real.pm_ra_cosdec, "mas/yr");
  fill("pm_dec", real.pm_dec, "mas/yr");
  fill("radial_velocity", real.radial_velocity, "km/s");
  fill("rewind", real.age, "Myr");
  require_same_place(orbit, real);
}

/// The Milky Way, unless a field takes its place.
void fill_in_galaxy(Document& document) {
  for (std::size_t k = 0;; ++k) {
    Section field(document, fmt::format("field[{}]", k));
    if (!field.exists()) {
      field.fallback("kind", {"mw2014"});
      return;
    }
    if (is_galaxy(field)) return;
  }
}

/// Stars that start later than the cluster's birth have lived for the difference.
void fill_in_age(Section& evolution, const Section& orbit, double age) {
  const Quantity given = orbit.written("rewind");
  if (given.unit == "nbody" || given.unit == "trh") return;
  const double rewind = orbit.not_negative("rewind", measures::time).in({orbit.units()});
  if (rewind < age * (1 - 1e-9)) evolution.fallback("age", age - rewind, measures::time);
}

}  // namespace

std::optional<RealCluster> read_real_cluster(Document& document) {
  const Section cluster(document, "cluster");
  if (!cluster.has("like")) return std::nullopt;
  const std::string name = cluster.text("like");
  if (plain_name(name).empty()) cluster.refuse("like", "a name has Latin letters or digits");
  const bool has_file = cluster.has("catalogue");
  const auto [found, names] =
      search_catalogue(has_file ? std::optional(cluster.path("catalogue")) : std::nullopt, name);
  if (found.size() == 1) return found.front();
  if (found.size() > 1) {
    cluster.refuse("like", fmt::format("both {} and {} have that name",
                                       text::excerpt(found[0].name), text::excerpt(found[1].name)));
  }
  cluster.refuse(
      "like", fmt::format("the {}catalogue has no such cluster; the nearest are {}{}",
                          has_file ? "" : "built-in ", fmt::join(nearest_names(name, names), ", "),
                          has_file ? "" : ". cluster.catalogue names a larger one"));
}

void fill_in_real_cluster(Document& document) {
  const std::optional<RealCluster> real = read_real_cluster(document);
  Section cluster(document, "cluster", {.physical = true});
  if (real && real->extinction) cluster.fallback("extinction", {*real->extinction});
  if (cluster.has("extinction")) cluster.number_between("extinction", 0, 100);
  if (!real) return;

  // A scenario that places the cluster itself, as every stored one does, is taken to be whole.
  Section orbit = cluster.child("orbit");
  const bool is_whole = orbit.has("ra") && orbit.has("rewind");
  fill_in_orbit(orbit, *real);
  if (!is_whole) fill_in_galaxy(document);

  Section evolution(document, "stellar_evolution", cluster.units());
  if (!evolution.exists() && (is_whole || !cluster.has("imf"))) return;
  const double metallicity = solar_metallicity * std::pow(10, real->iron.value_or(0));
  const double rounded = std::round(metallicity * 1e6) / 1e6;
  evolution.fallback("metallicity", {std::clamp(rounded, least_metallicity, most_metallicity)});
  if (!is_whole && real->age) fill_in_age(evolution, orbit, *real->age);
}

}  // namespace kickdrift
