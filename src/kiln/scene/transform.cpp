#include "kiln/scene/transform.hpp"

#include <glm/gtc/quaternion.hpp>

namespace kiln {

dmat4 composeTransform(dvec3 translation, dvec4 rotation, dvec3 scale) {
    dmat4 matrix = glm::mat4_cast(glm::normalize(glm::dquat(rotation.w, rotation.x, rotation.y, rotation.z)));
    for (int axis = 0; axis < 3; ++axis) matrix[axis] *= scale[axis];
    matrix[3] = dvec4(translation, 1);
    return matrix;
}

}  // namespace kiln
