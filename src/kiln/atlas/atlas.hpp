#pragma once

#include "kiln/atlas/chart.hpp"
#include "kiln/atlas/visibility.hpp"
#include "kiln/baked/layout.hpp"
#include "kiln/baked/settings.hpp"
#include "kiln/core/progress.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {

/// One instance's copy of a chart, on a page. It has its own grid of texels, whose centres lie on whole numbers.
struct PlacedChart {
    static constexpr float kCollapsedWidth = 0.5f;

    uint32_t instance = 0;
    uint32_t number = 0;  ///< Its index among its mesh's charts.
    const Chart* chart = nullptr;
    const Mesh* mesh = nullptr;  ///< That the chart's triangles are of: the instance's, or a subdivision of it.
    float detail = 1;            ///< Multiplies the atlas's density.
    float finestNeighbour = 1;   ///< The most detail of any chart that is known to touch it, and at least 1.
    float minRayOffset = 0;  ///< That the triangles need which its own were cut from, since those are what rays meet.
    bool isSheet = false;    ///< Its surface shows on both sides, so another space begins right behind it.
    vec2 scale = vec2(1);    ///< From the chart's corners to its grid. A collapsed side keeps a little width here.
    vec2 offset = vec2(0);
    ivec2 gridSize = ivec2(1);
    uint32_t page = 0;
    ivec2 pageOrigin = ivec2(0);  ///< The page's texel at (0, 0) of the grid, and the steps from there.
    ivec2 stepX = ivec2(1, 0);
    ivec2 stepY = ivec2(0, 1);
    VisibleSide side = VisibleSide::Front;  ///< A hidden chart has few texels. Both is lit from the front.

    Triangle2 onGrid(size_t slot) const {
        const Triangle2& corners = chart->corners[slot];
        return {corners[0] * scale + offset, corners[1] * scale + offset, corners[2] * scale + offset};
    }
    /// Where a corner is read from, in texels from the page's top left.
    vec2 cornerOnPage(size_t slot, size_t corner) const {
        const vec2 at =
            glm::mix(chart->corners[slot][corner] * scale + offset, vec2(0), glm::equal(gridSize, ivec2(1)));
        return vec2(pageOrigin) + 0.5f + vec2(stepX) * at.x + vec2(stepY) * at.y;
    }
    ivec2 onPage(ivec2 cell) const { return pageOrigin + stepX * cell.x + stepY * cell.y; }
};

struct Atlas {
    LightmapLayout layout;
    std::vector<PlacedChart> charts;
    std::vector<std::unique_ptr<const std::vector<Chart>>> meshCharts;  ///< What `charts` point into.
    std::vector<std::shared_ptr<const Mesh>> meshes;                    ///< Likewise.

    /// The length of a texel's side in the world.
    float texelMetresOf(const PlacedChart& chart, const Scene& scene) const {
        return 1 / (layout.texelsPerMetre * chart.detail * scene.instances[chart.instance].densityScale);
    }
};

/// Gives each receiving instance texels of its own. Gutters keep a bilinear read of one chart from touching another.
/// Hidden charts get almost no texels. The result depends on neither the device nor threads.
Result<Atlas> buildAtlas(const Scene& scene, const BakeSettings& settings, const GeometryIndex& geometry,
                         Progress& progress);

/// An atlas of one page from the meshes' own second UV sets. Throws a Failure that names the mesh if a set is missing,
/// leaves the unit square or overlaps.
Atlas atlasFromOwnUvs(const Scene& scene, const BakeSettings& settings);

}  // namespace kiln
