#include "kiln/io/scene/light_reader.hpp"

#include "kiln/io/scene/animation_targets.hpp"

namespace kiln {
namespace {

void readPunctual(const Field& source, Light& light) {
    light.type = LightType(source["type"].choice(std::array{"point", "spot", "directional"}));
    light.intensity = source["color"].vector(dvec3(1)) * source["intensity"].number(1);
    if (source["range"].number(0) != 0) light.rangeMetres = float(source["range"].number());
    light.innerConeRadians = float(source["spot"]["innerConeAngle"].number(0));
    light.outerConeRadians = float(source["spot"]["outerConeAngle"].number(light.outerConeRadians));
}

// Unlike a punctual light, it is scaled with its node.
void readArea(const Field& source, const dmat4& worldFromNode, Light& light) {
    light.type = source["type"].choice(std::array{"rect", "disk"}) == 0 ? LightType::Rectangle : LightType::Disc;
    light.intensity = source["color"].vector(dvec3(1)) * source["intensity"].number(1000);
    const Field size = source["size"], aspect = source["rect"]["aspect"];
    for (const Field& length : {size, aspect}) {
        if (!(length.number(1) > 0)) length.reject("expected a positive number");
    }
    const double scale =
        std::max({glm::length(worldFromNode[0]), glm::length(worldFromNode[1]), glm::length(worldFromNode[2])});
    if (scale == 0) {
        light.intensity = vec3(0);
    } else {
        light.sizeMetres = scale * size.number(1) * dvec2(light.type == LightType::Disc ? 1 : aspect.number(1), 1);
    }
}

}  // namespace

const char* lightExtensionOf(const Field& node) {
    const auto found = std::ranges::find_if(kLightExtensions, [&](auto name) { return bool(node.extension(name)); });
    return found == kLightExtensions.end() ? nullptr : *found;
}

LightReader::LightReader(const GltfDocument& document) : document_(document) {
    for (const AnimationTarget& target : animationTargets(document.root())) {
        if (target.kind == AnimationTarget::Kind::Light && !target.property.starts_with("extras"))
            animatedLights_.insert(target.index);
        if (target.kind == AnimationTarget::Kind::AreaLight && !target.property.starts_with("extras"))
            animatedAreaLights_.insert(target.index);
        if (target.kind == AnimationTarget::Kind::Node &&
            target.property.starts_with(fmt::format("extensions/{}/", kIesLights)))
            nodesOfAnimatedProfiles_.insert(target.index);
    }
}

bool LightReader::isAnimated(uint32_t node) const {
    const Field holder = document_.root()["nodes"].at(node);
    if (holder.extension(kAreaLights))
        return animatedAreaLights_.contains(holder.extension(kAreaLights)["light"].whole());
    return holder.extension(kIesLights)
               ? nodesOfAnimatedProfiles_.contains(node)
               : animatedLights_.contains(holder.extension(kPunctualLights)["light"].whole(kNone));
}

void LightReader::readProfiled(const Field& use, const Field& source, Light& light) {
    std::shared_ptr<const LightProfile>& profile = profiles_[use["light"].whole()];
    if (!profile) {
        const std::string_view text = textOf(document_.view(source["bufferView"]));
        profile = std::make_shared<const LightProfile>(source.valueOrReject(parseIes(text)));
    }
    light.profile = profile;
    light.intensity =
        glm::clamp(use["color"].vector(dvec3(1)), 0.0, 1.0) * (use["multiplier"].number(1) * profile->peakCandela);
}

std::optional<Light> LightReader::read(const PlacedNode& placed) {
    const Field root = document_.root(), node = root["nodes"].at(placed.index);
    const char* kind = lightExtensionOf(node);
    if (!kind) return std::nullopt;
    const Field source = node.extension(kind)["light"].follow(root.extension(kind)["lights"]);

    Light light{node["name"] || !source["name"] ? node.name() : source.name(), placed.index};
    light.place(placed.worldFromNode);
    if (kind == kAreaLights) readArea(source, placed.worldFromNode, light);
    if (kind == kIesLights) readProfiled(node.extension(kind), source, light);
    if (kind == kPunctualLights) readPunctual(source, light);

    // The nearest tag wins: the node's own, then the light's, then an ancestor's.
    const Tags ofNode = ownTags(document_, node), ofLight = ownTags(document_, source);
    const auto tag = [&](const std::string& key) {
        return ofLight.contains(key) && !ofNode.contains(key) ? ofLight.at(key) : placed.tag(key);
    };
    if (const auto radius = tag("kiln_radius"); radius && !light.hasArea()) light.radius = float(radius->number());
    if (const auto group = tag("kiln_group")) light.group = group->text();
    const auto mode = tag("kiln_mode");
    const bool steady = placed.isStill() && placed.tagIsTrue("kiln_static", !isAnimated(placed.index));
    light.mode = mode ? LightMode(mode->choice(namesOf(LightMode()))) : steady ? LightMode::Baked : LightMode::Live;
    if (!placed.visible) {
        light.mode = LightMode::Live;
        light.intensity = vec3(0);
    }
    return light;
}

}  // namespace kiln
