#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "core/flat.hpp"

// NumPy's arrays, to and from vectors. Both ways they are copied or moved, and never shared.
namespace kickdrift::python {

namespace nb = nanobind;

template <class T>
using Array = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T>
std::vector<T> vector_of(nb::handle values) {
  const auto array = nb::cast<Array<T>>(values);
  return {array.data(), array.data() + array.size()};
}

inline std::vector<Vec3> vectors_of(nb::handle values) {
  const auto array = nb::cast<Array<double>>(values);
  std::vector<Vec3> vectors(array.size() / 3);
  std::copy_n(array.data(), 3 * vectors.size(), as_doubles(vectors).begin());
  return vectors;
}

template <class T>
nb::object array_of(std::vector<T> values) {
  auto held = std::make_unique<std::vector<T>>(std::move(values));
  std::vector<T>& data = *held;
  const nb::capsule owner(held.release(),
                          [](void* each) noexcept { delete static_cast<std::vector<T>*>(each); });
  return nb::cast(nb::ndarray<nb::numpy, T>(data.data(), {data.size()}, owner));
}

/// Of shape (N, 3).
inline nb::object array_of(const std::vector<Vec3>& vectors) {
  const std::span<const double> flat = as_doubles(vectors);
  return array_of(std::vector(flat.begin(), flat.end())).attr("reshape")(-1, 3);
}

inline nb::object array_of(Vec3 v) { return array_of(std::vector{v.x, v.y, v.z}); }

}  // namespace kickdrift::python
