#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

#include "kiln/core/bytes.hpp"
#include "kiln/io/gltf/field.hpp"

namespace kiln {

inline constexpr const char* kKilnLighting = "KILN_lighting";
inline constexpr const char* kMozLightmap = "MOZ_lightmap";

/// Which of its two names meshopt compression had.
enum class Meshopt : uint32_t { Ext, Khr };

/// A glTF document that is edited in place, so that what Kiln does not understand survives. It has no buffers: each
/// buffer view holds its own bytes, and every image is in a view. Functions on it throw a Failure.
struct GltfDocument {
    Json json = Json::object();
    std::vector<SharedBytes> views;

    /// For each kind of object, which of the file's had a reference that Kiln knows. See unused_objects.hpp.
    std::map<std::string, std::vector<bool>> referencedAtLoad;

    /// Tags from outside the file, as {"match", key: value} objects. See TagRule.
    Json tagRules = Json::array();

    /// The buffers, images and light profiles that it was read from.
    std::vector<std::filesystem::path> sourceFiles;

    /// Set if it was read from meshopt data. What came from Draco is marked on its accessors: see grids.hpp.
    std::optional<Meshopt> meshopt;

    /// What the file that it was read from spent on each view, and in all.
    std::vector<uint64_t> storedBytes;
    uint64_t fileBytes = 0;

    Field root() const { return Field(json); }
    ByteSpan view(const Field& index) const { return views[index.indexInto(root()["bufferViews"])].span(); }
    Field accessor(const Field& index) const { return index.follow(root()["accessors"]); }

    /// Appends to a top-level array, such as "meshes", and returns the index.
    uint32_t add(const char* kind, Json object);
    uint32_t addView(SharedBytes bytes, Json properties = Json::object());

    /// Adds to "extensionsUsed".
    void declareExtension(const char* name);

    /// Adds to "extensionsRequired" too.
    void requireExtension(const char* name);

    /// Takes out of "extensionsUsed" and "extensionsRequired".
    void undeclareExtension(const char* name);
};

/// The items of an array that `object` may have.
std::span<Json> itemsOf(Json& object, const char* key);

/// Removes an extension from `object`, and "extensions" too if that empties it. Returns it, or null.
Json takeExtension(Json& object, const char* name);

}  // namespace kiln
