// Takes the place of the real search, as sums.cpp does for the sums.
#include <map>

#include "kernel_times.hpp"
#include "kernels/cpu/pair_search.hpp"
#include "kernels/cuda/pair_search.cuh"

namespace kickdrift::gpu {

void enqueue_modelled_search(const SearchInput& input, const Findings& findings,
                             DeviceArray<char>& scratch) {
  // Each rung's search looks as far ahead as its step, and has its own cost.
  static std::map<double, model::SampledKernels> by_duration;
  static cpu::PairSearch search;

  const auto enqueue = [&] { enqueue_search(input, findings, scratch); };
  if (standin::card().idle) return enqueue();
  const standin::Inside inside;
  const double seconds = by_duration[input.paths.duration].seconds_of(enqueue);
  model::kernel_times().others += seconds;

  const auto on_host = [](auto span) { return std::span(span.data(), span.size()); };
  const auto& [position, velocity, reach, mass, duration] = input.paths;
  findings.count[0] = 0;
  std::vector<RowPair> pairs;
  search.find({on_host(position), on_host(velocity), on_host(reach), on_host(mass), duration},
              on_host(input.order), {}, pairs);
  for (const RowPair pair : pairs) findings.add(pair);
}

}  // namespace kickdrift::gpu
