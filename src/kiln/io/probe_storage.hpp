// The "probes" of KILN_lighting.
#pragma once

#include "kiln/baked/probes.hpp"
#include "kiln/io/document.hpp"

namespace kiln {

/// A PackedProbe for each.
Bytes packProbes(const ProbeGrid& grid);

Json storeProbes(GltfDocument& document, const ProbeGrid& grid);

ProbeGrid readProbes(const GltfDocument& document, const Field& stored);

}  // namespace kiln
