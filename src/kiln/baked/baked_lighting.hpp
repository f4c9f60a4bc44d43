#pragma once

#include "kiln/baked/layout.hpp"
#include "kiln/baked/settings.hpp"
#include "kiln/core/image.hpp"

namespace kiln {

/// The version of KILN_lighting that is written. Every earlier one is read.
inline constexpr uint32_t kFormatVersion = 1;

struct LightmapPage {
    Image<vec3> irradianceLux;  ///< Linear RGB, without albedo or exposure.
};

struct BakeStatistics {
    uint64_t texels = 0;  ///< That light was gathered at.
    uint64_t rays = 0;    ///< Traced by the device. A ray through cutouts or glass counts once.
    double prepareSeconds = 0;
    double unwrapSeconds = 0;
    double traceSeconds = 0;
    double filterSeconds = 0;
};

struct BakedLighting {
    BakeSettings settings;
    LightmapLayout layout;
    std::vector<LightmapPage> pages;
    BakeStatistics statistics;  ///< Not stored in files.
};

}  // namespace kiln
