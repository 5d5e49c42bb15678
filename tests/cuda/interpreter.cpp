// The interpreter on small kernels whose results follow from the PTX manual.
#include <doctest/doctest.h>

#include <cstring>

#include "ptx/grid.hpp"

namespace ptx {
namespace {

/// Runs `body` in a block of 64 threads, with the thread's number in %r0, and returns each one's
/// %r9.
std::vector<std::int32_t> results_of(const std::string& body) {
  const std::string text = R"(
    .func (.param .b32 result) twice(.param .b32 value) {
      ld.param.b32 %r1, [value]; add.s32 %r1, %r1, %r1; st.param.b32 [result+0], %r1; ret;
    }
    .entry trial(.param .u64 out) {
      .shared .align 4 .b8 tile[256];
      mov.u32 %r0, %tid.x; mov.u32 %r9, 0; setp.lt.u32 %early, %r0, 5;)" +
                           body + R"(
      ld.param.u64 %rd0, [out]; mad.wide.u32 %rd0, %r0, 4, %rd0; st.global.u32 [%rd0], %r9;
    })";
  std::vector<std::int32_t> results(64);
  const auto* const place = reinterpret_cast<const char*>(results.data());
  Launch launch{.threads = 64, .parameters = std::vector<char>(sizeof place)};
  std::memcpy(launch.parameters.data(), &place, sizeof place);
  Grid(Module(text, {}).translate("trial")).run(launch, {{place, 4 * results.size()}});
  return results;
}

}  // namespace

TEST_CASE("instructions give what the manual says at their edges") {
  const std::pair<const char*, std::int32_t> cases[]{
      {"shr.s32 %r9, -8, 40;", -1},
      {"shl.b32 %r9, 1, 32;", 0},
      {"mul.hi.u32 %r9, -1, -1;", -2},
      {"rem.s32 %r9, -7, 4;", -3},
      {"bfi.b32 %r9, 255, 1, 4, 4;", 0xf1},
      {"bfind.shiftamt.u32 %r9, 0;", -1},
      {"cvt.rni.s32.f64 %r9, 0d4004000000000000;", 2},  // 2.5 goes to the even number.
      {"cvt.rzi.s32.f32 %r9, 0f7F800000;", 0x7fffffff},
      {"cvt.rzi.s32.f32 %r9, 0f7FC00000;", 0},
      {"min.f32 %r9, 0f7FC00000, 0f3F800000;", 0x3f800000},
      {"setp.ne.f32 %p, 0f7FC00000, 0f3F800000; selp.b32 %r9, 1, 2, %p;", 2},
      {"shfl.sync.down.b32 %r9, %r0, 30, 31, -1;", 3},  // Out of range, a lane keeps its own.
      {"shfl.sync.idx.b32 %r9, %r0, 33, 31, -1;", 1},
      {"vote.sync.ballot.b32 %r9, %early, -1;", 31},
      {"{ .param .b32 a; .param .b32 b; st.param.b32 [a], %r0; call (b), twice, (a); ld.param.b32 "
       "%r9, [b]; }",
       6}};
  for (const auto& each : cases) {
    INFO(std::string(each.first));
    CHECK(results_of(each.first)[3] == each.second);
  }
}

TEST_CASE("lanes that have parted meet again at a shuffle, however the code is laid out") {
  CHECK(results_of("@%early bra $far; $back: shfl.sync.idx.b32 %r9, %r9, 0, 31, -1; bra $end;"
                   "$far: mov.u32 %r9, 7; bra $back; $end:")[20] == 7);
}

TEST_CASE("what would be undefined on a card is a fault") {
  const std::pair<const char*, const char*> cases[]{
      {"ld.shared.u32 %r9, [tile+256];", "out of bounds"},
      {"ld.shared.u32 %r9, [tile+2];", "misaligned"},
      {"@%early exit; shfl.sync.idx.b32 %r9, %r0, 0, 31, -1;", "takes no part"},
      {"shfl.sync.idx.b32 %r9, %r0, 0, 31, 255;", "not in its own mask"},
      {"@%early bra $on; vote.sync.ballot.b32 %r9, %early, -1; $on: bar.sync 0;", "never arrive"},
      {"@%early bra $on; bar.sync 0; $on: bar.sync 0;", "different barriers"},
      {"add.rz.f32 %r9, %r0, %r0;", "does not know"}};
  for (const auto& each : cases) {
    CHECK_THROWS_WITH_AS(results_of(each.first), doctest::Contains(each.second), Fault);
  }
}

}  // namespace ptx
