#include "kiln/io/scene/material_reader.hpp"

#include <set>

#include "kiln/core/hash.hpp"
#include "kiln/io/image/image_codecs.hpp"
#include "kiln/io/scene/known_tags.hpp"

namespace kiln {
namespace {

constexpr const char* kTextureTransform = "KHR_texture_transform";

uint32_t uvSetOf(const Field& info) {
    return uint32_t(info.extension(kTextureTransform)["texCoord"].whole(info["texCoord"].whole(0)));
}

Wrap wrapOf(const Field& mode) {
    constexpr uint64_t kClampToEdge = 33071, kMirroredRepeat = 33648;
    return mode.whole(0) == kClampToEdge ? Wrap::Clamp : mode.whole(0) == kMirroredRepeat ? Wrap::Mirror : Wrap::Repeat;
}

glm::mat3x2 transformOf(const Field& transform) {
    const dvec2 offset = transform["offset"].vector(dvec2(0)), scale = transform["scale"].vector(dvec2(1));
    const double angle = transform["rotation"].number(0), c = std::cos(angle), s = std::sin(angle);
    return {vec2(c * scale.x, -s * scale.x), vec2(s * scale.y, c * scale.y), vec2(offset)};
}

// The kiln_glitter tag is a boolean, or a number that gives the scale.
std::optional<Glitter> readGlitter(const Field& extras) {
    const Field tag = extras["kiln_glitter"];
    if (!tag || (tag.json().is_number() ? tag.number() == 0 : !tag.flag())) return std::nullopt;
    Glitter glitter{.random = extras["kiln_glitter_random"].flag(true)};
    for (const GlitterNumber& number : kGlitterNumbers) {
        const Field given = number.member == &Glitter::scale && tag.json().is_number() ? tag : extras[tagOf(number)];
        const float value = glitter.*number.member = float(given.number(glitter.*number.member));
        if (!(value >= number.least && value <= number.most))
            given.reject("expected {:g} to {:g}", number.least, number.most);
    }
    return glitter;
}

class MaterialReader {
public:
    explicit MaterialReader(const GltfDocument& document) : document_(document), root_(document.root()) {}

    Material read(const Field& source) {
        const Field glossy = source.extension("KHR_materials_pbrSpecularGlossiness"),
                    pbr = source["pbrMetallicRoughness"];
        const double strength = source.extension("KHR_materials_emissive_strength")["emissiveStrength"].number(1);
        Material material{source.name()};
        material.baseColour =
            glm::clamp((glossy ? glossy["diffuseFactor"] : pbr["baseColorFactor"]).vector(dvec4(1)), 0.0, 1.0);
        material.baseColourTexture = textureUse(glossy ? glossy["diffuseTexture"] : pbr["baseColorTexture"]);
        material.emissionNits = source["emissiveFactor"].vector(dvec3(0)) * strength;
        material.unlit = bool(source.extension("KHR_materials_unlit"));
        if (material.unlit) material.emissionNits = vec3(0);
        if (material.emissionNits != vec3(0)) material.emissionTexture = textureUse(source["emissiveTexture"]);
        if (source["alphaMode"])
            material.alphaMode = AlphaMode(source["alphaMode"].choice(std::array{"OPAQUE", "MASK", "BLEND"}));
        material.alphaCutoff = float(source["alphaCutoff"].number(0.5));
        if (!material.unlit) readTransmission(source, material);
        material.doubleSided = source["doubleSided"].flag(false);
        readShading(source, glossy, material);
        if (const Field extras = source["extras"]; extras.isObject()) {
            material.group = extras["kiln_group"].text("");
            material.mirror = extras["kiln_mirror"].flag(false);
            material.neverMirror = !extras["kiln_mirror"].flag(true);
            material.glitter = readGlitter(extras);
        }
        return material;
    }

private:
    static float fraction(const Field& value, double fallback = 1) {
        return float(std::clamp(value.number(fallback), 0.0, 1.0));
    }

