#include "page_layout.hpp"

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

}  // namespace kiln::bench
