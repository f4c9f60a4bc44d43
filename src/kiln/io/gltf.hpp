#pragma once

#include <set>

#include "kiln/baked/baked_lighting.hpp"
#include "kiln/io/file.hpp"
#include "kiln/io/tag_rule.hpp"
#include "kiln/scene/model.hpp"

namespace kiln {

struct GltfDocument;

/// A .gltf or .glb file that is about to be baked.
struct BakeInput {
    /// Suns and a sky may be added before baking, and lights moved. The instances must stay as they are.
    Scene scene;

    /// The whole file, less the lighting of any earlier bake.
    std::shared_ptr<const GltfDocument> document;

    std::set<std::string> unmatchedPatterns;  ///< Of tag rules.
};

/// Errors begin with the file's name, and name the place in it. `settings` are those that it will be baked with.
Result<BakeInput> readForBaking(const std::filesystem::path& path, const BakeSettings& settings,
                                std::span<const TagRule> rules = {});

/// Writes the input, whole, with `lighting` added, as one GLB. `path` is replaced only when that has succeeded.
Status writeBaked(const std::filesystem::path& path, const BakeInput& input, const BakedLighting& lighting);

/// A .gltf or .glb file as it is.
struct GltfContents {
    Scene scene;  ///< In a baked file, with the sky and suns that it was baked under.
    std::optional<BakedLighting> lighting;
    uint32_t formatVersion = 0;  ///< Of its lighting.
};

Result<GltfContents> readGltf(const std::filesystem::path& path);

/// A .gltf or .glb file that is about to be drawn.
struct DrawInput {
    Model model;
    std::shared_ptr<const BakedLighting> lighting;  ///< Null if it is not baked.
};

/// All of its animations play, but for those that would move something that an earlier one moves.
Result<DrawInput> readForDrawing(const std::filesystem::path& path);

/// The model of a file that is about to be baked, to show that bake on.
Result<Model> modelOf(const BakeInput& input);

}  // namespace kiln
