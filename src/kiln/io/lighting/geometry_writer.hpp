#pragma once

#include "kiln/baked/layout.hpp"
#include "kiln/io/gltf/document.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {

/// What a primitive's material must become.
enum class Sides {
    AsGiven,
    Single,      ///< It holds fronts and backs of double-sided faces.
    TurnedBack,  ///< It holds backs alone, whose normal maps are negated in place of the tangents that they lack.
};

/// A primitive that reads one page through one UV set.
struct LitPrimitive {
    uint32_t mesh, primitive, page, uvSet;
    Sides sides;
    bool perInstance = false;    ///< Each GPU instance has a rectangle of the page.
    bool perNode = false;        ///< Each node has one.
    bool wasInstance = false;    ///< It is of GPU instances, or of one that was split off them.
    vec4 rectangle{0, 0, 1, 1};  ///< That of its one node, if it has only one: an offset and a scale.
};

struct UvOptions {
    bool keepUvs = false;      ///< The meshes have their lightmap UVs already.
    bool shareMeshes = false;  ///< Nodes with rectangles share a mesh too, and not just its accessors.
    bool keepsWhole = false;   ///< Record the triangles of subdivided primitives as they were.
};

/// Gives each receiving node a mesh with its lightmap UVs, and any rectangles. Clones share all other attributes, and a
/// primitive is split by page, and into its double-sided and one-sided triangles. GPU instances that cannot share one
/// primitive go into child nodes. `scene` must be readScene(document).
std::vector<LitPrimitive> writeLightmapUvs(GltfDocument& document, const Scene& scene, const LightmapLayout& layout,
                                           UvOptions options);

/// The attribute that keeps a UV set which the lightmap UVs replaced.
inline std::string displacedName(const std::string& attribute) { return "_KILN_" + attribute; }

}  // namespace kiln
