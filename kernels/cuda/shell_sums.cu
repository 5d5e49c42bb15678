#include "kernels/cuda/shell_sums.cuh"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <vector>

#include "kernels/cuda/courier.cuh"
#include "kernels/cuda/distant_tides.cuh"
#include "kernels/cuda/field_arrays.cuh"
#include "kernels/cuda/hilbert_order.cuh"
#include "kernels/cuda/inner_shell.cuh"
#include "kernels/cuda/pair_search.cuh"
#include "kernels/cuda/star_kernels.cuh"
#include "kernels/cuda/whole_sum.cuh"
#include "kernels/net_force.hpp"

namespace kickdrift::gpu {
namespace {

/// The median distance of a few of the points from the centre.
double sampled_radius(std::span<const Vec3> position) {
  const Vec3 centre = working_centre(position);
  std::array<double, centre_sample_size> radii{};
  for (int k = 0; k < centre_sample_size; ++k) {
    const double radius =
        norm(position[centre_sample_row(k, static_cast<int>(position.size()))] - centre);
    radii[k] = std::isnan(radius) ? HUGE_VAL : radius;
  }
  std::ranges::sort(radii);
  return radii[centre_sample_size / 2];
}

double one_unless_normal(double value) { return std::isnormal(value) ? value : 1; }

class CudaShellSums final : public ShellSums {
 public:
  CudaShellSums(const Hardware& hardware, double gravitational_constant, Precision precision)
      : hardware_(hardware),
        constant_(gravitational_constant),
        precision_(precision),
        stream_(hardware.device, /*is_shared=*/false),
        courier_(stream_) {}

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
    Harvest harvest{.position = courier_.post(position), .tides = courier_.expect<Vec3>(tides_)};
    DeviceSpan<const FieldTerm> changing;
    if (has_field) {
      (field->changes ? changing : harvest.field) =
          courier_.post<FieldTerm>(arrays_.for_card(field->field, courier_));
      harvest.frame = field->changes ? FallingFrame{} : field->frame;
    }
    dispatch(/*needs_order=*/!std::isinf(shell.outer));
    if (has_pairs) {
      harvest.slabs = enqueue_pairs(shell, harvest.position);
      harvest.pulls = courier_.expect(acceleration);
    }
    enqueue_harvest(harvest);
    if (changing.size() > 0) {
      enqueue_changing_field(harvest.tides, harvest.position, changing, field->frame,
                             courier_.expect<FieldPower>(powers_));
    }
    courier_.wait();

    if (has_pairs) {
      hardware_.team->sum({&acceleration.front().x, 3 * acceleration.size()});
      if (precision_ != Precision::fp64) cancel_net_force(host_mass_, acceleration);
    }
    for (std::size_t i = 0; i < tides_.size(); ++i) acceleration[i] += tides_[i];
    return total_power(host_mass_, powers_);
  }

  /// The copy back is queued before its size is known, and all is repeated if it was too short.
  void find_pairs(std::span<const Vec3> position, std::span<const Vec3> velocity,
                  std::span<const double> reach, double duration,
                  std::vector<RowPair>& pairs) override {
    plan();
    const double scale = 1 / one_unless_normal(std::ranges::max(reach));
    // Each rung looks as far ahead as its step, and finds about as many as it did the last time.
    std::size_t& room =
        rooms_for_pairs_.try_emplace(std::ilogb(duration), fewest_pairs).first->second;
    unsigned long long count = 0;
    do {
      const Paths<DeviceSpan> paths{courier_.post(position), courier_.post(velocity),
                                    courier_.post(reach), mass_, duration};
      dispatch(/*needs_order=*/true);
      pairs.resize(room);
      enqueue_search({paths, sorter_.order(), scale},
                     {courier_.expect(std::span(&count, 1)), courier_.expect<RowPair>(pairs)},
                     runs_);
      courier_.wait();
      room = std::max<std::size_t>(count + count / 4 + fewest_pairs, room - room / 8);
    } while (count > pairs.size());
    pairs.resize(count);
    sort_pairs(pairs, position.size());
  }