    void readTransmission(const Field& source, Material& material) {
        const Field specular = source.extension("KHR_materials_transmission"),
                    diffuse = source.extension("KHR_materials_diffuse_transmission"),
                    volume = source.extension("KHR_materials_volume");
        material.transmission = fraction(specular["transmissionFactor"], 0);
        material.transmissionTexture = textureUse(specular["transmissionTexture"]);
        material.diffuseTransmission = fraction(diffuse["diffuseTransmissionFactor"], 0);
        material.diffuseTransmissionTexture = textureUse(diffuse["diffuseTransmissionTexture"]);
        material.diffuseTransmissionColour =
            glm::clamp(diffuse["diffuseTransmissionColorFactor"].vector(dvec3(1)), 0.0, 1.0);
        material.diffuseTransmissionColourTexture = textureUse(diffuse["diffuseTransmissionColorTexture"]);

        material.thickness = float(std::clamp(volume["thicknessFactor"].number(0), 0.0, 1e9));
        // A distance of 0 is not allowed, but exporters write it for none.
        if (const double metres = volume["attenuationDistance"].number(0); metres > 0) {
            const dvec3 transmittance = glm::clamp(volume["attenuationColor"].vector(dvec3(1)), 1e-9, 1.0);
            material.absorptionPerMetre = -glm::log(transmittance) / std::max(metres, 1e-9);
        }
    }

    void readShading(const Field& source, const Field& glossy, Material& material) {
        const Field pbr = source["pbrMetallicRoughness"];
        material.metallic = glossy ? 0 : fraction(pbr["metallicFactor"]);
        material.roughness = glossy ? 1 - fraction(glossy["glossinessFactor"]) : fraction(pbr["roughnessFactor"]);
        if (!glossy) material.metallicRoughnessTexture = textureUse(pbr["metallicRoughnessTexture"]);
        material.specular = fraction(source.extension("KHR_materials_specular")["specularFactor"]);
        if (const Field coat = source.extension("KHR_materials_clearcoat"); fraction(coat["clearcoatFactor"], 0) > 0)
            material.coatRoughness = fraction(coat["clearcoatRoughnessFactor"], 0);
        material.normalTexture = textureUse(source["normalTexture"]);
        material.normalScale = float(source["normalTexture"]["scale"].number(1));
        material.occlusionTexture = textureUse(source["occlusionTexture"]);
        material.occlusionStrength = fraction(source["occlusionTexture"]["strength"]);
    }

    TextureUse textureUse(const Field& info) {
        if (!info) return {};
        const Field texture = info["index"].follow(root_["textures"]);
        TextureUse use{imageOf(texture), uvSetOf(info), transformOf(info.extension(kTextureTransform))};
        if (texture["sampler"]) {
            constexpr uint64_t kNearest = 9728;
            const Field sampler = texture["sampler"].follow(root_["samplers"]);
            use.wrapU = wrapOf(sampler["wrapS"]);
            use.wrapV = wrapOf(sampler["wrapT"]);
            use.nearest = sampler["magFilter"].whole(0) == kNearest;
        }
        return use;
    }

    // Prefers the core source, then a format that Kiln decodes, then any other, so that an error can name it.
    std::shared_ptr<const Texture> imageOf(const Field& texture) {
        Field source = texture["source"];
        for (const char* name : {"EXT_texture_webp", "EXT_texture_avif", "KHR_texture_basisu"}) {
            if (!source) source = texture.extension(name)["source"];
        }
        for (const std::string& name : texture["extensions"].keys()) {
            if (!source && texture.extension(name).isObject()) source = texture.extension(name)["source"];
        }
        if (!source) return nullptr;
        std::shared_ptr<const Texture>& known = images_[source.indexInto(root_["images"])];
        if (known) return known;
        const Field image = source.follow(root_["images"]);
        const SharedBytes bytes = document_.views[image["bufferView"].indexInto(root_["bufferViews"])];
        const glm::uvec2 size = imageSizeOf(bytes.span());
        return known = std::make_shared<const Texture>(Texture{image.name(), hashBytes(bytes.span()),
                                                               [bytes] { return decodeImage(bytes.span()); },
                                                               uint64_t(size.x) * size.y});
    }

    const GltfDocument& document_;
    Field root_;
    std::map<uint32_t, std::shared_ptr<const Texture>> images_;
};

void collectUvSets(const Field& object, std::set<uint32_t>& sets) {
    for (const std::string& key : object.keys()) {
        const Field member = object[key];
        if (!member.isObject() || key == "extras" || key == kMozLightmap) continue;
        if (member["index"]) sets.insert(uvSetOf(member));
        collectUvSets(member, sets);
    }
}

}  // namespace

std::vector<std::shared_ptr<const Material>> readMaterials(const GltfDocument& document) {
    MaterialReader reader(document);
    std::vector<std::shared_ptr<const Material>> materials;
    for (const Field& material : document.root()["materials"].items()) {
        materials.push_back(std::make_shared<const Material>(reader.read(material)));
    }
    return materials;
}

uint32_t firstFreeUvSet(const Field& material) {
    std::set<uint32_t> used;
    collectUvSets(material, used);
    uint32_t set = 1;
    while (used.contains(set)) ++set;
    return set;
}

}  // namespace kiln
