#include "kiln/io/moved_lights.hpp"

#include <glm/gtc/quaternion.hpp>

#include "kiln/io/node_tree.hpp"

namespace kiln {
namespace {

bool holdsMesh(const Field& nodes, const Field& node) {
    std::vector<Field> left{node};
    while (!left.empty()) {
        const Field each = left.back();
        left.pop_back();
        if (each["mesh"]) return true;
        for (const Field& child : each["children"].items()) left.push_back(child.follow(nodes));
    }
    return false;
}

}  // namespace

void storeMovedLights(GltfDocument& document, const Scene& scene) {
    std::map<uint32_t, const Light*> lights;
    for (const Light& light : scene.lights) lights[light.object] = &light;
    std::vector<std::pair<uint32_t, dmat4>> moves;
    const std::vector<PlacedNode> nodes = placeNodes(document);
    for (const PlacedNode& placed : nodes) {
        if (!lights.contains(placed.index) || !placed.isStill()) continue;
        const Light& light = *lights[placed.index];
        Light before;
        before.place(placed.worldFromNode);
        if (light.position == before.position && light.direction == before.direction) continue;
        if (holdsMesh(document.root()["nodes"], document.root()["nodes"].at(placed.index)))
            refuse("light '{}' has been moved, but its node also holds a mesh", light.name);
        dmat4 world =
            glm::mat4_cast(glm::dquat(dvec3(before.direction), dvec3(light.direction))) * placed.worldFromNode;
        world[3] = dvec4(light.position, 1);
        moves.emplace_back(placed.index,
                           placed.parent == kNone ? world : glm::inverse(nodes[placed.parent].worldFromNode) * world);
    }
    for (const auto& [index, matrix] : moves) {
        Json& node = document.json["nodes"][index];
        for (const char* part : {"translation", "rotation", "scale"}) node.erase(part);
        node["matrix"] = std::vector(&matrix[0][0], &matrix[0][0] + 16);
    }
}

}  // namespace kiln
