#include "dynamics/few_body/regularised.hpp"

namespace kickdrift::few_body {
namespace {

using orbits::orbit_of;

/// A first step, as a part of the shortest time in which two members could meet.
constexpr double encounter_fraction = 0.7;

/// A ring's field keeps its size within a step, which may therefore shrink it by this share at
/// most.
constexpr double most_shrinking = 0.02;

/// Turns e about j by Cayley's form of the rotation, which is symmetric in time.
void precess(const Member& member, double dt, Vec3* own) {
  const Vec3 e = member.shape.e + own[0];
  const Vec3 j = member.shape.j + own[1];
  const double rate = member.stars.precession_rate({member.a * (1 + own[2].x), norm(e)});
  const Vec3 half_turn = (rate * dt / (2 * norm(j))) * j;
  const Vec3 across = cross(half_turn, e);
  own[0] += (2 / (1 + norm_squared(half_turn))) * (across + cross(half_turn, across));
}

}  // namespace

void RegularisedSolver::start(const Rules& rules) {
  rules_ = rules;
  failures_ = 0;
  ds_ = HUGE_VAL;
  work_ = 0;
}

double RegularisedSolver::step(Members& members, double left) {
  prepare(members);
  list_rings(members, left);
  // Only a step in the true time can land on the end.
  const bool lands = std::abs(left) * omega_ <= ds_;
  for (int substeps = 1; substeps <= max_substeps; ++substeps) {
    leapfrog(members, lands ? left : std::copysign(ds_, left), substeps, !lands,
             table_[substeps - 1]);
    extrapolate(substeps);
    if (substeps == 1 || !converged()) continue;
    failures_ = 0;
    if (lands) table_[0].back().x = left;
    const double gained = apply(members);
    if (gained / left > 1) {
      ds_ /= 2;  // Or the way back would end where this step began.
    } else if (substeps < max_substeps - 1) {
      ds_ *= 1.4;
    }
    return gained;
  }
  ds_ = std::min(ds_, std::abs(left) * omega_) / 2;
  ++failures_;
  return 0;
}

void RegularisedSolver::prepare(const Members& members) {
  const std::size_t n = members.size();
  links_.clear();
  yardsticks_.assign(n, {HUGE_VAL, HUGE_VAL});
  for (auto* each : {&velocity_, &acceleration_, &mean_velocity_}) each->resize(n);
  pinned_ = n;
  omega_ = 0;
  double fastest_rate2 = 0;
  double greatest_energy = 0;
  for (std::uint32_t k = 0; k < n; ++k) {
    const Point& second = members[k].body.centre;
    velocity_[k] = second.velocity;
    if (members[k].is_pinned()) pinned_ = k;
    for (std::uint32_t i = 0; i < k; ++i) {
      const Point& first = members[i].body.centre;
      const KeplerOrbit orbit = orbit_of(first, second);
      if (orbit.gm == 0) continue;
      links_.push_back({i, k, first.gm, second.gm, orbit.separation});
      const double r2 = norm_squared(orbit.separation);
      const double inverse_r = 1 / std::sqrt(r2);
      omega_ += orbit.gm * inverse_r;
      const double speed2 = norm_squared(orbit.velocity) + orbit.gm * inverse_r;
      for (const std::uint32_t member : {i, k}) {
        if (r2 < yardsticks_[member].distance2) yardsticks_[member] = {r2, speed2};
      }
      fastest_rate2 = std::max(fastest_rate2, speed2 * inverse_r * inverse_r);
      greatest_energy = std::max(greatest_energy, first.gm * second.gm * inverse_r);
    }
  }
  if (ds_ == HUGE_VAL) ds_ = encounter_fraction * omega_ / std::sqrt(fastest_rate2);
  tolerance_ = rules_.step_error(greatest_energy);
}

/// Also keeps any member from leaping so near to a ring that the average fails.
void RegularisedSolver::list_rings(const Members& members, double left) {
  rings_.clear();
  for (std::uint32_t index = 0; index < members.size(); ++index) {
    const Member& member = members[index];
    if (!member.is_ring()) continue;
    const orbits::OrbitScale scale = member.scale();
    const double precession = member.stars.precession_rate(member.elements());
    double rate = member.is_quenched ? 0 : precession;
    const double reduced_gm = member.outer().reduced_gm();
    Turning turning{index, member.ring(), reduced_gm / member.body.centre.gm, precession > 0};
    for (std::uint32_t k = 0; k < links_.size(); ++k) {
      const Link& link = links_[k];
      if (link.first != index && link.second != index) continue;
      const KeplerOrbit pass =
          orbit_of(members[link.first].body.centre, members[link.second].body.centre);
      const double distance = norm(pass.separation);
      const double speed = std::sqrt(norm_squared(pass.velocity) + pass.gm / distance);
      const double closest = std::max(pass.pericentre(), distance - 2 * speed * std::abs(left));
      const double other_gm = link.first == index ? link.second_gm : link.first_gm;
      const orbits::Disturbance most = orbits::disturbance(scale, other_gm, closest, speed);
      if (most.strength * scale.frequency * rules_.step > rules_.shape_error() ||
          most.strength * reduced_gm * scale.gm > 1e-3 * rules_.tolerated() * scale.size) {
        turning.links.push_back(k);
        rate += 3 * most.strength * scale.frequency;
      }
      if (most.of_averaging() > rules_.averaging_limit()) {
        ds_ = std::min(ds_, omega_ * distance / (2 * speed));
      }
    }
    const Elements decay = member.stars.decay_rates(member.elements());
    // A step that ends beyond the merger would find no decay there, and seem to converge.
    if (decay.semi_major_axis < 0)
      ds_ = std::min(ds_, -0.05 * omega_ * member.a / decay.semi_major_axis);
    const double angle =
        (rate - decay.semi_major_axis / member.a) * std::min(std::abs(left), 2 * ds_ / omega_);
    turning.is_steady = angle * angle < rules_.shape_error();
    turning.steady_growth = decay.semi_major_axis / member.a;
    turning.steady_rate = orbits::damping_of(member.shape, decay);
    if (!member.is_quenched) {
      turning.steady_rate.e +=
          (precession / norm(member.shape.j)) * cross(member.shape.j, member.shape.e);
    }
    if (turning.is_relativistic || !turning.links.empty()) rings_.push_back(std::move(turning));
  }
}

void RegularisedSolver::leapfrog(const Members& members, double length, int substeps,
                                 bool transformed, Changes& changes) {
  const std::size_t n = members.size();
  changes.assign(2 * n + 3 * rings_.size() + 1, Vec3{});
  double omega = omega_;  // Follows Omega through the velocities, which keeps the drift explicit.
  const auto drift = [&](double ds) {
    const double dt = transformed ? ds / omega : ds;
    for (std::size_t i = 0; i < n; ++i) changes[i] += dt * (velocity_[i] + changes[n + i]);
    for (std::size_t k = 0; k < rings_.size(); ++k) {
      const Member& member = members[rings_[k].member];
      if (rings_[k].is_relativistic && !rings_[k].is_steady && !member.is_quenched) {
        precess(member, dt, &changes[2 * n + 3 * k]);
      }
    }
    changes.back().x += dt;
  };

  const double ds = length / substeps;
  for (int substep = 0; substep < substeps; ++substep) {
    drift(substep == 0 ? ds / 2 : ds);
    const double true_omega = pull(changes);
    const double dt = transformed ? ds / true_omega : ds;
    for (std::size_t k = 0; k < rings_.size(); ++k) {
      turn(members[rings_[k].member], rings_[k], dt, changes, &changes[2 * n + 3 * k]);
    }
    if (pinned_ < n) acceleration_[pinned_] = {};
    for (std::size_t i = 0; i < n; ++i) {
      const Vec3 kick = dt * acceleration_[i];
      mean_velocity_[i] = velocity_[i] + changes[n + i] + 0.5 * kick;
      changes[n + i] += kick;
    }
    if (!transformed) continue;
    double rate = 0;
    for (const Link& link : links_) {
      const Vec3 approach = mean_velocity_[link.first] - mean_velocity_[link.second];
      rate += (link.first_gm + link.second_gm) * dot(link.pull, approach);
    }
    omega += dt * rate;
  }
  drift(ds / 2);
  work_ += static_cast<double>(substeps * (links_.size() + n));
}

/// Sets the accelerations of point masses, and returns Omega.
double RegularisedSolver::pull(const Changes& changes) {
  std::ranges::fill(acceleration_, Vec3{});
  double omega = 0;
  for (Link& link : links_) {
    const Vec3 r = link.separation + (changes[link.second] - changes[link.first]);
    const double r2 = norm_squared(r);
    const double y2 = 1 / r2;
    const double y = std::sqrt(r2) * y2;  // The root and the quotient need not wait for each other.
    omega += (link.first_gm + link.second_gm) * y;
    link.pull = (y * y2) * r;
    acceleration_[link.first] += link.second_gm * link.pull;
    acceleration_[link.second] -= link.first_gm * link.pull;
  }
  return omega;
}

/// Adds a ring's multipoles to the accelerations, and changes it by the midpoint rule.
void RegularisedSolver::turn(const Member& member, const Turning& turning, double dt,
                             Changes& changes, Vec3* own) {
  double growth = turning.steady_growth;
  const auto rate_at = [&](const OrbitShape& shape, double size, bool accelerates) {
    OrbitShape rate = turning.is_steady ? turning.steady_rate : OrbitShape{};
    if (turning.is_relativistic && !turning.is_steady) {
      const Elements decay = member.stars.decay_rates({size * member.a, norm(shape.e)});
      rate = orbits::damping_of(shape, decay);
      growth = decay.semi_major_axis / member.a;
    }
    for (const std::uint32_t k : turning.links) {
      const Link& link = links_[k];
      const bool is_first = link.first == turning.member;
      const Vec3 r = link.separation + (changes[link.second] - changes[link.first]);
      const auto coupling = turning.ring.coupling(shape, is_first ? r : -r);
      rate += (is_first ? link.second_gm : link.first_gm) * coupling.rate;
      if (!accelerates) continue;
      const Vec3 extra = (is_first ? -1 : 1) * turning.reduced_share * coupling.gradient;
      acceleration_[link.first] += link.second_gm * extra;
      acceleration_[link.second] -= link.first_gm * extra;
    }
    return rate;
  };
  OrbitShape midway = member.shape;
  if (!turning.is_steady) {
    midway += {own[0], own[1]};
    midway += dt / 2 * rate_at(midway, 1 + own[2].x, false);
  }
  const OrbitShape rate = rate_at(midway, 1 + own[2].x + dt / 2 * growth, true);
  own[0] += dt * rate.e;
  own[1] += dt * rate.j;
  own[2].x += dt * growth;
  work_ += (turning.is_steady ? 5 : 10) * static_cast<double>(turning.links.size());
}

/// Neville's scheme in the squared step. It leaves the best estimate in row 0, the next in row 1.
void RegularisedSolver::extrapolate(int substeps) {
  for (int row = substeps - 1; row > 0; --row) {
    const double weight = static_cast<double>(row * row) / (substeps * substeps - row * row);
    Changes& coarse = table_[row - 1];
    const Changes& fine = table_[row];
    for (std::size_t i = 0; i < fine.size(); ++i) {
      coarse[i] = fine[i] + weight * (fine[i] - coarse[i]);
    }
  }
}

bool RegularisedSolver::converged() const {
  const std::size_t n = yardsticks_.size();
  const auto error2 = [&](std::size_t i) { return norm_squared(table_[0][i] - table_[1][i]); };
  const double time_error2 = error2(table_[0].size() - 1);
  const double tolerance2 = tolerance_ * tolerance_;
  for (std::size_t i = 0; i < n; ++i) {
    const auto& [distance2, speed2] = yardsticks_[i];
    if (distance2 == HUGE_VAL) continue;
    const bool close = error2(i) + time_error2 * speed2 <= tolerance2 * distance2 &&
                       error2(n + i) <= tolerance2 * speed2;
    if (!close) return false;
  }
  // Light stars hardly pull on their perturbers, whose paths then say nothing of the orbit's shape.
  const double allowed2 = rules_.shape_error() * rules_.shape_error();
  for (std::size_t i = 2 * n; i + 1 < table_[0].size(); i += 3) {
    if (!(error2(i) + error2(i + 1) + error2(i + 2) <= allowed2)) return false;
    if (!(table_[0][i + 2].x > -most_shrinking)) return false;
  }
  return true;
}

double RegularisedSolver::apply(Members& members) const {
  const Changes& best = table_[0];
  const std::size_t n = members.size();
  const double duration = best.back().x;
  for (std::size_t i = 0; i < n; ++i) {
    members[i].body.centre.move(best[i]);
    members[i].body.centre.velocity += best[n + i];
    members[i].lag += duration;
  }
  for (std::size_t k = 0; k < rings_.size(); ++k) {
    Member& member = members[rings_[k].member];
    const Vec3* own = &best[2 * n + 3 * k];
    member.shape = orbits::normalised(member.shape + OrbitShape{own[0], own[1]});
    member.a *= 1 + own[2].x;
    if (!member.is_quenched) continue;
    const double angle = member.stars.precession_rate(member.elements()) * duration;
    member.shape = orbits::precessed(member.shape, norm(member.shape.e), angle);
  }
  return duration;
}

}  // namespace kickdrift::few_body
