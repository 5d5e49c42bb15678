// The vectorised pair loop. Highway compiles this file once for each instruction set.
#include "kernels/cpu/tile_kernel.hpp"

#include <algorithm>
#include <type_traits>

#include "core/smooth_law.hpp"
#include "kernels/root_series.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/tile_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kickdrift::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#undef KD_AVX512
#define KD_AVX512 (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3)

/// r^-Power / scale from r^2, by the fastest route that this instruction set has.
template <class Real, int Power>
struct InverseRoot {
  using Tag = hn::CappedTag<Real, tile_granule>;
  using Vector = hn::Vec<Tag>;

  // AVX-512 estimates a root to 14 bits, in either type. Older x86 has 12 bits, for floats alone.
  // Elsewhere, estimates are too coarse to beat the divider.
  static constexpr bool is_float = std::is_same_v<Real, float>;
  static constexpr bool from_estimate =
      KD_AVX512 || (is_float && HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4);
  static constexpr int degree = !is_float ? 3 : KD_AVX512 ? 1 : 2;
  using Series = RootSeries<Real, Power, degree>;
  static constexpr double scale = from_estimate ? Series::scale : 1;

  static HWY_INLINE Vector estimate(Vector r2) {
#if KD_AVX512
    if constexpr (!is_float) {
      return Vector{_mm512_maskz_rsqrt14_pd(0xff, r2.raw)};  // Highway 1.0 lacks it for doubles.
    } else
#endif
      return hn::ApproximateReciprocalSqrt(r2);
  }

  static HWY_INLINE Vector of(Vector r2) {
    const Tag tag;
    if constexpr (from_estimate) {
      const Vector y = estimate(r2);
      const Vector y2 = y * y;
      const Vector t = hn::NegMulAdd(r2, y2, hn::Set(tag, Series::shift));
      const Vector power = Power == 3 ? y2 * y : y;
      const Vector rest = hn::Set(tag, Series::rest);
      if constexpr (degree == 1) return power * t;
      if constexpr (degree == 2) return power * hn::MulAdd(t, t, rest);
      return power * hn::MulAdd(hn::MulAdd(t, t, hn::Set(tag, Series::slope)), t, rest);
    } else {
      return hn::Set(tag, 1) / (Power == 3 ? r2 * hn::Sqrt(r2) : hn::Sqrt(r2));
    }
  }
};

template <Law law, Precision precision>
struct Kernel {
  using Real = std::conditional_t<precision == Precision::fp64, double, float>;
  using Root = InverseRoot<Real, law == Law::potential ? 1 : 3>;
  using Tag = typename Root::Tag;
  using Vector = typename Root::Vector;

  static constexpr int lanes = hn::MaxLanes(Tag());
  static constexpr int fields = fields_of(precision);
  static constexpr int components = components_of(law);
  static constexpr int mass = 3;
  static constexpr int low = 4;

  /// Targets that share each load of the sources. More would spill the registers.
  static constexpr int batch = KD_AVX512 ? 4 : 2;

  struct Target {
    Vector field[fields];
    Vector sum[components];
  };

  /// What multiplies the mass (and, for a force, the separation), over `Root::scale`.
  static HWY_INLINE Vector weight(const Vector (&d)[3], Vector softening_squared) {
    const Tag tag;
    const Vector r2 =
        hn::MulAdd(d[2], d[2], hn::MulAdd(d[1], d[1], hn::MulAdd(d[0], d[0], softening_squared)));
    if constexpr (law == Law::smooth) {
      const auto constant = [&](double c) HWY_ATTR { return hn::Set(tag, c / Root::scale); };
      const Vector s = hn::Max(r2, hn::Set(tag, 1));
      const Vector u = s - r2;
      const Vector inner = hn::MulAdd(u, constant(smooth_law::c3), constant(smooth_law::c2));
      return hn::MulAdd(u, hn::MulAdd(u, inner, constant(smooth_law::c1)), Root::of(s));
    } else {
      return Root::of(r2);
    }
  }

