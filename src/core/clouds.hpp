#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "core/potentials.hpp"
#include "core/smooth_law.hpp"

namespace kickdrift {

/// A Plummer sphere, less the same mass spread smoothly out to its reach, where its pull ends. The
/// galaxy's own potential holds the gas already, so a cloud only gathers it.
struct MolecularCloud {
  /// In scale radii. Tidal heating falls as the inverse fourth power of the impact parameter.
  static constexpr double reach = 20;

  Vec3 position;
  Vec3 velocity;
  double gm = 0;
  double scale_radius = 0;

  KD_HOST_DEVICE void add_to(FieldValue& sum, Vec3 p) const {
    using namespace smooth_law;
    const Vec3 offset = p - position;
    const double s2 = norm_squared(offset) + scale_radius * scale_radius;
    const double h = reach * scale_radius;
    if (!(s2 < h * h)) return;
    const double w = 1 / h;
    const double u = 1 - s2 * w * w;
    const double inverse = 1 / std::sqrt(s2);
    const double spread = w * (1 + u * (0.5 + u * (c1 / 4 + u * (c2 / 6 + u * (c3 / 8)))));
    const double factor =
        inverse * inverse * inverse - w * w * w * (1 + u * (c1 + u * (c2 + u * c3)));
    const Vec3 pull = (-gm * factor) * offset;
    sum.potential -= gm * (inverse - spread);
    sum.acceleration += pull;
    sum.rate += dot(pull, velocity);
  }
};

/// All the molecular clouds of a disc, on epicycles. None is stored: each follows from a hash of
/// its ring, its class of mass and its number there, so only those near a place cost anything.
struct Clouds {
  /// Clouds whose guiding centres turn together. They are numbered round it.
  struct Ring {
    double omega;
    double kappa;
    double nu;
    double count;  ///< The mean number, of all masses.
  };
  /// Light clouds are many and reach little, so each range of masses is searched by itself.
  struct MassClass {
    double share;  ///< Of the clouds.
    double least_gm;
    double spread;  ///< (greatest / least)^power - 1.
    double reach;   ///< Of the heaviest.
  };
  static constexpr int record = 4;  ///< Numbers in either.

  /// No epicycle is larger than so many times the dispersion over its frequency.
  static constexpr double widest = 4;

  Numbers numbers;  ///< The classes, and then the rings from the centre out.
  int classes = 0;
  int rings = 0;
  double ring_width = 0;
  double dispersion = 0;
  double power = 0;             ///< dN / d ln M goes as M to this.
  double radius_per_root = 0;   ///< The scale radius over sqrt(G M).
  double largest_epicycle = 0;  ///< In any ring, as is the next.
  double greatest_height = 0;   ///< That a cloud's pull reaches.
  std::uint64_t seed = 0;
  std::uint64_t fingerprint = 0;  ///< Of all the above.
  double time = 0;

  /// SplitMix64 (Steele, Lea & Flood 2014).
  struct Draws {
    std::uint64_t state;

    KD_HOST_DEVICE std::uint64_t next() {
      std::uint64_t bits = state += 0x9e3779b97f4a7c15U;
      bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
      bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
      return bits ^ (bits >> 31U);
    }
    /// A sequence of its own for each `key`.
    KD_HOST_DEVICE Draws branch(std::uint64_t key) const { return {Draws{state ^ key}.next()}; }
    KD_HOST_DEVICE double uniform() {
      return (static_cast<double>(static_cast<std::int64_t>(next() >> 12U)) + 0.5) * 0x1p-52;
    }
    /// The amplitude of an oscillation whose displacement is normal.
    KD_HOST_DEVICE double rayleigh() {
      return std::fmin(std::sqrt(-2 * std::log(uniform())), widest);
    }
  };

  /// Visits every cloud that pulls within `margin` of the vertical line through `p`, and some more.
  template <class Visit>
  KD_HOST_DEVICE void for_each_near(Vec3 p, double margin, Visit& visit) const {
    constexpr double turn = 2 * std::numbers::pi;
    const double radius = std::sqrt(p.x * p.x + p.y * p.y);
    const double azimuth = std::atan2(p.y, -p.x);
    for (int c = 0; c < classes; ++c) {
      const double* of_class = numbers.data + static_cast<std::ptrdiff_t>(record) * c;
      const MassClass masses{of_class[0], of_class[1], of_class[2], of_class[3]};
      const double range = margin + masses.reach;
      const double sector = range < radius ? std::asin(range / radius) : turn;
      const double inmost = (radius - range - largest_epicycle) / ring_width;
      const double outmost = (radius + range + largest_epicycle) / ring_width;
      if (!(inmost < rings)) continue;
      for (int k = inmost > 0 ? static_cast<int>(inmost) : 0; k < rings && k < outmost; ++k) {
        const double* of_ring = numbers.data + static_cast<std::ptrdiff_t>(record) * (classes + k);
        const Ring ring{of_ring[0], of_ring[1], of_ring[2], of_ring[3]};
        const double gap = std::fabs((k + 0.5) * ring_width - radius) - ring_width / 2 - range;
        if (ring.count == 0 || gap * ring.kappa > widest * dispersion) continue;
        Draws draws = Draws{seed}.branch(0).branch(c).branch(k);
        const auto count = static_cast<std::int64_t>(ring.count * masses.share + draws.uniform());
        if (count == 0) continue;
        const double start = draws.uniform() + ring.omega * time / turn;
        const double swing =
            2 * ring.omega * widest * dispersion / (ring.kappa * ring.kappa * k * ring_width);
        const auto n = static_cast<double>(count);
        const double middle = (azimuth / turn - (start - std::floor(start))) * n;
        const double half = (sector + swing) / turn * n;
        const auto first = static_cast<std::int64_t>(std::floor(middle - half));
        const auto last = static_cast<std::int64_t>(std::floor(middle + half));
        for (std::int64_t j = first; j <= last && j < first + count; ++j) {
          const std::int64_t number = (j % count + count) % count;
          Draws own = draws.branch(number);
          const double amplitude = own.rayleigh() * dispersion / ring.kappa;
          if (amplitude < gap) continue;
          const double guide = (k + own.uniform()) * ring_width;
          const double phase = turn * own.uniform() + ring.kappa * time;
          const double now = guide + amplitude * std::cos(phase);
          if (std::fabs(now - radius) > range) continue;
          const double lead = turn * (start + (static_cast<double>(number) + own.uniform()) / n);
          visit(cloud_on(ring, masses, {guide, lead, now, amplitude * std::sin(phase)}, own));
        }
      }
    }
  }

