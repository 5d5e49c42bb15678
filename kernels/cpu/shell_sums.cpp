#include "kernels/cpu/shell_sums.hpp"

#include <tbb/cache_aligned_allocator.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "core/flat.hpp"
#include "core/parallel.hpp"
#include "kernels/cpu/distant_tides.hpp"
#include "kernels/cpu/field_pulls.hpp"
#include "kernels/cpu/pair_search.hpp"
#include "kernels/cpu/tile_kernel.hpp"
#include "kernels/net_force.hpp"
#include "kernels/round_robin.hpp"

namespace kickdrift::cpu {
namespace {

/// Pairs of tiles between two reductions: enough for many cores, in about 12 MB of slabs.
constexpr std::size_t tasks_per_round = 1024;

/// Tiles that take about as long to pack or to reduce as another thread takes to join in.
constexpr std::size_t tiles_per_batch = 1;

struct Place {
  std::array<float, 3> position;
  std::uint32_t row;
};

/// Not member by member: a load that spans several stores must wait for them.
void swap_whole(Place& one, Place& other) {
  std::array<std::byte, sizeof(Place)> kept;
  std::memcpy(&kept, &one, sizeof(Place));
  std::memmove(&one, &other, sizeof(Place));
  std::memcpy(&other, &kept, sizeof(Place));
}

/// As `std::nth_element`, but a pass takes no branch on a comparison, which makes it three times as
/// fast.
void part_at(std::span<Place> places, std::size_t nth, int axis) {
  const auto key = [axis](const Place& place) { return place.position[axis]; };
  while (nth > 0 && nth < places.size()) {
    const auto pivot = static_cast<float>(
        median(key(places.front()), key(places[places.size() / 2]), key(places.back())));
    std::size_t below = 0;
    for (Place& place : places) {
      const bool is_below = key(place) < pivot;
      swap_whole(place, places[below]);
      below += is_below ? 1 : 0;
    }
    if (below == 0) {
      const auto end = std::partition(places.begin(), places.end(),
                                      [&](const Place& place) { return !(key(place) > pivot); });
      below = end - places.begin();
      if (nth <= below) return;
    }
    places = nth < below ? places.first(below) : places.subspan(below);
    if (nth >= below) nth -= below;
  }
}

/// Halves the stars along their longest axis, at a power of two of them, down to single granules.
void sort_into_granules(std::span<Place> places) {
  if (places.size() <= tile_granule) return;
  Box box;
  for (const Place& place : places) box.hold(place.position);
  const int axis = box.longest_axis();
  const std::size_t half = std::bit_ceil(places.size()) / 2;
  part_at(places, half, axis);
  const std::array halves{places.first(half), places.subspan(half)};
  for_each_index(2, places.size() > 512 ? 1 : 2,
                 [&](std::size_t k) { sort_into_granules(halves[k]); });
}

template <class Real>
class SortedTiles final : public ShellSums {
 public:
  SortedTiles(double gravitational_constant, Precision precision, Team& team)
      : fields_(fields_of(precision)),
        kernel_(tile_kernel(Law::smooth, precision)),
        constant_(gravitational_constant),
        team_(team) {}

  void load(std::span<const double> mass, std::span<const Vec3> position) override {
    n_ = static_cast<int>(mass.size());
    tile_size_ = n_ >= 8192 && fields_ * sizeof(Real) <= 16 ? 512 : 256;
    tiles_ = ceil_div(n_, tile_size_);
    mass_.assign(mass.begin(), mass.end());
    mass_unit_ = working_units(mass, constant_, 1).mass;
    places_.resize(n_);
    bodies_.resize(std::size_t{1} * tiles_ * tile_size_ * fields_);
    totals_.resize(std::size_t{3} * tiles_ * tile_size_);
    boxes_.resize(tiles_);
    tile_boxes_.resize(tiles_);
    slabs_of_tile_.resize(tiles_);

    const Vec3 centre = working_centre(position);
    const double extent = norm(position.front() - centre) + norm(position.back() - centre);
    const double scale = std::isnormal(extent) ? 1 / extent : 1;
    for_each_index(n_, 1024, [&](std::uint32_t row) {
      const Vec3 at = scale * (position[row] - centre);
      places_[row] = {to_floats(is_finite(at) ? at : Vec3{}), row};
    });
    sort_into_granules(places_);
    order_.resize(n_);
    for_each_index(n_, 1024, [&](int i) {
      order_[i] = places_[i].row;
      bodies_[index(i, 3, fields_)] = mass[order_[i]] * mass_unit_;
    });
    for (int i = n_; i < ceil_div(n_, tile_granule) * tile_granule; ++i) {
      bodies_[index(i, 3, fields_)] = 0;
      store_position(&bodies_[index(i, 0, fields_)], padding_position(i - n_), kernel_.lanes,
                     fields_);
    }
  }

