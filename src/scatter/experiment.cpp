#include "scatter/experiment.hpp"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <cmath>

#include "orbits/close_range.hpp"

namespace kickdrift::scattering {
namespace {

using namespace orbits;

constexpr double sleeping_tide = final_tide / 10;
constexpr double waking_tide = 2 * sleeping_tide;

long double square(Vec3 v) {
  const auto each = [](long double x) { return x * x; };
  return each(v.x) + each(v.y) + each(v.z);
}

/// Times G.
long double inner_energy(const Star& first, const Star& second, const KeplerOrbit& orbit) {
  const long double product = static_cast<long double>(first.gm) * second.gm;
  return product *
         (square(orbit.velocity) / (2 * orbit.gm) - 1 / std::sqrt(square(orbit.separation)));
}

/// The orbit of the same shape and phase that has `gain` more energy.
KeplerOrbit with_gain(const Star& first, const Star& second, const KeplerOrbit& orbit,
                      long double gain) {
  const long double energy = inner_energy(first, second, orbit);
  return orbit.scaled(static_cast<double>(energy / (energy + gain)));
}

/// With the size of the first.
Star centre_of_mass(const Star& first, const Star& second) {
  return {join({first, 0}, {second, 1}).centre, first.radius};
}

/// Puts two stars on `orbit` about `centre`.
void place(Star& first, Star& second, const Point& centre, const KeplerOrbit& orbit) {
  const Orbit between{.second = 1, .first_gm = first.gm, .second_gm = second.gm, .kepler = orbit};
  for_each_star({&between, 1}, 0, centre, [&](std::uint32_t row, const Point& star) {
    static_cast<Point&>(row == 0 ? first : second) = star;
  });
}

/// The time in which two bodies could meet.
double meeting_time(const Star& one, const Star& other) {
  const KeplerOrbit orbit = orbit_of(one, other);
  const double distance = norm(orbit.separation);
  return distance / std::sqrt(norm_squared(orbit.velocity) + orbit.gm / distance);
}

}  // namespace

Experiment::Experiment(const Stars& stars, bool has_relativity)
    : bodies_(stars),
      has_relativity_(has_relativity),
      first_binaries_(stars.back().gm > 0 ? 2 : 1),
      expected_energy_(energy()) {}

long double Experiment::energy() const {
  long double sum = 0;
  for (std::size_t i = 0; i < most_stars; ++i) {
    const Star& body = bodies_[i];
    if (body.gm == 0) continue;
    sum += body.gm * square(body.velocity) / 2;
    if (const auto& binary = sleepers_[i]) {
      sum += inner_energy(binary->first, binary->second, binary->orbit);
    }
    for (const Star& other : std::span(bodies_).first(i)) {
      if (other.gm > 0) sum -= body.gm / std::sqrt(square(separation(body, other))) * other.gm;
    }
  }
  return sum;
}

Hierarchy Experiment::hierarchy() const {
  Hierarchy all;
  for (std::uint32_t i = 0; i < most_stars; ++i) {
    if (bodies_[i].gm == 0) continue;
    Body& body = all.emplace_back(Body{bodies_[i], i});
    if (const auto& binary = sleepers_[i]) {
      body.orbits.push_back({i, binary->second_row, 0, Motion::averaged, binary->first.gm,
                             binary->second.gm, binary->orbit});
    }
  }
  nest(all, [](const Orbit& /*orbit*/) { return true; });
  return all;
}

double Experiment::tide_on_binary(RowPair rows, double apocentre) const {
  const Star centre = sleepers_[rows.first]
                          ? bodies_[rows.first]
                          : centre_of_mass(bodies_[rows.first], bodies_[rows.second]);
  double tide = 0;
  for (std::uint32_t i = 0; i < most_stars; ++i) {
    if (bodies_[i].gm == 0 || i == rows.first || i == rows.second) continue;
    tide += tide_on(centre, apocentre, bodies_[i]);
  }
  return tide;
}

bool Experiment::will_collide(const Orbit& binary) const {
  if (binary.motion == Motion::averaged) return false;  // Or it would not have been put to sleep.
  return binary.kepler.pericentre() < bodies_[binary.first].radius + bodies_[binary.second].radius;
}

void Experiment::review_binary(const Orbit& binary) {
  const auto [first, second] = std::minmax(binary.first, binary.second);
  const double tide = tide_on_binary({first, second}, binary.kepler.apocentre());
  if (tide > waking_tide) wake(first);
  if (tide < sleeping_tide && is_single(first) && !will_collide(binary))
    put_to_sleep(first, second);
}

bool Experiment::review() {
  const Hierarchy all = hierarchy();
  bool has_collision_ahead = false;
  for (const Body& body : all) {
    for_each_binary(body,
                    [&](const Orbit& binary) { has_collision_ahead |= will_collide(binary); });
  }
  // Stars that came from infinity cannot all stay together, unless they have lost energy.
  if ((has_dissipated_ || all.size() > 1) && !has_collision_ahead && is_final(all)) {
    for (std::size_t i = 0; i < most_stars; ++i) wake(i);
    return true;
  }
  for (const Body& body : all)
    for_each_binary(body, [&](const Orbit& binary) { review_binary(binary); });
  return false;
}

// The energy of the tide goes into the binary's own orbit while it sleeps, and comes out again.
void Experiment::put_to_sleep(std::size_t first, std::size_t second) {
  const long double before = energy();
  const Star one = bodies_[first];
  const Star other = std::exchange(bodies_[second], {});
  Sleeper& binary = sleepers_[first].emplace(
      Sleeper{one, other, static_cast<std::uint32_t>(second), orbit_of(one, other), time_});
  bodies_[first] = centre_of_mass(one, other);
  binary.orbit = with_gain(one, other, binary.orbit, before - energy());
  has_changed_ = true;
}

void Experiment::wake(std::size_t first) {
  if (!sleepers_[first]) return;
  const long double before = energy();
  const auto [one, other, second, orbit, since] = *std::exchange(sleepers_[first], std::nullopt);
  const Star centre = std::exchange(bodies_[first], one);
  bodies_[second] = other;
  KeplerOrbit now = kepler_drift(orbit, time_ - since);
  place(bodies_[first], bodies_[second], centre, now);
  for (int round = 0; round < 2; ++round) {
    now = with_gain(one, other, now, before - energy());
    place(bodies_[first], bodies_[second], centre, now);
  }
  has_changed_ = true;
  correct_pair(first, second, time_ - since);
}

void Experiment::correct_at_close_range(double step) {
  for (std::size_t second = 1; second < most_stars; ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      if (is_single(first) && is_single(second)) correct_pair(first, second, step);
    }
  }
}

