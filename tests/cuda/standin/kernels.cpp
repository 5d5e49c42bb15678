#include "standin/kernels.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <list>
#include <optional>
#include <sstream>

namespace standin {
namespace {

struct ObjectFile {
  std::string_view binary;
  std::optional<ptx::Module> module;
};

struct Registered {
  ObjectFile* file;
  std::string name;
  std::optional<ptx::Grid> grid;
  bool has_run = false;
};

// Object files register before main, and memory is freed after it. So these are never destroyed.
std::list<ObjectFile>& files() {
  static auto& all = *new std::list<ObjectFile>;
  return all;
}

std::map<const void*, Registered>& registered() {
  static auto& all = *new std::map<const void*, Registered>;
  return all;
}

const ptx::Module& module_of(ObjectFile& file) {
  if (file.module) return *file.module;
  const std::size_t start = file.binary.find("\n.version ");
  if (start == std::string_view::npos) throw ptx::Fault("the object file has no plain PTX");
  return file.module.emplace(file.binary.data() + start, [](std::size_t bytes) {
    char* const memory = static_cast<char*>(std::aligned_alloc(16, (bytes + 15) / 16 * 16));
    allocations()[memory] = bytes;
    return memory;
  });
}

/// KICKDRIFT_STANDIN_BUG is "KERNEL OLD NEW [K]". In the kernels whose names hold the first, the
/// instructions that are called OLD become NEW: all of them, or the one after K others.
void plant_bug(ptx::Kernel& kernel) {
  const char* const bug = std::getenv("KICKDRIFT_STANDIN_BUG");
  if (bug == nullptr) return;
  static std::string replacement;
  std::string part;
  std::string old;
  std::string wrong;
  int only = -1;
  if (std::istringstream words(bug); words >> part >> old >> wrong && !words.eof()) words >> only;
  if (kernel.name.find(part) == std::string::npos) return;
  if (replacement.empty()) replacement = wrong;
  int seen = 0;
  for (ptx::Instruction& instruction : kernel.code) {
    if (instruction.name != old || (seen++ != only && only >= 0)) continue;
    instruction.name = replacement;
    ptx::decode(instruction);
  }
}

/// Appends a line for each kernel to the file KICKDRIFT_STANDIN_COVERAGE: 1 if it ran, and its
/// name.
void report_coverage(const ObjectFile* file) {
  const char* const path = std::getenv("KICKDRIFT_STANDIN_COVERAGE");
  if (path == nullptr) return;
  std::ofstream report(path, std::ios::app);
  for (const auto& [handle, each] : registered()) {
    if (each.file == file) report << each.has_run << ' ' << each.name << '\n';
  }
}

}  // namespace

ptx::Allocations& allocations() {
  static auto& all = *new ptx::Allocations;
  return all;
}

ptx::Grid& kernel_at(const void* handle) {
  Registered& found = registered().at(handle);
  if (found.grid) return *found.grid;
  ptx::Kernel kernel = module_of(*found.file).translate(found.name);
  plant_bug(kernel);
  return found.grid.emplace(std::move(kernel));
}

ptx::Grid& launch_kernel(const void* handle) {
  registered().at(handle).has_run = true;
  return kernel_at(handle);
}

}  // namespace standin

// What nvcc's own start-up code calls.
extern "C" {

void* __cudaRegisterFatBinary(const void* wrapper) {
  struct Header {
    std::uint32_t magic;
    std::uint16_t version;
    std::uint16_t bytes;
    std::uint64_t bytes_after;
  };
  struct Wrapper {
    std::uint32_t magic;
    std::uint32_t version;
    const Header* header;
  };
  const Header* const header = static_cast<const Wrapper*>(wrapper)->header;
  standin::ObjectFile& file = standin::files().emplace_back();
  file.binary = {reinterpret_cast<const char*>(header), header->bytes + header->bytes_after};
  return &file;
}

void __cudaRegisterFunction(standin::ObjectFile* file, const void* handle, const char* name) {
  standin::registered().try_emplace(handle, standin::Registered{file, name});
}

void __cudaRegisterVar() {}
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary(const standin::ObjectFile* file) { standin::report_coverage(file); }
}
