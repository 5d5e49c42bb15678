#include <mpi.h>

#include <algorithm>
#include <cmath>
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

class MpiTeam final : public Team {
 public:
  Share share() const override { return share_; }

  /// MPI_Allreduce promises no order of additions, and so no bits. Here each rank adds one slice in
  /// the order of the ranks, which moves as much data as the best of its algorithms.
  void sum(std::span<double> values) override {
    if (share_.count == 1) return;
    const std::size_t ranks = share_.count;
    const int slice = static_cast<int>((values.size() + ranks - 1) / ranks);
    whole_.assign(values.begin(), values.end());
    whole_.resize(ranks * slice);
    parts_.resize(ranks * slice);
    MPI_Alltoall(whole_.data(), slice, MPI_DOUBLE, parts_.data(), slice, MPI_DOUBLE,
                 MPI_COMM_WORLD);
    for (std::size_t rank = 1; rank < ranks; ++rank) {
      for (int k = 0; k < slice; ++k) parts_[k] += parts_[rank * slice + k];
    }
    MPI_Allgather(parts_.data(), slice, MPI_DOUBLE, whole_.data(), slice, MPI_DOUBLE,
                  MPI_COMM_WORLD);
    std::copy_n(whole_.begin(), values.size(), values.begin());
  }

 private:
  Share share_ = share_in(MPI_COMM_WORLD);
  std::vector<double> whole_;
  std::vector<double> parts_;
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
