#include "kiln/io/scene/gpu_instancing.hpp"

#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/scene/animation_targets.hpp"
#include "kiln/io/scene/topology.hpp"

namespace kiln {
namespace {

constexpr const char* kInstanceFeatures = "EXT_instance_features";

// Whether a node's own transform can stand for one of these instances. glTF ignores a skinned node's transform.
bool hasOnlyTransforms(const Field& node) {
    return !node["skin"] &&
           std::ranges::all_of(node.extension(kGpuInstancing)["attributes"].keys(), [](const auto& name) {
               return name == "TRANSLATION" || name == "ROTATION" || name == "SCALE";
           });
}

Json transformOf(const GpuInstance& instance) {
    const dvec3 t = instance.translation, s = instance.scale;
    const dvec4 r = glm::length(instance.rotation) > 0 ? glm::normalize(instance.rotation) : dvec4(0, 0, 0, 1);
    return {{"translation", {t.x, t.y, t.z}}, {"rotation", {r.x, r.y, r.z, r.w}}, {"scale", {s.x, s.y, s.z}}};
}

// Morph weight animations follow the mesh to the child nodes, `first` up to `end`.
void moveWeightChannels(Json& animation, uint32_t parent, uint32_t first, uint32_t end) {
    const size_t count = itemsOf(animation, "channels").size();
    for (size_t c = 0; c < count; ++c) {
        const std::optional<AnimationTarget> target = targetOfChannel(Field(animation["channels"][c]));
        if (!target || !target->is(AnimationTarget::Kind::Node, parent) || !target->property.starts_with("weights"))
            continue;
        retargetChannel(animation["channels"][c], first);
        for (uint32_t child = first + 1; child < end; ++child) {
            Json copy = animation["channels"][c];
            retargetChannel(copy, child);
            animation["channels"].push_back(std::move(copy));
        }
    }
}

}  // namespace

uint64_t countGpuInstances(const GltfDocument& document, const Field& node) {
    const Field attributes = node.extension(kGpuInstancing)["attributes"];
    std::optional<uint64_t> count;
    for (const std::string& name : attributes.keys()) {
        const uint64_t given = document.accessor(attributes[name])["count"].whole();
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
    if (const Field colours = attributes[kInstanceTint]) {
        const Accessor accessor(document, colours);
        const uint32_t width = accessor.type().width;
        const std::vector<vec4> values = width == 3 || width == 4 ? accessor.vectors<4>(3) : std::vector<vec4>();
        for (size_t i = 0; i < values.size(); ++i) {
            if (!isFinite(values[i])) colours.reject("the value of instance {} is not finite", i);
            instances[i].tint = values[i];
        }
    }
    return instances;
}

std::vector<uint32_t> splitGpuInstances(GltfDocument& document, uint32_t node,
                                        std::span<const std::vector<uint32_t>> groups) {
    Json parent = document.json["nodes"][node], shared = Json::object();
    const bool morphs =
        Field(parent)["mesh"].follow(document.root()["meshes"])["primitives"].at(0)["targets"].size() > 0;
    const std::vector<GpuInstance> instances = readGpuInstances(document, Field(parent));
    if (Json features = takeExtension(parent, kInstanceFeatures); !features.is_null()) {
        storeImplicitFeatureIds(document, features, parent["extensions"][kGpuInstancing]["attributes"],
                                instances.size());
        shared["extensions"][kInstanceFeatures] = std::move(features);
    }
    const bool mayBeOrdinary = hasOnlyTransforms(Field(parent));
    for (const char* key : {"mesh", "skin", "weights"}) {
        if (parent.contains(key)) shared[key] = parent[key];
        parent.erase(key);
    }
    std::vector<Json> children(groups.size(), shared);
    const Json attributes = takeExtension(parent, kGpuInstancing)["attributes"];
    for (const std::string& name : Field(attributes).keys()) {
        const Accessor values(document, Field(attributes)[name]);
        const Json accessor = document.accessor(Field(attributes)[name]).json();
        for (size_t g = 0; g < groups.size(); ++g) {
            if (mayBeOrdinary && groups[g].size() == 1) {
                children[g].update(transformOf(instances[groups[g][0]]));
            } else {
                children[g]["extensions"][kGpuInstancing]["attributes"][name] =
                    addAccessor(document, accessor, values.pick(groups[g]), ViewTarget::None);
            }
        }
    }
    std::vector<uint32_t> added;
    for (Json& child : children)
        parent["children"].push_back(added.emplace_back(document.add("nodes", std::move(child))));
    for (Json& animation : itemsOf(document.json, "animations")) {
        if (morphs) moveWeightChannels(animation, node, added.front(), added.back() + 1);
    }
    document.json["nodes"][node] = std::move(parent);
    return added;
}

void undeclareUnusedGpuInstancing(GltfDocument& document) {
    const auto hasIt = [](const Field& node) { return bool(node.extension(kGpuInstancing)); };
    if (std::ranges::none_of(document.root()["nodes"].items(), hasIt)) document.undeclareExtension(kGpuInstancing);
}

void removeInstanceAttribute(Json& node, const char* name) {
    if (Field(node).extension(kGpuInstancing)["attributes"].keys().size() > 1)
        node["extensions"][kGpuInstancing]["attributes"].erase(name);
}

}  // namespace kiln
