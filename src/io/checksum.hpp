#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <istream>
#include <span>
#include <string_view>

// The CRC-32 by which a run knows its input files again.
namespace kickdrift {

/// Of the parts, one after another.
std::uint32_t checksum_of(std::initializer_list<std::span<const std::byte>> parts);
std::uint32_t checksum_of(std::string_view bytes);

/// Of all that is left in the stream.
std::uint32_t checksum_of(std::istream& stream);

}  // namespace kickdrift
