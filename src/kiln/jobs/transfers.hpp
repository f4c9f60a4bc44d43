// How each part of a bake goes to an Archive and back.
#pragma once

#include "kiln/bake/groundwork.hpp"
#include "kiln/io/gltf.hpp"
#include "kiln/jobs/archive.hpp"

namespace kiln {

/// With the sky and the suns that were added to it. Reading it back gives the same scene, and the same output.
void transfer(Archive& archive, BakeInput& input);

void transfer(Archive& archive, BakeSettings& settings);

/// Its charts lose their triangles.
void transfer(Archive& archive, Atlas& atlas);

/// Placed, and not yet lit.
void transfer(Archive& archive, ProbeGrid& grid);

void transfer(Archive& archive, Estimate& estimate);
void transfer(Archive& archive, Estimates& estimates);
void transfer(Archive& archive, RadianceCache& cache);

}  // namespace kiln