  FieldPower sum(const Shell& shell, const FieldView* field, std::span<const Vec3> position,
                 std::span<Vec3> acceleration) override {
    if (std::isinf(shell.inner)) {
      std::ranges::fill(acceleration, Vec3{});
    } else {
      sum_pairs(shell, position, acceleration);
      team_.sum({&acceleration.front().x, 3 * acceleration.size()});
      if constexpr (std::is_same_v<Real, float>) cancel_net_force(mass_, acceleration);
    }
    if (field == nullptr) return {};
    add_field(*field, position, acceleration, powers_);
    return total_power(mass_, powers_);
  }

  void find_pairs(std::span<const Vec3> position, std::span<const Vec3> velocity,
                  std::span<const double> reach, double duration,
                  std::vector<RowPair>& pairs) override {
    search_.find({position, velocity, reach, mass_, duration}, order_, team_.share(), pairs);
    if (team_.share().count == 1) return;
    const auto own = std::as_bytes(std::span(pairs));
    shared_pairs_.assign(own.begin(), own.end());
    team_.concatenate(shared_pairs_);
    pairs.resize(shared_pairs_.size() / sizeof(RowPair));
    std::ranges::copy(shared_pairs_, std::as_writable_bytes(std::span(pairs)).begin());
  }

  void sum_tides(std::span<const Vec3> position, std::span<const Vec3> places, double nearest,
                 std::span<DistantPull> tides) override {
    std::ranges::fill(tides, DistantPull{});
    if (std::isinf(nearest) || places.empty()) return;
    const TideUnits units{working_centre(position), 1 / nearest, mass_unit_, constant_};
    tides_.load(units, mass_, position);
    const TaskRange own = share_of(std::ssize(places), team_.share());
    for_each_index(own.end - own.first, 1 + 20'000 / n_,
                   [&](std::size_t k) { tides[own.first + k] = tides_.at(places[own.first + k]); });
    team_.sum({&tides.front().pull.x, tides.size_bytes() / sizeof(double)});
  }

  std::uint64_t memory_bytes() const override {
    return (bodies_.size() + slabs_.size()) * sizeof(Real) + boxes_.size() * sizeof(TileBoxes) +
           (totals_.size() + mass_.size()) * sizeof(double) + places_.size() * sizeof(Place) +
           order_.size() * sizeof(std::uint32_t) + search_.memory_bytes() + tides_.memory_bytes();
  }

 private:
  void sum_pairs(const Shell& shell, std::span<const Vec3> position, std::span<Vec3> acceleration) {
    const double length = 1 / shell.inner;
    const double outer = shell.outer * length;
    const Share share = team_.share();
    const Vec3 centre = working_centre(position);
    for_each_index(tiles_, tiles_per_batch,
                   [&](int tile) { pack(tile, position, centre, length); });

    // Full tiles come first and the half-sized tasks last, where they even out the threads' shares.
    std::int64_t count = 0;
    for (int gap = tiles_ - 1; gap >= 0; --gap) {
      for (int source = 0; source + gap < tiles_; ++source) {
        if (tile_boxes_[source].gap_squared(tile_boxes_[source + gap]) >= outer * outer) continue;
        if (count++ % share.count != share.index) continue;
        tasks_.push_back({source + gap, source});
        if (tasks_.size() == tasks_per_round) run_tasks(outer);
      }
    }
    run_tasks(outer);

    const double scale = kernel_.scale * constant_ / mass_unit_ * length * length;
    for_each_index(tiles_, tiles_per_batch, [&](int tile) { unpack(tile, scale, acceleration); });
  }

  template <class T>
  using Aligned = std::vector<T, tbb::cache_aligned_allocator<T>>;

  struct Task {
    int target;
    int source;
  };

  static std::array<float, 3> to_floats(Vec3 v) {
    return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
  }

