// The last step before a document is written: what came in as Draco or meshopt data goes out that way.
#pragma once

#include "kiln/io/gltf/document.hpp"

namespace kiln {

/// Returns whether any primitive was compressed, which reorders its triangles and vertices. The input's values are
/// kept, unless `toleranceMetres` is given: all that is not Draco's then becomes meshopt data, with its floats rounded.
/// Afterwards the document can be written, but not read.
bool compressGeometry(GltfDocument& document, std::optional<float> toleranceMetres = {});

// Its steps.

/// Whether the primitive is a list of triangles whose vertices and order nothing refers to.
bool mayReorder(const Field& mesh, const Field& primitive);

/// Steps across the unit square that are fine enough for lightmap UVs with that kTexelGrid. Charts have no gutter to
/// spare, so a grid must either hold every texel's centre or be finer than a GPU filters.
uint32_t stepsForTexels(const Field& grid, bool powerOfTwo);

/// Encodes the primitives that came from Draco, on the grids that they had. Returns whether there were any.
bool encodeDracoPrimitives(GltfDocument& document);

/// Orders the plain primitives' triangles for the vertex cache and their vertices by first use, and drops those that
/// are unused. Rounds lightmap UVs, and with a tolerance all other floats too.
void optimiseVertices(GltfDocument& document, std::optional<float> toleranceMetres);

/// Moves the accessors of meshes, instances, skins and animations into a few meshopt views.
void encodeMeshoptViews(GltfDocument& document, const char* extension);

}  // namespace kiln
