#include "kiln/rebake/old_light.hpp"

#include "kiln/bake/radiance_cache.hpp"
#include "kiln/kernel/path.h"

namespace kiln {

LightSum OldLight::at(size_t point, size_t group) const {
    const size_t texel = texels_.facts[point].index, within = texel % old_.layout.texelsPerPage();
    const LightmapPage& page = old_.pages[texel / old_.layout.texelsPerPage()];
    const vec3 lux = (page.groupLux.empty() ? page.irradianceLux : page.groupLux[group]).pixels[within];
    const vec3 towards = page.direction.empty() ? vec3(0) : vec3(page.direction.pixels[within]) / 127.5f - 1.0f;
    return {lux, towards * kernel::brightnessOf(lux)};
}

void OldLight::extend(RadianceCache& cache, const std::function<bool(size_t)>& gathered) const {
    const size_t groups = std::max<size_t>(old_.groups.size(), 1);
    parallelFor(texels_.points.size(), 16384, [&](size_t i) {
        if (gathered(i) || !isCacheable(texels_, i)) return;
        for (size_t g = 0; g < groups; ++g) cache.lux[texels_.facts[i].index * groups + g] = at(i, g).lux;
    });
}

void OldLight::restore(const PagePainter& painter, const std::function<bool(size_t)>& gathered,
                       BakedLighting& baked) const {
    const size_t area = old_.layout.texelsPerPage();
    parallelFor(old_.pages.size() * area, 16384, [&](size_t texel) {
        const uint32_t source = painter.sourceAt(texel), chart = texels_.chartAt[texel];
        if ((source != kNone && gathered(source)) || (chart != kNone && !chartIsKept_[chart])) return;
        const LightmapPage& from = old_.pages[texel / area];
        LightmapPage& to = baked.pages[texel / area];
        const auto copy = [within = texel % area](const auto& old, auto& image) {
            if (!old.empty() && !image.empty()) image.pixels[within] = old.pixels[within];
        };
        copy(from.irradianceLux, to.irradianceLux);
        for (size_t g = 0; g < from.groupLux.size(); ++g) copy(from.groupLux[g], to.groupLux[g]);
        for (const auto& each : kExtraMaps) copy(from.*each.second, to.*each.second);
    });
}

}  // namespace kiln
