#pragma once

#include <span>
#include <vector>

#include "kickdrift/vec3.hpp"

// Arrays of vectors seen as plain numbers, for files, messages and simple loops.
namespace kickdrift {

static_assert(sizeof(Vec3) == 3 * sizeof(double));

inline std::span<double> as_doubles(std::vector<Vec3>& vectors) {
  return {reinterpret_cast<double*>(vectors.data()), 3 * vectors.size()};
}

inline std::span<const double> as_doubles(const std::vector<Vec3>& vectors) {
  return {reinterpret_cast<const double*>(vectors.data()), 3 * vectors.size()};
}

inline std::vector<double> flatten(const std::vector<Vec3>& vectors) {
  const std::span numbers = as_doubles(vectors);
  return {numbers.begin(), numbers.end()};
}

inline std::vector<Vec3> unflatten(std::span<const double> numbers) {
  std::vector<Vec3> vectors(numbers.size() / 3);
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    vectors[i] = {numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]};
  }
  return vectors;
}

}  // namespace kickdrift
