// Takes the place of the .cu files in a build without the CUDA Toolkit.
#include "kernels/cuda/cuda_backend.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift::gpu {
namespace {
constexpr const char* reason = "this build has no CUDA back end";
}

std::unique_ptr<Backend> make_backend(const Hardware&, const Particles&, const Gravity&) {
  throw MachineError(reason);
}

int device_count() { return 0; }
bool has_driver() { return false; }
bool is_lost(int) { return false; }
std::optional<std::string> why_unusable(int) { return reason; }
HardwareInfo describe(int) { throw MachineError(reason); }

}  // namespace kickdrift::gpu
