#include "kiln/core/bytes.hpp"

#include <fmt/core.h>

namespace kiln {

std::string formatBytes(std::uint64_t bytes) {
    const bool small = bytes < 1 << 20;
    return fmt::format("{} {}iB", bytes == 0 ? 0 : ((bytes - 1) >> (small ? 10 : 20)) + 1, small ? 'K' : 'M');
}

}  // namespace kiln
