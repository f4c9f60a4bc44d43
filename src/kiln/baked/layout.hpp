#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kiln/scene/subdivision.hpp"

namespace kiln {

/// A mesh cut along its charts' seams. Triangles keep their order. The vertices that the mesh uses keep their order
/// too, and come first; copies of them follow.
struct CutMesh {
    std::vector<uint32_t> sourceVertices;  ///< For each vertex here, the mesh's vertex that it copies.
    std::vector<uint32_t> indices;
};

/// The part of a page that belongs to an object whose meshes, UVs included, are shared with other objects.
struct SharedRectangle {
    uint32_t family = 0;  ///< The objects of one family have the same UVs within their rectangles.
    ivec2 corner = ivec2(0);
    ivec2 size = ivec2(0);

    vec2 uvOffset(int pageSize) const { return vec2(corner) / float(pageSize); }
    vec2 uvScale(int pageSize) const { return vec2(size) / float(pageSize); }
};

/// Where one instance's light lies in the pages.
struct ReceiverLayout {
    uint32_t instance = 0;                           ///< An index into the scene's instances.
    std::shared_ptr<const CutMesh> cut;              ///< Of its mesh, or of the subdivided one. Instances may share it.
    std::vector<vec2> uvs;                           ///< For each vertex of `cut`. The top row is at v = 0.
    std::vector<uint16_t> pages;                     ///< For each triangle.
    std::optional<SharedRectangle> rectangle;        ///< Set if it shares its UVs. `uvs` are in page space even so.
    std::shared_ptr<const Subdivision> subdivision;  ///< Null if the mesh keeps its own triangles.

    /// The mesh that `cut` is of, given the instance's own.
    std::shared_ptr<const Mesh> meshFrom(const std::shared_ptr<const Mesh>& source) const {
        return subdivision ? std::make_shared<const Mesh>(subdivide(*source, *subdivision)) : source;
    }

    Triangle2 triangleUvs(size_t triangle) const {
        const uint32_t* index = &cut->indices[3 * triangle];
        return {uvs[index[0]], uvs[index[1]], uvs[index[2]]};
    }
};

/// The choices for a whole scene that each chart's size follows from. With the same plan, what an edit has not touched
/// gets the same charts again.
struct LayoutPlan {
    float texelsPerMetre = 0;  ///< That the meshes were unwrapped for.
    float texelPrice = 0;      ///< The square metres of error that a texel must remove. 0 for a uniform density.
};

struct LightmapLayout {
    int pageSize = 0;  ///< Pages are square and all alike.
    uint32_t pageCount = 0;
    float texelsPerMetre = 0;  ///< Where density follows the light, a middling value.
    std::vector<ReceiverLayout> receivers;
    LayoutPlan plan;

    size_t texelsPerPage() const { return size_t(pageSize) * size_t(pageSize); }
};

}  // namespace kiln
