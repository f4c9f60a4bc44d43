#include "kiln/core/hash.hpp"

#include <xxhash.h>

namespace kiln {

std::uint64_t hashBytes(ByteSpan bytes, std::uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace kiln
