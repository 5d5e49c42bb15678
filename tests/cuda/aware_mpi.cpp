#include <cstdlib>

/// Takes the place of Open MPI's. Any MPI can reach the stand-in's memory, which is the host's.
extern "C" int MPIX_Query_cuda_support() {
  return std::getenv("KICKDRIFT_STANDIN_AWARE_MPI") != nullptr ? 1 : 0;
}
