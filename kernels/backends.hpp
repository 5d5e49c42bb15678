#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/backend.hpp"
#include "core/team.hpp"
#include "kernels/launch_shape.hpp"

namespace kickdrift {

enum class Processor { cpu, cuda };

constexpr const char* name_of(Processor processor) {
  return processor == Processor::cpu ? "cpu" : "cuda";
}

/// Where a back end runs.
struct Hardware {
  /// As a `device`: a GPU is looked for only if a back end is made, and the CPU serves without one.
  static constexpr int any_device = -1;

  Processor processor = Processor::cpu;
  int device = 0;
  std::shared_ptr<Team> team = std::make_shared<Team>();
  std::optional<LaunchShape> shape;  ///< For a GPU, in place of `default_shape`.
  bool is_automatic = false;  ///< The user asked for no GPU, so a small run may take the CPU.
};

/// What is known about a processor, for messages and benchmarks.
struct HardwareInfo {
  std::string name;
  std::string detail;  ///< The instruction set, or the compute capability and the driver.
  std::optional<double> peak_fp32_flops;
  std::optional<double> peak_fp64_flops;
};

std::unique_ptr<Backend> make_backend(const Hardware& hardware, const Particles& stars,
                                      const Gravity& gravity);

/// Why `hardware` cannot be used, or nothing if it can.
std::optional<std::string> why_unusable(const Hardware& hardware);

HardwareInfo describe(const Hardware& hardware);

/// The GPUs that the driver shows, usable or not.
int cuda_device_count();

/// Whether the machine has NVIDIA's driver, and so was meant to have a GPU.
bool has_gpu_driver();

/// Whether `hardware` is a GPU that has had a fault, after which this process can do nothing on it.
bool is_lost(const Hardware& hardware);

/// Tries the GPUs in turn, from the one that falls to this process of its node, and returns the
/// first that can be used. If none can, it returns the first that it tried. A task that MPI has not
/// joined to others takes its rank from its launcher.
int first_usable_gpu(int rank_on_node = 0);

}  // namespace kickdrift
