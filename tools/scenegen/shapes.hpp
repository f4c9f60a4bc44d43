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

/// Points of (radius, height) turned about +Y, smooth round it and creased at each point. Going up, it faces out.
Mesh lathe(const std::vector<vec2>& profile, int sides);

/// A tapering tube with no ends.
Mesh rod(vec3 from, vec3 to, float fromRadius, float toRadius, int sides);

/// A flat face whose corners run counter-clockwise.
Mesh face(vec3 a, vec3 b, vec3 c, vec3 d);

/// Turned about +Y, and then moved.
Mesh placed(Mesh mesh, vec3 offset, float turns = 0);

/// With UVs that repeat every `metres`, projected along the axis that each normal is nearest to. Up is up on walls.
Mesh boxMapped(Mesh mesh, float metres);

/// With the tangents that a normal map needs. The other functions here do not carry them.
Mesh withTangents(Mesh mesh);

/// The same surface, facing the other way.
Mesh insideOut(Mesh mesh);

Mesh join(const std::vector<Mesh>& meshes);

}  // namespace kiln::shapes
