#include "kiln/io/gltf/compression.hpp"

#include <draco/attributes/attribute_octahedron_transform.h>
#include <draco/attributes/attribute_quantization_transform.h>
#include <draco/compression/decode.h>
#include <meshoptimizer.h>

#include "kiln/core/file.hpp"
#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/gltf/grids.hpp"

namespace kiln {
namespace {

// meshoptimizer asserts on sizes that its formats do not allow, so they are checked here first.
void applyFilter(const Field& extension, Bytes& bytes, size_t count, size_t stride) {
    const std::string filter = extension["filter"].text("NONE");
    if (filter == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
        meshopt_decodeFilterOct(bytes.data(), count, stride);
    } else if (filter == "QUATERNION" && stride == 8) {
        meshopt_decodeFilterQuat(bytes.data(), count, stride);
    } else if (filter == "EXPONENTIAL" && stride % 4 == 0) {
        meshopt_decodeFilterExp(bytes.data(), count, stride);
    } else if (filter == "COLOR" && (stride == 4 || stride == 8)) {
        decodeMeshoptColours(bytes, stride);
    } else if (filter != "NONE") {
        extension.reject("there is no filter '{}' for a stride of {}", filter, stride);
    }
}

template <class T>
Bytes convertAttribute(const draco::Mesh& mesh, const draco::PointAttribute& attribute, uint32_t width) {
    Bytes bytes;
    std::array<T, 16> value{};
    for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
        attribute.ConvertValue<T>(attribute.mapped_index(point), std::int8_t(width), value.data());
        append(bytes, bytesOf(std::span(value).first(width)));
    }
    return bytes;
}

Bytes unpackAttribute(const draco::Mesh& mesh, const draco::PointAttribute& attribute, const ElementType& type) {
    switch (type.component) {
        case ComponentType::Int8: return convertAttribute<std::int8_t>(mesh, attribute, type.width);
        case ComponentType::Uint8: return convertAttribute<uint8_t>(mesh, attribute, type.width);
        case ComponentType::Int16: return convertAttribute<std::int16_t>(mesh, attribute, type.width);
        case ComponentType::Uint16: return convertAttribute<uint16_t>(mesh, attribute, type.width);
        case ComponentType::Uint32: return convertAttribute<uint32_t>(mesh, attribute, type.width);
        case ComponentType::Float: break;
    }
    return convertAttribute<float>(mesh, attribute, type.width);
}

// With `asQuantised`, attributes stay whole numbers, and say how they were made so.
std::unique_ptr<draco::Mesh> decodeDracoMesh(const GltfDocument& document, const Field& extension, bool asQuantised) {
    const ByteSpan packed = document.view(extension["bufferView"]);
    draco::DecoderBuffer buffer;
    buffer.Init(textOf(packed).data(), packed.size());
    draco::Decoder decoder;
    for (int type = 0; asQuantised && type < draco::GeometryAttribute::NAMED_ATTRIBUTES_COUNT; ++type)
        decoder.SetSkipAttributeTransform(draco::GeometryAttribute::Type(type));
    auto decoded = decoder.DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) extension.reject("bad Draco data: {}", decoded.status().error_msg());
    return std::move(decoded).value();
}

Json dracoGridOf(const draco::PointAttribute& quantised) {
    if (draco::AttributeQuantizationTransform grid; grid.InitFromAttribute(quantised))
        return {{"bits", grid.quantization_bits()}, {"origin", grid.min_values()}, {"range", grid.range()}};
    if (draco::AttributeOctahedronTransform grid; grid.InitFromAttribute(quantised))
        return {{"bits", grid.quantization_bits()}};
    return Json::object();
}

