#pragma once

#include "encounters/support.hpp"
#include "models/cluster.hpp"

namespace kickdrift::encounters {

inline Particles cluster(const ClusterModel& model) {
  return generate_cluster(
      model, [](const Particles& stars) { return make_backend({}, stars, {})->potentials(); });
}

}  // namespace kickdrift::encounters
