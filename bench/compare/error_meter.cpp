#include "error_meter.hpp"

#include <atomic>

#include "kiln/bake/radiance_cache.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/filter/seams.hpp"
#include "kiln/kernel/path.h"

namespace kiln::bench {
namespace {

constexpr size_t kLooksPerTexel = 32;

// Light under this share of the mean counts as that much, or texels that look black would decide everything.
constexpr double kDarkShare = 0.01;

std::vector<uint32_t> findSeen(const PageLayout& layout) {
    const GeometryIndex& rays = *layout.rays;
    const TraceScene& flat = *layout.flat;
    const BakedLighting& lighting = layout.lighting;
    const CacheLayout onPage = placeOnPages(layout.scene, flat, layout.atlas.layout);
    const ProbeGrid& grid = lighting.probes;
    std::vector<std::atomic<bool>> hits(lighting.layout.texelsPerPage());
    parallelFor(grid.probes.size(), 1, [&](size_t p) {
        for (uint32_t look = 0; grid.probes[p].valid && look < kLooksPerTexel * hits.size() / grid.probes.size();
             ++look) {
            const vec2 u = kernel::sample2D(kernel::makeSampler(uint32_t(p), look), 0);
            const kernel::Ray ray{grid.positionOf(p) - flat.origin, 0, kernel::sampleCone({0, 1, 0}, 2, u),
                                  kernel::kFar};
            const kernel::Hit hit = rays.closestHit(ray);
            const uint32_t texel =
                hit.triangle == kNone ? kNone : onPage.texelAt(hit, kernel::hitsFront(flat.tables, ray, hit));
            if (texel != kNone) hits[texel] = true;
        }
    });
    std::vector<uint32_t> seen;
    for (uint32_t texel = 0; texel < hits.size(); ++texel) {
        if (hits[texel]) seen.push_back(texel);
    }
    return seen;
}

std::vector<bool> findOnSeams(const PageLayout& layout) {
    std::vector<bool> onSeam(layout.atlas.layout.texelsPerPage());
    for (const SeamSample& seam : findSeams(layout.scene, layout.atlas, layout.texels, *layout.rays)) {
        for (int k = 0; k < 8; ++k) {
            if (seam[k / 4].weights[k % 4] > 0) onSeam[layout.texels.info[seam[k / 4].points[k % 4]].index] = true;
        }
    }
    return onSeam;
}

bool isUncut(const Texels& texels, uint32_t texel) {
    if (texels.pointAt[texel] == kNone) return false;
    const TexelInfo& facts = texels.info[texels.pointAt[texel]];
    return facts.index == texel && !facts.displaced && !facts.cutByGeometry;
}

// Kiln's filter reaches past a texel and Cycles' does not, so the two sample one place only well inside a chart.
bool isInner(const PageLayout& layout, const Image<uint8_t>& covered, uint32_t texel) {
    const Texels& texels = layout.texels;
    return isUncut(texels, texel) && std::ranges::all_of(kGridSteps, [&](ivec2 step) {
               const uint32_t next = stepFrom(texel, step, layout.atlas.layout.pageSize);
               return next != kNone && isUncut(texels, next) && (covered.empty() || covered.pixels[next] != 0);
           });
}

double meanOver(std::span<const uint32_t> texels, const Image<vec3>& page) {
    double sum = 0;
    for (const uint32_t texel : texels) sum += kernel::brightnessOf(page.pixels[texel]);
    return sum / double(texels.size());
}

}  // namespace

ErrorMeter::ErrorMeter(const PageLayout& layout, const Image<uint8_t>& covered)
    : seen_(findSeen(layout)), onSeam_(findOnSeams(layout)), scale_(layout.lighting.pages.at(0).irradianceLux) {
    if (!covered.empty()) std::erase_if(seen_, [&](uint32_t texel) { return covered.pixels[texel] == 0; });
    if (seen_.empty()) refuse("no probe sees a texel");
    std::ranges::copy_if(seen_, std::back_inserter(inner_),
                         [&](uint32_t texel) { return isInner(layout, covered, texel); });
}

PageMean ErrorMeter::meanOf(const Image<vec3>& page) const { return {meanOver(seen_, page), meanOver(inner_, page)}; }

PageError ErrorMeter::errorOf(const Image<vec3>& page, const Image<vec3>& a, const Image<vec3>& b) const {
    const double mean = meanOver(seen_, scale_);
    const auto offSeams = double(std::ranges::count_if(seen_, [&](uint32_t i) { return !onSeam_[i]; }));
    PageError error;
    for (const uint32_t i : seen_) {
        const double product =
            glm::dot(dvec3(page.pixels[i] - a.pixels[i]), dvec3(page.pixels[i] - b.pixels[i])) / double(3 * texels());
        error.relative += product / std::pow(kernel::brightnessOf(scale_.pixels[i]) + kDarkShare * mean, 2);
        error.absolute += product / (mean * mean);
        if (!onSeam_[i]) error.offSeams += product / (mean * mean) * double(texels()) / offSeams;
    }
    return error;
}

}  // namespace kiln::bench
