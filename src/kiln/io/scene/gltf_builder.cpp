#include "kiln/io/scene/gltf_builder.hpp"

#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/gltf/container_writer.hpp"
#include "kiln/io/image/image_codecs.hpp"
#include "kiln/io/scene/light_reader.hpp"
#include "kiln/io/scene/mesh_reader.hpp"

namespace kiln {

GltfBuilder::GltfBuilder() {
    json() = {{"asset", {{"version", "2.0"}}}, {"scene", 0}};
    document_.add("scenes", Json::object());
}

uint32_t GltfBuilder::material(vec3 albedo, const Json& more) {
    Json matte{
        {"pbrMetallicRoughness", {{"baseColorFactor", {albedo.r, albedo.g, albedo.b, 1}}, {"metallicFactor", 0}}}};
    matte.merge_patch(more);
    for (const std::string& name : Field(more)["extensions"].keys()) document_.declareExtension(name.c_str());
    return document_.add("materials", std::move(matte));
}

uint32_t GltfBuilder::texture(const Image<Rgba8>& image) {
    const uint32_t source = document_.add(
        "images", {{"bufferView", document_.addView(encodeUntaggedPng(image))}, {"mimeType", "image/png"}});
    return document_.add("textures", {{"source", source}});
}

uint32_t GltfBuilder::accessor(ByteSpan floats, const char* type) {
    const Json bounded{{"type", type}, {"componentType", ComponentType::Float}, {"min", nullptr}};
    return addAccessor(document_, bounded, copyBytes(floats), ViewTarget::None);
}

uint32_t GltfBuilder::mesh(const Mesh& shape, std::optional<uint32_t> material) {
    Json attributes{{"POSITION", accessor(bytesOf(shape.positions), "VEC3")}};
    if (!shape.normals.empty()) attributes["NORMAL"] = accessor(bytesOf(shape.normals), "VEC3");
    if (!shape.tangents.empty()) attributes["TANGENT"] = accessor(bytesOf(shape.tangents), "VEC4");
    if (!shape.colours.empty()) attributes["COLOR_0"] = accessor(bytesOf(shape.colours), "VEC4");
    for (uint32_t set = 0; shape.hasUvSet(set); ++set)
        attributes[uvSetName(set)] = accessor(bytesOf(shape.uvSets[set]), "VEC2");
    Json primitive{{"attributes", std::move(attributes)}, {"indices", addIndexAccessor(document_, shape.indices)}};
    if (material) primitive["material"] = *material;
    return document_.add("meshes", {{"name", shape.name}, {"primitives", Json::array({std::move(primitive)})}});
}

uint32_t GltfBuilder::node(Json fields) {
    const uint32_t index = document_.add("nodes", std::move(fields));
    // A file with no scene shows all its nodes.
    if (document_.root()["scenes"].size() > 0)
        json()["scenes"][document_.root()["scene"].whole(0)]["nodes"].push_back(index);
    return index;
}

uint32_t GltfBuilder::put(const Mesh& shape, std::optional<uint32_t> material, Json fields) {
    fields["mesh"] = mesh(shape, material);
    return node(std::move(fields));
}

uint32_t GltfBuilder::light(Json definition, dvec3 position, Json fields) {
    const std::string type = definition.value("type", "");
    const char* kind = type == "rect" || type == "disk" ? kAreaLights : kPunctualLights;
    document_.declareExtension(kind);
    Json& lights = json()["extensions"][kind]["lights"];
    fields["extensions"][kind]["light"] = lights.size();
    lights.push_back(std::move(definition));
    fields["translation"] = {position.x, position.y, position.z};
    if (!fields.contains("rotation")) fields["rotation"] = {-std::sqrt(0.5), 0, 0, std::sqrt(0.5)};
    return node(std::move(fields));
}

void GltfBuilder::save(const std::filesystem::path& path) const { writeDocument(document_, path); }

}  // namespace kiln
