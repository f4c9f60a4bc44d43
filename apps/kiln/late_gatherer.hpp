#pragma once

#include "kiln/bake/gatherer.hpp"

namespace kiln::cli {

/// Lets a bake unwrap and place its texels while the device is still starting and taking in the scene. `choose` is
/// called on another thread, and may throw a Failure. It must check that the scene fits, since the bake cannot.
std::unique_ptr<Gatherer> makeLateGatherer(std::function<std::unique_ptr<Gatherer>()> choose);

}  // namespace kiln::cli
