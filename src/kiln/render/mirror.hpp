#pragma once

#include "kiln/draw/viewpoint.hpp"
#include "kiln/render/items.hpp"

namespace kiln {

/// Finds the mirror that looks largest from `camera`, and marks the records of all mirrors in its plane. Returns that
/// plane, facing the camera.
std::optional<vec4> chooseMirror(Items& items, const Viewpoint& camera);

}  // namespace kiln
