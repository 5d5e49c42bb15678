#include "kernels/backends.hpp"

#include <algorithm>
#include <cstdlib>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"

namespace kickdrift {

std::unique_ptr<Backend> make_backend(const Hardware& hardware, const Particles& stars,
                                      const Gravity& gravity) {
  if (hardware.device == Hardware::any_device) {
    const Hardware found{Processor::cuda, first_usable_gpu()};
    return make_backend(why_unusable(found) ? Hardware{} : found, stars, gravity);
  }
  return hardware.processor == Processor::cuda ? gpu::make_backend(hardware, stars, gravity)
                                               : cpu::make_backend(hardware, stars, gravity);
}

std::optional<std::string> why_unusable(const Hardware& hardware) {
  if (hardware.processor == Processor::cpu) return std::nullopt;
  return gpu::why_unusable(hardware.device);
}

HardwareInfo describe(const Hardware& hardware) {
  return hardware.processor == Processor::cuda ? gpu::describe(hardware.device) : cpu::describe();
}

int cuda_device_count() { return gpu::device_count(); }

bool has_gpu_driver() { return gpu::has_driver(); }

bool is_lost(const Hardware& hardware) {
  return hardware.processor == Processor::cuda && gpu::is_lost(hardware.device);
}

int first_usable_gpu(int rank_on_node) {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}) {
    const char* const rank = std::getenv(name);
    if (rank == nullptr || rank_on_node > 0) continue;
    rank_on_node = std::max(std::atoi(rank), 0);
    break;
  }
  const int count = gpu::device_count();
  for (int k = 0; k < count; ++k) {
    const int device = (rank_on_node + k) % count;
    if (!gpu::why_unusable(device)) return device;
  }
  return count > 0 ? rank_on_node % count : 0;
}

}  // namespace kickdrift
