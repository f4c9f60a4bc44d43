#include "kiln/io/lighting/sections.hpp"

#include <charconv>

#include "kiln/scene/content_hash.hpp"

namespace kiln {
namespace {

uint64_t sumOfHashes(const std::map<uint32_t, uint64_t>& hashes) {
    uint64_t sum = 0;
    for (const auto& [node, hash] : hashes) sum += hash;
    return sum;
}

uint64_t readHash(const Field& stored) {
    const std::string digits = stored.text();
    uint64_t hash = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), hash, 16).ec != std::errc())
        stored.reject("expected hexadecimal digits");
    return hash;
}

std::string hexadecimal(uint64_t hash) { return fmt::format("{:016x}", hash); }

Bytes readStaleness(const GltfDocument& document, const Field& stored, size_t count) {
    if (!stored) return {};
    const ByteSpan frame = document.view(stored["bufferView"]);
    Bytes staleness = stored.valueOrReject(attempt([&] { return decompressZstandard(frame, count); }));
    if (staleness.size() != count) stored.reject("expected a Zstandard frame of {} bytes", count);
    return staleness;
}

}  // namespace

std::string hashOfStoredScene(const Scene& scene) { return hexadecimal(sumOfHashes(contentHashes(scene))); }

Json storeProvenance(GltfDocument& document, const Scene& scene, const BakedLighting& lighting) {
    const std::map<uint32_t, uint64_t> hashes = contentHashes(scene);
    for (const auto& [node, hash] : hashes)
        document.json["nodes"][node]["extensions"][kKilnLighting]["hash"] = hexadecimal(hash);
    const Provenance& provenance = lighting.provenance;
    Json stored{{"build", hexadecimal(provenance.build)},
                {"nodes", hexadecimal(sumOfHashes(hashes))},
                {"plannedTexelsPerMetre", lighting.layout.plan.texelsPerMetre},
                {"texelPrice", lighting.layout.plan.texelPrice}};
    for (const auto& [name, staleness] :
         {std::pair("texelStaleness", &provenance.texelStaleness), {"probeStaleness", &provenance.probeStaleness}}) {
        if (std::ranges::any_of(*staleness, [](uint8_t each) { return each != 0; }))
            stored[name] = store(document, {compressZstandard(*staleness, Effort::Quick)});
    }
    if (scene.sky.picture && largest(scene.sky.radianceNits) > 0) stored["sky"] = hexadecimal(hashOfSky(scene.sky));
    return stored;
}

void readProvenance(const GltfDocument& document, const Field& stored, const Scene& scene, BakedLighting& lighting) {
    lighting.provenance.isLeftOut = !stored;
    if (!stored) return;
    lighting.layout.plan = {float(stored["plannedTexelsPerMetre"].number(0)), float(stored["texelPrice"].number(0))};
    std::map<uint32_t, uint64_t> hashes;
    for (uint32_t node = 0; node < document.root()["nodes"].size(); ++node) {
        if (const Field hash = document.root()["nodes"].at(node).extension(kKilnLighting)["hash"])
            hashes[node] = readHash(hash);
    }
    lighting.provenance = {
        readHash(stored["build"]),
        readStaleness(document, stored["texelStaleness"], lighting.pages.size() * lighting.layout.texelsPerPage()),
        readStaleness(document, stored["probeStaleness"], lighting.probes.probes.size()),
        hashes,
        readHash(stored["nodes"]) == sumOfHashes(hashes),
        stored["sky"] ? readHash(stored["sky"]) : 0,
        stored["stored"] && stored["stored"].text() == hashOfStoredScene(scene)};
}

}  // namespace kiln
