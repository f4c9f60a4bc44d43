#pragma once

#include <span>

#include "kiln/bake/trace_scene.hpp"
#include "kiln/scene/light.hpp"

namespace kiln {

/// Packs the lights that take part in a bake, and builds the light tree over their lamps and the tables' emitters.
void packLights(std::span<const Light> lights, TraceScene& flat);

}  // namespace kiln
