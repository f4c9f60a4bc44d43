#include "kiln/io/compress/geometry_compression.hpp"

#include <meshoptimizer.h>

#include <mutex>

#include "kiln/core/parallel.hpp"
#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/gltf/grids.hpp"
#include "kiln/io/scene/gpu_instancing.hpp"

namespace kiln {
namespace {

// Accessors that are alike in all of this share a view, which saves JSON and compresses better.
struct ViewKind {
    ViewTarget target;
    std::string use;
    size_t stride = 0;
    std::string filter;

    auto operator<=>(const ViewKind&) const = default;
};

std::map<uint32_t, ViewKind> findUses(const Field& root) {
    std::map<uint32_t, ViewKind> uses;
    const auto add = [&](const Field& index, ViewTarget target, const std::string& use) {
        if (index) uses.try_emplace(index.indexInto(root["accessors"]), ViewKind{target, use});
    };
    const auto addAll = [&](const Field& attributes, ViewTarget target, const char* prefix) {
        for (const std::string& name : attributes.keys()) add(attributes[name], target, prefix + name);
    };
    std::vector<uint64_t> keptInOrder;
    for (const Field& mesh : root["meshes"].items()) {
        for (const Field& primitive : mesh["primitives"].items()) {
            addAll(primitive["attributes"], ViewTarget::Vertices, "");
            for (const Field& target : primitive["targets"].items()) addAll(target, ViewTarget::Vertices, "morph ");
            // The codec turns a triangle's corners.
            if (mayReorder(mesh, primitive)) add(primitive["indices"], ViewTarget::Indices, "");
            if (!mayReorder(mesh, primitive)) keptInOrder.push_back(primitive["indices"].whole(kNone));
        }
    }
    for (const uint64_t index : keptInOrder) uses.erase(uint32_t(index));
    for (const Field& node : root["nodes"].items())
        addAll(node.extension(kGpuInstancing)["attributes"], ViewTarget::None, "");
    for (const Field& skin : root["skins"].items()) add(skin["inverseBindMatrices"], ViewTarget::None, "skin");
    for (const Field& animation : root["animations"].items()) {
        for (const Field& sampler : animation["samplers"].items()) {
            for (const char* side : {"input", "output"}) add(sampler[side], ViewTarget::None, side);
        }
    }
    return uses;
}

// The EXPONENTIAL filter's words, with one exponent for each component. Nothing if that would change a value.
std::optional<Bytes> withSharedExponents(std::span<const float> values, size_t width) {
    constexpr int kMantissaBits = 24, kLargestExponent = 100;
    std::vector<int> exponents(width, kLargestExponent);
    for (size_t i = 0; i < values.size(); ++i) {
        if (!std::isfinite(values[i])) return std::nullopt;
        if (values[i] == 0) continue;
        const int unit = std::ilogb(values[i]) + 1 - kMantissaBits;
        const int lowestBit = unit + std::countr_zero(uint32_t(std::abs(std::ldexp(values[i], -unit))));
        exponents[i % width] = std::min(exponents[i % width], lowestBit);
    }
    std::vector<uint32_t> words(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
        const double mantissa = std::ldexp(double(values[i]), -exponents[i % width]);
        if (std::abs(mantissa) >= 1 << (kMantissaBits - 1) || exponents[i % width] < -kLargestExponent)
            return std::nullopt;
        words[i] = (uint32_t(int(mantissa)) & 0xffffff) | uint32_t(exponents[i % width]) << kMantissaBits;
    }
    return copyBytes(words);
}

Bytes asOctahedral(GltfDocument& document, const Accessor& values, Json& accessor) {
    constexpr size_t kStride = 8;
    const std::vector<vec4> directions = values.vectors<4>(3);
    Bytes bytes(kStride * directions.size());
    meshopt_encodeFilterOct(bytes.data(), directions.size(), kStride, accessor[kOctahedralGrid].get<int>(),
                            &directions[0].x);
    accessor.update({{"componentType", ComponentType::Int16}, {"normalized", true}});
    for (const char* bound : {"min", "max"}) accessor.erase(bound);
    document.requireExtension("KHR_mesh_quantization");
    return bytes;
}

// Completes `kind`, and returns the elements as its filter takes them. Empty if the codec cannot hold them.
Bytes filterElements(GltfDocument& document, uint32_t index, ViewKind& kind) {
    const Accessor values(document, Field(Json(index)));
    const size_t size = values.type().bytes();
    kind.stride = kind.target == ViewTarget::Vertices ? roundUp(size, 4) : size;
    if (values.count() == 0) return {};
    if (kind.target == ViewTarget::Indices)
        return (size == 2 || size == 4) && values.count() % 3 == 0 ? values.bytes() : Bytes();
    if (kind.stride % 4 != 0) return {};
    if (Json& accessor = document.json["accessors"][index]; accessor.contains(kOctahedralGrid)) {
        std::tie(kind.stride, kind.filter) = std::pair(8, "OCTAHEDRAL");
        return asOctahedral(document, values, accessor);
    }
    if (values.type().component == ComponentType::Float) {
        std::optional<Bytes> words = withSharedExponents(values.floats(), values.type().width);
        if (words) kind.filter = "EXPONENTIAL";
        return words ? std::move(*words) : Bytes(values.bytes());
    }
    Bytes padded(values.count() * kind.stride);
    for (size_t i = 0; i < values.count(); ++i) std::memcpy(&padded[i * kind.stride], &values.bytes()[i * size], size);
    return padded;
}

Bytes encodeStream(ByteSpan elements, const ViewKind& kind) {
    const size_t count = elements.size() / kind.stride;
    Bytes packed;
    if (kind.target == ViewTarget::Indices) {
        std::vector<uint32_t> indices(count);
        for (size_t i = 0; i < count; ++i) std::memcpy(&indices[i], &elements[i * kind.stride], kind.stride);
        packed.resize(meshopt_encodeIndexBufferBound(count, size_t(std::ranges::max(indices)) + 1));
        packed.resize(meshopt_encodeIndexBuffer(packed.data(), packed.size(), indices.data(), count));
    } else {
        packed.resize(meshopt_encodeVertexBufferBound(count, kind.stride));
        packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), elements.data(), count, kind.stride));
    }
    return packed;
}

}  // namespace

