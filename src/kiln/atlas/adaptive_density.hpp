// Spends texels where the light has detail. Each chart is a k-d tree of surveyed tiles, which is pruned by Lagrangian
// rate-distortion optimisation (Chou, Lookabaugh and Gray, "Optimal Pruning with Applications to Tree-Structured Source
// Coding and Modeling", 1989): a texel has a price, and each part of the tree minimises its error plus its texels'
// cost.
#pragma once

#include "kiln/atlas/unwrapping.hpp"

namespace kiln {

/// A node of a k-d tree over a chart's unit square. A leaf is a region with one density.
struct DensityNode {
    Bounds<vec2> box{vec2(0), vec2(1)};
    float detail = 1;           ///< Multiplies the planned density.
    uint32_t children = kNone;  ///< The first of two, which halve the box along `axis`.
    int axis = 0;
};

/// The root comes first.
using DensityTree = std::vector<DensityNode>;

/// How many texels there are to spend.
struct TexelBudget {
    float texelsPerMetre;         ///< The planned density.
    std::optional<int> pageSize;  ///< As many as fill this page, or else as the planned density would light.
    float earlierPrice = 0;       ///< A price to keep, if it still comes near to the budget.
};

struct DensityPlan {
    std::vector<DensityTree> trees;  ///< For each piece.
    float texelPrice;
};

/// What may be done with a piece.
struct PieceRole {
    bool divisible;            ///< Its tree may have more than a root.
    bool budgeted;             ///< It adds to the budget, as all but the second side of a face do.
    uint32_t standIn = kNone;  ///< A copy whose survey serves for this one too.
};

DensityPlan planDensities(const Scene& scene, const GeometryIndex& geometry, std::span<const ChartInstance> pieces,
                          std::span<const PieceRole> roles, const TexelBudget& budget);

/// Gives node `index` two children, each with its detail, across the longer side of its box.
void halve(DensityTree& tree, uint32_t index, vec2 sizeMetres);

}  // namespace kiln
