#pragma once

#include "commands.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln::cli {

/// Adds --sun and --sky or, with a notice, daylight where there would be no light. Throws a Failure.
void addLights(std::span<const Light> suns, const std::optional<SkyChoice>& sky, Scene& scene);

}  // namespace kiln::cli
