#pragma once

#include "kiln/bake/gatherer.hpp"

namespace kiln {

/// Gathers with Embree, on the threads that the caller has. See runOnThreads.
std::unique_ptr<Gatherer> makeCpuGatherer();

}  // namespace kiln
