#include "kiln/io/gpu_instancing.hpp"

#include "kiln/io/accessor.hpp"
#include "kiln/io/node_tree.hpp"

namespace kiln {
namespace {

Json childOf(const Json& parent, const GpuInstance& instance) {
    const dvec3 t = instance.translation, s = instance.scale;
    const dvec4 r = glm::length(instance.rotation) > 0 ? glm::normalize(instance.rotation) : dvec4(0, 0, 0, 1);
    Json child{{"mesh", parent["mesh"]},
               {"translation", {t.x, t.y, t.z}},
               {"rotation", {r.x, r.y, r.z, r.w}},
               {"scale", {s.x, s.y, s.z}}};
    if (parent.contains("weights")) child["weights"] = parent["weights"];
    return child;
}

}  // namespace

uint64_t countGpuInstances(const GltfDocument& document, const Field& node) {
    const Field attributes = node.extension(kGpuInstancing)["attributes"];
    std::optional<uint64_t> count;
    for (const std::string& name : attributes.keys()) {
        const uint64_t given = attributes[name].follow(document.root()["accessors"])["count"].whole();
        if (count && given != *count) attributes[name].reject("{} values for {} instances", given, *count);
        count = given;
    }
    return count.value_or(1);
}

std::vector<GpuInstance> readGpuInstances(const GltfDocument& document, const Field& node) {
    const Field attributes = node.extension(kGpuInstancing)["attributes"];
    std::vector<GpuInstance> instances(countGpuInstances(document, node));
    const auto read = [&]<int N>(const char* name, glm::vec<N, double> GpuInstance::*member) {
        if (!attributes[name]) return;
        const auto values = Accessor(document, attributes[name]).vectors<N>();
        for (size_t i = 0; i < values.size(); ++i) {
            if (!isFinite(values[i])) attributes[name].reject("the value of instance {} is not finite", i);
            instances[i].*member = values[i];
        }
    };
    read("TRANSLATION", &GpuInstance::translation);
    read("ROTATION", &GpuInstance::rotation);
    read("SCALE", &GpuInstance::scale);
    return instances;
}

void expandGpuInstances(GltfDocument& document) {
    std::vector<uint32_t> expanded;
    for (const PlacedNode& placed : placeNodes(document)) {
        const Field node = document.root()["nodes"].at(placed.index);
        if (node.extension(kGpuInstancing) && node["mesh"] && placed.isStill() && placed.receives())
            expanded.push_back(placed.index);
    }
    for (const uint32_t index : expanded) {
        Json parent = document.json["nodes"][index];
        for (const GpuInstance& instance : readGpuInstances(document, document.root()["nodes"].at(index))) {
            parent["children"].push_back(document.add("nodes", childOf(parent, instance)));
        }
        parent.erase("mesh");
        parent.erase("weights");
        takeExtension(parent, kGpuInstancing);
        document.json["nodes"][index] = std::move(parent);
    }
    const std::vector<Field> nodes = document.root()["nodes"].items();
    if (std::none_of(nodes.begin(), nodes.end(),
                     [](const Field& node) { return bool(node.extension(kGpuInstancing)); })) {
        document.undeclareExtension(kGpuInstancing);
    }
}

}  // namespace kiln