/// Relativity follows the rules of a cluster's run. Stars that touch stick together.
void Experiment::correct_pair(std::size_t first, std::size_t second, double elapsed) {
  Star& one = bodies_[first];
  Star& other = bodies_[second];
  const KeplerOrbit orbit = orbit_of(one, other);
  const double contact = one.radius + other.radius;
  bool merges = since_contact(orbit, contact, elapsed).has_value();
  std::optional<ClosePair::Outcome> bent;
  if (has_relativity_ && !merges) {
    bent = ClosePair({one.gm, 0, true}, {other.gm, 0, true}, true).after(orbit, elapsed);
    // A binary that has slept may have shrunk to contact many orbits ago.
    merges = bent && (bent->since_collision ||
                      (bent->orbit.pericentre() < contact && elapsed > meeting_time(one, other)));
  }
  if (!merges && !bent) return;

  const long double before = energy();
  const Star centre = centre_of_mass(one, other);
  if (merges) {
    one = centre;
    one.radius = contact;
    other = {};
  } else {
    place(one, other, centre, bent->orbit);
  }
  expected_energy_ += energy() - before;
  has_merged_ |= merges;
  has_changed_ = has_dissipated_ = true;
}

/// The tide on a sleeper at most doubles in it. Nothing more can happen to a last body.
double Experiment::horizon() const {
  if (std::ranges::count(bodies_, 0.0, &Star::gm) == most_stars - 1) return 0;
  double shortest = HUGE_VAL;
  for (std::size_t i = 0; i < most_stars; ++i) {
    for (std::size_t k = 0; k < most_stars && sleepers_[i]; ++k) {
      if (k != i && bodies_[k].gm > 0)
        shortest = std::min(shortest, meeting_time(bodies_[i], bodies_[k]));
    }
  }
  return shortest / 5;
}

double Experiment::first_step() const {
  double shortest = HUGE_VAL;
  for (std::size_t i = 0; i < most_stars; ++i) {
    for (const Star& other : std::span(bodies_).first(i)) {
      if (bodies_[i].gm > 0 && other.gm > 0)
        shortest = std::min(shortest, meeting_time(bodies_[i], other));
    }
  }
  return shortest < HUGE_VAL ? shortest / 10 : 1;
}

Result Experiment::finish(bool is_resolved) {
  for (std::size_t i = 0; i < most_stars; ++i) wake(i);
  Result result{.stars = bodies_,
                .time = time_,
                .energy_change = static_cast<double>(energy() - expected_energy_)};
  if (!is_resolved) return result;

  const Hierarchy all = hierarchy();
  boost::container::static_vector<FinalOrbit, most_stars> found;
  bool is_nested = false;
  bool has_new_binary = false;
  for (const Body& body : all) {
    std::array<std::int64_t, most_stars> least{0, 1, 2, 3};  // Of the part that each star heads.
    for (const Orbit& orbit : body.orbits) {
      const auto [first, second] = std::pair<std::int64_t, std::int64_t>(
          std::minmax(least[orbit.first], least[orbit.second]));
      least[orbit.first] = first;
      found.push_back({{first, second}, orbit.kepler.elements()});
      has_new_binary |= first / 2 != second / 2;
    }
    is_nested |= body.orbits.size() > 1;
  }
  std::stable_sort(found.begin(), found.end(), [](const FinalOrbit& one, const FinalOrbit& other) {
    return one.elements.semi_major_axis < other.elements.semi_major_axis;
  });
  const std::size_t orbits = std::min(found.size(), result.orbits.size());
  std::copy_n(found.begin(), orbits, result.orbits.begin());
  if (all.size() == 2)
    result.speed = std::sqrt(2 * orbit_of(all[0].centre, all[1].centre).energy());
  result.outcome = has_merged_                ? Outcome::merger
                   : is_nested                ? Outcome::triple
                   : has_new_binary           ? Outcome::exchange
                   : orbits < first_binaries_ ? Outcome::ionisation
                                              : Outcome::flyby;
  return result;
}

}  // namespace kickdrift::scattering
