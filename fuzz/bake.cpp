// A tiny bake of whatever the reader accepts.
#include "kiln/bake/bake.hpp"

#include "kiln/core/parallel.hpp"
#include "kiln/gather/cpu/cpu_gatherer.hpp"
#include "target.hpp"

void kiln::fuzz::exercise(ByteSpan input) {
    constexpr uint64_t kMostTriangles = 500;
    const BakeSettings settings{.atlas = {.pageSize = 12}, .samples = 1, .bounces = 2, .probeSpacingMetres = 0};
    BakeInput file = bakeInputOf(parse(input), settings);
    if (placedTriangles(file.scene) > kMostTriangles) return;
    file.scene.sky.radianceNits = vec3(1);
    runOnThreads(1, [&] {
        Progress silent;
        const BakedLighting lighting = bake(file.scene, settings, *makeCpuGatherer(), silent).value();
        for (const LightmapPage& page : lighting.pages) {
            if (!std::ranges::all_of(page.irradianceLux.pixels, isFinite<vec3>))
                throw std::logic_error("a texel is not finite");
        }
        for (const WriteOptions options : {WriteOptions(), {.compress = true}, {.unlit = true}})
            expectToReadBack(withLighting(file, lighting, options));
    });
}
