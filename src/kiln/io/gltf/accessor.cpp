#include "kiln/io/gltf/accessor.hpp"

#include <numeric>

#include "kiln/core/file.hpp"

namespace kiln {
namespace {

constexpr uint64_t kAlwaysAllowedZeroElements = 1 << 20;

double rawComponent(ByteSpan bytes, ComponentType type, size_t index) {
    switch (type) {
        case ComponentType::Int8: return readAt<std::int8_t>(bytes, index);
        case ComponentType::Uint8: return readAt<uint8_t>(bytes, index);
        case ComponentType::Int16: return readAt<std::int16_t>(bytes, 2 * index);
        case ComponentType::Uint16: return readAt<uint16_t>(bytes, 2 * index);
        case ComponentType::Uint32: return readAt<uint32_t>(bytes, 4 * index);
        case ComponentType::Float: break;
    }
    return readAt<float>(bytes, 4 * index);
}

double largestValue(ComponentType type) {
    switch (type) {
        case ComponentType::Int8: return 127;
        case ComponentType::Uint8: return 255;
        case ComponentType::Int16: return 32767;
        case ComponentType::Uint16: return 65535;
        default: return 1;
    }
}

ComponentType componentTypeOf(const Field& field) {
    const uint64_t code = field.whole();
    if (code < 5120 || code > 5126 || code == 5124) field.reject("{} is not a component type", code);
    return ComponentType(code);
}

bool isUnsigned(ComponentType type) {
    return type == ComponentType::Uint8 || type == ComponentType::Uint16 || type == ComponentType::Uint32;
}

struct Strided {
    ByteSpan bytes;
    size_t stride;
};

// `range` has a "bufferView" and a "byteOffset".
Strided locate(const GltfDocument& document, const Field& range, uint64_t count, size_t elementBytes) {
    const ByteSpan view = document.view(range["bufferView"]);
    const Field strideField = range["bufferView"].follow(document.root()["bufferViews"])["byteStride"];
    const uint64_t offset = range["byteOffset"].whole(0), given = strideField.whole(0);
    if (given > 252 || (given > 0 && given < elementBytes))
        strideField.reject("{} does not suit elements of {} bytes", given, elementBytes);
    const uint64_t stride = given > 0 ? given : elementBytes;
    const uint64_t end = count > 0 ? offset + stride * (count - 1) + elementBytes : offset;
    if (end > view.size())
        range.reject("its {} elements end at byte {}, but its buffer view has only {}", count, end, view.size());
    return {view.subspan(size_t(offset)), size_t(stride)};
}

struct Sparse {
    size_t count;
    ComponentType indexType;
    ByteSpan indices, values;

