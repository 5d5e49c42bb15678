#include "dynamics/passages.hpp"

#include <numeric>

#include "core/close_pairs.hpp"
#include "dynamics/fixed/recipes.hpp"

namespace kickdrift {
namespace {

constexpr std::size_t trial_stars = 8;

/// The share of the tolerance that passages may take.
constexpr double passages_share = 0.25;

/// Points in the galaxy's frame, as a system for `take_step`.
class TrialStars {
 public:
  TrialStars(const Particles& stars, const Gravity& gravity, const FieldClock& clock)
      : gravity_(gravity), clock_(clock) {
    const std::size_t count = std::min(stars.size(), trial_stars);
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t row = (2 * k + 1) * stars.size() / (2 * count);
      stars_.push_back({{stars.origin.position + stars.position[row],
                         stars.origin.velocity + stars.velocity[row]}});
    }
    look();
    book_energy(-1);
  }

  void kick(double dt) {
    for (Star& star : stars_) {
      star.point.velocity += dt * star.pull.acceleration;
      star.error -= dt * star.pull.power.rate;
    }
  }

  void drift(double dt) {
    for (Star& star : stars_) star.point.position += dt * star.point.velocity;
    clock_.time += dt;
    look();
  }

  void update_forces(double displacement) {
    for (Star& star : stars_) {
      star.pull = field_pull(field_, star.point.position + displacement * star.pull.acceleration);
    }
  }

  /// Goes on with the laws of the piece between two cuts that holds this time.
  void enter_era(double era) {
    book_energy(1);
    clock_.era = era;
    look();
    book_energy(-1);
  }

  /// The least time in which a body or a cloud goes its distance from a star, within `dt`.
  double passing_time(double dt) const {
    double shortest2 = HUGE_VAL;
    for (const Star& star : stars_) {
      const auto pass = [&](Vec3 position, Vec3 velocity, double size) {
        const Vec3 motion = velocity - star.point.velocity;
        const double nearest2 =
            closest_approach_squared(position - star.point.position, dt * motion);
        shortest2 = std::fmin(shortest2, (nearest2 + size * size) / norm_squared(motion));
      };
      for (const FieldTerm& term : field_) {
        if (term.role == Role::body) pass(term.pose.centre, term.pose.velocity, term.size);
        const auto* clouds = std::get_if<Clouds>(&term.shape);
        if (clouds == nullptr || !clouds->may_reach(star.point.position)) continue;
        for (const MolecularCloud& cloud : clouds->around(star.point.position)) {
          pass(cloud.position, cloud.velocity, cloud.scale_radius);
        }
      }
    }
    return std::sqrt(shortest2);
  }

  /// Per unit mass, beyond rounding. It ends the trial.
  double mean_error() {
    book_energy(1);
    double sum = 0;
    for (const Star& star : stars_) sum += std::fdim(std::abs(star.error), star.rounding);
    return sum / static_cast<double>(stars_.size());
  }

 private:
  struct Star {
    PhasePoint point;
    FieldPull pull;
    double error = 0;
    double rounding = 0;
  };

  void look() {
    field_ = gravity_.field_at(clock_);
    std::erase_if(field_, [](const FieldTerm& term) { return term.is_carried(); });
  }

  void book_energy(double sign) {
    for (Star& star : stars_) {
      const double kinetic = norm_squared(star.point.velocity) / 2;
      const double potential = field_potential(field_, star.point.position);
      star.error += sign * (kinetic + potential);
      star.rounding = 1e-14 * (kinetic + std::abs(potential));
    }
  }

  const Gravity& gravity_;
  FieldClock clock_;
  Field field_;
  std::vector<Star> stars_;
};

}  // namespace

bool follows_passages(const Particles& stars, const Gravity& gravity, const FieldClock& clock,
                      const PlannedSteps& steps) {
  const auto passes = [](const TermLaw& law) {
    return law.path || std::holds_alternative<Clouds>(law.term.shape);
  };
  if (std::ranges::none_of(gravity.history.laws, passes)) return true;
  TrialStars trial(stars, gravity, clock);
  double time = clock.time;
  for (int step = 1; step <= steps.count; ++step) {
    if (steps.per_passage * std::abs(steps.dt) > trial.passing_time(steps.dt)) return false;
    std::vector<double> ends = gravity.history.cuts(time, clock.time + step * steps.dt);
    ends.push_back(clock.time + step * steps.dt);
    for (const double end : ends) {
      if (ends.size() > 1) trial.enter_era(std::midpoint(time, end));
      take_step(*find_recipe("forward4"), end - time, trial);
      time = end;
    }
  }
  const double mass = std::accumulate(stars.mass.begin(), stars.mass.end(), 0.0);
  return !(mass * trial.mean_error() > passages_share * steps.tolerated);
}

double step_for_passages(const Gravity& gravity, const PhasePoint& point) {
  constexpr double steps_per_body = 16;
  constexpr double steps_per_cloud = 2;  // The least does little, and the others are larger.
  double shortest = HUGE_VAL;
  for (const TermLaw& law : gravity.history.laws) {
    const FieldTerm term = law.at({}, gravity.history.start);
    if (term.role == Role::body) {
      const Vec3 motion = term.pose.velocity - point.velocity;
      const double miss = norm(cross(term.pose.centre - point.position, motion)) / norm(motion);
      const double nearest = term.size > 0 ? term.size : miss;
      if (nearest > 0) shortest = std::fmin(shortest, nearest / norm(motion) / steps_per_body);
    } else if (const auto* clouds = std::get_if<Clouds>(&term.shape)) {
      const Vec3 place{point.position.x, point.position.y, 0};
      const double omega2 =
          -dot(acceleration_by(Role::galaxy, gravity.field, place), place) / norm_squared(place);
      const Vec3 circular = omega2 > 0 ? std::sqrt(omega2) * cross(place, {0, 0, 1}) : Vec3{};
      const double speed = norm(point.velocity - circular) + clouds->dispersion;
      shortest = std::min(shortest, term.size / speed / steps_per_cloud);
    }
  }
  return shortest;
}

}  // namespace kickdrift
