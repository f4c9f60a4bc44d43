#pragma once

#include <optional>

#include "kiln/core/math.hpp"
#include "kiln/core/result.hpp"

namespace kiln {

enum class Quality { Draft, Normal, Final };
enum class Denoiser { Builtin, Oidn, None };
enum class GpuPages { Bc6h, Astc, Both };

/// Of the blocks of BC6H and ASTC, in texels.
inline constexpr int kBlockSide = 4;

/// The names of the values, in order, as flags and files spell them.
constexpr std::array<const char*, 3> namesOf(Quality /*any*/) { return {"draft", "normal", "final"}; }
constexpr std::array<const char*, 3> namesOf(Denoiser /*any*/) { return {"builtin", "oidn", "none"}; }
constexpr std::array<const char*, 3> namesOf(GpuPages /*any*/) { return {"bc6h", "astc", "both"}; }

/// How texels are laid out. They go where the light has detail, unless `texelsPerMetre`, `keepUvs` or `shareMeshes` is
/// set.
struct AtlasSettings {
    std::optional<int> pageSize;          ///< One page of this size, with the density fitted to it.
    std::optional<float> texelsPerMetre;  ///< A fixed texel density, on as many pages as it needs.
    int maxPageSize = 2048;               ///< Applies if `pageSize` is unset.
    bool keepUvs = false;                 ///< Bake into each mesh's own second UV set, on one page.
    bool shareMeshes = false;             ///< Keep instances on one mesh, and give each object a rectangle of a page.
    bool keepTriangles = false;           ///< Subdivide no mesh. `keepUvs` implies it.
    std::optional<GpuPages> gpuPages;     ///< Also store pages in these formats. No two charts then share a block.
};

/// Everything that affects the result of a bake, and nothing that does not. Each has a row in setting_table.cpp.
struct BakeSettings {
    static constexpr uint32_t kMaxSamples = 1u << 24;

    Quality quality = Quality::Normal;
    AtlasSettings atlas;
    std::optional<uint32_t> samples;  ///< The most paths a texel gets, in place of the preset's.
    std::optional<uint32_t> bounces;  ///< The maximum number of bounces. Unset runs to convergence.
    uint32_t seed = 0;
    bool reference = false;  ///< Unbiased paths and nothing else: no cache and no filter.
    Denoiser denoiser = Denoiser::Builtin;
    bool directional = false;                     ///< Also store where light comes from, so that normal maps respond.
    std::optional<float> contactOcclusionMetres;  ///< Also store occlusion within this distance.
    std::optional<float> probeSpacingMetres;      ///< 0 bakes no probes. If unset, it is chosen for the scene.
    std::optional<uint32_t> reflections;          ///< The most reflection probes. 0 bakes no reflections or highlights.
};

/// Checks each setting's range, and that no two contradict each other.
Status validate(const BakeSettings& settings);

}  // namespace kiln
