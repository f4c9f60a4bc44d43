// Tells open space from the inside of solids and cavities, by random walks that count front and back faces. Whatever
// the count says, a space is open if it holds a lamp or a camera.
//
// Each function casts rays from `from` into the hemisphere about `normal`. `key` seeds the rays.
#pragma once

#include "kiln/trace/geometry_index.hpp"

namespace kiln {

enum class Space {
    Open,    ///< It reaches the sky, or its walls face inwards.
    Cavity,  ///< It shows more back faces than a room would.
    Solid,   ///< It shows nothing else.
};

/// By geometry alone. `rayBudget` is roughly how many rays to spend.
Space classifySpace(const GeometryIndex& geometry, vec3 from, vec3 normal, uint32_t key, float rayBudget);

/// Whether a space that is not Open by its geometry can be seen after all: a lamp or a camera is in it, an emitter
/// lights a cavity, or it is as large as a room and has an opening.
bool showsSignsOfUse(const GeometryIndex& geometry, vec3 from, vec3 normal, uint32_t key, Space space);

/// A quick test for the inside of a solid: at least a quarter of the hits are back faces, no ray escapes, and there is
/// no sign of use.
bool isBuried(const GeometryIndex& geometry, vec3 from, vec3 normal, uint32_t key);

/// Under a rug or a panel that is this near, a texel would only darken what shows.
inline float coverHeight(const GeometryIndex& geometry, float texelMetres) {
    return std::clamp(0.035f * geometry.scene().metre, 0.2f * texelMetres, 0.7f * texelMetres);
}

/// By reciprocity, a surface fills as much of people's views as its own rays run through where their eyes may be. This
/// estimates that length from the point `u` of one ray, as a multiple of what an open floor has.
float lengthAtEyeLevel(const GeometryIndex& geometry, vec3 from, vec3 direction, float distance, float u);

/// Whether lengthAtEyeLevel finds any, along a ray that this traces.
bool passesEyeLevel(const GeometryIndex& geometry, vec3 from, vec3 direction, float u);

/// Whether nearly every ray is blocked within `reach`.
bool isCramped(const GeometryIndex& geometry, vec3 from, vec3 normal, uint32_t key, float reach);

}  // namespace kiln
