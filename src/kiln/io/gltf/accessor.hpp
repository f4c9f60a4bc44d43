#pragma once

#include "kiln/io/gltf/document.hpp"

namespace kiln {

enum class ComponentType : uint32_t { Int8 = 5120, Uint8, Int16, Uint16, Uint32 = 5125, Float };

/// The shape of an accessor's elements.
struct ElementType {
    ComponentType component = ComponentType::Float;
    uint32_t width = 1;  ///< The number of components.
    bool normalised = false;

    static ElementType of(const Field& accessor);
    size_t componentBytes() const;
    size_t bytes() const { return width * componentBytes(); }
};

/// An accessor's elements, packed tightly, with sparse values applied.
class Accessor {
public:
    /// Checks an accessor's ranges and its sparse indices, without reading its values.
    static void check(const GltfDocument& document, const Field& accessor);

    /// Reads the accessor that `index` refers to, which must have passed `check`.
    Accessor(const GltfDocument& document, const Field& index);

    size_t count() const { return bytes_.size() / type_.bytes(); }
    const ElementType& type() const { return type_; }

    /// Normalised integers come out in 0..1 or -1..1. Components that the accessor lacks come from `fill`.
    template <int N>
    std::vector<glm::vec<N, float>> vectors(uint32_t minWidth = N, float fill = 0) const {
        expectWidth(minWidth, N);
        std::vector<glm::vec<N, float>> values(count(), glm::vec<N, float>(fill));
        for (size_t i = 0; i < values.size(); ++i) {
            for (uint32_t c = 0; c < type_.width; ++c) values[i][int(c)] = component(i * type_.width + c);
        }
        return values;
    }
    /// Every component, one element after another.
    std::vector<float> floats() const;
    std::vector<mat4> matrices() const;
    std::vector<uint32_t> indices() const;

    /// Every element, or the given ones, packed tightly.
    const Bytes& bytes() const { return bytes_; }
    Bytes pick(std::span<const uint32_t> elements) const;

private:
    void expectWidth(uint32_t minWidth, uint32_t maxWidth) const;
    float component(size_t index) const;

    Field field_;
    ElementType type_;
    Bytes bytes_;
};

/// The inverse of Accessor::floats. It rounds to integer types.
Bytes packComponents(std::span<const float> values, const ElementType& type);

enum class ViewTarget : uint32_t { None = 0, Vertices = 34962, Indices = 34963 };

/// Puts packed elements in a new view, and returns `accessor` made to refer to them. "min" and "max" are worked out
/// afresh if it has them.
Json storeElements(GltfDocument& document, Json accessor, Bytes packed, ViewTarget target);

/// storeElements, with the result added to "accessors". Returns its index.
uint32_t addAccessor(GltfDocument& document, Json accessor, Bytes packed, ViewTarget target);
uint32_t addIndexAccessor(GltfDocument& document, std::span<const uint32_t> indices);

/// 0, 1, ..., count - 1.
std::vector<uint32_t> sequentialIndices(size_t count);

}  // namespace kiln
