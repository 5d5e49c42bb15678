#pragma once

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "kernels/backends.hpp"

namespace kickdrift {

struct BackendUnderTest {
  std::string name;
  Hardware hardware;

  std::unique_ptr<Backend> make(const Particles& stars, const Gravity& gravity) const {
    return make_backend(hardware, stars, gravity);
  }
};

/// The CPU, and the GPU if there is one; if there is none, the test's output says so.
///
/// With KICKDRIFT_TEST_CUDA_ONLY set it is the GPU alone, and having none fails the tests.
inline const std::vector<BackendUnderTest>& usable_backends() {
  static const std::vector<BackendUnderTest> backends = []() -> std::vector<BackendUnderTest> {
    const BackendUnderTest cpu{"cpu", {Processor::cpu}};
    const BackendUnderTest cuda{"cuda", {Processor::cuda}};
    if (std::getenv("KICKDRIFT_TEST_CUDA_ONLY") != nullptr) return {cuda};
    const auto reason = why_unusable(cuda.hardware);
    if (!reason) return {cpu, cuda};
    std::printf("CUDA was skipped: %s\n", reason->c_str());
    return {cpu};
  }();
  return backends;
}

}  // namespace kickdrift