// Returns the primitive's new members. Adding accessors does not move the meshes, so `primitive` stays valid.
Json decodeDraco(GltfDocument& document, const Field& primitive) {
    const Field extension = primitive.extension(kDraco);
    const std::unique_ptr<draco::Mesh> decoded = decodeDracoMesh(document, extension, false),
                                       quantised = decodeDracoMesh(document, extension, true);
    const draco::Mesh& mesh = *decoded;
    if (mesh.num_faces() == 0) extension.reject("the Draco data has no triangles");

    Json attributes = primitive["attributes"].json();
    for (const std::string& name : extension["attributes"].keys()) {
        const Field id = extension["attributes"][name];
        const draco::PointAttribute* attribute = mesh.GetAttributeByUniqueId(uint32_t(id.whole()));
        if (!attribute) id.reject("the Draco data has no attribute {}", id.whole());
        for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
            if (attribute->mapped_index(point).value() >= attribute->size())
                id.reject("the Draco data has no value for vertex {}", point.value());
        }
        const Field given = document.accessor(primitive["attributes"][name]);
        Bytes elements = unpackAttribute(mesh, *attribute, ElementType::of(given));
        Json accessor = given.json();
        accessor[kDracoGrid] =
            dracoGridOf(*quantised->attribute(mesh.GetAttributeIdByUniqueId(attribute->unique_id())));
        attributes[name] = addAccessor(document, std::move(accessor), std::move(elements), ViewTarget::Vertices);
    }
    std::vector<uint32_t> indices;
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
        for (const draco::PointIndex& point : mesh.face(face)) indices.push_back(point.value());
    }
    return {{"attributes", std::move(attributes)}, {"indices", addIndexAccessor(document, indices)}, {"mode", 4}};
}

}  // namespace

Field meshoptOf(const Field& object) {
    return object.extension(object.extension(kKhrMeshopt) ? kKhrMeshopt : kExtMeshopt);
}

void checkMeshoptTotal(const Field& root) {
    double bytes = 0;
    for (const Field& view : root["bufferViews"].items()) {
        const Field packed = meshoptOf(view);
        if (packed) bytes += double(packed["count"].whole()) * double(packed["byteStride"].whole());
        if (bytes > kMaxFileBytes) packed["count"].reject("decompressed, the file would pass the limit of 4 GiB");
    }
}

Bytes decodeMeshopt(const Field& extension, ByteSpan packed) {
    const uint64_t count = extension["count"].whole(), stride = extension["byteStride"].whole();
    const std::string mode = extension["mode"].text();
    const bool ofIndices = stride == 2 || stride == 4;
    int (*decode)(void*, size_t, size_t, const unsigned char*, size_t) = nullptr;
    if (mode == "ATTRIBUTES" && stride > 0 && stride % 4 == 0 && stride <= 256) decode = meshopt_decodeVertexBuffer;
    if (mode == "TRIANGLES" && ofIndices && count % 3 == 0) decode = meshopt_decodeIndexBuffer;
    if (mode == "INDICES" && ofIndices) decode = meshopt_decodeIndexSequence;
    if (!decode) extension.reject("there is no mode '{}' for {} elements of {} bytes", mode, count, stride);
    const bool version1 = mode == "ATTRIBUTES" && isMeshoptV1(packed);
    // At best, two bits of a header stand for 16 bytes, or in version 1 for 256.
    const uint64_t bestRatio = version1 ? 1024 : 64;
    if (count * stride > bestRatio * packed.size())
        extension["count"].reject("{} bytes of meshopt data cannot hold {} elements", packed.size(), count);
    Bytes bytes(count * stride);
    const bool decoded = version1 ? decodeMeshoptV1(packed, stride, bytes)
                                  : decode(bytes.data(), count, stride, packed.data(), packed.size()) == 0;
    if (!decoded) extension.reject("bad meshopt data");
    applyFilter(extension, bytes, count, stride);
    return bytes;
}

void dropMeshopt(GltfDocument& document) {
    for (const char* name : {kKhrMeshopt, kExtMeshopt}) {
        for (const char* kind : {"buffers", "bufferViews"}) {
            for (Json& object : itemsOf(document.json, kind)) takeExtension(object, name);
        }
        document.undeclareExtension(name);
    }
}

bool decodeDracoPrimitives(GltfDocument& document) {
    bool any = false;
    for (size_t m = 0; m < document.root()["meshes"].size(); ++m) {
        const Field primitives = document.root()["meshes"].at(m)["primitives"];
        for (size_t p = 0; p < primitives.size(); ++p) {
            if (!primitives.at(p).extension(kDraco)) continue;
            const Json members = decodeDraco(document, primitives.at(p));
            Json& primitive = document.json["meshes"][m]["primitives"][p];
            primitive.update(members);
            takeExtension(primitive, kDraco);
            any = true;
        }
    }
    document.undeclareExtension(kDraco);
    return any;
}

}  // namespace kiln
