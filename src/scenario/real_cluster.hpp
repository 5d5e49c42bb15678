#pragma once

#include "io/cluster_catalogue.hpp"
#include "scenario/document.hpp"

namespace kickdrift {

/// The cluster that `cluster.like` names, if there is that key. Throws InputError, with the nearest
/// names, if the catalogue does not have it.
std::optional<RealCluster> read_real_cluster(Document& document);

/// Gives the keys that the scenario leaves open that cluster's values.
void fill_in_real_cluster(Document& document);

}  // namespace kickdrift
