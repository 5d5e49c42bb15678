#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

#include "kickdrift/vec3.hpp"

namespace kickdrift {

/// Random draws that are the same with every standard library, which std's distributions are not.
class Random {
 public:
  /// Each has a sequence of its own, so that changing the mass function moves no star.
  enum class Stream : std::uint32_t { masses, profile, binaries, components, planets };

  Random(std::uint64_t seed, Stream stream) {
    std::seed_seq sequence{static_cast<std::uint32_t>(seed),
                           static_cast<std::uint32_t>(seed >> 32U),
                           static_cast<std::uint32_t>(stream)};
    engine_.seed(sequence);
  }

  /// Between 0 and 1, and never either.
  double uniform() { return (static_cast<double>(engine_() >> 12U) + 0.5) * 0x1p-52; }

  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  /// A whole number from 0 to `count` - 1.
  std::size_t below(std::size_t count) { return static_cast<std::size_t>(uniform() * count); }

  double angle() { return 2 * std::numbers::pi * uniform(); }

  /// With unit variance (Box & Muller 1958).
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(angle());
  }

  /// A unit vector, isotropic.
  Vec3 direction() {
    const double z = uniform(-1, 1);
    const double phi = angle();
    const double across = std::sqrt(1 - z * z);
    return {across * std::cos(phi), across * std::sin(phi), z};
  }

  /// Between 0 and `high`, by rejection, from a `density` that nowhere exceeds `ceiling`.
  template <class Density>
  double from_density(const Density& density, double high, double ceiling) {
    while (true) {
      const double x = high * uniform();
      if (ceiling * uniform() <= density(x)) return x;
    }
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace kickdrift
