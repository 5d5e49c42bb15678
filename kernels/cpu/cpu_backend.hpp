#pragma once

#include "kernels/backends.hpp"

namespace kickdrift::cpu {

std::unique_ptr<Backend> make_backend(const Hardware& hardware, const Particles& stars,
                                      const Gravity& gravity);

HardwareInfo describe();

}  // namespace kickdrift::cpu
