#include "scenario/field_motion.hpp"

namespace kickdrift {
namespace {

/// A body's own pull, as a function of the distance.
class BodyProfile {
 public:
  explicit BodyProfile(const std::vector<TermLaw>& laws) {
    for (const TermLaw& law : laws) terms_.push_back(law.term);
  }

  /// G times its mass, or infinity.
  double gm() const {
    const double far = enclosed_gm(farthest);
    return far > 1.001 * enclosed_gm(farthest / 10) ? HUGE_VAL : far;
  }

  double half_mass_radius() const {
    return first_radius([&](double r) { return enclosed_gm(r); }, gm() / 2);
  }

  /// Where the square of its circular velocity first reaches half of its peak. Zero for a point.
  double size() const {
    const auto speed2 = [&](double r) { return enclosed_gm(r) / r; };
    double peak = 0;
    for (int k = 0; k <= radii; ++k) peak = std::max(peak, speed2(radius(k)));
    return first_radius(speed2, peak / 2);
  }

 private:
  static constexpr double farthest = 1e15;
  static constexpr int radii = 600;
  static double radius(int k) { return std::pow(farthest, 2.0 * k / radii - 1); }

  double enclosed_gm(double r) const {
    const Vec3 place = r * Vec3{0.8, 0, 0.6};
    return -r * dot(field_acceleration(terms_, place), place);
  }

  static double first_radius(const std::function<double(double)>& rising, double wanted) {
    for (int k = 0; k <= radii; ++k) {
      const double found = rising(radius(k));
      if (!(found >= wanted)) continue;
      if (k == 0) break;
      const double before = rising(radius(k - 1));
      return std::lerp(radius(k - 1), radius(k), (wanted - before) / (found - before));
    }
    return 0;
  }

  Field terms_;
};

std::shared_ptr<const MassTable> read_masses(const Section& term) {
  const RunUnits units = term.units();
  std::vector<double> times = term.sizes("mass_times", units.physical ? &measures::time : nullptr);
  if (times.size() < 2 || std::ranges::adjacent_find(times, std::greater_equal()) != times.end()) {
    term.refuse("mass_times", "must be a list of two or more times that rise");
  }
  for (double& time : times) time = units.from_clock(time);
  std::vector<MassTable::Row> rows;
  for (const double fraction : term.sizes("mass_fractions", nullptr)) {
    if (fraction < 0 || fraction > 1e6) term.refuse("mass_fractions", "each must be from 0 to 1e6");
    rows.push_back({fraction});
  }
  if (rows.size() != times.size())
    term.refuse("mass_fractions", "must have one for each of mass_times");
  return std::make_shared<const MassTable>(std::move(times), std::move(rows));
}

}  // namespace

StatedStrength::StatedStrength(const Section& term) {
  const bool grows = term.has("growth_start") || term.has("growth_time");
  if (term.has("mass_times") || term.has("mass_fractions")) {
    if (grows)
      term.refuse(term.has("growth_time") ? "growth_time" : "growth_start",
                  "mass_times gives the history too; remove one of them");
    masses_ = read_masses(term);
  } else if (grows) {
    const Amount start = term.quantity("growth_start", measures::time);
    growth_ = {start, term.positive("growth_time", measures::time)};
  }
}

void StatedStrength::apply(TermLaw& law, const UnitSystem& units) const {
  if (growth_) {
    law.growth = {units.run.from_clock(growth_->first.in(units)),
                  units.run.from_clock(growth_->second.in(units))};
  }
  law.masses = masses_;
  law.term.changes |= growth_ || masses_;
}

StatedMotion::StatedMotion(Section& term, FieldSources& sources) {
  if (term.has("trajectory")) {
    for (const char* key : {"position", "velocity", "dynamical_friction"}) {
      if (term.has(key)) term.refuse(key, "trajectory gives the path too; remove one of them");
    }
    path_ = read_trajectory(term, sources);
  } else if (term.has("position") || term.has("velocity")) {
    point_ = {term.vector("position", measures::length),
              term.vector("velocity", measures::velocity)};
  }
  const auto is_set = [&](const char* key) {
    if (!term.has(key) || !term.flag(key)) return false;
    if (!point_ && !path_)
      term.refuse(key, "only a field with a position and a velocity, or a trajectory, moves");
    return true;
  };
  has_reflex_ = is_set("reflex");
  if (is_set("dynamical_friction")) friction_ = term.subject("dynamical_friction");
}

std::optional<fields::FreeBody> StatedMotion::apply(std::vector<TermLaw>& laws,
                                                    const UnitSystem& units) const {
  if (!point_ && !path_) return std::nullopt;
  const BodyProfile profile(laws);
  const double size = profile.size();
  for (TermLaw& law : laws) {
    law.term.role = Role::body;
    law.term.changes = true;
    law.term.size = size;
    law.path = path_;
    law.has_reflex = has_reflex_;
  }
  if (!point_) return std::nullopt;
  fields::FreeBody body{point_->in(units)};
  if (!friction_) return body;
  body.braked_gm = profile.gm();
  if (std::isinf(body.braked_gm)) {
    throw InputError(*friction_ + ", but this kind has no finite mass; use hernquist or plummer");
  }
  body.half_mass_radius = profile.half_mass_radius();
  return body;
}

}  // namespace kickdrift
