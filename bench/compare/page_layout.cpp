#include "page_layout.hpp"

#include "kiln/bake/neural_denoiser.hpp"
#include "kiln/bake/placement.hpp"

namespace kiln::bench {

PageLayout::PageLayout(const Trial& trial, const KilnBake& baked)
    : lighting(baked.lighting()), scene(readForBaking(trial.scene, lighting.settings).value().scene) {
    TextureCache textures;
    Progress silent;
    rays = std::make_unique<EmbreeScene>(std::make_shared<const TraceScene>(flattenScene(scene, textures, silent)));
    atlas = buildAtlas(scene, lighting.settings, *rays, silent).value();
    texels = placeTexels(scene, atlas, *rays);
    if (double(texels.points.size()) != baked.texels) refuse("tags from a settings file cannot be compared");
}

void denoiseByChart(const PageLayout& layout, Image<vec3>& page) {
    const BulkVector<TexelFacts>& facts = layout.texels.facts;
    const auto noisy = tabulate(facts.size(), [&](size_t i) { return LightSum{page.pixels[facts[i].index]}; });
    BulkVector<LightSum> denoised = noisy;
    denoiseLargeCharts(noisy, layout.texels, layout.atlas, denoised);
    for (size_t i = 0; i < facts.size(); ++i) page.pixels[facts[i].index] = denoised[i].lux;
}

}  // namespace kiln::bench
