#include "io/potential_file.hpp"

asm(".pushsection .rodata\n"
    "kickdrift_galaxy_begin:\n"
    ".incbin \"" KICKDRIFT_MCMILLAN17
    "\"\n"
    "kickdrift_galaxy_end:\n"
    ".popsection\n");

extern "C" [[gnu::visibility("hidden")]] const char kickdrift_galaxy_begin[];
extern "C" [[gnu::visibility("hidden")]] const char kickdrift_galaxy_end[];

namespace kickdrift {

std::string_view built_in_mcmillan17_image() {
  return {kickdrift_galaxy_begin, kickdrift_galaxy_end};
}

}  // namespace kickdrift
