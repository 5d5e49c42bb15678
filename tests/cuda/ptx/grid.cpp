// The order in which blocks, warps and lanes run.
#include "ptx/grid.hpp"

#include <algorithm>
#include <limits>

namespace ptx {
namespace {

/// What has not been written is a NaN in either type, or a huge index.
constexpr char unwritten = -1;

Lanes lanes_where(const Register& predicate) {
  Lanes lanes = 0;
  for (int lane = 0; lane < warp_size; ++lane) lanes |= (predicate.low[lane] & 1U) << lane;
  return lanes;
}

std::uint32_t special_value(std::string_view name, const Launch& launch, unsigned block,
                            unsigned thread) {
  const unsigned lane = thread % warp_size;
  if (name == "%tid.x") return thread;
  if (name == "%ntid.x") return launch.threads;
  if (name == "%ctaid.x") return block % launch.columns;
  if (name == "%ctaid.y") return block / launch.columns % launch.rows;
  if (name == "%ctaid.z") return block / launch.columns / launch.rows;
  if (name == "%nctaid.x") return launch.columns;
  if (name == "%nctaid.y") return launch.rows;
  if (name == "%laneid") return lane;
  if (name == "%lanemask_lt") return (1U << lane) - 1;
  if (name == "%lanemask_le") return (2U << lane) - 1;
  throw Fault("the interpreter does not know " + std::string(name));
}

/// Takes out the lanes that are furthest behind, with any that wait for them there. Going on with
/// those brings lanes that have parted together again.
Warp::Path take_earliest(std::vector<Warp::Path>& paths) {
  Warp::Path earliest{std::numeric_limits<std::int32_t>::max()};
  for (const Warp::Path& path : paths) {
    if (path.waits_in == Flow::plain) earliest.at = std::min(earliest.at, path.at);
  }
  std::erase_if(paths, [&](const Warp::Path& path) {
    if (path.at != earliest.at) return false;
    earliest.lanes |= path.lanes;
    return true;
  });
  return earliest;
}

}  // namespace

void Grid::start_warp(const Launch& launch, unsigned block, unsigned index) {
  Warp& warp = warps_[index];
  if (warp.registers.empty()) {
    Register blank{};
    for (int lane = 0; lane < warp_size; ++lane) blank.set<std::int64_t>(lane, unwritten);
    warp.registers.assign(kernel.registers, blank);
    for (const auto& [value, place] : kernel.constants) {
      for (int lane = 0; lane < warp_size; ++lane) warp.registers[place].set(lane, value);
    }
  }
  for (const auto& [name, place] : kernel.special_registers) {
    for (int lane = 0; lane < warp_size; ++lane) {
      warp.registers[place].set(lane, special_value(name, launch, block, index * warp_size + lane));
    }
  }
  warp.local.assign(warp_size * ((kernel.local_bytes + 15) / 16 * 16), unwritten);
  warp.memory = &memory_;
  warp.last_allocation = {};
  const unsigned lanes = std::min<unsigned>(launch.threads - index * warp_size, warp_size);
  warp.paths = {{0, ~Lanes{0} >> (warp_size - lanes)}};
}

/// Until each lane has ended or is at the block's barrier. Returns the instructions.
double Grid::advance(Warp& warp, Counts& counts) {
  std::uint64_t instructions = 0;
  std::uint64_t fp64_operations = 0;
  for (Warp::Path path; (path = take_earliest(warp.paths)).lanes != 0;) {
    Lanes elsewhere = 0;
    std::int32_t next_path = std::numeric_limits<std::int32_t>::max();
    for (const Warp::Path& other : warp.paths) {
      elsewhere |= other.lanes;
      if (other.at > path.at) next_path = std::min(next_path, other.at);
    }
    for (; path.at < next_path && path.lanes != 0; ++path.at) {
      const Instruction& instruction = kernel.code[at_ = path.at];
      Lanes active = path.lanes;
      if (instruction.guard >= 0) {
        const Lanes holds = lanes_where(warp.registers[instruction.guard]);
        active &= instruction.is_guard_negated ? ~holds : holds;
      }
      ++instructions;
      fp64_operations += instruction.fp64_operations;
      if (active == 0) continue;
      if (instruction.flow == Flow::meets_warp) {
        const Lanes mask =
            warp.operand(instruction, instruction.operand_count - 1).low[std::countr_zero(active)];
        if ((active & ~mask) != 0) throw Fault("a lane is not in its own mask");
        if ((mask & path.lanes & ~active) != 0) throw Fault("a lane of the mask passes by");
        if ((mask & elsewhere) != 0) path.waits_in = Flow::meets_warp;
      } else if (instruction.flow == Flow::meets_block) {
        if (active != path.lanes) throw Fault("some threads pass by a barrier");
        path.waits_in = Flow::meets_block;
      } else if (instruction.flow != Flow::plain) {
        path.lanes &= ~active;
        if (instruction.flow == Flow::branch) warp.paths.push_back({instruction.target, active});
        next_path = path.at + 1;
      }
      if (path.waits_in != Flow::plain) break;
      instruction.execute(instruction, warp, active);
    }
    if (path.lanes != 0) warp.paths.push_back(path);
    // Those that wait for lanes that have ended meanwhile go on.
    for (Warp::Path& other : warp.paths) {
      if (other.waits_in == Flow::meets_warp && kernel.code[at_].flow == Flow::exit)
        other.waits_in = Flow::plain;
    }
  }
  counts.instructions += static_cast<double>(instructions);
  counts.fp64_operations += static_cast<double>(fp64_operations);
  return static_cast<double>(instructions);
}

/// False if all the threads have ended.
bool Grid::pass_barrier(std::span<Warp> warps) {
  const Instruction* barrier = nullptr;
  bool has_vote = false;
  for (Warp& warp : warps) {
    for (const Warp::Path& path : warp.paths) {
      const Instruction& own = kernel.code[at_ = path.at];
      if (path.waits_in != Flow::meets_block) throw Fault("lanes of the mask never arrive");
      if (barrier != nullptr && barrier != &own) throw Fault("threads wait at different barriers");
      barrier = &own;
      // Only "bar.red.or d, barrier, predicate" has so many operands.
      if (own.operand_count == 3) has_vote |= (lanes_where(warp.operand(own, 2)) & path.lanes) != 0;
    }
  }
  for (Warp& warp : warps) {
    for (Warp::Path& path : warp.paths) {
      path = {path.at + 1, path.lanes};
      if (barrier->operand_count == 3)
        std::ranges::fill(warp.operand(*barrier, 0).low, has_vote ? 1 : 0);
    }
  }
  return barrier != nullptr;
}

Counts Grid::run(const Launch& launch, const Allocations& allocations) try {
  const unsigned blocks = launch.columns * launch.rows * launch.layers;
  const unsigned warps = (launch.threads + warp_size - 1) / warp_size;
  const auto nth = [&](unsigned k, unsigned count) {
    return launch.is_reversed ? count - 1 - k : k;
  };
  if (warps_.size() < warps) warps_.resize(warps);
  memory_.global = &allocations;
  memory_.parameters = launch.parameters;
  memory_.is_reversed = launch.is_reversed;

  Counts counts;
  unsigned taken = 0;
  for (unsigned block = std::min(launch.stride, blocks) / 2; block < blocks;
       block += launch.stride, ++taken) {
    memory_.shared.assign(kernel.shared_bytes + launch.shared_bytes, unwritten);
    for (unsigned k = 0; k < warps; ++k) start_warp(launch, nth(block, blocks), k);
    double length = 0;
    do {
      double longest = 0;
      for (unsigned k = 0; k < warps; ++k)
        longest = std::max(longest, advance(warps_[nth(k, warps)], counts));
      length += longest;
    } while (pass_barrier(std::span(warps_).first(warps)));
    counts.longest_warp = std::max(counts.longest_warp, length);
  }
  counts.instructions *= static_cast<double>(blocks) / taken;
  counts.fp64_operations *= static_cast<double>(blocks) / taken;
  return counts;
} catch (const Fault& fault) {
  throw Fault(std::string(fault.what()) + ", at " + std::string(kernel.code[at_].name) + " in " +
              kernel.name);
}

}  // namespace ptx
