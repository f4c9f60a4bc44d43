// From a scene to the charts that are packed: unwrapping, and then the splits that give each side, each space and each
// level of detail texels of its own.
#pragma once

#include "kiln/atlas/unwrapping.hpp"

namespace kiln {

struct ChartSet {
    std::vector<UnwrappedMesh> meshes;
    std::vector<ChartInstance> pieces;  ///< Ordered by mesh, then by instance, then by chart.
    LayoutPlan plan;
    std::vector<bool> sharesUvs;  ///< For each instance of the scene.
};

/// Whether texels follow the light.
inline bool isAdaptive(const AtlasSettings& settings) {
    return !settings.texelsPerMetre && !settings.keepUvs && !settings.shareMeshes;
}

/// Whether a back that shows gets triangles of its own. If not, one chart serves both sides.
bool mayCopyBack(const Instance& instance, const AtlasSettings& settings);

/// The `earlier` plan is kept if it is near to the one that this scene would get.
ChartSet makeCharts(const Scene& scene, const BakeSettings& settings, const GeometryIndex& geometry,
                    const LayoutPlan& earlier = {});

}  // namespace kiln
