#pragma once

#include "kiln/core/math.hpp"

namespace kiln {

/// A node's matrix as glTF composes it: scale, then the quaternion x, y, z, w, then translation. Its world matrix is
/// its parent's times this.
dmat4 composeTransform(dvec3 translation, dvec4 rotation, dvec3 scale);

}  // namespace kiln
