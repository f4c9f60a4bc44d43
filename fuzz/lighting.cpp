// Pages by themselves, and KILN_lighting as it is read, sampled and taken off again.
#include "kiln/io/lighting/lighting.hpp"
#include "kiln/atlas/lookup.hpp"
#include "kiln/io/image/ktx2.hpp"
#include "kiln/io/lighting/quantised_light.hpp"
#include "target.hpp"

void kiln::fuzz::exercise(ByteSpan input) {
    for (const Ktx2Format format : {Ktx2Format::Rgb9e5, Ktx2Format::Unorm8x4}) (void)decodeKtx2(input, format);
    // A few bytes may rightly fill a gigabyte.
    constexpr uint64_t kMostTexels = 1 << 16;
    if (const uint64_t texels = texelsOfPlanes(input); texels > 0 && texels <= kMostTexels) {
        (void)attempt([&] { decodePlanes(input); });
        // The checksum stops nearly all damage, so what follows it gets the input's own numbers.
        Planes numbers{{}, 0, std::max<float>(input[24], 1), float(input[28])};
        for (size_t p = 0; p < input[12] % (Planes::kMaxCount + 1); ++p) {
            Image<int16_t>& plane = numbers.planes.emplace_back(2, 2);
            for (size_t i = 0; i < 4; ++i)
                plane.pixels[i] = readAt<int16_t>(input, (32 + 8 * p + 2 * i) % (input.size() - 1));
        }
        (void)attempt([&] { restoreHdr(numbers); });
        (void)attempt([&] { restoreAmounts(numbers); });
        (void)attempt([&] { restoreCodes(numbers, true); });
        (void)attempt([&] { restoreProbes(numbers); });
    }
    const GltfDocument document = parse(input);
    (void)attempt([&] { bakeInputOf(document, {}); });
    GltfContents file = contentsOf(document);
    if (!file.lighting) return;
    mixGroups(*file.lighting, std::array{GroupWeight{"fire", vec3(2)}});
    lookUpLightmap(file.scene, *file.lighting, {0.3, 0, 0.1}, {0, 1, 0});
    if (!file.lighting->probes.empty()) irradiance(sampleProbes(file.lighting->probes, {0.3, 0.2, 0.1}), {0, 1, 0});
}