  void sum_tides(std::span<const Vec3> position, std::span<const Vec3> places, double nearest,
                 std::span<DistantPull> tides) override {
    std::ranges::fill(tides, DistantPull{});
    if (std::isinf(nearest) || places.empty()) return;
    plan();
    const TideInput input{courier_.post(position),
                          mass_,
                          courier_.post(places),
                          {working_centre(position), 1 / nearest, units_.mass, constant_}};
    courier_.dispatch();
    enqueue_tides(input, courier_.expect(tides), runs_);
    courier_.wait();
  }

  std::uint64_t memory_bytes() const override {
    return bytes_of(masses_, slabs_, runs_) + sorter_.memory_bytes() + courier_.memory_bytes();
  }

 private:
  static constexpr std::size_t fewest_pairs = 64;

  /// Beside the slabs, roughly, with a field and a few pairs for each.
  static constexpr std::uint64_t bytes_per_body = 500;

  /// Selects the stream, and brings all that depends on the masses up to date.
  void plan() {
    stream_.select();
    if (is_planned_) return;
    const std::size_t n = host_mass_.size();
    const auto count = static_cast<int>(n);
    top_shell_ = whole_sum(hardware_, count, Law::smooth, precision_);
    const std::size_t slab_values =
        3 * n * std::max(top_shell_->slab_count(), inner_shell_slab_count(count));
    if (mass_.size() == 0) require_memory(n * bytes_per_body + slab_values * sizeof(double), n);
    slab_room_ = room_for(slab_values, slabs_);
    mass_ = courier_.send<double>(host_mass_, masses_);
    units_ = working_units(host_mass_, constant_, 1);
    is_planned_ = true;
  }

  /// Sends what has been posted, and sorts the rows as they were loaded if that is due.
  void dispatch(bool needs_order) {
    if (!needs_order || is_sorted_) return courier_.dispatch();
    const DeviceSpan<const Vec3> loaded = courier_.post<Vec3>(loaded_position_);
    courier_.dispatch();
    sorter_.enqueue(loaded, working_centre(loaded_position_),
                    one_unless_normal(sampled_radius(loaded_position_)));
    is_sorted_ = true;
  }

  Slabs enqueue_pairs(const Shell& shell, DeviceSpan<const Vec3> position) {
    SumInput input{position, mass_, units_};
    input.units.length = 1 / shell.inner;
    input.units.result *= input.units.length * input.units.length;
    if (std::isinf(shell.outer)) return top_shell_->enqueue(input, slab_room_);
    const InnerShell inner{shell.outer * input.units.length, precision_, hardware_.team->share(),
                           sorter_.order()};
    return enqueue_inner_shell(input, inner, slab_room_, runs_);
  }

  Hardware hardware_;
  double constant_;
  Precision precision_;
  Stream stream_;

  std::vector<double> host_mass_;
  bool is_planned_ = false;
  WorkingUnits units_;  ///< For a radius of 1.
  std::unique_ptr<PairSum> top_shell_;
  DeviceVector<double> masses_;
  DeviceVector<double> slabs_;
  DeviceSpan<const double> mass_;
  DeviceSpan<double> slab_room_;

  std::vector<Vec3> loaded_position_;
  bool is_sorted_ = false;
  HilbertOrder sorter_;
  DeviceVector<char> runs_;

  FieldArrays arrays_;
  std::vector<Vec3> tides_;
  std::vector<FieldPower> powers_;
  std::map<int, std::size_t> rooms_for_pairs_;
  Courier courier_;
};

}  // namespace

std::unique_ptr<ShellSums> make_shell_sums(const Hardware& hardware, double gravitational_constant,
                                           Precision precision) {
  return std::make_unique<CudaShellSums>(hardware, gravitational_constant, precision);
}

}  // namespace kickdrift::gpu
