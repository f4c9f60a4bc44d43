#pragma once

#include <cstdint>

namespace kiln {

/// How many times this thread has called operator new.
std::uint64_t allocationsSoFar();

}  // namespace kiln
