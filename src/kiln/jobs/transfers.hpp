// Serialisation of each part of a bake, to and from an Archive.
#pragma once

#include "kiln/bake/work_set.hpp"
#include "kiln/io/gltf.hpp"
#include "kiln/jobs/archive.hpp"

namespace kiln {

/// Includes the sky and suns that were added to the input. Reading it back gives the same scene and the same output.
void transfer(Archive& archive, BakeInput& input);

void transfer(Archive& archive, BakeSettings& settings);

/// PlacedChart::chart is not saved, and is null after reading.
void transfer(Archive& archive, PreparedBake& prepared);

void transfer(Archive& archive, Estimates& estimates);
inline void transfer(Archive& archive, TexelLight& light) { archive(light.groups, light.fires); }
inline void transfer(Archive& archive, ProbeLight& light) { archive(light.groups, light.fires); }
inline void transfer(Archive& archive, RadianceCache& cache) {
    archive(cache.layout.pageSize, cache.layout.instances, cache.layout.triangles, cache.lux);
}

template <class Plain>
void transfer(Archive& archive, Plain& value) {
    archive(value);
}

}  // namespace kiln
