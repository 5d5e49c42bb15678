#include "kernels/cuda/smooth_sums.cuh"

#include <algorithm>

#include "kernels/cuda/inner_shell.cuh"

namespace kickdrift::gpu {

void SmoothSums::plan(std::span<const double> mass) {
  const std::size_t n = mass.size();
  const auto count = static_cast<int>(n);
  top_shell_ = whole_sum(hardware_, count, Law::smooth, precision_);
  slab_values_ = 3 * n * std::max(top_shell_->slab_count(), inner_shell_slab_count(count));
  if (mass_.size() == 0) require_memory(n * bytes_per_body_ + slab_values_ * sizeof(double), n);
  mass_ = courier_.send<double>(mass, masses_);
  units_ = working_units(mass, constant_, 1);
}

Slabs SmoothSums::enqueue_pairs(const Shell& shell, DeviceSpan<const Vec3> position,
                                DeviceSpan<const std::uint32_t> order) {
  const DeviceSpan<double> room = room_for(slab_values_, slabs_);
  SumInput input{position, mass_, units_};
  input.units.length = 1 / shell.inner;
  input.units.result *= input.units.length * input.units.length;
  if (std::isinf(shell.outer)) return top_shell_->enqueue(input, room);
  const InnerShell inner{shell.outer * input.units.length, precision_, hardware_.team->share(),
                         order};
  return enqueue_inner_shell(input, inner, room, scratch_);
}

DeviceSpan<const FieldTerm> SmoothSums::post(const FieldView* field) {
  if (field == nullptr) return {};
  return courier_.post<FieldTerm>(arrays_.for_card(field->field, courier_));
}

void SmoothSums::enqueue_pulls(const Slabs& slabs, DeviceSpan<const Vec3> position,
                               const FieldView* field, DeviceSpan<const FieldTerm> terms,
                               const Pulls& pulls) {
  Harvest harvest{
      .slabs = slabs, .pulls = pulls.of_bodies, .position = position, .tides = pulls.tides};
  if (terms.size() > 0 && !field->changes) {
    harvest.field = terms;
    harvest.frame = field->frame;
  }
  enqueue_harvest(harvest);
  if (terms.size() > 0 && field->changes)
    enqueue_changing_field(pulls.tides, position, terms, field->frame, pulls.powers);
}

void SmoothSums::sum_tides(DeviceSpan<const Vec3> position, Vec3 centre,
                           std::span<const Vec3> places, double nearest,
                           std::span<DistantPull> tides) {
  const TideInput input{
      position, mass_, courier_.post(places), {centre, 1 / nearest, units_.mass, constant_}};
  courier_.dispatch();
  enqueue_tides(input, courier_.expect(tides), scratch_);
  courier_.wait();
}

}  // namespace kickdrift::gpu