  /// A batch of targets and one vector of sources act on each other. If `masked`, target k meets
  /// only the first `reach` + k lanes.
  template <bool masked>
  static HWY_INLINE void interact(Target (&targets)[batch], const Real* HWY_RESTRICT source,
                                  Real* HWY_RESTRICT source_sum, Vector softening_squared,
                                  int reach) {
    const Tag tag;
    const auto load = [&](int field) HWY_ATTR { return hn::Load(tag, source + field * lanes); };
    Vector reaction[components];
    for (int c = 0; c < components; ++c) reaction[c] = hn::Load(tag, source_sum + c * lanes);
#pragma GCC unroll 8
    for (int k = 0; k < batch; ++k) {
      Target& target = targets[k];
      Vector d[3];
      for (int c = 0; c < 3; ++c) {
        d[c] = load(c) - target.field[c];
        if constexpr (precision == Precision::mixed) d[c] += load(low + c) - target.field[low + c];
      }
      Vector w = weight(d, softening_squared);
      if constexpr (masked) w = hn::IfThenElseZero(hn::Iota(tag, 0) < hn::Set(tag, reach + k), w);
      if constexpr (law == Law::potential) {
        target.sum[0] = hn::MulAdd(load(mass), w, target.sum[0]);
        reaction[0] = hn::MulAdd(target.field[mass], w, reaction[0]);
      } else {
        const Vector pull = load(mass) * w;
        const Vector pull_back = target.field[mass] * w;
        for (int c = 0; c < 3; ++c) {
          target.sum[c] = hn::MulAdd(pull, d[c], target.sum[c]);
          reaction[c] = hn::NegMulAdd(pull_back, d[c], reaction[c]);
        }
      }
    }
    for (int c = 0; c < components; ++c) hn::Store(reaction[c], tag, source_sum + c * lanes);
  }

  static void run(const TilePair& pair) {
    const Tag tag;
    const auto* bodies = static_cast<const Real*>(pair.targets);
    const auto* sources = static_cast<const Real*>(pair.sources);
    auto* target_sums = static_cast<Real*>(pair.target_sums);
    auto* source_sums = static_cast<Real*>(pair.source_sums);
    const Vector softening_squared = hn::Set(tag, pair.softening_squared);
    std::fill_n(source_sums, pair.source_count * components, Real{0});

    for (int i = 0; i < pair.target_count; i += batch) {
      Target targets[batch];
      for (int k = 0; k < batch; ++k) {
        for (int f = 0; f < fields; ++f) {
          targets[k].field[f] = hn::Set(tag, bodies[packed_index(i + k, f, fields, lanes)]);
        }
        for (Vector& sum : targets[k].sum) sum = hn::Zero(tag);
      }

      // Within one tile a star meets only those before it, so only the last vector needs a mask.
      const bool same_tile = bodies == sources;
      const std::ptrdiff_t whole = same_tile ? i / lanes * lanes : pair.source_count;
      std::ptrdiff_t j = 0;
      for (; j < whole; j += lanes) {
        interact<false>(targets, sources + j * fields, source_sums + j * components,
                        softening_squared, 0);
      }
      for (; same_tile && j < i + batch; j += lanes) {
        interact<true>(targets, sources + j * fields, source_sums + j * components,
                       softening_squared, i - j);
      }

      for (int k = 0; k < batch; ++k) {
        for (int c = 0; c < components; ++c) {
          target_sums[packed_index(i + k, c, components, lanes)] =
              hn::GetLane(hn::SumOfLanes(tag, targets[k].sum[c]));
        }
      }
    }
  }

  static TileKernel describe() { return {run, lanes, Root::scale}; }
};

template <Law law>
TileKernel force_kernel(Precision precision) {
  if (precision == Precision::fp64) return Kernel<law, Precision::fp64>::describe();
  if (precision == Precision::mixed) return Kernel<law, Precision::mixed>::describe();
  return Kernel<law, Precision::fp32>::describe();
}

void choose_kernel(Law law, Precision precision, TileKernel* kernel) {
  *kernel = law == Law::newton   ? force_kernel<Law::newton>(precision)
            : law == Law::smooth ? force_kernel<Law::smooth>(precision)
                                 : Kernel<Law::potential, Precision::fp64>::describe();
}

std::int64_t compiled_for() { return HWY_TARGET; }

}  // namespace kickdrift::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kickdrift::cpu {

HWY_EXPORT(choose_kernel);
HWY_EXPORT(compiled_for);

TileKernel tile_kernel(Law law, Precision precision) {
  TileKernel kernel{};
  HWY_DYNAMIC_DISPATCH(choose_kernel)(law, precision, &kernel);
  return kernel;
}

std::string instruction_set() {
  const std::int64_t target = HWY_DYNAMIC_DISPATCH(compiled_for)();
  return target == HWY_AVX3 ? "AVX-512" : hwy::TargetName(target);
}

std::vector<std::int64_t> instruction_sets() { return hwy::SupportedAndGeneratedTargets(); }

void use_instruction_set(std::int64_t set) { hwy::SetSupportedTargetsForTest(set); }

}  // namespace kickdrift::cpu
#endif
