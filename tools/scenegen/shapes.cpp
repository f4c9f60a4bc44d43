#include "scenegen/shapes.hpp"

namespace kiln::shapes {

Mesh grid(int columns, int rows, const std::function<std::pair<vec3, vec3>(float, float)>& at) {
    Mesh mesh{.name = "shape", .uvSets = {{}}};
    for (int j = 0; j <= rows; ++j) {
        for (int i = 0; i <= columns; ++i) {
            const vec2 st(float(i) / float(columns), float(j) / float(rows));
            const auto [position, normal] = at(st.x, st.y);
            mesh.positions.push_back(position);
            mesh.normals.push_back(glm::normalize(normal));
            mesh.uvSets[0].push_back(st);
            if (i == columns || j == rows) continue;
            const auto here = uint32_t(j * (columns + 1) + i), above = here + uint32_t(columns) + 1;
            mesh.indices.insert(mesh.indices.end(), {here, here + 1, above + 1, here, above + 1, above});
        }
    }
    return mesh;
}

Mesh quad(vec3 centre, vec3 u, vec3 v) {
    return grid(1, 1, [&](float s, float t) {
        return std::pair(centre + (2 * s - 1) * u + (2 * t - 1) * v, glm::cross(u, v));
    });
}

Mesh floor(float halfSide, vec3 centre) { return quad(centre, {halfSide, 0, 0}, {0, 0, -halfSide}); }

Mesh box(vec3 centre, vec3 halfSize) {
    const mat3 axes(vec3(halfSize.x, 0, 0), vec3(0, halfSize.y, 0), vec3(0, 0, halfSize.z));
    std::vector<Mesh> faces;
    for (int k = 0; k < 3; ++k) {
        for (const float side : {1.0f, -1.0f})
            faces.push_back(quad(centre + side * axes[k], axes[(k + 1) % 3], side * axes[(k + 2) % 3]));
    }
    return join(faces);
}

namespace {

// A whole turn gives exactly the start again, so that the shape closes.
vec3 around(float turns) {
    const float angle = 2 * kPi * (turns - std::floor(turns));
    return {std::sin(angle), 0, std::cos(angle)};
}

}  // namespace

Mesh sphere(vec3 centre, float radius, int columns) {
    return grid(columns, columns / 2, [&](float s, float t) {
        const vec3 normal = around(s) * std::sin(kPi * std::min(t, 1 - t)) - vec3(0, std::cos(kPi * t), 0);
        return std::pair(centre + radius * normal, normal);
    });
}

Mesh column(vec3 foot, float radius, float height, int sides) {
    return grid(sides, 1, [&](float s, float t) {
        return std::pair(foot + radius * around(s) + vec3(0, t * height, 0), around(s));
    });
}

Mesh insideOut(Mesh mesh) {
    for (vec3& normal : mesh.normals) normal = -normal;
    for (size_t i = 0; i < mesh.indices.size(); i += 3) std::swap(mesh.indices[i + 1], mesh.indices[i + 2]);
    return mesh;
}

Mesh join(const std::vector<Mesh>& meshes) {
    Mesh all{.name = "shape", .uvSets = {{}}};
    for (const Mesh& mesh : meshes) {
        for (const uint32_t index : mesh.indices) all.indices.push_back(index + uint32_t(all.positions.size()));
        all.positions.insert(all.positions.end(), mesh.positions.begin(), mesh.positions.end());
        all.normals.insert(all.normals.end(), mesh.normals.begin(), mesh.normals.end());
        all.uvSets[0].insert(all.uvSets[0].end(), mesh.uvSets[0].begin(), mesh.uvSets[0].end());
    }
    return all;
}

}  // namespace kiln::shapes
