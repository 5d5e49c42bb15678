#pragma once

#include <cstddef>
#include <type_traits>

// Hides Thrust from clang-tidy, which would spend a minute in it.
namespace thrust {

template <class Derived>
struct device_execution_policy {};

template <class T>
struct device_ptr {
  explicit device_ptr(T* pointer);
  T* get() const;
};

template <class T, class Allocator>
struct device_vector {
  using value_type = T;

  explicit device_vector(std::size_t count = 0);
  std::size_t size() const;
  device_ptr<T> data();
  void swap(device_vector& other);
};

}  // namespace thrust
