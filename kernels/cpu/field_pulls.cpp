#include "kernels/cpu/field_pulls.hpp"

#include "core/parallel.hpp"
#include "kernels/cpu/changing_pulls.hpp"

namespace kickdrift::cpu {

void add_field(const FieldView& view, std::span<const Vec3> position, std::span<Vec3> acceleration,
               std::vector<FieldPower>& powers) {
  if (!view.field.empty() && !view.changes) {
    for_each_index(position.size(), /*grain=*/256, [&](std::size_t i) {
      acceleration[i] += view.frame.tide(view.field, position[i]);
    });
  }
  powers.resize(view.changes ? position.size() : 0);
  const FallingFrame& frame = view.frame;
  const std::size_t batches = (powers.size() + pull_batch - 1) / pull_batch;
  for_each_index(batches, /*grain=*/32, [&](std::size_t batch) {
    const std::size_t first = batch * pull_batch;
    const std::span offsets =
        position.subspan(first, std::min(pull_batch, position.size() - first));
    const auto pulls = changing_pulls(view.field, frame.position, offsets);
    for (std::size_t k = 0; k < offsets.size(); ++k) {
      acceleration[first + k] += pulls[k].acceleration - frame.acceleration;
      powers[first + k] = pulls[k].power;
    }
  });
}

}  // namespace kickdrift::cpu
