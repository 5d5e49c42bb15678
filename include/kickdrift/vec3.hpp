#pragma once

#include <cmath>

/// Marks a formula that both the host and the GPU compile.
#ifdef __CUDACC__
#define KD_HOST_DEVICE __host__ __device__
#else
#define KD_HOST_DEVICE
#endif

namespace kickdrift {

/// A Cartesian vector. An array of them has the layout of a C array `double[n][3]`.
struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;

  bool operator==(const Vec3&) const = default;
};

KD_HOST_DEVICE constexpr Vec3 operator+(Vec3 a, Vec3 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
KD_HOST_DEVICE constexpr Vec3 operator-(Vec3 a, Vec3 b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
KD_HOST_DEVICE constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
KD_HOST_DEVICE constexpr Vec3 operator*(double s, Vec3 a) { return {s * a.x, s * a.y, s * a.z}; }
KD_HOST_DEVICE constexpr Vec3 operator/(Vec3 a, double s) { return {a.x / s, a.y / s, a.z / s}; }
KD_HOST_DEVICE constexpr Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
KD_HOST_DEVICE constexpr Vec3& operator-=(Vec3& a, Vec3 b) { return a = a - b; }

KD_HOST_DEVICE constexpr double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
KD_HOST_DEVICE constexpr Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
KD_HOST_DEVICE constexpr double norm_squared(Vec3 a) { return dot(a, a); }
KD_HOST_DEVICE inline double norm(Vec3 a) { return std::sqrt(dot(a, a)); }

inline bool is_finite(Vec3 a) {
  return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z);
}

}  // namespace kickdrift
