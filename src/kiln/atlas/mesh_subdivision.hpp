// Turns split charts into meshes whose triangles each lie in one chart. A vertex that is added on an edge is added to
// every triangle that shares that edge, in any mesh that may be divided, so that no T-junction opens a crack.
#pragma once

#include "kiln/atlas/chart_set.hpp"
#include "kiln/atlas/chart_splitter.hpp"
#include "kiln/atlas/sharing.hpp"

namespace kiln {

/// What a ChartSplitter made of a chart.
struct ChartRegions {
    struct Region {
        ChartSplitter::Region polygons;
        float detail, finestNeighbour;  ///< See PlacedChart.
    };
    std::vector<Region> regions;
    std::vector<dvec3> weights;
    std::vector<SplitNode> tree;
};

/// One side of a piece.
struct SplitPiece {
    ChartInstance piece;
    bool oneSided = false;  ///< Its two sides are apart. The back comes straight after the front.
    bool isBackCopy = false;
    std::shared_ptr<const ChartRegions> regions;  ///< Null if it stays whole.
    bool borrowsRegions = false;                  ///< They are another copy's, so they say nothing of its detail.
};

/// Where many copies that share their vertices need the same cut through a chart, gives that to all but those which
/// need another. A part of the mesh itself is the usual cause, and a cut does no harm where it is not needed.
void shareCuts(std::span<SplitPiece> sides, const Scene& scene, std::span<const Sharing> sharing);

/// `sides` are ordered as measureCharts orders the pieces of `meshes`. Instances that need no new triangles keep their
/// mesh, and those that need the same backs and cuts share a new one.
ChartSet subdivideMeshes(const Scene& scene, dvec3 origin, std::vector<UnwrappedMesh> meshes,
                         std::span<const SplitPiece> sides, std::span<const Sharing> sharing);

}  // namespace kiln
