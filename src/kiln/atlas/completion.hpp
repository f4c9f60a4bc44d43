// What turns a recovered atlas into the atlas of the edited scene.
#pragma once

#include "kiln/atlas/atlas.hpp"

namespace kiln {

/// The charts that have only the few texels of a hidden one, though they are larger.
std::vector<uint32_t> findStarvedCharts(const Atlas& atlas, const Scene& scene);

/// Whether none of the chart can be seen, with `rays` over whatever scene.
bool isHidden(const Atlas& atlas, uint32_t chart, const Scene& scene, const RayQuery& rays);

/// Finds the sides of the charts that are there, moves those that are `uncovered` to places of their true size, and
/// adds the instances that are missing. They go in gaps, and then on new pages, up to `mostPages`. If there is no room,
/// it returns false, and the atlas is not to be used.
bool completeAtlas(Atlas& atlas, std::span<const uint32_t> uncovered, const Scene& scene, const RayQuery& rays,
                   uint32_t mostPages);

}  // namespace kiln
