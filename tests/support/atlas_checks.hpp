#pragma once

#include <gtest/gtest.h>

#include "kiln/atlas/atlas.hpp"

namespace kiln::test {

/// Reads the UVs alone, densely: no point lies in two triangles, no bilinear read touches two charts' texels, and every
/// texel that is touched has a site on the chart that touches it.
testing::AssertionResult isSound(const Atlas& atlas);

/// The texels a metre of one triangle.
float densityOf(const Scene& scene, const Atlas& atlas, const ReceiverLayout& receiver, size_t triangle);

}  // namespace kiln::test
