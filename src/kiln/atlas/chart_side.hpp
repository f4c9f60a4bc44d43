#pragma once

#include "kiln/atlas/facet.hpp"
#include "kiln/atlas/unwrapping.hpp"

namespace kiln {

/// The lit side of a piece, placed in the world.
class ChartSide {
public:
    ChartSide(const ChartInstance& piece, const Scene& scene, dvec3 origin)
        : chart(*piece.chart),
          instance(scene.instances[piece.instance]),
          sizeMetres(piece.sizeMetres / instance.densityScale),
          placement_(instance.worldFromMesh, origin),
          back_(piece.side == VisibleSide::Back) {}

    Triangle3 corners(uint32_t slot) const { return placement_.triangle(*instance.mesh, chart.triangles[slot]); }

    Facet facet(uint32_t slot) const { return {*instance.mesh, chart.triangles[slot], placement_, back_}; }

    const Chart& chart;
    const Instance& instance;
    const vec2 sizeMetres;  ///< Of the chart's unit square, without the instance's density scale.

private:
    Placement placement_;
    bool back_;
};

}  // namespace kiln
