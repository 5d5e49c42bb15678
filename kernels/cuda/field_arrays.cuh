#pragma once

#include <map>

#include "core/field.hpp"
#include "kernels/cuda/courier.cuh"

namespace kickdrift::gpu {

/// The card's copies of the arrays that a field's terms read. Each is sent once.
class FieldArrays {
 public:
  /// The same terms, reading from the card. The host's arrays must outlive this object.
  Field for_card(Field field, Courier& courier) {
    for (FieldTerm& term : field) {
      if (auto* table = std::get_if<PotentialTable>(&term.shape))
        move_to_card(table->numbers, courier);
      if (auto* clouds = std::get_if<Clouds>(&term.shape)) move_to_card(clouds->numbers, courier);
    }
    return field;
  }

  std::size_t memory_bytes() const {
    std::size_t bytes = 0;
    for (const auto& [on_host, copy] : copies_) bytes += bytes_of(copy);
    return bytes;
  }

 private:
  void move_to_card(Numbers& numbers, Courier& courier) {
    DeviceVector<double>& copy = copies_[numbers.data];
    if (copy.size() == 0) courier.send<double>({numbers.data, numbers.size}, copy);
    numbers.data = copy.data().get();
  }

  std::map<const double*, DeviceVector<double>> copies_;
};

}  // namespace kickdrift::gpu
