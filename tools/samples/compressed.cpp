// Draco and meshopt.
#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include "kiln/io/file.hpp"
#include "samples/glb_parts.hpp"
#include "samples/samples.hpp"
#include "scenegen/shapes.hpp"

namespace kiln::samples {
namespace {

Json positionsOfFloor() {
    return {{"type", "VEC3"}, {"componentType", 5126}, {"count", 4}, {"min", {-1, 0, -1}}, {"max", {1, 0, 1}}};
}

Json indicesOfFloor() { return {{"type", "SCALAR"}, {"componentType", 5123}, {"count", 6}}; }

GltfBuilder outline(const char* extension) {
    GltfBuilder file;
    file.json()["accessors"] = {positionsOfFloor(), indicesOfFloor()};
    firstPrimitive(file) = {{"attributes", {{"POSITION", 0}}}, {"indices", 1}};
    file.node({{"mesh", 0}});
    requireExtension(file, extension);
    return file;
}

void addDraco(Shelf& shelf) {
    const Mesh floor = shapes::floor(1);
    draco::TriangleSoupMeshBuilder soup;
    soup.Start(2);
    const int id = soup.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    for (const uint32_t t : {0, 1}) {
        const Triangle3 corners = floor.triangle(t);
        soup.SetAttributeValuesForFace(id, draco::FaceIndex(t), &corners[0], &corners[1], &corners[2]);
    }
    draco::EncoderBuffer packed;
    if (!draco::Encoder().EncodeMeshToBuffer(*soup.Finalize(), &packed).ok()) refuse("Draco cannot encode the floor");

    GltfBuilder file = outline("KHR_draco_mesh_compression");
    firstPrimitive(file)["extensions"]["KHR_draco_mesh_compression"] = {
        {"bufferView", file.document().addView(Bytes(packed.data(), packed.data() + packed.size()))},
        {"attributes", {{"POSITION", id}}}};
    shelf.add(file, {"draco.glb"});
}

// As gltfpack writes it: the views lie in a second buffer that has no bytes.
void addMeshopt(Shelf& shelf) {
    const Mesh floor = shapes::floor(1);
    std::array<vec3, 4> filtered{};
    meshopt_encodeFilterExp(filtered.data(), 4, sizeof(vec3), 16, &floor.positions[0].x);
    Bytes vertices(meshopt_encodeVertexBufferBound(4, sizeof(vec3))), indices(meshopt_encodeIndexBufferBound(6, 4));
    vertices.resize(meshopt_encodeVertexBuffer(vertices.data(), vertices.size(), filtered.data(), 4, sizeof(vec3)));
    indices.resize(meshopt_encodeIndexBuffer(indices.data(), indices.size(), floor.indices.data(), 6));
    Bytes binary = vertices;
    binary.resize(roundUp(binary.size(), 4));
    const size_t indicesAt = binary.size();
    append(binary, indices);
    binary.resize(roundUp(binary.size(), 4));

    constexpr const char* kName = "EXT_meshopt_compression";
    Json json = outline(kName).json();
    for (const int i : {0, 1}) json["accessors"][i]["bufferView"] = i;
    json["buffers"] = {{{"byteLength", binary.size()}},
                       {{"byteLength", 60}, {"extensions", {{kName, {{"fallback", true}}}}}}};
    json["bufferViews"] = {{{"buffer", 1}, {"byteLength", 48}, {"byteStride", 12}},
                           {{"buffer", 1}, {"byteOffset", 48}, {"byteLength", 12}}};
    json["bufferViews"][0]["extensions"][kName] = {{"buffer", 0},          {"byteLength", vertices.size()},
                                                   {"byteStride", 12},     {"count", 4},
                                                   {"mode", "ATTRIBUTES"}, {"filter", "EXPONENTIAL"}};
    json["bufferViews"][1]["extensions"][kName] = {
        {"buffer", 0}, {"byteOffset", indicesAt}, {"byteLength", indices.size()}, {"byteStride", 2},
        {"count", 6},  {"mode", "TRIANGLES"}};
    writeFile(shelf.folder / "meshopt.glb", GlbParts{json, binary}.join()).value();
    shelf.list({"meshopt.glb"});
}

}  // namespace

void addCompressed(Shelf& shelf) {
    addDraco(shelf);
    addMeshopt(shelf);
}

}  // namespace kiln::samples
