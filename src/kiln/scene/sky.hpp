// Making and changing skies.
#pragma once

#include "kiln/core/result.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {

/// The same sky, turned about +Y: counter-clockwise, as seen from above. Fails unless it has a picture.
Result<Sky> turned(const Sky& sky, double degrees);

/// A clear sky that goes with the scene's brightest sun: as bright beside it as the real one is, and with the colours
/// of its height. The sun's own disc is left out. Fails if there is no sun above the horizon.
Result<Sky> clearSkyFor(const Scene& scene);

}  // namespace kiln
