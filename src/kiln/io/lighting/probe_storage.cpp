#include "kiln/io/lighting/sections.hpp"

#include "kiln/baked/probe_visibility.hpp"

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

template <class Record>
std::vector<Record> readRecords(const GltfDocument& document, const Field& stored, std::optional<size_t> expected) {
    const Bytes bytes = readTable(document, stored);
    const size_t count = expected.value_or(bytes.size() / sizeof(Record));
    if (bytes.size() != count * sizeof(Record)) stored.reject("{} bytes do not hold {} probes", bytes.size(), count);
    std::vector<Record> records(count);
    for (size_t i = 0; i < count; ++i) records[i] = readAt<Record>(bytes, i * sizeof(Record));
    return records;
}

std::vector<Probe> readHarmonics(const GltfDocument& document, const Field& stored, size_t count) {
    std::vector<Probe> probes;
    for (const PackedProbe& packed : readRecords<PackedProbe>(document, stored, count)) {
        if (!std::all_of(packed.begin(), packed.end(), isFinite<vec4>) || largest(glm::abs(unpack(packed).offset)) > 1)
            stored.reject("probe {} is not finite, or far from its cell", probes.size());
        probes.push_back(unpack(packed));
    }
    return probes;
}

// Each finer probe's site follows from the cubes that name it.
void readTree(const GltfDocument& document, const Field& stored, ProbeGrid& grid) {
    const uint64_t count = stored["probes"].whole();
    if (count > ProbeGrid::kMaxProbes - grid.cellCount())
        stored["probes"].reject("the limit is {} probes in all", ProbeGrid::kMaxProbes);
    grid.tree = readRecords<uint32_t>(document, stored, std::nullopt);
    grid.finerSites.resize(count);
    const Status walked = forEachCube(grid, [&](const ProbeCube& cube) {
        for (int k = 0; k < 8; ++k) {
            if (cube.probes[k] >= grid.cellCount() + count)
                stored.reject("it names probe {}, which is not there", cube.probes[k]);
            if (cube.probes[k] >= grid.cellCount())
                grid.finerSites[cube.probes[k] - grid.cellCount()] = {cube.low.point + cornerOfCube(k), cube.low.level};
        }
    });
    if (!walked) stored.reject("{}", walked.error().message);
}

}  // namespace

Json storeProbes(GltfDocument& document, const ProbeGrid& grid, bool compress) {
    Json stored{{"corner", {grid.corner.x, grid.corner.y, grid.corner.z}},
                {"spacing", grid.spacingMetres},
                {"counts", {grid.counts.x, grid.counts.y, grid.counts.z}}};
    if (!grid.tree.empty()) {
        stored["tree"] = store(document, encodeTable(bytesOf(grid.tree), compress));
        stored["tree"]["probes"] = grid.finerSites.size();
    }
    stored["harmonics"] = store(document, encodeHarmonics(packAll(grid), compress));
    stored["visibility"] = store(document, {encodeKtx2(grid.visibility, compress ? Effort::Thorough : Effort::Quick)});
    for (uint32_t g = 0; g < grid.groups.size(); ++g)
        stored["groups"].push_back(store(document, encodeHarmonics(packAll(grid, g), compress)));
    if (!grid.fires.empty()) stored["fires"] = store(document, encodeTable(bytesOf(grid.fires), compress));
    return stored;
}

ProbeGrid readProbes(const GltfDocument& document, const Field& stored, size_t groups, bool withFires) {
    ProbeGrid grid = readCells(stored);
    if (stored["tree"]) readTree(document, stored["tree"], grid);
    const size_t count = grid.cellCount() + grid.finerSites.size();
    grid.probes = readHarmonics(document, stored["harmonics"], count);
    if (stored["groups"].size() != groups) stored["groups"].reject("expected one for each of {} light groups", groups);
    for (const Field& group : stored["groups"].items()) {
        std::vector<Harmonics>& own = grid.groups.emplace_back();
        for (const Probe& probe : readHarmonics(document, group, count)) own.push_back(probe.radiance);
    }
    if (withFires) grid.fires = readRecords<FireShares>(document, stored["fires"], count);

    grid.visibility = stored["visibility"].valueOrReject(decodeKtx2(document.view(stored["visibility"]["bufferView"])));
    if (size_t(grid.visibility.width / kVisibilitySide) * size_t(grid.visibility.height / kVisibilitySide) < count)
        stored["visibility"].reject("it has too few tiles for {} probes", count);
    return grid;
}

}  // namespace kiln
