#include "kiln/io/probe_storage.hpp"

#include "kiln/baked/probe_visibility.hpp"
#include "kiln/io/ktx2.hpp"

namespace kiln {
namespace {

ProbeGrid readCells(const Field& stored) {
    ProbeGrid grid{dvec3(0), float(stored["spacing"].number())};
    stored["corner"].numbers(&grid.corner.x, 3);
    if (!(grid.spacingMetres > 0) || std::isinf(grid.spacingMetres))
        stored["spacing"].reject("expected a positive number");
    const dvec3 counts = stored["counts"].vector(dvec3(0));
    if (counts != glm::max(glm::floor(counts), 1.0) || counts.x * counts.y * counts.z > ProbeGrid::kMaxProbes)
        stored["counts"].reject("expected three whole numbers, for 1 to {} probes", ProbeGrid::kMaxProbes);
    grid.counts = counts;
    return grid;
}

}  // namespace

Bytes packProbes(const ProbeGrid& grid) {
    Bytes bytes;
    for (const Probe& probe : grid.probes) append(bytes, bytesOf(pack(probe)));
    return bytes;
}

Json storeProbes(GltfDocument& document, const ProbeGrid& grid) {
    Json stored{{"corner", {grid.corner.x, grid.corner.y, grid.corner.z}},
                {"spacing", grid.spacingMetres},
                {"counts", {grid.counts.x, grid.counts.y, grid.counts.z}}};
    stored["harmonics"]["bufferView"] = document.addView(packProbes(grid));
    stored["visibility"]["bufferView"] = document.addView(encodeKtx2(grid.visibility));
    return stored;
}

ProbeGrid readProbes(const GltfDocument& document, const Field& stored) {
    ProbeGrid grid = readCells(stored);
    const ByteSpan bytes = document.view(stored["harmonics"]["bufferView"]);
    if (bytes.size() != grid.cellCount() * sizeof(PackedProbe))
        stored["harmonics"].reject("{} bytes do not hold {} probes", bytes.size(), grid.cellCount());
    for (size_t i = 0; i < grid.cellCount(); ++i) {
        const auto packed = readAt<PackedProbe>(bytes, i * sizeof(PackedProbe));
        grid.probes.push_back(unpack(packed));
        if (!std::all_of(packed.begin(), packed.end(), isFinite<vec4>) ||
            largest(glm::abs(grid.probes.back().offset)) > 1)
            stored["harmonics"].reject("probe {} is not finite, or far from its cell", i);
    }
    Result<Image<Rgba8>> visibility = decodeKtx2(document.view(stored["visibility"]["bufferView"]));
    if (!visibility) stored["visibility"].reject("{}", visibility.error().message);
    grid.visibility = std::move(visibility).value();
    if (size_t(grid.visibility.width / kVisibilitySide) * size_t(grid.visibility.height / kVisibilitySide) <
        grid.cellCount())
        stored["visibility"].reject("it has too few tiles for {} probes", grid.cellCount());
    return grid;
}

}  // namespace kiln
