#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "check/trial_cluster.hpp"
#include "kernels/reference.hpp"
#include "support/backends.hpp"

namespace kickdrift {

/// Every precision under Newton's law, softened or not.
inline std::vector<Gravity> every_gravity() {
  std::vector<Gravity> all;
  for (const Precision precision : precisions) {
    all.push_back({.precision = precision});
    all.push_back({.constant = 4.3, .softening = 0.05, .precision = precision});
  }
  return all;
}

/// A back end's own force, or one shell of it.
struct ForceLaw {
  Gravity gravity;
  std::optional<Shell> shell;
};

/// Each of those, and every precision under the smooth law.
inline std::vector<ForceLaw> every_law() {
  std::vector<ForceLaw> all;
  for (const Gravity& gravity : every_gravity()) {
    all.push_back({gravity});
    if (gravity.softening > 0)
      all.push_back({{.constant = 0.7, .precision = gravity.precision}, Shell{0.3}});
  }
  return all;
}

inline std::string label(const Gravity& gravity) {
  return std::string(name_of(gravity.precision)) +
         (gravity.softening > 0 ? ", softened" : ", unsoftened");
}

inline std::string label(const ForceLaw& law) {
  return label(law.gravity) + (law.shell ? ", smooth" : "");
}

inline std::vector<Vec3> forces_under(const Hardware& hardware, const Particles& stars,
                                      const ForceLaw& law) {
  return first_forces(*make_backend(hardware, stars, law.gravity), stars, law.shell);
}

inline std::vector<Vec3> forces_of(Backend& backend) {
  backend.update_forces();
  return backend.accelerations();
}

inline Particles state_of(Backend& backend, Particles stars) {
  backend.download(stars);
  return stars;
}

inline void leapfrog(Backend& backend, double dt, int steps) {
  for (int step = 0; step < steps; ++step) {
    backend.kick(dt / 2);
    backend.drift(dt);
    backend.update_forces();
    backend.kick(dt / 2);
  }
}

/// Holds the forces on up to `sample` stars against the reference.
inline void check_forces(Backend& backend, const Particles& stars, std::size_t sample = 300) {
  const ForceError error =
      compare_with_reference(stars, backend.gravity(), forces_of(backend), sample);
  INFO(label(backend.gravity()), ", N = ", stars.size(), ", worst at row ", error.star);
  CHECK(error.of_tolerance <= 1);
}

/// The same on a new back end. Returns the largest relative error.
inline double check_forces(const Hardware& hardware, const Particles& stars, const ForceLaw& law,
                           std::size_t sample = 300) {
  const ForceError error = compare_with_reference(
      stars, law.gravity, forces_under(hardware, stars, law), sample, law.shell);
  INFO(label(law), ", N = ", stars.size(), ", worst at row ", error.star);
  CHECK(error.of_tolerance <= 1);
  return error.relative;
}

/// The same for potentials, whose terms all have one sign, so that rounding cannot grow.
inline void check_potentials(Backend& backend, const Particles& stars) {
  const std::vector<double> potentials = backend.potentials();
  REQUIRE(potentials.size() == stars.size());
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < stars.size(); i += 1 + stars.size() / 300) {
    const double expected = reference_force(stars, backend.gravity(), i).potential;
    if (!(std::abs(potentials[i] - expected) <= 1e-14 * std::abs(expected))) ++wrong;
  }
  INFO(label(backend.gravity()), ", N = ", stars.size());
  CHECK(wrong == 0);
}

/// At N = 4096, close pairs included, double is right to 1e-14 and mixed to 5e-6 for every star.
void check_promised_accuracy(const Hardware& hardware);

/// Team mates that take turns: each sum adds what those before have left in `total`.
struct Relay final : Team {
  Relay(Share my_share, std::vector<double>& running_total)
      : mine(my_share), total(running_total) {}

  Share share() const override { return mine; }

  void sum(std::span<double> values) override {
    total.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = total[i] += values[i];
  }

  Share mine;
  std::vector<double>& total;
};

/// The last of a team of `count` must end up with the whole sums, and with the field once.
inline void check_team(Hardware hardware, const Particles& stars, int count) {
  INFO("a team of ", count);
  const auto join = [&](int index, std::vector<double>& total) {
    hardware.team = std::make_shared<Relay>(Share{index, count}, total);
    return make_backend(hardware, stars, {.field = {Harmonic{2}}});
  };
  std::vector<double> forces;
  std::vector<double> potentials;
  for (int index = 0; index + 1 < count; ++index) {
    join(index, forces)->update_forces();
    join(index, potentials)->potentials();
  }
  check_forces(*join(count - 1, forces), stars);
  check_potentials(*join(count - 1, potentials), stars);
}

}  // namespace kickdrift
