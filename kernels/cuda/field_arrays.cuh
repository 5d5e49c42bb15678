#pragma once

#include <map>

#include "core/field.hpp"
#include "kernels/cuda/device_array.cuh"

namespace kickdrift::gpu {

/// The card's copies of the arrays that a field's terms read. Each is sent once.
class FieldArrays {
 public:
  /// The same terms, reading from the card. The host's arrays must outlive this object.
  Field for_card(Field field) {
    for (FieldTerm& term : field) {
      if (auto* table = std::get_if<PotentialTable>(&term.shape)) move_to_card(table->numbers);
      if (auto* clouds = std::get_if<Clouds>(&term.shape)) move_to_card(clouds->numbers);
    }
    return field;
  }

  std::size_t memory_bytes() const {
    std::size_t bytes = 0;
    for (const auto& [on_host, copy] : copies_) bytes += copy.memory_bytes();
    return bytes;
  }

 private:
  void move_to_card(Numbers& numbers) {
    DeviceArray<double>& copy = copies_[numbers.data];
    if (copy.size() == 0) copy.upload({numbers.data, numbers.size});
    numbers.data = copy.span().data();
  }

  std::map<const double*, DeviceArray<double>> copies_;
};

}  // namespace kickdrift::gpu
