#pragma once

#include "models/cluster.hpp"
#include "scenario/section.hpp"

namespace kickdrift {

/// Reads [cluster.planets], if there is one, into a model that has its stars.
void read_planets(Section planets, ClusterModel& model);

}  // namespace kickdrift
