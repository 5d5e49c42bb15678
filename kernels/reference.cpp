#include "kernels/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/smooth_law.hpp"
#include "kernels/working_frame.hpp"

namespace kickdrift {
namespace {

/// Relative errors that a precision may commit: in a sum of pulls, and in a centred position.
struct RoundingBounds {
  double sum;
  double position;
};

RoundingBounds rounding_of(const Gravity& gravity, bool is_smooth) {
  if (gravity.precision == Precision::fp32) return {2e-5, 0x1p-23};
  if (gravity.precision == Precision::mixed) return {2e-5, 0x1p-46};
  return {5e-14, is_smooth ? 0x1p-52 : 0};
}

}  // namespace

ReferenceForce reference_force(const Particles& stars, const Gravity& gravity, std::size_t star,
                               const std::optional<Shell>& shell) {
  const RoundingBounds rounding = rounding_of(gravity, shell.has_value());
  const Vec3 here = stars.position[star];
  // In double a back end may or may not move the stars to a centre of its own.
  const bool is_double = gravity.precision == Precision::fp64;
  const double off_centre =
      std::max(is_double && !shell ? 0 : norm(here - working_centre(stars.position)),
               is_double ? norm(here) : 0);
  const double h = shell ? shell->inner : 0;

  long double x = 0;
  long double y = 0;
  long double z = 0;
  long double potential = 0;
  double tolerance = 0;
  for (std::size_t other = 0; other < stars.size(); ++other) {
    if (other == star) continue;
    const Vec3 d = stars.position[other] - here;
    const long double gm = static_cast<long double>(gravity.constant) * stars.mass[other];
    const long double r2 = norm_squared(d) + std::pow(gravity.softening, 2);
    const long double r = std::sqrt(r2);
    const long double pull =
        gm * (shell ? shell->force_factor(static_cast<double>(r2)) : 1 / (r2 * r));
    x += pull * d.x;
    y += pull * d.y;
    z += pull * d.z;
    potential -= gm / r;
    const double reach = std::max<double>(r, h);
    const double stiffness = std::max(gm / (reach * reach * reach), pull);
    tolerance += stiffness * (rounding.sum * norm(d) + 8 * rounding.position * (off_centre + r));
  }

  const auto field_at = [&](Vec3 offset) {
    return field_acceleration(gravity.field, stars.origin.position, offset);
  };
  const Vec3 on_origin = field_at({});
  const Vec3 on_star = field_at(here);
  const Vec3 pairs{static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)};
  // A GPU's logarithms and fused products differ from the host's in the last digits.
  return {pairs + (on_star - on_origin), static_cast<double>(potential),
          tolerance + 1e-10 * norm(on_star)};
}

std::vector<Vec3> first_forces(Backend& backend, const Particles& stars,
                               const std::optional<Shell>& shell) {
  if (!shell) {
    backend.update_forces();
    return backend.accelerations();
  }
  const auto sums = backend.shell_sums(backend.gravity().precision);
  sums->load(stars.mass, stars.position);
  std::vector<Vec3> forces(stars.size());
  Frame(stars.origin, {}).update_forces(backend.gravity(), 0, [&](const FieldView& view) {
    return sums->sum(*shell, &view, stars.position, forces);
  });
  return forces;
}

ForceError compare_with_reference(const Particles& stars, const Gravity& gravity,
                                  std::span<const Vec3> accelerations, std::size_t sample,
                                  const std::optional<Shell>& shell) {
  ForceError worst;
  // The sums of a shell cancel their net force, so each star shares in the rounding of all.
  double shared = 0;
  for (std::size_t i = 0; shell && i < stars.size(); ++i) {
    if (stars.mass[i] > 0) shared += stars.mass[i] * norm(accelerations[i]);
  }
  if (shared > 0)
    shared *=
        rounding_of(gravity, true).sum / 20 / std::reduce(stars.mass.begin(), stars.mass.end());
  const std::size_t count = std::min(sample, stars.size());
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t star = count == 1 ? 0 : k * (stars.size() - 1) / (count - 1);
    ReferenceForce reference = reference_force(stars, gravity, star, shell);
    reference.tolerance += shared;
    const double error = norm(accelerations[star] - reference.acceleration);
    if (error == 0) continue;
    if (std::isnan(error)) return {error, error, star};
    worst.relative = std::max(worst.relative, error / norm(reference.acceleration));
    if (error / reference.tolerance > worst.of_tolerance) {
      worst.of_tolerance = error / reference.tolerance;
      worst.star = star;
    }
  }
  return worst;
}

}  // namespace kickdrift
