#include "kiln/io/light_reader.hpp"

namespace kiln {
namespace {

constexpr const char* kPunctual = "KHR_lights_punctual";

LightType typeOf(const Field& field) {
    const std::string type = field.text();
    if (type != "point" && type != "spot" && type != "directional")
        field.reject("'{}' is not point, spot or directional", type);
    return type == "point" ? LightType::Point : type == "spot" ? LightType::Spot : LightType::Sun;
}

}  // namespace

const char* nameOf(LightMode mode) { return mode == LightMode::Baked ? "baked" : "live"; }

LightMode lightModeOf(const Field& field) {
    for (const LightMode mode : {LightMode::Baked, LightMode::Live}) {
        if (field.text() == nameOf(mode)) return mode;
    }
    field.reject("'{}' is not baked or live", field.text());
}

std::optional<Light> readLight(const GltfDocument& document, const PlacedNode& placed) {
    const Field node = document.root()["nodes"].at(placed.index);
    if (!node.extension(kPunctual)) return std::nullopt;
    const Field source = node.extension(kPunctual)["light"].follow(document.root().extension(kPunctual)["lights"]);

    Light light{node["name"] || !source["name"] ? node.name() : source.name(), placed.index, typeOf(source["type"])};
    light.position = placed.worldFromNode[3];
    light.direction = unitOr(-dvec3(placed.worldFromNode[2]), vec3(0, 0, -1));
    light.intensity = source["color"].vector(dvec3(1)) * source["intensity"].number(1);
    if (source["range"].number(0) != 0) light.rangeMetres = float(source["range"].number());
    light.innerConeRadians = float(source["spot"]["innerConeAngle"].number(0));
    light.outerConeRadians = float(source["spot"]["outerConeAngle"].number(light.outerConeRadians));

    // The nearest tag wins: the node's own, then the light's, then an ancestor's.
    const auto tag = [&](const std::string& key) {
        return ownTag(source, key) && !ownTag(node, key) ? ownTag(source, key) : placed.tag(key);
    };
    if (const auto radius = tag("kiln_radius")) light.radius = float(radius->number());
    const auto mode = tag("kiln_mode");
    light.mode = mode ? lightModeOf(*mode) : placed.isStill() ? LightMode::Baked : LightMode::Live;
    return light;
}

}  // namespace kiln
