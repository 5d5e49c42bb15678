#pragma once

#include <memory>

#include "dynamics/method.hpp"

namespace kickdrift::tails {

/// A method that shows `inner` only the stars that are not detached. The others take no part in its
/// steps, and catch up whenever the state is settled. `gravity` must outlive it.
std::unique_ptr<Method> with_detached_tails(std::unique_ptr<Method> inner, const Gravity& gravity,
                                            const Stepping& stepping, double distance);

}  // namespace kickdrift::tails
