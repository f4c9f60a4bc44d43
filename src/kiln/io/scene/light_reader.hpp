#pragma once

#include <set>
#include <string_view>

#include "kiln/core/result.hpp"
#include "kiln/io/scene/node_tree.hpp"
#include "kiln/scene/light.hpp"
#include "kiln/scene/light_profile.hpp"

namespace kiln {

inline constexpr const char* kPunctualLights = "KHR_lights_punctual";
inline constexpr const char* kIesLights = "EXT_lights_ies";
inline constexpr const char* kAreaLights = "EXT_lights_area";

/// If a node has several, the first counts, and the rest are fallbacks.
inline constexpr std::array kLightExtensions{kAreaLights, kIesLights, kPunctualLights};

/// Which of those the node's light is of, or null.
const char* lightExtensionOf(const Field& node);

/// Reads the lights of kLightExtensions.
class LightReader {
public:
    explicit LightReader(const GltfDocument& document);

    /// The light that a node holds, if any. A hidden light is live, with zero intensity.
    std::optional<Light> read(const PlacedNode& placed);

    /// Whether an animation changes the light that a node holds, other than by moving or hiding the node.
    bool isAnimated(uint32_t node) const;

private:
    void readProfiled(const Field& use, const Field& source, Light& light);

    const GltfDocument& document_;
    std::map<uint64_t, std::shared_ptr<const LightProfile>> profiles_;
    std::set<uint64_t> animatedLights_, animatedAreaLights_, nodesOfAnimatedProfiles_;
};

/// An IES LM-63 file of type C or B photometry. Tilt data is skipped.
Result<LightProfile> parseIes(std::string_view text);

}  // namespace kiln
