// Reading and writing .gltf and .glb files. Errors begin with the file's name, and name the place in it.
#pragma once

#include <filesystem>

#include "kiln/baked/baked_lighting.hpp"
#include "kiln/io/file_sizes.hpp"
#include "kiln/io/lighting/write_options.hpp"
#include "kiln/io/scene/tag_rule.hpp"
#include "kiln/scene/model.hpp"

namespace kiln {

struct GltfDocument;

struct ReadOptions {
    /// Refuse a URI that leaves the file's folder: by "..", an absolute path or a link. What a URI names goes into the
    /// output, so turn this off only for files of your own.
    bool confine = true;
    std::vector<TagRule> tags;
    std::filesystem::path confineTo;  ///< One more folder that URIs may lead into, such as the project's.
};

/// A file that is about to be baked.
struct BakeInput {
    /// Suns and a sky may be added before baking, and lights moved. The instances must stay as they are.
    Scene scene;

    /// The whole file, less the lighting of any earlier bake.
    std::shared_ptr<const GltfDocument> document;

    std::vector<std::string> warnings;  ///< Likely mistakes, such as a misspelt tag.
    std::filesystem::path path;         ///< The file that was read.

    /// More files that went into the scene, such as its sky. No output may replace them.
    std::vector<std::filesystem::path> otherSources;
};

/// `settings` are those that it will be baked with.
Result<BakeInput> readForBaking(const std::filesystem::path& path, const BakeSettings& settings,
                                const ReadOptions& options = {});

/// Fails if writeBaked could not write there, or would overwrite a file that the input needs. The input itself
/// may be overwritten, unless the options would lose some of it. Also fails if they would lose some light. Call this
/// before a long bake.
Status checkOutput(const std::filesystem::path& path, const BakeInput& input, const WriteOptions& options = {});

/// Writes the input, whole, with `lighting` added: NAME.gltf with a NAME.bin beside it, and any other name as one GLB.
/// Older files are replaced only when that has succeeded.
Status writeBaked(const std::filesystem::path& path, const BakeInput& input, const BakedLighting& lighting);

struct WrittenFile {
    FileSizes sizes;
    float colourDetail = 1;  ///< In an unlit file, the fraction of the colour textures' resolution that was kept.
};

Result<WrittenFile> writeBaked(const std::filesystem::path& path, const BakeInput& input, const BakedLighting& lighting,
                               const WriteOptions& options);

/// A file's scene and any baked lighting, unmodified.
struct GltfContents {
    Scene scene;  ///< In a baked file, with the sky and suns that it was baked under.
    std::optional<BakedLighting> lighting;
    uint32_t formatVersion = 0;  ///< The version of its KILN_lighting.
    std::vector<std::string> warnings;
    Scene bakedFrom;  ///< In a baked file, `scene` as it was before the bake split and subdivided its meshes.
    FileSizes sizes;
};

Result<GltfContents> readGltf(const std::filesystem::path& path, const ReadOptions& options = {});

/// A baked file as one GLB that needs no other file, for a browser. Fails if it is damaged or not baked.
Result<std::vector<uint8_t>> readAsBakedGlb(const std::filesystem::path& path, const ReadOptions& options = {});

/// A file that is about to be drawn.
struct DrawInput {
    Model model;
    std::shared_ptr<const BakedLighting> lighting;  ///< Null if it is not baked.
    std::vector<std::string> warnings;
    std::vector<std::filesystem::path> sourceFiles;  ///< The buffers, images and light profiles that it names.
};

/// Every animation plays, except one that targets a property that an earlier one targets.
Result<DrawInput> readForDrawing(const std::filesystem::path& path, const ReadOptions& options = {});

/// A drawable model of the input, for previewing its bake.
Result<Model> modelOf(const BakeInput& input);

}  // namespace kiln
