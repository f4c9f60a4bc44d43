#pragma once

#include "commands.hpp"

namespace kiln::cli {

/// Adds --sun and --sky or, with a notice, daylight if there are none and the scene is not `lit`. Returns
/// whether it added daylight. Throws a Failure.
bool addLights(std::span<const Light> suns, const SkyOptions& sky, bool lit, Scene& scene);

/// Reads the scene and applies the command's tags, suns and sky, or daylight if it has no light. Throws a Failure.
BakeInput readInput(const BakeCommand& command, const std::function<void(const BakeInput&)>& afterRead = {});

}  // namespace kiln::cli