  /// A cloud's guiding centre, and where it is on its epicycle of amplitude X and phase theta.
  struct Epicycle {
    double guiding_radius;
    double guiding_azimuth;
    double radius;  ///< The guiding one plus X cos(theta).
    double lag;     ///< X sin(theta).
  };

  /// Binney & Tremaine (2008), section 3.2.3.
  KD_HOST_DEVICE MolecularCloud cloud_on(const Ring& ring, const MassClass& masses,
                                         const Epicycle& at, Draws& draws) const {
    const double azimuth =
        at.guiding_azimuth - 2 * ring.omega / ring.kappa * at.lag / at.guiding_radius;
    const double turning = ring.omega * (3 - 2 * at.radius / at.guiding_radius);
    const Vec3 outward{-std::cos(azimuth), std::sin(azimuth), 0};
    const Vec3 forward{outward.y, -outward.x, 0};
    const double speed = draws.rayleigh() * dispersion;
    const double phase = 2 * std::numbers::pi * draws.uniform() + ring.nu * time;
    const double gm =
        masses.least_gm * std::exp(std::log1p(draws.uniform() * masses.spread) / power);
    return {at.radius * outward + Vec3{0, 0, speed / ring.nu * std::sin(phase)},
            (-ring.kappa * at.lag) * outward + (at.radius * turning) * forward +
                Vec3{0, 0, speed * std::cos(phase)},
            gm, radius_per_root * std::sqrt(gm)};
  }

  /// As a GPU's thread takes it, with a search of its own.
  KD_HOST_DEVICE FieldValue searched_at(Vec3 p) const {
    struct Sum {
      Vec3 place;
      FieldValue value;
      KD_HOST_DEVICE void operator()(const MolecularCloud& cloud) { cloud.add_to(value, place); }
    } sum{p, {}};
    for_each_near(p, 0, sum);
    return sum.value;
  }

  /// Those that pull anywhere in the column that holds `p`. A CPU's thread remembers the latest
  /// columns, so that the stars in one share a search. The list lasts until its next call.
  const std::vector<MolecularCloud>& around(Vec3 p) const {
    struct Column {
      std::uint64_t fingerprint = 0;
      std::array<double, 3> key{NAN};
      std::vector<MolecularCloud> clouds;
    };
    constexpr std::size_t side = 16;
    thread_local std::array<Column, side * side> columns;
    const double width = 8 * ring_width;
    const std::array key{std::floor(p.x / width + 0.5), std::floor(p.y / width + 0.5), time};
    const auto wrapped = [](double index) {
      return static_cast<std::size_t>(static_cast<std::int64_t>(index)) % side;
    };
    Column& column = columns[side * wrapped(key[0]) + wrapped(key[1])];
    if (column.fingerprint == fingerprint && column.key == key) return column.clouds;
    column.fingerprint = fingerprint;
    column.key = key;
    column.clouds.clear();
    const Vec3 middle{key[0] * width, key[1] * width, 0};
    const auto keep = [&](const MolecularCloud& cloud) {
      const Vec3 offset = cloud.position - middle;
      const Vec3 outside{std::fdim(std::fabs(offset.x), width / 2),
                         std::fdim(std::fabs(offset.y), width / 2), 0};
      if (norm(outside) < MolecularCloud::reach * cloud.scale_radius)
        column.clouds.push_back(cloud);
    };
    for_each_near(middle, width / std::numbers::sqrt2, keep);
    return column.clouds;
  }

  /// False if no cloud ever pulls there.
  KD_HOST_DEVICE bool may_reach(Vec3 p) const {
    const double edge = rings * ring_width + largest_epicycle + greatest_height;
    return std::fabs(p.z) < greatest_height && p.x * p.x + p.y * p.y < edge * edge &&
           std::isfinite(time);
  }

  [[gnu::noinline]] KD_HOST_DEVICE FieldValue at(Vec3 p) const {
    if (!may_reach(p)) return {};
#ifdef __CUDA_ARCH__
    return searched_at(p);
#else
    FieldValue sum;
    for (const MolecularCloud& cloud : around(p)) cloud.add_to(sum, p);
    return sum;
#endif
  }
};

}  // namespace kickdrift
