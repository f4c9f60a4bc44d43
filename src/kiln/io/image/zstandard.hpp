#pragma once

#include "kiln/core/bytes.hpp"

namespace kiln {

/// Zstandard's levels.
enum class Effort { Quick = 3, Thorough = 17 };

/// One frame. It does not depend on the number of threads.
Bytes compressZstandard(ByteSpan bytes, Effort effort);

/// Throws a Failure unless it is a frame that states its size, and that is at most `mostBytes`.
Bytes decompressZstandard(ByteSpan frame, size_t mostBytes);

}  // namespace kiln
