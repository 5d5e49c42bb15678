#include <fstream>
#include <string>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/tile_kernel.hpp"

namespace kickdrift::cpu {

HardwareInfo describe() {
  HardwareInfo info{.name = "CPU", .detail = instruction_set()};
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) {
      info.name = line.substr(colon + 2);
      break;
    }
  }
  return info;
}

}  // namespace kickdrift::cpu
