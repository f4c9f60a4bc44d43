#pragma once

#include "kiln/bake/occlusion_maps.hpp"
#include "kiln/bake/page_painter.hpp"
#include "kiln/bake/seams.hpp"

namespace kiln {

/// All that has been gathered and filtered, for each point. What was not asked for is empty.
struct PointValues {
    TexelLight light;
    BulkVector<float> occlusion;
    BulkVector<vec4> shadowMask;
};

/// Stitches the light, and gives `baked` its pages, and the names of what is on them.
void paintPages(const BakeContext& bake, const PagePainter& painter, std::span<const SeamSample> seams,
                std::span<const MaskedLight> masks, PointValues values, BakedLighting& baked);

}  // namespace kiln
