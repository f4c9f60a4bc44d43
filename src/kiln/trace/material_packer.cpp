#include "kiln/trace/material_packer.hpp"

#include "kiln/core/bytes.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/scene/gloss.hpp"
#include "kiln/scene/packed_lights.hpp"

namespace kiln {
namespace {

using Fit = TriangleFit::Kind;

uint32_t packWrap(Wrap wrap) {
    return wrap == Wrap::Repeat ? kernel::kWrapRepeat : wrap == Wrap::Clamp ? kernel::kWrapClamp : kernel::kWrapMirror;
}

uint32_t packVertexColour(vec4 colour) {
    colour = glm::clamp(colour, 0.0f, 1.0f);
    const glm::uvec4 bytes(vec4(glm::sqrt(vec3(colour)), colour.a) * 255.0f + 0.5f);
    return bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24;
}

uint32_t flagsOf(const Material& material, const Mesh& mesh) {
    const bool blended = material.alphaMode == AlphaMode::Blend;
    return (material.alphaMode == AlphaMode::Mask ? kernel::kMaterialCutout : 0) |
           (blended ? kernel::kMaterialBlended : 0) |
           (blended || material.transmits() ? kernel::kMaterialTranslucent : 0) |
           (material.doubleSided ? kernel::kMaterialDoubleSided : 0) |
           (material.baseColourTexture.nearest ? 0 : kernel::kMaterialSmoothAlpha) |
           (mesh.colours.empty() ? 0 : kernel::kMaterialVertexColours);
}

bool isMapped(const Caster& caster, TextureRole role) {
    const TextureUse* use = textureFor(*caster.material, role);
    return use && caster.mesh->hasUvSet(use->uvSet);
}

TriangleFit fitAt(std::span<const TriangleFit> fits, size_t triangle) {
    return fits.empty() ? TriangleFit() : fits[triangle];
}

// The base colour's TriangleFit is folded into the vertex colours, so that a triangle still fills just one cache line.
// Vertex colours cannot exceed 1, so they are divided by kMaxGain and the material's colour is multiplied by it.
vec3 vertexTintOf(const TriangleFit& colour) {
    return colour.kind == Fit::Scaled ? colour.value / TriangleFit::kMaxGain : colour.value;
}

// Alpha's TriangleFit is stored in the material. Its gain is quantised so that few variants of a material are needed.
float alphaGainOf(const TriangleFit& alpha) { return std::round(alpha.value.x * 128) / 128; }

kernel::PackedMaterial fitted(kernel::PackedMaterial material, Fit colour, Fit alpha, float alphaGain) {
    if (colour != Fit::AsIs) material.flags |= kernel::kMaterialVertexColours;
    if (colour == Fit::Scaled) material.colour *= TriangleFit::kMaxGain;
    if (colour == Fit::Constant) material.colourTexture = {};
    if (alpha == Fit::Constant) material.alphaTexture = {};
    material.alphaGain *= alphaGain;
    return material;
}

// Whether the mesh's faces enclose a space and point out of it, near enough for rays to measure their way through.
// A single pane or a water surface does not, and is as thick as its material says.
// By the divergence theorem, a closed surface's area vectors cancel, and its signed tetrahedra add up to its volume.
bool enclosesVolume(const Mesh& mesh) {
    constexpr double kMaxOpening = 0.1;  // As a fraction of the whole area.
    dvec3 opening(0);
    double area = 0, volume = 0;
    for (size_t t = 0; t < mesh.triangleCount(); ++t) {
        const Triangle3 corners = mesh.triangle(t);
        const dvec3 face = areaVector(corners);
        opening += face;
        area += glm::length(face);
        volume += glm::dot(face, dvec3(corners[0]) - dvec3(mesh.positions[mesh.indices[0]])) / 3;
    }
    return glm::length(opening) <= kMaxOpening * area && volume > 1e-6 * area * std::sqrt(area);
}

}  // namespace

bool isOpaque(const Material& material) { return material.alphaMode == AlphaMode::Opaque && !material.transmits(); }

void MaterialPacker::pack(const GatheredInstance& caster, uint32_t first) {
    const Mesh& mesh = *caster.mesh;
    const kernel::PackedMaterial material = describe(caster, first);
    const uint32_t asIs = indexOf(material);
    const auto colourFits = textures_.fits(caster, TextureRole::Colour),
               alphaFits = textures_.fits(caster, TextureRole::Alpha);
    parallelFor(mesh.triangleCount(), 4096, [&](size_t t) {
        kernel::PackedTriangle& triangle = tables_.triangles[first + t];
        std::ranges::copy(textureUvs(mesh, caster.material->baseColourTexture, t), triangle.uv);
        triangle.material = asIs;
        if (mesh.colours.empty() && colourFits.empty()) return;
        const vec4 tint(vertexTintOf(fitAt(colourFits, t)), 1);
        for (size_t k = 0; k < 3; ++k) {
            triangle.colours[k] =
                packVertexColour(mesh.colours.empty() ? tint : tint * mesh.colours[mesh.indices[3 * t + k]]);
        }
    });

    std::map<std::tuple<Fit, Fit, float>, uint32_t> variants;
    for (size_t t = 0; t < std::max(colourFits.size(), alphaFits.size()); ++t) {
        const TriangleFit colour = fitAt(colourFits, t), alpha = fitAt(alphaFits, t);
        const auto [variant, added] = variants.try_emplace({colour.kind, alpha.kind, alphaGainOf(alpha)});
        if (added) variant->second = indexOf(fitted(material, colour.kind, alpha.kind, alphaGainOf(alpha)));
        tables_.triangles[first + t].material = variant->second;
    }
}

kernel::PackedMapping packMapping(const Mesh& mesh, const TextureUse& use, std::span<const TriangleFit> fits,
                                  size_t triangle) {
    const Triangle2 uvs = textureUvs(mesh, use, triangle);
    const TriangleFit fit = fitAt(fits, triangle);
    const bool constant = fit.kind == Fit::Constant;
    return {{uvs[0], uvs[1], uvs[2]}, constant ? vec3(0) : fit.value, constant ? fit.value : vec3(0)};
}

kernel::PackedMaterial MaterialPacker::describe(const GatheredInstance& caster, uint32_t first) {
    const Material& material = *caster.material;
    const bool unmapped = material.baseColourTexture.texture && !isMapped(caster, TextureRole::Colour);
    kernel::PackedMaterial packed{};
    packed.colour = unmapped ? caster.attributes.albedo : vec3(material.baseColour);
    packed.specularAlbedo = specularAlbedoOf(material);
    packed.alpha = material.baseColour.a;
    packed.alphaGain = 1;
    packed.alphaCutoff = material.alphaCutoff;
    packed.emissionNits =
        isMapped(caster, TextureRole::Emission) ? material.emissionNits : caster.attributes.emissionNits;
    packed.flags = flagsOf(material, *caster.mesh);
    packed.group = groupNumber(groups_, material.group);
    packed.colourTexture = texture(caster, TextureRole::Colour);
    packed.alphaTexture = texture(caster, TextureRole::Alpha);
    packed.emissionTexture = texture(caster, TextureRole::Emission);
    if (packed.alphaTexture.width > 0 && textures_.get(material, TextureRole::Alpha).isCoverage)
        packed.flags |= kernel::kMaterialCoverage;
    if (material.transmits() || material.transmitsDiffusely()) describeTransmission(caster, first, packed);
    return packed;
}

void MaterialPacker::describeTransmission(const Caster& caster, uint32_t first, kernel::PackedMaterial& packed) {
    const Material& material = *caster.material;
    const Mesh& mesh = *caster.mesh;
    const auto map = [&](TextureRole role, vec3 factor) {
        kernel::PackedMap result{factor, texture(caster, role)};
        const TextureUse* use = textureFor(material, role);
        if (use && !isMapped(caster, role)) result.factor *= textures_.get(material, role).mean;
        if (result.texture.width == 0) return result;
        const auto [entry, added] =
            firstMappings_.try_emplace({&mesh, &material, role}, uint32_t(tables_.mappings.size()));
        const auto fits = textures_.fits(caster, role);
        for (size_t t = 0; added && t < mesh.triangleCount(); ++t)
            tables_.mappings.push_back(packMapping(mesh, *use, fits, t));
        result.mappingOffset = entry->second - first;
        return result;
    };
    packed.flags |= kernel::kMaterialTransmissive;
    tables_.constants.hasTransmission = 1;
    packed.transmission = map(TextureRole::Transmission, vec3(material.transmission));
    packed.metallic = map(TextureRole::Metallic, vec3(material.metallic));
    packed.diffuseTransmission = map(TextureRole::DiffuseTransmission, vec3(material.diffuseTransmission));
    packed.diffuseColour = map(TextureRole::DiffuseColour, material.diffuseTransmissionColour);

    packed.sheetTransmittance = vec3(1);
    if (!(material.thickness > 0 && largest(material.absorptionPerMetre) > 0)) return;
    const auto [encloses, added] = enclosing_.try_emplace(&mesh);
    if (added) encloses->second = enclosesVolume(mesh);
    if (encloses->second) {
        packed.absorptionPerMetre = material.absorptionPerMetre;
    } else {
        const auto scale = float(std::cbrt(std::abs(glm::determinant(dmat3(caster.worldFromMesh)))));
        packed.sheetTransmittance = glm::exp(-material.absorptionPerMetre * (material.thickness * scale));
    }
}

kernel::PackedTexture MaterialPacker::texture(const Caster& caster, TextureRole role) {
    if (!isMapped(caster, role)) return {};
    const ReducedTexture& reduced = textures_.get(*caster.material, role);
    const Image<uint32_t>& colours = reduced.colours;
    const Image<uint8_t>& shares = reduced.shares;
    const auto [entry, added] = firstTexels_.try_emplace(
        &reduced, uint32_t(colours.empty() ? 4 * tables_.scalarTexels.size() : tables_.colourTexels.size()));
    if (added) tables_.colourTexels.insert(tables_.colourTexels.end(), colours.pixels.begin(), colours.pixels.end());
    if (added && !shares.empty()) {
        tables_.scalarTexels.resize(tables_.scalarTexels.size() + roundUp(shares.pixels.size(), 4) / 4);
        std::memcpy(&tables_.scalarTexels[entry->second / 4], shares.pixels.data(), shares.pixels.size());
    }
    const TextureUse& use = *textureFor(*caster.material, role);
    return {entry->second, uint32_t(colours.width + shares.width), uint32_t(colours.height + shares.height),
            packWrap(use.wrapU), packWrap(use.wrapV)};
}

uint32_t MaterialPacker::indexOf(const kernel::PackedMaterial& material) {
    MaterialBits bits;
    std::memcpy(bits.data(), &material, sizeof material);
    const auto [entry, added] = materials_.try_emplace(bits, uint32_t(tables_.materials.size()));
    if (added) tables_.materials.push_back(material);
    return entry->second;
}

}  // namespace kiln
