#include "kiln/bake/sampling.hpp"

#include <bit>

#include "kiln/kernel/path.h"

namespace kiln {

Sampling samplingOf(const BakeSettings& settings) {
    constexpr std::array<Sampling, 3> kPresets{{{16, 64, 0.08f}, {32, 256, 0.03f}, {128, 2048, 0.01f}}};
    constexpr uint32_t kShortRays = 64, kMostProbePaths = 16384;
    Sampling sampling = kPresets.at(size_t(settings.quality));
    if (const std::optional<uint32_t> most = settings.samples) {
        sampling = {std::clamp(*most / 8, 16u, 512u), *most,
                    sampling.error * std::sqrt(float(sampling.most) / float(*most))};
    }
    sampling.fewest = settings.reference ? sampling.most : std::min(sampling.fewest, sampling.most);
    sampling.bounces = settings.bounces.value_or(kernel::kMaxBounces);
    sampling.cachePaths = settings.reference || sampling.bounces == 0 ? 0 : std::max(sampling.most / 32, 4u);
    sampling.maskRays = std::min(kShortRays, sampling.most);
    sampling.occlusionRays = settings.contactOcclusionMetres ? kShortRays : 0;
    // Probes are few, and no denoiser helps them.
    sampling.probePaths = std::min(std::bit_ceil(8 * sampling.most), kMostProbePaths);
    sampling.probeDirect = sampling.probePaths / 8;
    return sampling;
}

}  // namespace kiln
