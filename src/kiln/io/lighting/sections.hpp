// Writing and reading the smaller members of the root's KILN_lighting.
#pragma once

#include "kiln/baked/baked_lighting.hpp"
#include "kiln/baked/probes.hpp"
#include "kiln/baked/settings.hpp"
#include "kiln/io/gltf/document.hpp"
#include "kiln/io/gltf/field.hpp"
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

// The "probes" of KILN_lighting.

Json storeProbes(GltfDocument& document, const ProbeGrid& grid);

ProbeGrid readProbes(const GltfDocument& document, const Field& stored, size_t groups, bool withFires);

// The "reflections" of KILN_lighting.

/// Also lists the scene's mirrors, so call it while the document still has the input's primitives.
Json storeReflections(GltfDocument& document, const Scene& scene, const BakedReflections& reflections);

/// Its position, box and scale.
Json describeReflectionProbe(const ReflectionProbe& probe);

BakedReflections readReflections(const GltfDocument& document, const Field& stored, size_t groups, size_t lightProbes);

// The `provenance` member of KILN_lighting.

/// `hashes` are the content hashes that are stored on the nodes.
Json storeProvenance(GltfDocument& document, const BakedLighting& lighting, const std::map<uint32_t, uint64_t>& hashes);

/// Sets the provenance and the layout's plan. `stored` may be absent. `lighting` must already have its pages, layout
/// and probes. Throws a Failure.
void readProvenance(const GltfDocument& document, const Field& stored, BakedLighting& lighting);

}  // namespace kiln
