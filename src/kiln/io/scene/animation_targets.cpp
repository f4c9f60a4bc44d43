#include "kiln/io/scene/animation_targets.hpp"

#include <charconv>

#include "kiln/io/gltf/accessor.hpp"

namespace kiln {
namespace {

using Kind = AnimationTarget::Kind;

constexpr const char* kAnimationPointer = "KHR_animation_pointer";
constexpr const char* kPointerOfOperation = "/configuration/pointer/value/0";

// Indexed by Kind.
constexpr std::array<std::string_view, 5> kPrefixes{"/nodes/", "/meshes/", "/materials/",
                                                    "/extensions/KHR_lights_punctual/lights/",
                                                    "/extensions/EXT_lights_area/lights/"};

struct Pointer {
    Kind kind;
    std::string object, property;

    // A graph's pointer may take its object from an input: "[name]" for an index, or "{name}" for a reference.
    bool hasInput() const { return object.size() > 2 && (object[0] == '[' || object[0] == '{'); }
    std::string input() const { return object.substr(1, object.size() - 2); }
    std::string to(uint32_t index) const { return fmt::format("{}{}/{}", kPrefixes.at(size_t(kind)), index, property); }
};

std::optional<Pointer> split(const std::string& pointer) {
    for (size_t kind = 0; kind < kPrefixes.size(); ++kind) {
        if (!pointer.starts_with(kPrefixes[kind])) continue;
        const size_t start = kPrefixes[kind].size(), end = std::min(pointer.find('/', start), pointer.size());
        return Pointer{Kind(kind), pointer.substr(start, end - start),
                       pointer.substr(std::min(end + 1, pointer.size()))};
    }
    return std::nullopt;
}

std::optional<AnimationTarget> resolve(const std::optional<Pointer>& pointer) {
    if (!pointer) return std::nullopt;
    AnimationTarget target{pointer->kind, 0, pointer->property};
    const char* end = pointer->object.data() + pointer->object.size();
    const auto read = std::from_chars(pointer->object.data(), end, target.index);
    return read.ec == std::errc() && read.ptr == end ? std::optional(target) : std::nullopt;
}

const Json kNull;

// Null if the path is absent. Drafts of KHR_interactivity have other shapes, which are ignored and not refused.
const Json& valueAt(const Json& root, const std::string& path) {
    const Json::json_pointer pointer(path);
    return root.contains(pointer) ? root.at(pointer) : kNull;
}

// The numbers or the reference that an input is given, unless another operation supplies it.
const Json& constantInput(const Json& operation, const std::string& name) {
    const Json& inputs = valueAt(operation, "/values");
    return inputs.contains(name) ? valueAt(inputs[name], "/value") : kNull;
}

std::optional<Pointer> pointerOf(const Json& operation) {
    const Json& text = valueAt(operation, kPointerOfOperation);
    return text.is_string() ? split(text.get<std::string>()) : std::nullopt;
}

// Calls `ofChannel(target, sampler)` for each channel, and `ofOperation(target, operation)` for each operation.
template <class OfChannel, class OfOperation>
void visitTargets(const Field& root, OfChannel ofChannel, OfOperation ofOperation) {
    for (const Field& animation : root["animations"].items()) {
        for (const Field& channel : animation["channels"].items()) {
            if (const auto target = targetOfChannel(channel))
                ofChannel(*target, animation["samplers"].at(channel["sampler"].whole(kNone)));
        }
    }
    for (const Json& graph : valueAt(root.json(), fmt::format("/extensions/{}/graphs", kInteractivity))) {
        for (const Json& operation : valueAt(graph, "/nodes")) {
            if (const auto target = targetOfOperation(graph, operation)) ofOperation(*target, operation);
        }
    }
}

// The minimum of each component over the keyframes. A scalar is broadcast to all three.
vec3 minOverKeys(std::span<const float> values, size_t width, bool hasTangents) {
    vec3 minimum(kInfinity);
    for (size_t key = hasTangents; (key + 1) * width <= values.size(); key += hasTangents ? 3 : 1) {
        for (int c = 0; c < 3; ++c) minimum[c] = std::min(minimum[c], values[key * width + c % width]);
    }
    return minimum;
}

}  // namespace

std::optional<AnimationTarget> targetOfChannel(const Field& channel) {
    const Field target = channel["target"];
    if (const Field pointer = target.extension(kAnimationPointer)["pointer"]) return resolve(split(pointer.text()));
    if (!target["node"]) return std::nullopt;
    return AnimationTarget{Kind::Node, uint32_t(target["node"].whole()), target["path"].text("")};
}

std::optional<AnimationTarget> targetOfOperation(const Json& graph, const Json& operation) {
    std::optional<Pointer> pointer = pointerOf(operation);
    const Json& declaration = valueAt(operation, "/declaration");
    if (!pointer || !declaration.is_number_integer() || declaration < 0 || declaration > kNone) return std::nullopt;
    const Json& name = valueAt(graph, fmt::format("/declarations/{}/op", declaration.get<uint32_t>()));
    if (name != "pointer/set" && name != "pointer/interpolate") return std::nullopt;
    if (pointer->hasInput()) {
        const Json& given = valueAt(constantInput(operation, pointer->input()), "/0");
        const std::optional<Pointer> reference = given.is_string() ? split(given.get<std::string>()) : std::nullopt;
        pointer->object = reference ? reference->object : given.dump();
    }
    return resolve(pointer);
}

void retargetChannel(Json& channel, uint32_t index) {
    const Field given = Field(channel)["target"].extension(kAnimationPointer)["pointer"];
    if (!given) {
        channel["target"]["node"] = index;
    } else if (const std::optional<Pointer> pointer = split(given.text())) {
        channel["target"]["extensions"][kAnimationPointer]["pointer"] = pointer->to(index);
    }
}

void retargetOperation(Json& operation, uint32_t index) {
    const std::optional<Pointer> pointer = pointerOf(operation);
    if (!pointer) return;
    if (pointer->hasInput()) operation["values"].erase(pointer->input());
    operation[Json::json_pointer(kPointerOfOperation)] = pointer->to(index);
}

std::vector<AnimationTarget> animationTargets(const Field& root) {
    std::vector<AnimationTarget> targets;
    const auto add = [&](const AnimationTarget& target, const auto& /*source*/) { targets.push_back(target); };
    visitTargets(root, add, add);
    return targets;
}

std::map<uint32_t, vec3> minEmissionNits(const GltfDocument& document) {
    constexpr const char* kStrength = "KHR_materials_emissive_strength";
    const Field root = document.root();
    std::map<uint32_t, std::pair<vec3, vec3>> factorAndStrength;
    // `minOfWidth` is called only if the target is emission.
    const auto lower = [&](const AnimationTarget& target, const auto& minOfWidth) {
        if (target.kind != Kind::Material || target.index >= root["materials"].size()) return;
        const bool isFactor = target.property == "emissiveFactor";
        if (!isFactor && target.property != fmt::format("extensions/{}/emissiveStrength", kStrength)) return;
        const Field material = root["materials"].at(target.index);
        auto& [factor, strength] = factorAndStrength
                                       .try_emplace(target.index, vec3(material["emissiveFactor"].vector(dvec3(0))),
                                                    vec3(material.extension(kStrength)["emissiveStrength"].number(1)))
                                       .first->second;
        vec3& minimum = isFactor ? factor : strength;
        minimum = glm::max(glm::min(minimum, minOfWidth(isFactor ? 3 : 1)), 0.0f);
    };
    visitTargets(
        root,
        [&](const AnimationTarget& target, const Field& sampler) {
            lower(target, [&](size_t width) {
                return minOverKeys(Accessor(document, sampler["output"]).floats(), width,
                                   sampler["interpolation"].text("") == "CUBICSPLINE");
            });
        },
        [&](const AnimationTarget& target, const Json& operation) {
            lower(target, [&](size_t width) {
                std::vector<float> values;
                for (const Json& value : constantInput(operation, "value")) {
                    if (value.is_number()) values.push_back(value.get<float>());
                }
                return values.size() == width ? minOverKeys(values, width, false) : vec3(0);
            });
        });
    std::map<uint32_t, vec3> nits;
    for (const auto& [material, minimum] : factorAndStrength) nits[material] = minimum.first * minimum.second;
    return nits;
}

}  // namespace kiln
