// Simple meshes, each with normals and one UV set.
#pragma once

#include <functional>

#include "kiln/scene/mesh.hpp"

namespace kiln::shapes {

/// Corners at centre ± u ± v, facing u × v.
Mesh quad(vec3 centre, vec3 u, vec3 v);

/// A level square that faces up.
Mesh floor(float halfSide, vec3 centre = vec3(0));

Mesh box(vec3 centre, vec3 halfSize);

/// A smooth surface from `at(s, t)`, which gives a position and a normal. It faces d/ds × d/dt.
Mesh grid(int columns, int rows, const std::function<std::pair<vec3, vec3>(float, float)>& at);

Mesh sphere(vec3 centre, float radius, int columns = 48);

/// An upright tube with smooth normals and no ends.
Mesh column(vec3 foot, float radius, float height, int sides);

/// The same surface, facing the other way.
Mesh insideOut(Mesh mesh);

Mesh join(const std::vector<Mesh>& meshes);

}  // namespace kiln::shapes
