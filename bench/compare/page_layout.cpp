#include "page_layout.hpp"

#include "kiln/bake/flatten.hpp"
#include "kiln/texels/placement.hpp"
#include "kiln/trace/portal_finder.hpp"

namespace kiln::bench {

PageLayout::PageLayout(const Trial& trial, const KilnBake& baked)
    : lighting(baked.lighting()), scene(readForBaking(trial.scene, lighting.settings).value().scene) {
    // Charts are sized by their light, and flags may have added to the scene's own.
    const Scene lit = baked.read().scene;
    scene.lights = lit.lights;
    scene.sky = lit.sky;
    Progress silent;
    const std::shared_ptr<TraceScene> tables = flattenScene(scene);
    rays = std::make_unique<GeometryIndex>(flat = tables);
    if (usesPortals(scene, lighting.settings)) installPortals(findPortals(*rays), tables->tables);
    atlas = buildAtlas(scene, lighting.settings, *rays, silent).value();
    texels = placeTexels(scene, atlas, *rays);
    if (double(texels.points.size()) != baked.texels) refuse("the layout cannot be made again from the scene alone");
}

}  // namespace kiln::bench
