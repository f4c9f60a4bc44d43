#pragma once

#include <span>

#include "kiln/bake/trace_scene.hpp"
#include "kiln/scene/light.hpp"

namespace kiln {

/// The lights that take part in a bake, as indices into the scene's: those that shine and are not live, suns first.
std::vector<uint32_t> gatherLights(const Scene& scene);

/// Ready to upload.
struct PackedLights {
    std::vector<kernel::PackedLight> records;  ///< 16 floats each.
    std::vector<float> profiles;               ///< That records refer to.
};

/// A record for each of `lights`, in order, with its position measured from `origin`.
PackedLights packLights(const Scene& scene, std::span<const uint32_t> lights, dvec3 origin = dvec3(0));

/// Puts gathered lights into the tables, and builds the light tree over their lamps and the tables' emitters.
void installLights(PackedLights lights, kernel::Tables& tables);

}  // namespace kiln