  int index(int star, int field, int fields) const {
    return packed_index(star, field, fields, kernel_.lanes);
  }
  int stars_in(int tile) const { return std::min(tile_size_, n_ - tile * tile_size_); }
  int padded_size(int tile) const { return ceil_div(stars_in(tile), tile_granule) * tile_granule; }
  Real* slab(std::size_t k) { return &slabs_[k * 3 * tile_size_]; }
  double* totals(int tile) { return &totals_[std::size_t{3} * tile * tile_size_]; }

  void pack(int tile, std::span<const Vec3> position, Vec3 centre, double length) {
    const int lanes = kernel_.lanes;
    const int end = tile * tile_size_ + stars_in(tile);
    Box whole;
    for (int first = tile * tile_size_, granule = 0; first < end; first += tile_granule) {
      Box box;
      for (int i = first; i < std::min(first + tile_granule, end); ++i) {
        const Vec3 at = length * (position[order_[i]] - centre);
        const int lane = i & (lanes - 1);
        store_position(&bodies_[(i - lane) * fields_ + lane], at, lanes, fields_);
        box.hold(to_floats(at));
      }
      box.allow_for_rounding();
      boxes_[tile].set(granule++, box);
      whole.hold(box);
    }
    tile_boxes_[tile] = whole;
    std::fill_n(totals(tile), 3 * tile_size_, 0.0);
  }

  /// Each task has two slabs of its own, which are then added in the order of the tasks.
  void run_tasks(double outer_radius) {
    slabs_.resize(std::max(slabs_.size(), tasks_.size() * 6 * tile_size_));
    for_each_in_turn(tasks_.size(), [&](std::size_t k) {
      const auto [target, source] = tasks_[k];
      const auto bodies = [&](int tile) { return &bodies_[tile * tile_size_ * fields_]; };
      kernel_.run_shell({bodies(target), bodies(source), slab(2 * k), slab(2 * k + 1),
                         stars_in(target), padded_size(source), 0},
                        boxes_[target], boxes_[source], outer_radius);
    });
    for (std::uint32_t k = 0; k < tasks_.size(); ++k) {
      slabs_of_tile_[tasks_[k].target].push_back(2 * k);
      slabs_of_tile_[tasks_[k].source].push_back(2 * k + 1);
    }
    for_each_index(tiles_, tiles_per_batch, [&](int tile) {
      double* total = totals(tile);
      const int count = 3 * padded_size(tile);
      for (const std::uint32_t k : slabs_of_tile_[tile]) {
        const Real* part = slab(k);
        for (int i = 0; i < count; ++i) total[i] += part[i];
      }
      slabs_of_tile_[tile].clear();
    });
    tasks_.clear();
  }

  void unpack(int tile, double scale, std::span<Vec3> acceleration) {
    const std::ptrdiff_t lanes = kernel_.lanes;
    for (int i = 0; i < stars_in(tile); ++i) {
      const auto lane = i & (lanes - 1);
      const double* total = totals(tile) + 3 * (i - lane) + lane;
      acceleration[order_[tile * tile_size_ + i]] =
          scale * Vec3{total[0], total[lanes], total[2 * lanes]};
    }
  }

  int fields_;
  TileKernel kernel_;
  double constant_;
  Team& team_;
  int n_ = 0;
  int tile_size_ = 0;
  int tiles_ = 0;
  double mass_unit_ = 1;
  std::vector<double> mass_;

  std::vector<Place> places_;
  std::vector<std::uint32_t> order_;
  Aligned<Real> bodies_;
  Aligned<double> totals_;
  std::vector<TileBoxes> boxes_;
  std::vector<Box> tile_boxes_;
  std::vector<Task> tasks_;
  Aligned<Real> slabs_;
  std::vector<std::vector<std::uint32_t>> slabs_of_tile_;
  std::vector<FieldPower> powers_;
  PairSearch search_;
  std::vector<std::byte> shared_pairs_;
  DistantTides tides_;
};

}  // namespace

std::unique_ptr<ShellSums> make_shell_sums(double gravitational_constant, Precision precision,
                                           Team& team) {
  if (precision == Precision::fp64) {
    return std::make_unique<SortedTiles<double>>(gravitational_constant, precision, team);
  }
  return std::make_unique<SortedTiles<float>>(gravitational_constant, precision, team);
}

}  // namespace kickdrift::cpu
