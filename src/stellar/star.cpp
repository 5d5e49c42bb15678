#include "stellar/star.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kickdrift/error.hpp"
#include "stellar/legs.hpp"

namespace kickdrift::stellar {
namespace {

constexpr double chandrasekhar_mass = 1.44;
constexpr double lightest_helium_star = 0.35;
constexpr double convective_limit = 0.7;

/// The nominal value of the IAU (2015), in K.
constexpr double solar_temperature = 5772;

cosmic::Structure structure_of(const Model& model, const Star& star) {
  for (int attempt = 0; attempt < Model::attempts; ++attempt) {
    const cosmic::Structure found = cosmic::structure_of(model.setting(attempt), star);
    const Appearance& now = found.appearance;
    if (now.radius > 0 && std::isfinite(now.radius + now.luminosity)) return found;
  }
  throw AccuracyError("COSMIC gives no radius for " + describe({{star}}));
}

Star remnant(Type type, double mass, double age) {
  // COSMIC would have it collapse at once.
  if (type == Type::oxygen_white_dwarf && mass >= 1.38) type = Type::carbon_white_dwarf;
  return {type, Star::cosmic, mass, mass, mass, age};
}

/// On the main sequence of hydrogen or helium.
Star dwarf(const Model& model, Type type, double mass, double elapsed) {
  Star star{type, Star::cosmic, mass, mass};
  const cosmic::Structure zero_age = structure_of(model, star);
  if (has_hydrogen(type)) {
    star.type = zero_age.appearance.type;
    // COSMIC's factor turns km/s and Rsun into radians a year.
    star.rotation = 45.35 / zero_age.appearance.radius *
                    cosmic::speed_of_rotation(mass, model.settings.flags["st_tide"] > 0);
  }
  star.age = std::min(elapsed, 1 - 1e-6) * zero_age.main_sequence;
  return star;
}

/// The time that a single star spends as one type.
class Phase {
 public:
  Phase(const Model& model, Type start, double track_mass, Type type) {
    const Star first = dwarf(model, start, track_mass, 0);
    double until = structure_of(model, first).main_sequence;
    do {
      until *= 1.5;
      life_ = work_out(model, {{first}, {.until = until}});
    } while (!is_remnant(life_.knots.back().star.type));
    // A star that skips the phase has the end of the one before.
    for (std::size_t k = 0; k + 1 < life_.size(); ++k) {
      const Type its = life_.knots[k].star.type;
      if (its > type) continue;
      if (!exists_) begin_ = life_.knots[k].time;
      exists_ |= its == type;
      end_ = life_.knots[k + 1].time;
    }
  }

  bool exists() const { return exists_; }
  double elapsed_at(double age) const { return (age - begin_) / (end_ - begin_); }
  Star at(double elapsed) const {
    const double share = elapsed > 0 ? std::min(elapsed, 1 - 1e-4) : 0;
    return life_.at(std::lerp(begin_, end_, share), 0).star;
  }

