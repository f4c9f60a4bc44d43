// A subdivided primitive in a file. Its parts share one set of attributes, which holds all of its own vertices too. The
// first part records the whole triangles, so that they can be restored exactly.
#pragma once

#include "kiln/baked/layout.hpp"
#include "kiln/io/gltf/document.hpp"

namespace kiln {

/// Stores the attribute `name`, whose accessor is `index`, for the vertices of the receiver's cut. New vertices are
/// rounded to its type, except that coarsely quantised positions and UVs become floats.
uint32_t addSubdividedAccessor(GltfDocument& document, std::string_view name, const Field& index,
                               const ReceiverLayout& receiver);

/// The triangles of `source`, by the vertices of the receiver's cut.
std::vector<uint32_t> wholeTriangles(const Mesh& source, const ReceiverLayout& receiver);

/// The material's references to textures that are in tangent space.
std::vector<Json*> normalMapsOf(Json& material);

/// Whether the primitive has a normal map but no tangents. Those that an engine derives would point the same way on a
/// copy of the back, where a double-sided face's are negated.
bool derivesTangents(const GltfDocument& document, const Json& primitive);

/// Makes each subdivided primitive one again, with its whole triangles and its double-sided material, unless its parts
/// have been edited apart. Returns whether there was any.
bool joinSubdivided(GltfDocument& document);

}  // namespace kiln
