// The vectorised pair loop. Highway compiles this file once for each instruction set.
//
// A pair is one long chain of dependent operations, more than a core can look past. So the work is
// ordered to keep independent chains side by side, which gains a quarter on a Zen 5.
#include "kernels/cpu/tile_kernel.hpp"

#include <algorithm>
#include <cmath>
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

/// A loop that is always unrolled, so that the arrays it indexes can live in registers.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `index` is declared.
#define KD_EACH(index, count) _Pragma("GCC unroll 8") for (int index = 0; index < (count); ++index)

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

  /// In place, and step by step for several vectors at once.
  template <int count>
  static HWY_INLINE void take(Vector (&r2)[count]) {
    const Tag tag;
    if constexpr (from_estimate) {
      const Vector rest = hn::Set(tag, Series::rest);
      Vector y[count];
      Vector y2[count];
      Vector(&t)[count] = r2;
      KD_EACH(k, count) y[k] = estimate(r2[k]);
      KD_EACH(k, count) y2[k] = y[k] * y[k];
      KD_EACH(k, count) t[k] = hn::NegMulAdd(r2[k], y2[k], hn::Set(tag, Series::shift));
      if constexpr (Power == 3) KD_EACH(k, count) y[k] *= y2[k];
      if constexpr (degree == 2) KD_EACH(k, count) t[k] = hn::MulAdd(t[k], t[k], rest);
      if constexpr (degree == 3) {
        KD_EACH(k, count) y2[k] = hn::MulAdd(t[k], t[k], hn::Set(tag, Series::slope));
        KD_EACH(k, count) t[k] = hn::MulAdd(y2[k], t[k], rest);
      }
      KD_EACH(k, count) t[k] *= y[k];
    } else {
      KD_EACH(k, count) {
        r2[k] = hn::Set(tag, 1) / (Power == 3 ? r2[k] * hn::Sqrt(r2[k]) : hn::Sqrt(r2[k]));
      }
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
  static constexpr bool is_mixed = precision == Precision::mixed;
  static constexpr int mass = 3;
  static constexpr int low = 4;

  /// Working a vector ahead leaves no registers for the separations, which are then taken twice.
  /// In `mixed` that pays only with AVX-512, or for potentials, which need them once.
  static constexpr bool works_ahead = !is_mixed || KD_AVX512 || law == Law::potential;

  /// Targets that share each load of the sources.
  static constexpr int batch = std::min(works_ahead ? 4 : 2, lanes);

  /// Within a tile pair, a place in the sources and in their sums.
  struct Sources {
    const Real* bodies;
    Real* sums;

    Sources operator+(std::ptrdiff_t stars) const {
      return {bodies + stars * fields, sums + stars * components};
    }
  };

  /// Between the targets and one vector of sources.
  using Weights = Vector[batch];

  /// A batch of targets, each in every lane.
  struct Targets {
    Vector field[batch][fields];
    Vector sum[batch][components];
    Vector softening_squared;

    HWY_INLINE Vector separation(Sources sources, int k, int c) const {
      Vector d = load(sources.bodies, c) - field[k][c];
      if constexpr (is_mixed) d += load(sources.bodies, low + c) - field[k][low + c];
      return d;
    }

    HWY_INLINE void measure(Sources sources, Weights& r2) const {
      KD_EACH(k, batch) r2[k] = softening_squared;
      KD_EACH(c, 3) KD_EACH(k, batch) {
        const Vector d = separation(sources, k, c);
        r2[k] = hn::MulAdd(d, d, r2[k]);
      }
    }

    /// The targets and one vector of sources act on each other.
    HWY_INLINE void exchange(Sources sources, const Weights& w) {
      const Vector source_mass = load(sources.bodies, mass);
      Vector reaction[components];
      KD_EACH(c, components) reaction[c] = load(sources.sums, c);
      KD_EACH(k, batch) {
        if constexpr (law == Law::potential) {
          sum[k][0] = hn::MulAdd(source_mass, w[k], sum[k][0]);
          reaction[0] = hn::MulAdd(field[k][mass], w[k], reaction[0]);
        } else {
          const Vector pull = source_mass * w[k];
          const Vector pull_back = field[k][mass] * w[k];
          KD_EACH(c, 3) {
            const Vector d = separation(sources, k, c);
            sum[k][c] = hn::MulAdd(pull, d, sum[k][c]);
            reaction[c] = hn::NegMulAdd(pull_back, d, reaction[c]);
          }
        }
      }
      KD_EACH(c, components) hn::Store(reaction[c], Tag(), sources.sums + c * lanes);
    }
  };

  static HWY_INLINE Vector load(const Real* group, std::ptrdiff_t field) {
    return hn::Load(Tag(), group + field * lanes);
  }

  /// The constants of a shell's outer law, over `Root::scale`. It is a cubic in r^2.
  struct Coefficients {
    Real outer_squared = 0;
    Real outer[4]{};
  };

  /// Turns r^2 into what multiplies a mass (and, for a force, the separation), over `Root::scale`.
  /// Only `near` pairs may be within the smooth law's radius. If `cut`, the outer law is taken off.
  template <bool near, bool cut>
  static HWY_INLINE void weigh(Weights& w, const Coefficients& shell) {
    const Tag tag;
    Vector r2[batch];
    KD_EACH(k, batch) r2[k] = w[k];
    if constexpr (near) KD_EACH(k, batch) w[k] = hn::Max(w[k], hn::Set(tag, 1));
    Vector u[batch];
    if constexpr (near) KD_EACH(k, batch) u[k] = w[k] - r2[k];
    Root::take(w);
    if constexpr (near) {
      const Vector c1 = hn::Set(tag, smooth_law::c1 / Root::scale);
      const Vector c2 = hn::Set(tag, smooth_law::c2 / Root::scale);
      const Vector c3 = hn::Set(tag, smooth_law::c3 / Root::scale);
      KD_EACH(k, batch)
      w[k] = hn::MulAdd(u[k], hn::MulAdd(u[k], hn::MulAdd(u[k], c3, c2), c1), w[k]);
    }
    if constexpr (cut) {
      KD_EACH(k, batch) {
        const Vector depth = hn::Set(tag, shell.outer_squared) - r2[k];
        Vector outer =
            hn::MulAdd(depth, hn::Set(tag, shell.outer[3]), hn::Set(tag, shell.outer[2]));
        outer = hn::MulAdd(depth, outer, hn::Set(tag, shell.outer[1]));
        outer = hn::MulAdd(depth, outer, hn::Set(tag, shell.outer[0]));
        w[k] = hn::IfThenElseZero(depth > hn::Zero(tag), w[k] - outer);
      }
    }
  }

  /// If `masked`, target k meets only the first `reach` + k of the vector of sources.
  template <bool near, bool cut, bool masked>
  static HWY_INLINE void meet(Targets& targets, Sources sources, const Coefficients& shell,
                              int reach = 0) {
    Weights w;
    targets.measure(sources, w);
    weigh<near, cut>(w, shell);
    if constexpr (masked) {
      const Vector lane = hn::Iota(Tag(), 0);
      KD_EACH(k, batch) w[k] = hn::IfThenElseZero(lane < hn::Set(Tag(), reach + k), w[k]);
    }
    targets.exchange(sources, w);
  }

  /// Meets `count` vectors of sources, of which `at(j)` gives the j-th.
  template <bool near, bool cut, class At>
  static HWY_INLINE void sweep(Targets& targets, int count, const Coefficients& shell,
                               const At& at) {
    if constexpr (!works_ahead) {
      for (int j = 0; j < count; ++j) meet<near, cut, false>(targets, at(j), shell);
    } else if (count > 0) {
      Sources sources = at(0);
      Weights w;
      targets.measure(sources, w);
      weigh<near, cut>(w, shell);
      for (int j = 1; j < count; ++j) {
        asm("" : "+r"(sources.bodies));  // Or the compiler would keep the separations, in memory.
        const Sources ahead = at(j);
        Weights next;
        targets.measure(ahead, next);
        targets.exchange(sources, w);
        weigh<near, cut>(next, shell);
        KD_EACH(k, batch) w[k] = next[k];
        sources = ahead;
      }
      targets.exchange(sources, w);
    }
  }

  /// Stores the total of each target's lanes, by adding neighbours until one lane each is left.
  static HWY_INLINE void store_totals(const Targets& targets, int component, Real* totals) {
    Vector v[batch];
    KD_EACH(k, batch) v[k] = targets.sum[k][component];
#if HWY_TARGET != HWY_SCALAR
    const auto fold = [](Vector first, Vector second) HWY_ATTR {
      return hn::ConcatEven(Tag(), second, first) + hn::ConcatOdd(Tag(), second, first);
    };
    for (int count = batch / 2; count > 0; count /= 2) {
      KD_EACH(k, count) v[k] = fold(v[2 * k], v[2 * k + 1]);
    }
    for (int left = lanes; left > batch; left /= 2) v[0] = fold(v[0], v[0]);
#endif
    HWY_ALIGN Real all[lanes];
    hn::Store(v[0], Tag(), all);
    std::copy_n(all, batch, totals);
  }

  static HWY_INLINE Sources cleared_sources(const TilePair& pair) {
    auto* sums = static_cast<Real*>(pair.source_sums);
    std::fill_n(sums, pair.source_count * components, Real{0});
    return {static_cast<const Real*>(pair.sources), sums};
  }

  /// The batch from target `i` on.
  static HWY_INLINE void take_up(const TilePair& pair, int i, Targets& targets) {
    targets.softening_squared = hn::Set(Tag(), pair.softening_squared);
    KD_EACH(k, batch) {
      const Real* body =
          static_cast<const Real*>(pair.targets) + packed_index(i + k, 0, fields, lanes);
      KD_EACH(f, fields) targets.field[k][f] = hn::Set(Tag(), body[std::ptrdiff_t{f} * lanes]);
      KD_EACH(c, components) targets.sum[k][c] = hn::Zero(Tag());
    }
  }

  static HWY_INLINE void put_down(const TilePair& pair, int i, const Targets& targets) {
    auto* sums = static_cast<Real*>(pair.target_sums);
    KD_EACH(c, components) store_totals(targets, c, sums + packed_index(i, c, components, lanes));
  }

  static void run(const TilePair& pair) {
    const Sources sources = cleared_sources(pair);
    for (int i = 0; i < pair.target_count; i += batch) {
      Targets targets;
      take_up(pair, i, targets);
      // Within one tile a star meets only those before it, so only the last vector needs a mask.
      const bool same_tile = pair.targets == pair.sources;
      const int whole = same_tile ? i / lanes * lanes : pair.source_count;
      sweep<false, false>(targets, whole / lanes, {}, [&](int j) { return sources + j * lanes; });
      if (same_tile) meet<false, false, true>(targets, sources + whole, {}, i - whole);
      put_down(pair, i, targets);
    }
  }

  /// The first stars of some vectors of sources.
  struct List {
    int first[TileBoxes::most * tile_granule / lanes + tile_granule];
    int count = 0;

    HWY_INLINE void add_if(bool is_wanted, int granule) {
      for (int j = 0; j < tile_granule / lanes; ++j) {
        first[count + j] = granule * tile_granule + j * lanes;
      }
      count += is_wanted ? tile_granule / lanes : 0;
    }
  };

  template <bool cut>
  static void run_culled(const TilePair& pair, const TileBoxes& target_boxes,
                         const TileBoxes& source_boxes, const Coefficients shell) {
    const Sources sources = cleared_sources(pair);
    const bool same_tile = pair.targets == pair.sources;
    std::fill_n(static_cast<Real*>(pair.target_sums),
                (pair.target_count + tile_granule - 1) / tile_granule * tile_granule * components,
                Real{0});
    for (int granule = 0; granule * tile_granule < pair.target_count; ++granule) {
      const Box box = target_boxes[granule];
      float gaps[TileBoxes::most];
      for (int g = 0; g < TileBoxes::most; ++g) gaps[g] = box.gap_squared(source_boxes[g]);
      List near;
      List far;
      for (int g = 0; g < (same_tile ? granule : pair.source_count / tile_granule); ++g) {
        near.add_if(!(gaps[g] >= 1), g);
        far.add_if(gaps[g] >= 1 && (!cut || gaps[g] < shell.outer_squared), g);
      }
      if (!same_tile && near.count + far.count == 0) continue;
      near.add_if(false, granule);  // Its own vectors count as the targets pass them.

      const int first = granule * tile_granule;
      for (int i = first; i < std::min(first + tile_granule, pair.target_count); i += batch) {
        Targets targets;
        take_up(pair, i, targets);
        const int own = same_tile ? (i - first) / lanes : 0;
        sweep<false, cut>(targets, far.count, shell, [&](int j) { return sources + far.first[j]; });
        sweep<true, cut>(targets, near.count + own, shell,
                         [&](int j) { return sources + near.first[j]; });
        if (same_tile)
          meet<true, cut, true>(targets, sources + i / lanes * lanes, shell, i % lanes);
        put_down(pair, i, targets);
      }
    }
  }

  static void run_shell(const TilePair& pair, const TileBoxes& target_boxes,
                        const TileBoxes& source_boxes, double outer_radius) {
    Coefficients constants;
    if (std::isinf(outer_radius)) {
      return run_culled<false>(pair, target_boxes, source_boxes, constants);
    }
    const double squared = outer_radius * outer_radius;
    constants.outer_squared = static_cast<Real>(squared);
    double unit = 1 / (squared * outer_radius * Root::scale);
    for (int k = 0; const double c : {1.0, smooth_law::c1, smooth_law::c2, smooth_law::c3}) {
      constants.outer[k++] = static_cast<Real>(c * unit);
      unit /= squared;
    }
    run_culled<true>(pair, target_boxes, source_boxes, constants);
  }

  static TileKernel describe() {
    if constexpr (law == Law::smooth) {
      return {nullptr, run_shell, lanes, Root::scale};
    } else {
      return {run, nullptr, lanes, Root::scale};
    }
  }
};

template <Law law>
TileKernel force_kernel(Precision precision) {
  if (precision == Precision::fp64) return Kernel<law, Precision::fp64>::describe();
  if (precision == Precision::mixed) return Kernel<law, Precision::mixed>::describe();
  return Kernel<law, Precision::fp32>::describe();
}

void choose_kernel(Law law, Precision precision, TileKernel* kernel) {
  *kernel = law == Law::newton             ? force_kernel<Law::newton>(precision)
            : law == Law::smooth           ? force_kernel<Law::smooth>(precision)
            : precision == Precision::fp64 ? Kernel<Law::potential, Precision::fp64>::describe()
                                           : Kernel<Law::potential, Precision::mixed>::describe();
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
  return HWY_ARCH_X86 && target <= HWY_AVX3 ? "AVX-512" : hwy::TargetName(target);
}

std::vector<std::int64_t> instruction_sets() { return hwy::SupportedAndGeneratedTargets(); }

void use_instruction_set(std::int64_t set) { hwy::SetSupportedTargetsForTest(set); }

}  // namespace kickdrift::cpu
#endif
