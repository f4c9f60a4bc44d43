#include "kiln/io/lighting/receiving_nodes.hpp"

#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/scene/gpu_instancing.hpp"

namespace kiln {
namespace {

using ReceiversByCopy = std::map<uint32_t, ReceiversByPrimitive>;

const ReceiverLayout& anyOf(const ReceiversByPrimitive& receivers) { return *receivers.begin()->second; }

// Those that one draw call can serve.
std::vector<std::vector<uint32_t>> groupCopies(const ReceiversByCopy& copies) {
    std::map<std::pair<uint32_t, uint32_t>, size_t> known;
    std::vector<std::vector<uint32_t>> groups;
    for (const auto& [copy, receivers] : copies) {
        const ReceiverLayout& any = anyOf(receivers);
        const auto key =
            any.rectangle ? std::pair<uint32_t, uint32_t>(any.rectangle->family, any.pages[0]) : std::pair(kNone, copy);
        const auto [entry, added] = known.try_emplace(key, groups.size());
        (added ? groups.emplace_back() : groups[entry->second]).push_back(copy);
    }
    return groups;
}

void writeRectanglesOf(GltfDocument& document, uint32_t node, std::span<const uint32_t> group,
                       const ReceiversByCopy& copies, int pageSize) {
    const ReceiverLayout& first = anyOf(copies.at(group[0]));
    if (!first.rectangle) return;
    std::vector<vec4> rectangles;
    for (const uint32_t copy : group) {
        const SharedRectangle& area = *anyOf(copies.at(copy)).rectangle;
        rectangles.emplace_back(area.uvOffset(pageSize), area.uvScale(pageSize));
    }
    if (group.size() > 1) {
        const Json vectors{{"type", "VEC4"}, {"componentType", ComponentType::Float}};
        const uint32_t accessor = addAccessor(document, vectors, copyBytes(rectangles), ViewTarget::None);
        document.json["nodes"][node]["extensions"][kGpuInstancing]["attributes"][kInstanceRectangle] = accessor;
        return;
    }
    const vec4 only = rectangles[0];
    document.json["nodes"][node]["extensions"][kKilnLighting]["rectangle"] = {
        {"page", first.pages[0]}, {"offset", {only.x, only.y}}, {"scale", {only.z, only.w}}};
}

}  // namespace

std::map<uint32_t, ReceiversByPrimitive> writeRectangles(GltfDocument& document, const Scene& scene,
                                                         const LightmapLayout& layout) {
    const Field root = document.root();
    std::map<uint32_t, ReceiversByCopy> objects;
    for (const ReceiverLayout& receiver : layout.receivers) {
        const Instance& instance = scene.instances[receiver.instance];
        const size_t primitives =
            root["nodes"].at(instance.id.object)["mesh"].follow(root["meshes"])["primitives"].size();
        objects[instance.id.object][instance.copy][uint32_t(instance.id.part % primitives)] = &receiver;
    }
    std::map<uint32_t, ReceiversByPrimitive> nodes;
    bool anySplit = false;
    for (const auto& [object, copies] : objects) {
        const std::vector<std::vector<uint32_t>> groups = groupCopies(copies);
        const std::vector<uint32_t> owners =
            groups.size() > 1 ? splitGpuInstances(document, object, groups) : std::vector{object};
        anySplit |= groups.size() > 1;
        for (size_t g = 0; g < groups.size(); ++g) {
            writeRectanglesOf(document, owners[g], groups[g], copies, layout.pageSize);
            nodes[owners[g]] = copies.at(groups[g][0]);
        }
    }
    if (anySplit) undeclareUnusedGpuInstancing(document);
    return nodes;
}

std::vector<vec4> readRectangles(const GltfDocument& document, const Field& node) {
    if (const Field attribute = node.extension(kGpuInstancing)["attributes"][kInstanceRectangle]) {
        std::vector<vec4> rectangles = Accessor(document, attribute).vectors<4>();
        if (!std::ranges::all_of(rectangles, isFinite<vec4>)) attribute.reject("expected finite numbers");
        return rectangles;
    }
    const Field own = node.extension(kKilnLighting)["rectangle"];
    return {vec4(own["offset"].vector(dvec2(0)), own["scale"].vector(dvec2(1)))};
}

}  // namespace kiln
