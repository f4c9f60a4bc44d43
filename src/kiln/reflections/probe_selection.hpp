// Chooses where reflection probes go, as a facility location problem that is solved greedily. The demand is a sample of
// the glossy surfaces, and the candidates stand in the spaces that those face.
#pragma once

#include "kiln/atlas/atlas.hpp"
#include "kiln/reflections/box_fitting.hpp"
#include "kiln/texels/texels.hpp"

namespace kiln {

/// Whether the settings ask for reflections or, if they do not say, whether a material would show them.
bool bakesReflections(const Scene& scene, const BakeSettings& settings);

/// The side of the sharpest map that the scene's materials need.
int reflectionSideFor(const Scene& scene, const BakeSettings& settings);

/// Those that are placed by hand come first.
std::vector<ProbeSpace> chooseReflectionProbes(const Scene& scene, const BakeSettings& settings, const Atlas& atlas,
                                               const Texels& texels, const GeometryIndex& geometry);

inline bool canSee(const GeometryIndex& geometry, vec3 from, vec3 to) {
    const float length = glm::distance(from, to);
    return !(length > 0) || !geometry.blocked(from, (to - from) / length, length);
}

}  // namespace kiln
