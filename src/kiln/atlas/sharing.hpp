// What the copies of a mesh share in a baked file. Each thing that a copy has of its own saves texels, and costs bytes.
#pragma once

#include "kiln/baked/settings.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {

enum class Sharing : uint8_t {
    Nothing,   ///< It is divided wherever that saves texels.
    Vertices,  ///< It has lightmap UVs of its own, and is divided only between rooms, or where a page is too small.
    Uvs,       ///< It has only a rectangle of its own, and is never divided.
};

/// For each instance. If one of an object's instances shares its UVs, all do.
std::vector<Sharing> chooseSharing(const Scene& scene, const AtlasSettings& settings, float texelsPerMetre);

}  // namespace kiln
