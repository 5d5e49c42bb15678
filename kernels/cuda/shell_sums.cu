#include "kernels/cuda/shell_sums.cuh"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "kernels/cuda/hilbert_order.cuh"
#include "kernels/cuda/pair_search.cuh"
#include "kernels/cuda/smooth_sums.cuh"
#include "kernels/net_force.hpp"

namespace kickdrift::gpu {
namespace {

class CudaShellSums final : public ShellSums {
 public:
  CudaShellSums(const Hardware& hardware, double gravitational_constant, Precision precision)
      : hardware_(hardware),
        precision_(precision),
        stream_(hardware.device, /*is_shared=*/false),
        courier_(stream_),
        sums_(hardware, gravitational_constant, precision, courier_, bytes_per_body) {}

  /// The card is told when it needs to know: the top shell takes no order, and a handful of stars
  /// no sum.
  void load(std::span<const double> mass, std::span<const Vec3> position) override {
    if (!std::ranges::equal(mass, host_mass_)) {
      host_mass_.assign(mass.begin(), mass.end());
      is_planned_ = false;
    }
    loaded_position_.assign(position.begin(), position.end());
    is_sorted_ = false;
  }

  FieldPower sum(const Shell& shell, const FieldView* field, std::span<const Vec3> position,
                 std::span<Vec3> acceleration) override {
    const bool has_pairs = !std::isinf(shell.inner);
    const bool has_field = field != nullptr && !field->field.empty();
    if (!has_pairs) std::ranges::fill(acceleration, Vec3{});
    if (!has_pairs && !has_field) return {};

    plan();
    tides_.resize(has_field ? position.size() : 0);
    powers_.resize(has_field && field->changes ? position.size() : 0);
    const DeviceSpan<const Vec3> posted = courier_.post(position);
    const DeviceSpan<const FieldTerm> terms = sums_.post(field);
    dispatch(/*needs_order=*/!std::isinf(shell.outer));
    const Pulls pulls{courier_.expect(acceleration.first(has_pairs ? acceleration.size() : 0)),
                      courier_.expect<Vec3>(tides_), courier_.expect<FieldPower>(powers_)};
    SmoothSums::enqueue_pulls(
        has_pairs ? sums_.enqueue_pairs(shell, posted, sorter_.order()) : Slabs{}, posted, field,
        terms, pulls);
    courier_.wait();

    if (has_pairs) {
      hardware_.team->sum({&acceleration.front().x, 3 * acceleration.size()});
      if (precision_ != Precision::fp64) cancel_net_force(host_mass_, acceleration);
    }
    for (std::size_t i = 0; i < tides_.size(); ++i) acceleration[i] += tides_[i];
    return total_power(host_mass_, powers_);
  }

  void find_pairs(std::span<const Vec3> position, std::span<const Vec3> velocity,
                  std::span<const double> reach, double duration,
                  std::vector<RowPair>& pairs) override {
    plan();
    const double scale = 1 / one_unless_normal(std::ranges::max(reach));
    // Each rung looks as far ahead as its step, and finds about as many as it did the last time.
    std::size_t& room =
        rooms_for_pairs_.try_emplace(std::ilogb(duration), room_after(0, 0)).first->second;
    unsigned long long count = 0;
    do {
      const Paths<DeviceSpan> paths{courier_.post(position), courier_.post(velocity),
                                    courier_.post(reach), sums_.mass(), duration};
      dispatch(/*needs_order=*/true);
      pairs.resize(room);
      enqueue_search({paths, sorter_.order(), scale},
                     {courier_.expect(std::span(&count, 1)), courier_.expect<RowPair>(pairs)},
                     sums_.scratch());
      courier_.wait();
      room = room_after(count, room);
    } while (count > pairs.size());
    pairs.resize(count);
    pair_sorter_.sort(pairs, position.size());
  }

  void sum_tides(std::span<const Vec3> position, std::span<const Vec3> places, double nearest,
                 std::span<DistantPull> tides) override {
    std::ranges::fill(tides, DistantPull{});
    if (std::isinf(nearest) || places.empty()) return;
    plan();
    sums_.sum_tides(courier_.post(position), working_centre(position), places, nearest, tides);
  }

  std::uint64_t memory_bytes() const override {
    return sums_.memory_bytes() + sorter_.memory_bytes() + courier_.memory_bytes();
  }

 private:
  /// Beside the slabs, roughly, with a field and a few pairs for each.
  static constexpr std::uint64_t bytes_per_body = 500;

  /// Selects the stream, and brings all that depends on the masses up to date.
  void plan() {
    stream_.select();
    if (is_planned_) return;
    sums_.plan(host_mass_);
    is_planned_ = true;
  }

  /// Sends what has been posted, and sorts the rows as they were loaded if that is due.
  void dispatch(bool needs_order) {
    if (!needs_order || is_sorted_) return courier_.dispatch();
    const DeviceSpan<const Vec3> loaded = courier_.post<Vec3>(loaded_position_);
    courier_.dispatch();
    sorter_.fit_to(loaded_position_);
    sorter_.enqueue(loaded);
    is_sorted_ = true;
  }

  Hardware hardware_;
  Precision precision_;
  Stream stream_;
  Courier courier_;
  SmoothSums sums_;

  std::vector<double> host_mass_;
  bool is_planned_ = false;

  std::vector<Vec3> loaded_position_;
  bool is_sorted_ = false;
  HilbertOrder sorter_;

  std::vector<Vec3> tides_;
  std::vector<FieldPower> powers_;
  std::map<int, std::size_t> rooms_for_pairs_;
  PairSorter pair_sorter_;
};

}  // namespace

std::unique_ptr<ShellSums> make_shell_sums(const Hardware& hardware, double gravitational_constant,
                                           Precision precision) {
  return std::make_unique<CudaShellSums>(hardware, gravitational_constant, precision);
}

}  // namespace kickdrift::gpu
