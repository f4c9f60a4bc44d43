// What changes while a file plays: the targets of animation channels, plain or with KHR_animation_pointer, and of the
// operations of KHR_interactivity's graphs that write through a pointer.
#pragma once

#include "kiln/io/gltf/document.hpp"

namespace kiln {

inline constexpr const char* kInteractivity = "KHR_interactivity";
inline constexpr std::string_view kVisibleProperty = "extensions/KHR_node_visibility/visible";

struct AnimationTarget {
    enum class Kind { Node, Mesh, Material, Light, AreaLight };

    Kind kind = Kind::Node;
    uint32_t index = 0;    ///< It may be out of range.
    std::string property;  ///< The rest of the JSON pointer, such as "spot/outerConeAngle".

    bool operator==(const AnimationTarget&) const = default;
    bool is(Kind wanted, uint32_t at) const { return kind == wanted && index == at; }
};

/// Empty if the target is not of one of the Kinds.
std::optional<AnimationTarget> targetOfChannel(const Field& channel);

/// Also empty if the operation writes no property, or if its target is computed as the graph runs.
std::optional<AnimationTarget> targetOfOperation(const Json& graph, const Json& operation);

/// Points a channel or an operation, which must have a target, at the same property of object `index`.
void retargetChannel(Json& channel, uint32_t index);
void retargetOperation(Json& operation, uint32_t index);

/// The targets of all channels and operations. Needs only the JSON.
std::vector<AnimationTarget> animationTargets(const Field& root);

/// For each material whose emission is animated, the per-channel minimum over time of factor times strength.
std::map<uint32_t, vec3> minEmissionNits(const GltfDocument& document);

}  // namespace kiln
