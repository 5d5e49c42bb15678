#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// An interpreter of PTX, the assembly language that nvcc compiles kernels to. Instructions have the
// semantics of NVIDIA's "Parallel Thread Execution ISA", section 9.7.
namespace ptx {

inline constexpr int warp_size = 32;

/// One bit for each lane of a warp.
using Lanes = std::uint32_t;

/// What would have been undefined on a card, or what the interpreter cannot do.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Space : std::uint8_t { generic, global, shared, local, parameter };

/// What an instruction means to the order in which lanes run.
enum class Flow : std::uint8_t {
  plain,
  branch,
  exit,
  meets_warp,   ///< It waits for the lanes of the mask that is its last operand.
  meets_block,  ///< It waits for all the threads that have not ended.
};

struct Warp;
struct Instruction;
using Execute = void (*)(const Instruction&, Warp&, Lanes active);

/// Every operand is a register: constants and addresses of variables have their own.
struct Instruction {
  Execute execute = nullptr;
  std::array<std::uint32_t, 6> operands{};
  std::uint8_t operand_count = 0;
  Flow flow = Flow::plain;
  Space space = Space::generic;
  bool is_guard_negated = false;
  std::uint8_t fp64_operations = 0;  ///< That a card needs for it.
  std::int32_t guard = -1;           ///< The register of its predicate, if it has one.
  std::int32_t target = 0;           ///< Of a branch.
  std::int64_t offset = 0;           ///< Added to an address.
  std::string_view name;             ///< With its modifiers, as in "ld.global.f64".
};

struct Kernel {
  struct Parameter {
    std::size_t offset;
    std::size_t size;
  };

  std::string name;
  std::vector<Instruction> code;
  std::vector<Parameter> parameters;
  std::size_t parameter_bytes = 0;
  std::size_t shared_bytes = 0;  ///< Of its own variables. Those of a launch come after them.
  std::size_t local_bytes = 0;
  unsigned most_threads = 1024;

  std::uint32_t registers = 0;
  std::map<std::uint64_t, std::uint32_t> constants;             ///< Their registers.
  std::map<std::string_view, std::uint32_t> special_registers;  ///< Such as %tid.x.
};

/// Sets all that follows from the name and the number of operands. An instruction that is unknown
/// faults only if it is reached.
void decode(Instruction& instruction);

/// The PTX of one object file. Its text must outlive it.
class Module {
 public:
  /// `allocate` gives room on the card for the module's variables.
  Module(std::string_view text, const std::function<char*(std::size_t)>& allocate);

  bool has(std::string_view kernel) const { return functions_.contains(kernel); }
  Kernel translate(std::string_view kernel) const;

 private:
  friend class Translator;

  std::vector<std::string_view> tokens_;
  std::map<std::string_view, std::size_t> functions_;  ///< The token after .entry or .func.
  std::map<std::string_view, std::uint64_t> variables_;
  std::vector<std::string_view>
      launch_shared_;  ///< Names of the shared memory that a launch asks for.
};

}  // namespace ptx
