// Putting baked light into a document, reading it, and taking it out again.
#pragma once

#include "kiln/baked/baked_lighting.hpp"
#include "kiln/io/gltf/document.hpp"
#include "kiln/io/lighting/write_options.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {

/// In the asset's extras, which tools that drop unknown extensions keep. It shows that a file has lost its bake.
inline constexpr const char* kBakedMark = "kiln_baked";

/// Whether the document has KILN_lighting. Refuses a version that is newer than this build.
bool hasLighting(const GltfDocument& document);

/// Requires hasLighting. `scene` must be readScene(document), and is given the bake's sky, suns and light modes.
BakedLighting readLighting(const GltfDocument& document, Scene& scene);

/// What a receiver without a material gets. glTF's own default is a metal, which would show no diffuse light at all.
Json plainMaterial();

/// Adds lightmap UVs, MOZ_lightmap and KILN_lighting to a document that has no lighting.
void writeLighting(GltfDocument& document, const Scene& scene, const BakedLighting& lighting,
                   const WriteOptions& options);

/// In place of writeLighting, gives the receivers unlit materials whose textures hold their colour and their light.
/// Returns the fraction of the colour textures' resolution that it kept.
float writeUnlit(GltfDocument& document, const Scene& scene, const BakedLighting& lighting, bool compress);

/// Takes off kBakedMark, and returns whether it was there.
bool removeBakedMark(GltfDocument& document);

/// Undoes writeLighting, so that baking a baked file replaces its lighting and does not grow it. A clone that has been
/// edited since stays apart from its source. With `keepUvs`, meshes and their lightmap UVs stay as they are.
void removeLighting(GltfDocument& document, bool keepUvs);

/// Writes back the transform of each static light that has been moved or turned in `scene`. Its node's children move
/// too. Refuses if that would also move a mesh or another light, since the bake would then be wrong.
void storeMovedLights(GltfDocument& document, const Scene& scene);

}  // namespace kiln
