// Writing and reading the members of the root's KILN_lighting.
#pragma once

#include "kiln/baked/baked_lighting.hpp"
#include "kiln/baked/probes.hpp"
#include "kiln/baked/settings.hpp"
#include "kiln/io/gltf/document.hpp"
#include "kiln/io/gltf/field.hpp"
#include "kiln/io/lighting/image_storage.hpp"
#include "kiln/io/scene/tag_rule.hpp"

namespace kiln {

struct Scene;

/// The "settings" of KILN_lighting. What is unset or off is left out.
Json settingsToJson(const BakeSettings& settings);
BakeSettings settingsFromJson(const Field& json);

// Tag rules in KILN_lighting, so that a file can be baked again as it was without its settings file.

/// In the form of GltfDocument::tagRules.
Json tagRulesToJson(std::span<const TagRule> rules);

/// The rules that a baked file was made with. Empty for any other file.
std::vector<TagRule> readTagRules(const GltfDocument& document);

// The "pages" of KILN_lighting.

struct EncodedPage {
    std::map<std::string, Encoded> members;
    std::vector<Encoded> groups;
    std::array<Encoded, kExtraMaps.size()> extraMaps;
    Bytes png;  ///< The 8-bit fallback, if the file gets one.
    float pngLux = 1;
};

/// What the metered exposure shows as middling.
float usualLuxOf(const BakedLighting& lighting);

std::vector<EncodedPage> encodePages(const Scene& scene, const BakedLighting& lighting, bool compress);

/// Takes all but the PNGs out of `pages`.
Json storePages(GltfDocument& document, std::span<EncodedPage> pages);

LightmapPage readPage(const GltfDocument& document, const Field& stored, int size, size_t groups);

// The "probes" of KILN_lighting.

Json storeProbes(GltfDocument& document, const ProbeGrid& grid, bool compress);

ProbeGrid readProbes(const GltfDocument& document, const Field& stored, size_t groups, bool withFires);

// The "reflections" of KILN_lighting.

/// Also lists the scene's mirrors, so call it while the document still has the input's primitives.
Json storeReflections(GltfDocument& document, const Scene& scene, const BakedLighting& lighting, bool compress);

/// Its position, box and scale.
Json describeReflectionProbe(const ReflectionProbe& probe);

BakedReflections readReflections(const GltfDocument& document, const Field& stored, size_t groups, size_t lightProbes);

// The `provenance` member of KILN_lighting.

/// Also gives each node its content hash.
Json storeProvenance(GltfDocument& document, const Scene& scene, const BakedLighting& lighting);

/// A hash of a file's scene as it reads back. Where compression has changed the geometry, the provenance holds this as
/// "stored", since the nodes' hashes can no longer show that the file is unedited.
std::string hashOfStoredScene(const Scene& scene);

/// Sets the provenance and the layout's plan. `stored` may be absent. `lighting` must already have its pages, layout
/// and probes. Throws a Failure.
void readProvenance(const GltfDocument& document, const Field& stored, const Scene& scene, BakedLighting& lighting);

}  // namespace kiln