 private:
  Leg life_;
  bool exists_ = false;
  double begin_ = 0;
  double end_ = 0;
};

Type first_type_of(Type type) {
  return has_hydrogen(type) ? Type::main_sequence : Type::helium_main_sequence;
}

std::optional<Star> giant_of(const Model& model, Type type, double mass) {
  // It may have lost much, or be too light to have come so far if it had not.
  for (const double factor : {1.0, 1.25, 1.6, 2.0, 3.0, 0.7, 0.4}) {
    if (!has_hydrogen(type) && factor * mass < lightest_helium_star) continue;
    const Phase phase(model, first_type_of(type), factor * mass, type);
    for (const double elapsed : {0.5, 0.01}) {
      Star star = phase.at(elapsed);
      star.mass = mass;
      if (phase.exists() && appearance(model, star).type == type) return star;
    }
  }
  return std::nullopt;
}

}  // namespace

// The three slopes of Chen & Kipping (2017), which are in the Earth's units.
double substellar_radius(double mass) {
  const double earths = mass / 3.003e-6;
  const double rocky = std::pow(earths, 0.279);
  const double icy = 0.808 * std::pow(earths, 0.589);
  const double gaseous = 17.74 * std::pow(earths, -0.044);
  return std::min(std::max(rocky, icy), gaseous) / 109.2;
}

Star newborn(const Model& model, double mass) {
  if (!model.tracks) return dwarf(model, Type::main_sequence, mass, 0);
  return {mass < convective_limit ? Type::low_mass_main_sequence : Type::main_sequence, Star::table,
          mass, mass};
}

Star star_of_type(const Model& model, Type type, double mass) {
  const auto refuse = [&](std::string_view rule) {
    throw InputError(fmt::format("a {} has {:g} Msun, but {}", name_of(type), mass, rule));
  };
  if (type >= Type::none) {
    throw InputError(fmt::format("a star has {:g} Msun and the type {}, but those are from 0 to 14",
                                 mass, static_cast<int>(type)));
  }
  if (!(mass > 0 && std::isfinite(mass))) refuse("its mass must be positive");
  if (is_remnant(type)) {
    const double limit = is_white_dwarf(type) ? chandrasekhar_mass : model.settings.flags["mxns"];
    if (type != Type::black_hole && mass > limit) {
      refuse(fmt::format("can have at most {:g}", limit));
    }
    return remnant(type, mass, 0);
  }
  model.check_initial_mass(mass);
  if (is_main_sequence(type)) return newborn(model, mass);
  const std::optional<Star> star =
      is_giant(type) ? giant_of(model, type, mass) : dwarf(model, type, mass, 0);
  if (!star || appearance(model, *star).type != type) refuse("COSMIC has no such star");
  return star.value();
}

Appearance appearance(const Model& model, const Star& star) {
  if (star.type == Type::none) return {};
  if (star.guide == Star::table) return model.tracks.value().of(star.track_mass).at(star.age);
  return structure_of(model, star).appearance;
}

Star off_track(const Model& model, const Star& star) {
  if (star.guide == Star::cosmic) return star;
  if (is_remnant(star.type)) return remnant(star.type, star.mass, star.age);
  const Type start = star.guide == Star::table ? Type::main_sequence : Type::helium_main_sequence;
  const std::optional<double> tabulated =
      model.tracks && start == Type::main_sequence
          ? std::optional(model.tracks->of(star.track_mass).stage_at(star.age).elapsed)
          : std::nullopt;
  if (!is_giant(star.type) && first_type_of(star.type) == start) {
    const double length =
        structure_of(model, {start, Star::cosmic, star.track_mass, star.track_mass}).main_sequence;
    return dwarf(model, start, star.mass, tabulated.value_or(star.age / length));
  }
  const Phase phase(model, start, star.track_mass, star.type);
  return with_mass(model, phase.at(tabulated.value_or(phase.elapsed_at(star.age))), star.mass);
}

Star adopted(const Model& model, const Star& star) {
  if (star.mass == 0) return {};
  if (is_main_sequence(star.type) && is_substellar(star.mass)) {
    return {Type::low_mass_main_sequence, Star::cosmic, star.mass};
  }
  const bool stays = model.tracks && star.guide == Star::table && !is_remnant(star.type) &&
                     std::abs(appearance(model, star).mass / star.mass - 1) < 1e-6;
  return stays ? star : off_track(model, star);
}

Star with_mass(const Model& model, Star star, double mass) {
  if (is_giant(star.type)) {
    star.mass = mass;
    star.core_mass = std::min(star.core_mass, mass);
    return star;
  }
  if (is_remnant(star.type)) {
    star.mass = star.track_mass = star.core_mass = mass;
    return star;
  }
  const double before = structure_of(model, star).main_sequence;
  star.mass = star.track_mass = mass;
  Star zero_age = star;
  zero_age.age = 0;
  star.age *= structure_of(model, zero_age).main_sequence / before;
  return star;
}

double turn_off_mass(const Model& model, double age) {
  const auto has_left = [&](double mass) {
    if (model.tracks) return model.tracks->of(mass).duration(Type::main_sequence) < age;
    return structure_of(model, {Type::main_sequence, Star::cosmic, mass, mass}).main_sequence < age;
  };
  double light = model.tracks ? model.tracks->lightest() : 0.08;
  double heavy = model.tracks ? model.tracks->heaviest() : 150;
  if (!has_left(heavy)) return HUGE_VAL;
  while (heavy > (1 + 1e-6) * light) {
    const double middle = std::sqrt(light * heavy);
    (has_left(middle) ? heavy : light) = middle;
  }
  return heavy;
}

double temperature(const Appearance& star) {
  if (star.luminosity == 0) return 0;
  return solar_temperature * std::sqrt(std::sqrt(star.luminosity) / star.radius);
}

double roche_lobe(double mass, double companion_mass) {
  const double root = std::cbrt(mass / companion_mass);
  return 0.49 * root * root / (0.6 * root * root + std::log1p(root));
}

double least_pericentre(const Appearance& one, const Appearance& other) {
  return std::max(one.radius / roche_lobe(one.mass, other.mass),
                  other.radius / roche_lobe(other.mass, one.mass));
}

}  // namespace kickdrift::stellar
