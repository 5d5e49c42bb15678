#include "io/checksum.hpp"

#include <boost/crc.hpp>
#include <string>

namespace kickdrift {

std::uint32_t checksum_of(std::initializer_list<std::span<const std::byte>> parts) {
  boost::crc_32_type crc;
  for (const std::span<const std::byte> part : parts) crc.process_bytes(part.data(), part.size());
  return crc.checksum();
}

std::uint32_t checksum_of(std::string_view bytes) {
  return checksum_of({std::as_bytes(std::span(bytes))});
}

std::uint32_t checksum_of(std::istream& stream) {
  boost::crc_32_type crc;
  std::string block(1U << 16U, '\0');
  while (stream.read(block.data(), std::ssize(block)).gcount() > 0) {
    crc.process_bytes(block.data(), stream.gcount());
  }
  return crc.checksum();
}

}  // namespace kickdrift
