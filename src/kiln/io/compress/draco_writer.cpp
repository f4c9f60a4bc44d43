#include "kiln/io/compress/geometry_compression.hpp"

#include <draco/compression/expert_encode.h>

#include "kiln/core/parallel.hpp"
#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/gltf/compression.hpp"
#include "kiln/io/gltf/grids.hpp"

namespace kiln {
namespace {

draco::DataType dataTypeOf(ComponentType type) {
    switch (type) {
        case ComponentType::Int8: return draco::DT_INT8;
        case ComponentType::Uint8: return draco::DT_UINT8;
        case ComponentType::Int16: return draco::DT_INT16;
        case ComponentType::Uint16: return draco::DT_UINT16;
        case ComponentType::Uint32: return draco::DT_UINT32;
        case ComponentType::Float: break;
    }
    return draco::DT_FLOAT32;
}

// Draco's uniform quantisation: value = origin + k × range / (2^bits - 1). No bits means no quantisation.
struct DracoGrid {
    int bits = 0;
    std::vector<float> origin;  // Empty for octahedral normals.
    float range = 0;

    double step() const { return range / (std::exp2(bits) - 1); }

    bool holds(std::span<const float> values) const {
        for (size_t i = 0; i < values.size(); ++i) {
            const double steps = (values[i] - double(origin[i % origin.size()])) / step();
            if (std::abs(steps - std::round(steps)) > 0.05 + 2e-7 * (std::abs(values[i]) + range) / step())
                return false;
        }
        return true;
    }
};

// Vertices that a bake added lie between the steps, so they get a finer grid that still holds every old point.
DracoGrid gridFor(const Field& accessor, const Accessor& values) {
    constexpr int kFinerBits = 2, kMostBits = 20;
    if (values.type().component != ComponentType::Float) return {};
    if (const Field texels = accessor[kTexelGrid]) {
        const uint32_t steps = stepsForTexels(texels, false);
        const int bits = int(std::bit_width(steps));
        return {bits, {0, 0}, float((std::exp2(bits) - 1) / steps)};
    }
    const Field given = accessor[kDracoGrid];
    DracoGrid grid{int(given["bits"].whole(0)), {}, float(given["range"].number(0))};
    for (const Field& each : given["origin"].items()) grid.origin.push_back(float(each.number()));
    if (grid.origin.empty()) return values.type().width == 3 ? grid : DracoGrid();
    if (grid.origin.size() != values.type().width || !(grid.range > 0)) return {};
    if (grid.bits + kFinerBits > kMostBits || grid.holds(values.floats())) return grid;
    const double step = grid.step() / (1 << kFinerBits);
    grid.bits += kFinerBits;
    grid.range = float(step * (std::exp2(grid.bits) - 1));
    return grid;
}

draco::GeometryAttribute::Type attributeTypeOf(std::string_view name, const DracoGrid& grid) {
    using Attribute = draco::GeometryAttribute;
    if (name == "POSITION") return Attribute::POSITION;
    if (grid.bits > 0 && grid.origin.empty()) return Attribute::NORMAL;
    return name.starts_with("TEXCOORD_") ? Attribute::TEX_COORD
           : name.starts_with("COLOR_")  ? Attribute::COLOR
                                         : Attribute::GENERIC;
}

struct DracoStream {
    Json primitive;
    Bytes bytes;  // Empty if Draco cannot hold it, as when no triangle has an area.
    Json ids = Json::object();
    std::vector<uint32_t> vertices;  // Those that are stored.
    size_t points = 0, faces = 0;

