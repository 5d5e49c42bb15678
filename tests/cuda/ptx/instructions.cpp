// What each instruction does to the lanes that are active.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

#include "ptx/warp.hpp"

namespace ptx {
namespace {

using std::int32_t, std::int64_t, std::uint32_t, std::uint64_t;

template <class Visit>
void for_each_lane(Lanes lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

/// d = formula(a, b, ...), for a formula that is safe in idle lanes too.
template <class Result, class... Inputs, class Formula>
Execute computing(Formula /*formula*/) {
  return [](const Instruction& instruction, Warp& warp, Lanes active) {
    Register result;
    [&]<std::size_t... k>(std::index_sequence<k...>) __attribute__((always_inline)) {
      const std::array<const Register*, sizeof...(k)> inputs{&warp.operand(instruction, k + 1)...};
      for (int lane = 0; lane < warp_size; ++lane) {
        result.set(lane, static_cast<Result>(Formula{}(inputs[k]->template get<Inputs>(lane)...)));
      }
    }
    (std::index_sequence_for<Inputs...>());
    Register& target = warp.operand(instruction, 0);
    if (active == ~Lanes{0}) {
      std::memcpy(&target, &result, sizeof(Result) == 8 ? sizeof result : sizeof result.low);
    } else {
      for_each_lane(active, [&](int lane) { target.set(lane, result.get<Result>(lane)); });
    }
  };
}

/// An instruction's name, as in "cvt.rzi.s32.f64".
class Name {
 public:
  explicit Name(std::string_view text) {
    for (std::size_t at = 0; at <= text.size();) {
      const std::size_t end = std::min(text.find('.', at), text.size());
      const std::string_view word = text.substr(at, end - at);
      const bool is_type =
          word == "pred" || (word.size() > 1 && word[1] >= '1' && word[1] <= '8' && word[0] != 'v');
      (is_type ? types : words_).push_back(word);
      at = end + 1;
    }
    types.resize(2);
    operation = words_.front();
  }

  bool has(std::string_view word) const { return std::ranges::count(words_, word) > 0; }

  /// Whether it has no modifiers but those that the interpreter heeds, or that mean nothing to it.
  bool is_known() const {
    constexpr std::string_view known =
        " rn rni rzi rmi rpi sat approx lo hi wide eq ne lt le gt ge equ neu ltu leu gtu geu num "
        "nan"
        " global shared local param const to v2 v4 nc volatile relaxed acquire release gpu cta gl"
        " sync uni warp idx up down bfly ballot red or add exch clamp shiftamt ";
    return std::all_of(words_.begin() + 1, words_.end(), [&](std::string_view word) {
      return known.find(std::string(" ").append(word).append(" ")) != std::string_view::npos ||
             (word == "ftz" && has("approx"));
    });
  }

  std::string_view operation;
  std::vector<std::string_view> types;

 private:
  std::vector<std::string_view> words_;
};

/// Calls `choose` with a zero of the type of that name.
template <class Choose>
Execute with_type(std::string_view type, const Choose& choose) {
  if (type == "f32") return choose(float{});
  if (type == "f64") return choose(double{});
  if (type == "s16") return choose(std::int16_t{});
  if (type == "s32") return choose(int32_t{});
  if (type == "s64") return choose(int64_t{});
  if (type == "u16" || type == "b16") return choose(std::uint16_t{});
  if (type == "u32" || type == "b32" || type == "pred") return choose(uint32_t{});
  if (type == "u64" || type == "b64") return choose(uint64_t{});
  return nullptr;
}

// Floats.

/// As far off as the hardware's may be: 2^-22.9 in floats, and the upper half of a double.
template <class T>
T estimate_of(T x, double (*exact)(double)) {
  if constexpr (std::is_same_v<T, float>) {
    const double error = (std::bit_cast<uint32_t>(x) & 1U) != 0 ? 0x1p-24 : -0x1p-24;
    return static_cast<float>((1 + error) *
                              exact(std::abs(x) < std::numeric_limits<float>::min() ? 0 : x));
  } else {
    const auto upper = [](double v) {
      return std::bit_cast<double>(std::bit_cast<uint64_t>(v) >> 32U << 32U);
    };
    return upper(exact(upper(x)));
  }
}

template <class T>
Execute on_floats(const Name& name) {
  const std::string_view is = name.operation;
  if (name.has("approx")) {
    if (is == "rcp")
      return computing<T, T>([](T a) { return estimate_of(a, [](double x) { return 1 / x; }); });
    if (is == "lg2")
      return computing<T, T>(
          [](T a) { return estimate_of(a, [](double x) { return std::log2(x); }); });
    if (is == "ex2")
      return computing<T, T>(
          [](T a) { return estimate_of(a, [](double x) { return std::exp2(x); }); });
    if (is != "rsqrt") return nullptr;
    return computing<T, T>(
        [](T a) { return estimate_of(a, [](double x) { return 1 / std::sqrt(x); }); });
  }
  if (name.has("sat")) return nullptr;
  if (is == "add") return computing<T, T, T>(std::plus());
  if (is == "sub") return computing<T, T, T>(std::minus());
  if (is == "mul") return computing<T, T, T>(std::multiplies());
  if (is == "div") return computing<T, T, T>(std::divides());
  if (is == "neg") return computing<T, T>(std::negate());
  if (is == "fma") return computing<T, T, T, T>([](T a, T b, T c) { return std::fma(a, b, c); });
  if (is == "rcp") return computing<T, T>([](T a) { return 1 / a; });
  if (is == "sqrt") return computing<T, T>([](T a) { return std::sqrt(a); });
  if (is == "abs") return computing<T, T>([](T a) { return std::abs(a); });
  // A NaN gives way to a number.
  if (is == "min")
    return computing<T, T, T>([](T a, T b) { return a < b || std::isnan(b) ? a : b; });
  if (is == "max")
    return computing<T, T, T>([](T a, T b) { return a > b || std::isnan(b) ? a : b; });
  if (is == "copysign") return computing<T, T, T>([](T a, T b) { return std::copysign(b, a); });
  return nullptr;
}

// Integers. They wrap round, and a division by zero gives any value.

template <class T>
Execute on_integers(const Name& name) {
  using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  using Wide = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
  __extension__ using Widest = std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>;
  constexpr uint32_t width = 8 * sizeof(T);
  const std::string_view is = name.operation;
  if (name.has("sat")) return nullptr;
  if (name.has("wide")) {
    if (is == "mul") return computing<Wide, T, T>([](Wide a, Wide b) { return a * b; });
    return is == "mad"
               ? computing<Wide, T, T, Wide>([](Wide a, Wide b, Wide c) { return a * b + c; })
               : nullptr;
  }
  if (name.has("hi")) {
    return is == "mul" ? computing<T, T, T>([](Widest a, Widest b) { return a * b >> width; })
                       : nullptr;
  }
  if (is == "add") return computing<Bits, Bits, Bits>(std::plus());
  if (is == "sub") return computing<Bits, Bits, Bits>(std::minus());
  if (is == "mul") return computing<Bits, Bits, Bits>(std::multiplies());
  if (is == "mad")
    return computing<Bits, Bits, Bits, Bits>([](Bits a, Bits b, Bits c) { return a * b + c; });
  if (is == "neg") return computing<Bits, Bits>(std::negate());
  if (is == "and") return computing<Bits, Bits, Bits>(std::bit_and());
  if (is == "or") return computing<Bits, Bits, Bits>(std::bit_or());
  if (is == "xor") return computing<Bits, Bits, Bits>(std::bit_xor());
  if (is == "not") return computing<Bits, Bits>(std::bit_not());
  if (is == "div")
    return computing<T, T, T>([](Widest a, Widest b) { return b == 0 ? -1 : a / b; });
  if (is == "rem")
    return computing<T, T, T>([](Widest a, Widest b) { return b == 0 ? -1 : a % b; });
  if (is == "abs") return computing<T, T>([](T a) { return a > 0 ? a : -static_cast<Bits>(a); });
  if (is == "min") return computing<T, T, T>([](T a, T b) { return std::min(a, b); });
  if (is == "max") return computing<T, T, T>([](T a, T b) { return std::max(a, b); });
  // A shift by more than the width is one by the width.
  if (is == "shl")
    return computing<Bits, Bits, uint32_t>(
        [](Bits a, uint32_t b) { return b < width ? a << b : 0; });
  if (is == "shr") {
    return computing<T, T, uint32_t>([](T a, uint32_t b) {
      return b < width ? a >> b : std::is_signed_v<T> ? a >> (width - 1) : 0;
    });
  }
  if (is == "popc") return computing<uint32_t, Bits>([](Bits a) { return std::popcount(a); });
  if (is == "clz") return computing<uint32_t, Bits>([](Bits a) { return std::countl_zero(a); });
  return nullptr;
}

/// `length` ones from bit `first` on, as far as they fit.
uint32_t field_of(uint32_t first, uint32_t length) {
  return static_cast<uint32_t>(((uint64_t{1} << std::min(length, 32U)) - 1)
                               << std::min(first, 32U));
}

Execute on_bit_fields(const Name& name) {
  using T = uint32_t;
  const std::string_view is = name.operation;
  if (is == "bmsk" && name.has("clamp"))
    return computing<T, T, T>([](T a, T b) { return field_of(a, b); });
  if (is == "bfind" && name.has("shiftamt")) {
    return computing<T, T>([](T a) { return a == 0 ? -1 : std::countl_zero(a); });
  }
  if (is == "bfi") {
    return computing<T, T, T, T, T>([](T a, T b, T first, T length) {
      const T field = field_of(first & 255U, length & 255U);
      return (b & ~field) | (a << (first & 31U) & field);
    });
  }
  if (is != "brev") return nullptr;
  return computing<T, T>([](T a) {
    T reversed = 0;
    for (T bit = 0; bit < 32; ++bit) reversed |= (a >> bit & 1U) << (31 - bit);
    return reversed;
  });
}

// Comparing and converting. A predicate is its lowest bit.

/// Those that end in u also hold if either is a NaN.
template <class T>
Execute comparing(const Name& name) {
  using Truth = uint32_t;
  if (name.has("eq")) return computing<Truth, T, T>(std::equal_to());
  if (name.has("ne")) return computing<Truth, T, T>([](T a, T b) { return a < b || a > b; });
  if (name.has("lt")) return computing<Truth, T, T>(std::less());
  if (name.has("le")) return computing<Truth, T, T>(std::less_equal());
  if (name.has("gt")) return computing<Truth, T, T>(std::greater());
  if (name.has("ge")) return computing<Truth, T, T>(std::greater_equal());
  if constexpr (std::is_floating_point_v<T>) {
    if (name.has("equ")) return computing<Truth, T, T>([](T a, T b) { return !(a < b || a > b); });
    if (name.has("neu")) return computing<Truth, T, T>(std::not_equal_to());
    if (name.has("ltu")) return computing<Truth, T, T>([](T a, T b) { return !(a >= b); });
    if (name.has("leu")) return computing<Truth, T, T>([](T a, T b) { return !(a > b); });
    if (name.has("gtu")) return computing<Truth, T, T>([](T a, T b) { return !(a <= b); });
    if (name.has("geu")) return computing<Truth, T, T>([](T a, T b) { return !(a < b); });
    if (name.has("nan"))
      return computing<Truth, T, T>([](T a, T b) { return std::isunordered(a, b); });
    if (name.has("num"))
      return computing<Truth, T, T>([](T a, T b) { return !std::isunordered(a, b); });
  }
  return nullptr;
}

/// From a whole number. An integer is clamped to its range, and a NaN gives it 0.
template <class To>
To clamped(double whole) {
  using Limits = std::numeric_limits<To>;
  if (std::is_floating_point_v<To>) return static_cast<To>(whole);
  if (whole >= static_cast<double>(Limits::max())) return Limits::max();
  return whole > Limits::lowest() ? static_cast<To>(whole)
         : std::isnan(whole)      ? 0
                                  : Limits::lowest();
}

template <class To, class From>
Execute converting(const Name& name) {
  if constexpr (std::is_floating_point_v<From>) {
    if (name.has("sat"))
      return computing<To, From>([](From a) { return a > 1 ? 1 : a > 0 ? a : 0; });
    if (name.has("rni"))
      return computing<To, From>([](From a) { return clamped<To>(std::nearbyint(a)); });
    if (name.has("rzi"))
      return computing<To, From>([](From a) { return clamped<To>(std::trunc(a)); });
    if (name.has("rmi"))
      return computing<To, From>([](From a) { return clamped<To>(std::floor(a)); });
    if (name.has("rpi"))
      return computing<To, From>([](From a) { return clamped<To>(std::ceil(a)); });
  }
  return name.has("sat") ? nullptr : computing<To, From>(std::identity());
}

// Memory.

/// Generic addresses are the host's, in all three spaces that have them.
std::span<const char> window_of(Warp& warp, Space space, int lane) {
  if (space == Space::shared) return warp.memory->shared;
  if (space == Space::parameter) return warp.memory->parameters;
  const std::size_t bytes = warp.local.size() / warp_size;
  return std::span(warp.local).subspan(lane * bytes, bytes);
}

[[gnu::always_inline]] inline char* checked_address(const Instruction& instruction, Warp& warp,
                                                    const Register& base, int lane,
                                                    std::size_t bytes) {
  const Space space = instruction.space;
  const bool is_offset = space != Space::global && space != Space::generic;
  uint64_t address = base.get<uint64_t>(lane) + instruction.offset;
  const auto holds = [&](std::span<const char> range) {
    const uint64_t offset = address - reinterpret_cast<uint64_t>(range.data());
    return offset < range.size() && offset + bytes <= range.size();
  };
  bool is_inside = false;
  if (is_offset) {
    const std::span window = window_of(warp, space, lane);
    address = reinterpret_cast<uint64_t>(window.data()) + static_cast<uint32_t>(address);
    is_inside = holds(window);
  } else {
    is_inside = holds(warp.last_allocation) ||
                holds(warp.last_allocation =
                          allocation_at(*warp.memory->global, std::bit_cast<char*>(address))) ||
                (space == Space::generic && (holds(window_of(warp, Space::shared, lane)) ||
                                             holds(window_of(warp, Space::local, lane))));
  }
  if (!is_inside) throw Fault("an address is out of bounds");
  if ((address & (bytes - 1)) != 0) throw Fault("an address is misaligned");
  return std::bit_cast<char*>(address);
}

/// The operands are the registers of a vector, and then the address. A narrow value is extended.
template <class T>
void load(const Instruction& instruction, Warp& warp, Lanes active) {
  using Extended = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
  const int count = instruction.operand_count - 1;
  const Register& base = warp.operand(instruction, count);
  for_each_lane(active, [&](int lane) {
    const char* from = checked_address(instruction, warp, base, lane, count * sizeof(T));
    for (int k = 0; k < count; ++k, from += sizeof(T)) {
      T value;
      std::memcpy(&value, from, sizeof value);
      warp.operand(instruction, k).set<Extended>(lane, value);
    }
  });
}

template <class T>
void store(const Instruction& instruction, Warp& warp, Lanes active) {
  const int count = instruction.operand_count - 1;
  for_each_lane(active, [&](int lane) {
    char* to =
        checked_address(instruction, warp, warp.operand(instruction, 0), lane, count * sizeof(T));
    for (int k = 1; k <= count; ++k, to += sizeof(T)) {
      const T value = warp.operand(instruction, k).get<T>(lane);
      std::memcpy(to, &value, sizeof value);
    }
  });
}

/// There is none for floats, whose sum would depend on the order of the threads.
template <class T, bool adds>
void atomic(const Instruction& instruction, Warp& warp, Lanes active) {
  for (int k = 0; k < warp_size; ++k) {
    const int lane = warp.memory->is_reversed ? warp_size - 1 - k : k;
    if ((active >> lane & 1U) == 0) continue;
    char* place = checked_address(instruction, warp, warp.operand(instruction, 1), lane, sizeof(T));
    T old;
    std::memcpy(&old, place, sizeof old);
    const T value = (adds ? old : 0) + warp.operand(instruction, 2).get<T>(lane);
    std::memcpy(place, &value, sizeof value);
    warp.operand(instruction, 0).set(lane, old);
  }
}

template <class T>
Execute on_memory(const Name& name) {
  if (name.operation != "atom") return name.operation == "ld" ? load<T> : store<T>;
  if (name.types[0].starts_with('f')) return nullptr;
  return name.has("add") ? atomic<T, true> : name.has("exch") ? atomic<T, false> : nullptr;
}

/// Between an address in a space and a generic one.
template <int sign>
void convert_address(const Instruction& instruction, Warp& warp, Lanes active) {
  for_each_lane(active, [&](int lane) {
    const char* start = instruction.space == Space::global
                            ? nullptr
                            : window_of(warp, instruction.space, lane).data();
    const auto address = warp.operand(instruction, 1).get<uint64_t>(lane);
    warp.operand(instruction, 0).set(lane, address + sign * reinterpret_cast<uint64_t>(start));
  });
}

// Between the lanes of a warp.

enum class Shuffle { index, up, down, butterfly };

/// d[|p], a, b, c, mask. The bits of c give the last lane of a segment, and what names a segment.
template <Shuffle mode>
void shuffle(const Instruction& instruction, Warp& warp, Lanes active) {
  const int first_input = instruction.operand_count - 4;
  const Register values = warp.operand(instruction, first_input);
  const Register& lanes = warp.operand(instruction, first_input + 1);
  const Register& limits = warp.operand(instruction, first_input + 2);
  for_each_lane(active, [&](int lane) {
    const int b = lanes.get<int>(lane) & 31;
    const int segment = limits.get<int>(lane) >> 8 & 31;
    const int limit = (lane & segment) | (limits.get<int>(lane) & 31 & ~segment);
    const int wanted = mode == Shuffle::up          ? lane - b
                       : mode == Shuffle::down      ? lane + b
                       : mode == Shuffle::butterfly ? lane ^ b
                                                    : (lane & segment) | (b & ~segment);
    const bool is_in_range = mode == Shuffle::up ? wanted >= limit : wanted <= limit;
    const int source = is_in_range ? wanted : lane;
    if ((active >> source & 1U) == 0) throw Fault("a lane reads one that takes no part");
    warp.operand(instruction, 0).low[lane] = values.low[source];
    if (first_input == 2) warp.operand(instruction, 1).set(lane, is_in_range);
  });
}

void ballot(const Instruction& instruction, Warp& warp, Lanes active) {
  Lanes votes = 0;
  for_each_lane(active,
                [&](int lane) { votes |= (warp.operand(instruction, 1).low[lane] & 1U) << lane; });
  for_each_lane(active, [&](int lane) { warp.operand(instruction, 0).low[lane] = votes; });
}

void unpack(const Instruction& instruction, Warp& warp, Lanes active) {
  for_each_lane(active, [&](int lane) {
    const Register& whole = warp.operand(instruction, 2);
    const uint32_t high = whole.high[lane];
    warp.operand(instruction, 0).low[lane] = whole.low[lane];
    warp.operand(instruction, 1).low[lane] = high;
  });
}

void do_nothing(const Instruction& /*instruction*/, Warp& /*warp*/, Lanes /*active*/) {}

void refuse(const Instruction& /*instruction*/, Warp& /*warp*/, Lanes active) {
  if (active != 0) throw Fault("the interpreter does not know this instruction");
}

Execute execution_of(const Name& name, int operand_count) {
  const std::string_view is = name.operation;
  const std::string_view type = name.types[0];
  // Threads run one at a time, so each sees all that the others have written.
  for (const std::string_view idle : {"bra", "ret", "exit", "bar", "membar", "fence", "nop"}) {
    if (is == idle) return do_nothing;
  }
  if (is == "unpack") return unpack;
  if (is == "pack")
    return computing<uint64_t, uint32_t, uint32_t>(
        [](uint64_t a, uint64_t b) { return b << 32U | a; });
  if (is == "cvta") return name.has("to") ? convert_address<-1> : convert_address<1>;
  if (is == "vote") return name.has("ballot") ? ballot : nullptr;
  if (is == "shfl") {
    return name.has("idx")    ? shuffle<Shuffle::index>
           : name.has("up")   ? shuffle<Shuffle::up>
           : name.has("down") ? shuffle<Shuffle::down>
                              : shuffle<Shuffle::butterfly>;
  }
  if (is == "ld" || is == "st" || is == "atom") {
    if (type.ends_with("64")) return on_memory<uint64_t>(name);
    if (type.ends_with("32"))
      return type == "s32" ? on_memory<int32_t>(name) : on_memory<uint32_t>(name);
    if (type.starts_with('s')) return nullptr;
    return type.ends_with("16") ? on_memory<std::uint16_t>(name) : on_memory<std::uint8_t>(name);
  }
  if (type == "b32" || type == "u32") {
    if (const Execute found = on_bit_fields(name)) return found;
  }
  return with_type(type, [&]<class T>(T /*zero*/) -> Execute {
    using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
    if (is == "mov") return operand_count == 2 ? computing<Bits, Bits>(std::identity()) : nullptr;
    if (is == "selp") {
      return computing<Bits, Bits, Bits, uint32_t>(
          [](Bits a, Bits b, uint32_t c) { return (c & 1U) != 0 ? a : b; });
    }
    if (is == "setp") return operand_count == 3 ? comparing<T>(name) : nullptr;
    if (is == "cvt")
      return with_type(name.types[1], [&]<class From>(From) { return converting<T, From>(name); });
    if constexpr (std::is_floating_point_v<T>) {
      return on_floats<T>(name);
    } else {
      return on_integers<T>(name);
    }
  });
}

/// A division or a root is a sequence of about ten.
int fp64_operations_of(const Name& name) {
  if (name.types[0] != "f64" && name.types[1] != "f64") return 0;
  for (const std::string_view other : {"mov", "ld", "st", "selp", "neg", "abs", "copysign"}) {
    if (name.operation == other) return 0;
  }
  if (name.has("approx")) return 0;
  return name.operation == "div" || name.operation == "sqrt" || name.operation == "rcp" ? 10 : 1;
}

}  // namespace

void decode(Instruction& instruction) {
  const Name name(instruction.name);
  const std::string_view is = name.operation;
  const Execute found = name.is_known() ? execution_of(name, instruction.operand_count) : nullptr;
  instruction.execute = found != nullptr ? found : refuse;
  instruction.fp64_operations = fp64_operations_of(name);
  instruction.space = name.has("shared")                        ? Space::shared
                      : name.has("local")                       ? Space::local
                      : name.has("param")                       ? Space::parameter
                      : name.has("global") || name.has("const") ? Space::global
                                                                : Space::generic;
  instruction.flow = found == nullptr                                   ? Flow::plain
                     : is == "bra"                                      ? Flow::branch
                     : is == "ret" || is == "exit"                      ? Flow::exit
                     : is == "shfl" || is == "vote" || name.has("warp") ? Flow::meets_warp
                     : is == "bar"                                      ? Flow::meets_block
                                                                        : Flow::plain;
}

}  // namespace ptx
