#include "kernels/cpu/changing_pulls.hpp"

#include <functional>

namespace kickdrift {
namespace {

/// One number for each star of a batch.
struct Batch {
  std::array<double, pull_batch> of;

  Batch(double all = 0) { of.fill(all); }

  template <class Function, class... Batches>
  static Batch map(Function function, const Batches&... arguments) {
    Batch result;
    for (std::size_t k = 0; k < pull_batch; ++k) result.of[k] = function(arguments.of[k]...);
    return result;
  }

  friend Batch operator-(const Batch& a) { return map(std::negate(), a); }
  friend Batch operator+(const Batch& a, const Batch& b) { return map(std::plus(), a, b); }
  friend Batch operator-(const Batch& a, const Batch& b) { return map(std::minus(), a, b); }
  friend Batch operator*(const Batch& a, const Batch& b) { return map(std::multiplies(), a, b); }
  friend Batch operator/(const Batch& a, const Batch& b) { return map(std::divides(), a, b); }
  friend Batch sqrt(const Batch& a) {
    return map([](double x) { return std::sqrt(x); }, a);
  }
  friend Batch fabs(const Batch& a) {
    return map([](double x) { return std::fabs(x); }, a);
  }
  friend Batch exp(const Batch& a) {
    return map([](double x) { return std::exp(x); }, a);
  }
  friend Batch log(const Batch& a) {
    return map([](double x) { return std::log(x); }, a);
  }
  friend Batch copysign(const Batch& a, const Batch& b) {
    return map([](double x, double y) { return std::copysign(x, y); }, a, b);
  }
  friend void sine_and_cosine(const Batch& angle, Batch& sine, Batch& cosine) {
    for (std::size_t k = 0; k < pull_batch; ++k) {
      kickdrift::sine_and_cosine(angle.of[k], sine.of[k], cosine.of[k]);
    }
  }
};

}  // namespace

[[gnu::flatten]] std::array<FieldPull, pull_batch> changing_pulls(const Field& terms, Vec3 origin,
                                                                  std::span<const Vec3> offsets) {
  std::array<FieldPull, pull_batch> sums;
  for (const FieldTerm& term : terms) {
    const auto* arms = std::get_if<SpiralArms>(&term.shape);
    if (arms == nullptr) {
      for (std::size_t k = 0; k < offsets.size(); ++k) sums[k].add(term, origin, offsets[k]);
      continue;
    }
    Batch x = 1;
    Batch y;
    Batch z;
    for (std::size_t k = 0; k < offsets.size(); ++k) {
      const Vec3 position = term.place_of(origin, offsets[k]);
      x.of[k] = position.x;
      y.of[k] = position.y;
      z.of[k] = position.z;
    }
    const SpiralArms::Wave<Batch> wave = arms->wave_at(x, y, z);
    for (std::size_t k = 0; k < offsets.size(); ++k) {
      const Vec3 place{x.of[k], y.of[k], z.of[k]};
      const FieldValue own = SpiralArms::value(
          place, {wave.potential.of[k], wave.x.of[k], wave.y.of[k], wave.z.of[k]});
      sums[k].add(term, term.pose.seen_from_outside(place, own));
    }
  }
  return sums;
}

}  // namespace kickdrift