    size_t target(size_t i) const { return size_t(rawComponent(indices, indexType, i)); }
};

Sparse locateSparse(const GltfDocument& document, const Field& accessor, size_t elementBytes) {
    const Field sparse = accessor["sparse"];
    const uint64_t count = sparse["count"].whole();
    if (count > accessor["count"].whole()) sparse["count"].reject("{} is more than the accessor has", count);
    const ElementType index{componentTypeOf(sparse["indices"]["componentType"])};
    if (!isUnsigned(index.component)) sparse["indices"].reject("expected unsigned integers");
    return {size_t(count), index.component, locate(document, sparse["indices"], count, index.bytes()).bytes,
            locate(document, sparse["values"], count, elementBytes).bytes};
}

size_t largestView(const GltfDocument& document) {
    size_t bytes = 0;
    for (const SharedBytes& view : document.views) bytes = std::max(bytes, view.size());
    return bytes;
}

void recomputeBounds(Json& accessor, ByteSpan packed, const ElementType& type) {
    std::vector<double> low(type.width, kInfinity), high(type.width, -kInfinity);
    for (size_t i = 0; i < packed.size() / type.componentBytes(); ++i) {
        const double value = rawComponent(packed, type.component, i);
        low[i % type.width] = std::min(low[i % type.width], value);
        high[i % type.width] = std::max(high[i % type.width], value);
    }
    accessor["min"] = low;
    accessor["max"] = high;
}

}  // namespace

ElementType ElementType::of(const Field& accessor) {
    static const std::map<std::string, uint32_t> kWidths{{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4},
                                                         {"MAT2", 4},   {"MAT3", 9}, {"MAT4", 16}};
    const auto width = kWidths.find(accessor["type"].text());
    if (width == kWidths.end()) accessor["type"].reject("'{}' is not an accessor type", accessor["type"].text());
    return {componentTypeOf(accessor["componentType"]), width->second, accessor["normalized"].flag(false)};
}

size_t ElementType::componentBytes() const {
    return component <= ComponentType::Uint8 ? 1 : component <= ComponentType::Uint16 ? 2 : 4;
}

void Accessor::check(const GltfDocument& document, const Field& accessor) {
    const size_t elementBytes = ElementType::of(accessor).bytes();
    const uint64_t count = accessor["count"].whole();
    if (count > kMaxFileBytes / elementBytes) accessor["count"].reject("{} elements pass the limit of 4 GiB", count);
    if (accessor["bufferView"]) {
        locate(document, accessor, count, elementBytes);
    } else if (count > kAlwaysAllowedZeroElements && count > largestView(document)) {
        // No real file has more zeros in one attribute than it has bytes in another.
        accessor["count"].reject("{} elements, with no buffer view, are more than the file's data could match", count);
    }
    if (!accessor["sparse"]) return;
    const Sparse sparse = locateSparse(document, accessor, elementBytes);
    for (size_t i = 0; i < sparse.count; ++i) {
        if (sparse.target(i) >= count)
            accessor["sparse"].reject("index {} but only {} elements", sparse.target(i), count);
    }
}

Accessor::Accessor(const GltfDocument& document, const Field& index)
    : field_(document.accessor(index)), type_(ElementType::of(field_)) {
    const size_t size = type_.bytes(), elements = field_["count"].whole();
    bytes_.resize(elements * size);
    if (field_["bufferView"]) {
        const Strided source = locate(document, field_, elements, size);
        for (size_t i = 0; i < elements; ++i) std::memcpy(&bytes_[i * size], &source.bytes[i * source.stride], size);
    }
    if (!field_["sparse"]) return;
    const Sparse sparse = locateSparse(document, field_, size);
    for (size_t i = 0; i < sparse.count; ++i)
        std::memcpy(&bytes_[sparse.target(i) * size], &sparse.values[i * size], size);
}

void Accessor::expectWidth(uint32_t minWidth, uint32_t maxWidth) const {
    if (type_.width >= minWidth && type_.width <= maxWidth) return;
    field_.reject("its elements have {} components, where {} are needed", type_.width, maxWidth);
}

float Accessor::component(size_t index) const {
    const double value = rawComponent(bytes_, type_.component, index);
    const bool scaled = type_.normalised && type_.component != ComponentType::Float;
    return float(scaled ? std::max(value / largestValue(type_.component), -1.0) : value);
}

std::vector<float> Accessor::floats() const {
    std::vector<float> values(count() * type_.width);
    for (size_t i = 0; i < values.size(); ++i) values[i] = component(i);
    return values;
}

std::vector<mat4> Accessor::matrices() const {
    expectWidth(16, 16);
    std::vector<mat4> values(count());
    for (size_t i = 0; i < 16 * values.size(); ++i) values[i / 16][int(i / 4 % 4)][int(i % 4)] = component(i);
    return values;
}

std::vector<uint32_t> Accessor::indices() const {
    expectWidth(1, 1);
    if (!isUnsigned(type_.component)) field_.reject("indices must be unsigned integers");
    std::vector<uint32_t> values(count());
    for (size_t i = 0; i < values.size(); ++i) values[i] = uint32_t(rawComponent(bytes_, type_.component, i));
    return values;
}

Bytes Accessor::pick(std::span<const uint32_t> elements) const {
    const size_t size = type_.bytes();
    Bytes picked(elements.size() * size);
    for (size_t i = 0; i < elements.size(); ++i) std::memcpy(&picked[i * size], &bytes_[elements[i] * size], size);
    return picked;
}

Bytes packComponents(std::span<const float> values, const ElementType& type) {
    if (type.component == ComponentType::Float) return copyBytes(values);
    const size_t size = type.componentBytes();
    Bytes packed(values.size() * size);
    for (size_t i = 0; i < values.size(); ++i) {
        // Little-endian, so the low bytes come first.
        const auto whole = int64_t(std::llround(
            type.normalised ? std::clamp(values[i], -1.0f, 1.0f) * largestValue(type.component) : values[i]));
        std::memcpy(&packed[i * size], &whole, size);
    }
    return packed;
}

Json storeElements(GltfDocument& document, Json accessor, Bytes packed, ViewTarget target) {
    const ElementType type = ElementType::of(Field(accessor));
    const size_t size = type.bytes(), count = packed.size() / size;
    if (accessor.contains("min") || accessor.contains("max")) recomputeBounds(accessor, packed, type);

    Json view = Json::object();
    if (target != ViewTarget::None) view["target"] = uint32_t(target);
    if (const size_t stride = roundUp(size, 4); target == ViewTarget::Vertices && stride != size) {
        Bytes padded(count * stride);
        for (size_t i = 0; i < count; ++i) std::memcpy(&padded[i * stride], &packed[i * size], size);
        packed = std::move(padded);
        view["byteStride"] = stride;
    }
    accessor.erase("byteOffset");
    accessor.erase("sparse");
    accessor["count"] = count;
    accessor["bufferView"] = document.addView(std::move(packed), std::move(view));
    return accessor;
}

uint32_t addAccessor(GltfDocument& document, Json accessor, Bytes packed, ViewTarget target) {
    return document.add("accessors", storeElements(document, std::move(accessor), std::move(packed), target));
}

uint32_t addIndexAccessor(GltfDocument& document, std::span<const uint32_t> indices) {
    // 65535 is the primitive restart index.
    const bool narrow = std::all_of(indices.begin(), indices.end(), [](uint32_t index) { return index < 65535; });
    Bytes packed = narrow ? copyBytes(std::vector<uint16_t>(indices.begin(), indices.end())) : copyBytes(indices);
    const Json accessor{{"type", "SCALAR"}, {"componentType", narrow ? ComponentType::Uint16 : ComponentType::Uint32}};
    return addAccessor(document, accessor, std::move(packed), ViewTarget::Indices);
}

std::vector<uint32_t> sequentialIndices(size_t count) {
    std::vector<uint32_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0u);
    return numbers;
}

}  // namespace kiln
