#include "orbits/averaging.hpp"

#include <complex>
#include <numbers>

namespace kickdrift::orbits {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

/// `node(cosine, sine)` of an anomaly, at the middles of `count` equal arcs from `start` on.
template <class MakeNode>
Nodes nodes_of(const Ellipse& orbit, double start, int count, Sum sum, const MakeNode& node) {
  const std::complex<double> half_arc = std::polar(1.0, full_turn / (2 * count));
  std::complex<double> angle = start == 0 ? half_arc : std::polar(1.0, start) * half_arc;
  Nodes nodes;
  for (int k = 0; k < count; ++k, angle *= half_arc * half_arc) {
    nodes.push_back(node(angle.real(), angle.imag()));
    nodes.back().weight /= count;
  }
  if (sum == Sum::mean) return nodes;

  // That integral is the mean of the rate times t - P / 2, over the next period.
  const auto mean_anomaly = [](const Ellipse& at) {
    return at.anomaly - at.e * std::sin(at.anomaly);
  };
  const double speed = std::sqrt(orbit.gm / orbit.a);
  for (Node& each : nodes) {
    const Vec3 r = each.at.separation;
    const double along = dot(r, orbit.pericentre) / orbit.a + orbit.e;
    const double across = -dot(each.at.velocity, orbit.pericentre) * norm(r) / (speed * orbit.a);
    const double later = std::atan2(across, along) - orbit.e * across - mean_anomaly(orbit);
    each.weight *= std::remainder(later - std::numbers::pi, full_turn) * orbit.a / speed;
  }
  return nodes;
}

}  // namespace

Nodes inner_nodes(const Ellipse& orbit, int count, Sum sum) {
  return nodes_of(orbit, orbit.anomaly, count, sum, [&](double cosine, double sine) {
    return Node{orbit.at(cosine, sine), 1 - orbit.e * cosine};
  });
}

Nodes outer_nodes(const Ellipse& orbit, int count, Sum sum) {
  const double e = orbit.e;
  const double j = norm(orbit.shape.j);
  const double start =
      orbit.anomaly == 0 ? 0 : std::atan2(j * std::sin(orbit.anomaly), std::cos(orbit.anomaly) - e);
  return nodes_of(orbit, start, count, sum, [&](double cosine, double sine) {
    const double inverse = 1 / (1 + e * cosine);
    return Node{orbit.at((e + cosine) * inverse, j * sine * inverse),
                j * j * j * inverse * inverse};
  });
}

}  // namespace kickdrift::orbits