void encodeMeshoptViews(GltfDocument& document, const char* extension) {
    // The versions that EXT_meshopt_compression allows. The library's defaults have changed between its releases.
    static std::once_flag versionsAreSet;
    std::call_once(versionsAreSet, [] {
        meshopt_encodeVertexVersion(0);
        meshopt_encodeIndexVersion(1);
    });
    struct View {
        ViewKind kind;
        uint32_t index;
        Bytes elements;
    };
    std::vector<View> views;
    for (auto [index, kind] : findUses(document.root())) {
        if (const Field given = document.root()["accessors"].at(index); !given["bufferView"] || given["sparse"])
            continue;
        const Bytes elements = filterElements(document, index, kind);
        if (elements.empty()) continue;
        auto view = std::ranges::find(views, kind, &View::kind);
        if (view == views.end()) view = views.insert(view, {kind, document.addView(Bytes())});
        document.json["accessors"][index].update({{"bufferView", view->index}, {"byteOffset", view->elements.size()}});
        append(view->elements, elements);
    }
    parallelFor(views.size(), 1,
                [&](size_t v) { document.views[views[v].index] = encodeStream(views[v].elements, views[v].kind); });
    for (const auto& [kind, index, elements] : views) {
        Json& view = document.json["bufferViews"][index];
        if (kind.target != ViewTarget::None) view["target"] = kind.target;
        if (kind.target == ViewTarget::Vertices) view["byteStride"] = kind.stride;
        Json& own =
            view["extensions"][extension] = {{"mode", kind.target == ViewTarget::Indices ? "TRIANGLES" : "ATTRIBUTES"},
                                             {"count", elements.size() / kind.stride},
                                             {"byteStride", kind.stride}};
        if (!kind.filter.empty()) own["filter"] = kind.filter;
    }
    if (!views.empty()) document.requireExtension(extension);
}

}  // namespace kiln
