#pragma once

#include "kernels/backends.hpp"

// The namespace is not `cuda`, which would hide the Toolkit's own from CUB.
namespace kickdrift::gpu {

std::unique_ptr<Backend> make_backend(const Hardware& hardware, const Particles& stars,
                                      const Gravity& gravity);

int device_count();
bool has_driver();
bool is_lost(int device);
std::optional<std::string> why_unusable(int device);
HardwareInfo describe(int device);

}  // namespace kickdrift::gpu
