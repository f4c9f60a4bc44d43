#include "kiln/io/compress/geometry_compression.hpp"

#include "kiln/io/gltf/compression.hpp"
#include "kiln/io/gltf/grids.hpp"
#include "kiln/io/gltf/unused_objects.hpp"
#include "kiln/io/scene/mesh_reader.hpp"

namespace kiln {

bool mayReorder(const Field& mesh, const Field& primitive) {
    return primitive["indices"] && primitive["mode"].whole(kModeTriangles) == kModeTriangles &&
           numbersNoVertices(mesh) && numbersNoVertices(primitive);
}

uint32_t stepsForTexels(const Field& grid, bool powerOfTwo) {
    const auto texels = uint32_t(grid["texels"].whole());
    const bool holdsCentres = grid["even"].flag() && (!powerOfTwo || std::has_single_bit(texels));
    return holdsCentres ? 16 * texels : std::bit_ceil(256 * texels);
}

bool compressGeometry(GltfDocument& document, std::optional<float> toleranceMetres) {
    const bool hasDraco = encodeDracoPrimitives(document), hasMeshopt = document.meshopt || toleranceMetres;
    if (hasMeshopt) {
        optimiseVertices(document, toleranceMetres);
        removeUnusedObjects(document);
        encodeMeshoptViews(document, document.meshopt == Meshopt::Khr ? kKhrMeshopt : kExtMeshopt);
    }
    if (hasDraco || hasMeshopt) removeUnusedObjects(document);
    removeGrids(document);
    return hasDraco || hasMeshopt;
}

}  // namespace kiln
