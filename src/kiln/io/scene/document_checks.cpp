#include "kiln/io/scene/document_loader.hpp"

#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/image/image_codecs.hpp"
#include "kiln/io/scene/gpu_instancing.hpp"
#include "kiln/io/scene/light_reader.hpp"
#include "kiln/io/scene/material_reader.hpp"
#include "kiln/io/scene/mesh_reader.hpp"
#include "kiln/io/scene/topology.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {
namespace {

void checkIfGiven(const Field& index, const Field& array) {
    if (index) index.indexInto(array);
}

void checkItems(const Field& indices, const Field& array) {
    for (const Field& index : indices.items()) index.indexInto(array);
}

void checkMembers(const Field& indices, const Field& array) {
    for (const std::string& name : indices.keys()) indices[name].indexInto(array);
}

void checkNode(const Field& node, const Field& root) {
    checkIfGiven(node["mesh"], root["meshes"]);
    checkIfGiven(node["camera"], root["cameras"]);
    checkIfGiven(node["skin"], root["skins"]);
    checkItems(node["children"], root["nodes"]);
    checkMembers(node.extension(kGpuInstancing)["attributes"], root["accessors"]);
    for (const char* kind : kLightExtensions)
        checkIfGiven(node.extension(kind)["light"], root.extension(kind)["lights"]);
}

void checkPrimitive(const Field& primitive, const Field& root) {
    checkMembers(primitive["attributes"], root["accessors"]);
    checkIfGiven(primitive["indices"], root["accessors"]);
    for (const Field& target : primitive["targets"].items()) checkMembers(target, root["accessors"]);
    materialsOf(root, primitive);
}

// Covers extensions too, since they all name their textures "...Texture".
void checkTextureUses(const Field& object, const Field& root) {
    for (const std::string& key : object.keys()) {
        const Field member = object[key];
        if (!member.isObject() || key == "extras") continue;
        if (key.ends_with("Texture") || key == kMozLightmap) checkIfGiven(member["index"], root["textures"]);
        checkTextureUses(member, root);
    }
}

void checkTexture(const Field& texture, const Field& root) {
    checkIfGiven(texture["sampler"], root["samplers"]);
    checkIfGiven(texture["source"], root["images"]);
    for (const std::string& name : texture["extensions"].keys()) {
        if (texture.extension(name).isObject()) checkIfGiven(texture.extension(name)["source"], root["images"]);
    }
}

void checkAnimation(const Field& animation, const Field& root) {
    for (const Field& sampler : animation["samplers"].items()) {
        for (const char* end : {"input", "output"}) checkIfGiven(sampler[end], root["accessors"]);
    }
    for (const Field& channel : animation["channels"].items()) {
        checkIfGiven(channel["sampler"], animation["samplers"]);
        checkIfGiven(channel["target"]["node"], root["nodes"]);
    }
}

// `largest` caches each index accessor's maximum, since many primitives may share one.
void checkVertexIndices(const GltfDocument& document, const Field& mesh, std::map<uint64_t, uint32_t>& largest) {
    for (const Field& primitive : mesh["primitives"].items()) {
        const Field indices = primitive["indices"], positions = primitive["attributes"]["POSITION"];
        if (!indices || !positions) continue;
        const auto [entry, added] = largest.try_emplace(indices.whole(), 0);
        if (added) {
            for (const uint32_t index : Accessor(document, indices).indices())
                entry->second = std::max(entry->second, index);
        }
        const uint64_t count = document.accessor(positions)["count"].whole();
        if (entry->second >= std::max<uint64_t>(count, 1))
            refuse("mesh '{}': index {} but only {} vertices", mesh.name(), entry->second, count);
    }
}

}  // namespace

void checkReferences(const Field& root) {
    checkIfGiven(root["scene"], root["scenes"]);
    for (const Field& scene : root["scenes"].items()) checkItems(scene["nodes"], root["nodes"]);
    for (const Field& node : root["nodes"].items()) checkNode(node, root);
    for (const Field& mesh : root["meshes"].items()) {
        for (const Field& primitive : mesh["primitives"].items()) checkPrimitive(primitive, root);
    }
    for (const Field& material : root["materials"].items()) checkTextureUses(material, root);
    for (const Field& texture : root["textures"].items()) checkTexture(texture, root);
    for (const Field& animation : root["animations"].items()) checkAnimation(animation, root);
    for (const Field& skin : root["skins"].items()) {
        checkItems(skin["joints"], root["nodes"]);
        checkIfGiven(skin["skeleton"], root["nodes"]);
        checkIfGiven(skin["inverseBindMatrices"], root["accessors"]);
    }
}

void checkTriangleLimit(const GltfDocument& document) {
    const Field root = document.root();
    std::vector<double> ofMesh;
    for (const Field& mesh : root["meshes"].items()) {
        double& count = ofMesh.emplace_back(0);
        for (const Field& primitive : mesh["primitives"].items()) count += double(countTriangles(document, primitive));
    }
    double triangles = 0;
    for (const PlacedNode& placed : placeNodes(document)) {
        const Field node = root["nodes"].at(placed.index);
        if (node["mesh"]) triangles += ofMesh[node["mesh"].whole()] * double(countGpuInstances(document, node));
    }
    if (triangles > kMaxPlacedTriangles)
        refuse("the scene places {:.0f} triangles, and the limit is {}", triangles, kMaxPlacedTriangles);
}

void checkImageSizes(const GltfDocument& document) {
    for (const Field& image : document.root()["images"].items()) {
        const glm::uvec2 size = imageSizeOf(document.view(image["bufferView"]));
        if (std::max(size.x, size.y) > kMaxImageSide)
            refuse("image '{}' is {}x{}, and the limit is {} pixels a side", image.name(), size.x, size.y,
                   kMaxImageSide);
    }
}

void checkAccessors(const GltfDocument& document) {
    for (const Field& accessor : document.root()["accessors"].items()) Accessor::check(document, accessor);
    std::map<uint64_t, uint32_t> largestIndices;
    for (const Field& mesh : document.root()["meshes"].items()) {
        checkVertexIndices(document, mesh, largestIndices);
        // Only the writer reads these, but an error must come now and not after a long bake.
        readManifold(document, mesh);
        for (const Field& primitive : mesh["primitives"].items()) {
            checkEdges(document, primitive);
            if (primitive["extensions"]) firstFreeUvSet(document.root(), {&primitive, 1});
        }
    }
}

}  // namespace kiln