    void encode(const GltfDocument& document);
};

// Morph targets stay outside the stream, so with them the vertices must keep their order.
void DracoStream::encode(const GltfDocument& document) {
    const Field source(primitive), attributes = source["attributes"];
    const bool keepsOrder = bool(source["targets"]);
    const size_t count = document.accessor(attributes["POSITION"])["count"].whole();
    std::vector<uint32_t> indices = Accessor(document, source["indices"]).indices(), places(count, kNone);
    if (std::ranges::any_of(indices, [&](uint32_t index) { return index >= count; })) return;
    if (keepsOrder) places = vertices = sequentialIndices(count);
    for (uint32_t& index : indices) {
        if (places[index] == kNone) {
            places[index] = uint32_t(vertices.size());
            vertices.push_back(index);
        }
        index = places[index];
    }

    draco::Mesh mesh;
    mesh.set_num_points(uint32_t(vertices.size()));
    for (size_t c = 0; c + 2 < indices.size(); c += 3)
        mesh.AddFace(
            {draco::PointIndex(indices[c]), draco::PointIndex(indices[c + 1]), draco::PointIndex(indices[c + 2])});
    std::vector<DracoGrid> grids;
    for (const std::string& name : attributes.keys()) {
        const Accessor values(document, attributes[name]);
        const ElementType& type = values.type();
        if (values.count() != count || type.width > 4) return;
        draco::GeometryAttribute shape;
        shape.Init(attributeTypeOf(name, grids.emplace_back(gridFor(document.accessor(attributes[name]), values))),
                   nullptr, uint8_t(type.width), dataTypeOf(type.component), type.normalised, int64_t(type.bytes()), 0);
        draco::PointAttribute& attribute = *mesh.attribute(mesh.AddAttribute(shape, true, uint32_t(vertices.size())));
        const Bytes picked = values.pick(vertices);
        attribute.buffer()->Write(0, picked.data(), picked.size());
        ids[name] = attribute.unique_id();
    }
    if (!keepsOrder && mesh.DeduplicateAttributeValues()) mesh.DeduplicatePointIds();

    // At the slower speed, UVs are predicted from positions, in integers that may overflow.
    for (const int speed : {3, 7}) {
        draco::ExpertEncoder encoder(mesh);
        encoder.SetSpeedOptions(speed, speed);
        encoder.SetTrackEncodedProperties(true);
        encoder.SetEncodingMethod(keepsOrder ? draco::MESH_SEQUENTIAL_ENCODING : draco::MESH_EDGEBREAKER_ENCODING);
        for (int a = 0; const auto& [bits, origin, range] : grids) {
            if (bits > 0) encoder.SetAttributeQuantization(a, bits);
            if (!origin.empty())
                encoder.SetAttributeExplicitQuantization(a, bits, int(origin.size()), origin.data(), range);
            ++a;
        }
        draco::EncoderBuffer buffer;
        if (mesh.num_faces() == 0 || !encoder.EncodeToBuffer(&buffer).ok()) continue;
        bytes = copyBytes(*buffer.buffer());
        std::tie(points, faces) = std::pair(encoder.num_encoded_points(), encoder.num_encoded_faces());
        return;
    }
}

// Returns the primitive's new members.
Json storeStream(GltfDocument& document, DracoStream& stream) {
    const Field given = Field(stream.primitive)["attributes"];
    Json attributes;
    for (const std::string& name : given.keys()) {
        Json accessor = storeElements(document, document.accessor(given[name]).json(),
                                      Accessor(document, given[name]).pick(stream.vertices), ViewTarget::None);
        accessor.erase("bufferView");
        accessor["count"] = stream.points;
        attributes[name] = document.add("accessors", std::move(accessor));
    }
    const ComponentType indexType = stream.points < 65535 ? ComponentType::Uint16 : ComponentType::Uint32;
    const Json indices{{"type", "SCALAR"}, {"componentType", indexType}, {"count", 3 * stream.faces}};
    const Json extension{{"bufferView", document.addView(std::move(stream.bytes))}, {"attributes", stream.ids}};
    return {{"attributes", attributes},
            {"indices", document.add("accessors", indices)},
            {"extensions", {{kDraco, extension}}}};
}

}  // namespace

bool encodeDracoPrimitives(GltfDocument& document) {
    std::vector<DracoStream> streams;
    std::map<Json, size_t> known;
    std::vector<std::pair<Json*, size_t>> uses;
    for (Json& mesh : itemsOf(document.json, "meshes")) {
        for (Json& primitive : itemsOf(mesh, "primitives")) {
            const Field positions = Field(primitive)["attributes"]["POSITION"];
            if (!positions || !document.accessor(positions)[kDracoGrid] || !mayReorder(Field(mesh), Field(primitive)))
                continue;
            const Json key{primitive["attributes"], primitive["indices"], primitive.contains("targets")};
            const auto [entry, added] = known.try_emplace(key, streams.size());
            if (added) streams.push_back({primitive});
            uses.emplace_back(&primitive, entry->second);
        }
    }
    parallelFor(streams.size(), 1, [&](size_t s) { streams[s].encode(document); });
    std::vector<Json> members(streams.size());
    for (size_t s = 0; s < streams.size(); ++s) {
        if (!streams[s].bytes.empty()) members[s] = storeStream(document, streams[s]);
    }
    bool any = false;
    for (const auto& [primitive, stream] : uses) {
        if (members[stream].is_null()) continue;
        primitive->merge_patch(members[stream]);
        any = true;
    }
    if (any) document.requireExtension(kDraco);
    return any;
}

}  // namespace kiln
