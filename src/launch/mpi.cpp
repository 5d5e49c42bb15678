#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <string_view>
#include <thread>
#include <vector>

#include "launch/launch.hpp"

// MPI's own error handler ends the job when a call fails, so no status is checked here.
namespace kickdrift::launch {
namespace {

Share share_in(MPI_Comm group) {
  Share share;
  MPI_Comm_rank(group, &share.index);
  MPI_Comm_size(group, &share.count);
  return share;
}

/// The user must say so. The standard has no way to ask, and Open MPI before 5 says yes if it was
/// built for CUDA, even when its transport would crash on a card's memory. Its no can be trusted.
bool is_cuda_aware() {
  const char* const promise = std::getenv("KICKDRIFT_CUDA_AWARE_MPI");
  if (promise == nullptr || std::string_view(promise) != "1") return false;
#ifdef OMPI_HAVE_MPI_EXT_CUDA
  return MPIX_Query_cuda_support() == 1;
#else
  return true;
#endif
}

class MpiTeam final : public Team {
 public:
  Share share() const override { return share_; }

  void sum(std::span<double> values) override {
    if (share_.count == 1) return;
    const std::size_t slice = slice_size(values.size(), share_);
    parts_.resize(share_.count * slice);
    sum_in_slices(values, parts_, [&](std::span<double> mine) {
      std::ranges::fill(mine, 0);
      for (int rank = 0; rank < share_.count; ++rank) {
        for (std::size_t k = 0; k < mine.size(); ++k) mine[k] += parts_[rank * slice + k];
      }
    });
  }

  /// MPI_Allreduce promises no order of additions, and so no bits. This has each rank add one slice
  /// in the order of the ranks, and moves no more data than the best of its algorithms.
  void sum_in_slices(std::span<double> values, std::span<double> parts,
                     const AddParts& add) override {
    const int size = static_cast<int>(values.size());
    const int slice = static_cast<int>(slice_size(size, share_));
    std::vector<int> part_starts(share_.count);
    std::vector<int> starts(share_.count);
    std::vector<int> sizes(share_.count);
    for (int rank = 0; rank < share_.count; ++rank) {
      part_starts[rank] = rank * slice;
      starts[rank] = std::min(rank * slice, size);
      sizes[rank] = std::min(slice, size - starts[rank]);
    }
    const std::vector<int> part_sizes(share_.count, sizes[share_.index]);
    MPI_Alltoallv(values.data(), sizes.data(), starts.data(), MPI_DOUBLE, parts.data(),
                  part_sizes.data(), part_starts.data(), MPI_DOUBLE, MPI_COMM_WORLD);
    add(values.subspan(starts[share_.index], sizes[share_.index]));
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, values.data(), sizes.data(), starts.data(),
                   MPI_DOUBLE, MPI_COMM_WORLD);
  }

  void concatenate(std::vector<std::byte>& bytes) override {
    const int size = static_cast<int>(bytes.size());
    std::vector<int> sizes(share_.count);
    MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::vector<int> starts(share_.count);
    std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
    joined_.resize(starts.back() + sizes.back());
    MPI_Allgatherv(bytes.data(), size, MPI_BYTE, joined_.data(), sizes.data(), starts.data(),
                   MPI_BYTE, MPI_COMM_WORLD);
    bytes.swap(joined_);
  }

  bool reaches_gpu_memory() const override { return reaches_gpu_memory_; }

 private:
  Share share_ = share_in(MPI_COMM_WORLD);
  bool reaches_gpu_memory_ = is_cuda_aware();
  std::vector<double> parts_;
  std::vector<std::byte> joined_;
};

/// For the ending alone, so that it cannot be matched with a sum that others are still in.
MPI_Comm ending = MPI_COMM_NULL;

bool completes_within(MPI_Request& request, double seconds) {
  const double deadline = MPI_Wtime() + seconds;
  int done = 0;
  while (MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0 && MPI_Wtime() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return done != 0;
}

}  // namespace

Place start(int& argc, char**& argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_dup(MPI_COMM_WORLD, &ending);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  const Share on_node = share_in(node);
  MPI_Comm_free(&node);
  return {std::make_shared<MpiTeam>(), on_node.index, on_node.count};
}

int finish(int exit_code, const std::function<void()>& print_error) {
  const Share share = share_in(ending);
  std::vector<int> codes(share.count);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgather(&exit_code, 1, MPI_INT, codes.data(), 1, MPI_INT, ending, &request);

  // Ranks that did not fail may be waiting for this one in a sum. Later ranks are more patient, so
  // that the first of several that failed is the one that speaks.
  const double patience = 3 + std::min(0.5 * share.index, 10.0);
  if (!completes_within(request, exit_code == 0 ? HUGE_VAL : patience)) {
    print_error();
    MPI_Abort(MPI_COMM_WORLD, exit_code);
  }
  const auto first_failure = std::ranges::find_if(codes, [](int code) { return code != 0; });
  if (first_failure - codes.begin() == share.index) print_error();
  MPI_Finalize();
  return first_failure == codes.end() ? 0 : *first_failure;
}

}  // namespace kickdrift::launch
