#pragma once

#include <map>

#include "kiln/baked/layout.hpp"
#include "kiln/baked/probes.hpp"
#include "kiln/baked/reflections.hpp"
#include "kiln/baked/settings.hpp"
#include "kiln/core/image.hpp"

namespace kiln {

/// The version of KILN_lighting that is written. Every earlier one is read.
inline constexpr uint32_t kFormatVersion = 2;

struct LightmapPage {
    Image<vec3> irradianceLux;          ///< Linear RGB, without albedo or exposure. The sum of all groups.
    std::vector<Image<vec3>> groupLux;  ///< One image for each light group.

    // Each is empty unless it was asked for.
    Image<Rgba8> direction;                 ///< See direction.hpp.
    Image<Rgba8> occlusion;                 ///< Ambient occlusion, in grey: white is unoccluded.
    Image<Rgba8> shadowMask;                ///< The visibility of each channel's mixed light.
    Image<Rgba8> fireShares, fireNumbers;   ///< See FireShares.
    Image<Rgba8> specular, moreHighlights;  ///< Two 16-bit codes each: a blend of probes, and three highlights.

    /// 0 for a texel that no chart reads, which a codec need not keep. Files do not store it, and empty means all 1.
    Image<uint8_t> used;
};

/// The maps besides irradiance, with the names that files give them.
inline constexpr std::array<std::pair<const char*, Image<Rgba8> LightmapPage::*>, 7> kExtraMaps{
    {{"direction", &LightmapPage::direction},
     {"occlusion", &LightmapPage::occlusion},
     {"shadowMask", &LightmapPage::shadowMask},
     {"fireShares", &LightmapPage::fireShares},
     {"fireNumbers", &LightmapPage::fireNumbers},
     {"specular", &LightmapPage::specular},
     {"moreHighlights", &LightmapPage::moreHighlights}}};

struct BakeStatistics {
    uint64_t texels = 0;  ///< The number of texels that light was gathered at.
    uint64_t rays = 0;    ///< Traced by the device. A ray through cutouts or glass counts once.
    double prepareSeconds = 0;
    double unwrapSeconds = 0;
    double traceSeconds = 0;
    double filterSeconds = 0;
};

/// What an incremental rebake must know to reuse this bake's light.
struct Provenance {
    uint64_t build = 0;  ///< sourceHash() of the Kiln that baked it. With 0, no light is ever reused.

    /// The error that reused light may have built up over edits, where 255 is the tolerance. One value for each texel
    /// of each page, and one for each probe. Empty means 0.
    std::vector<uint8_t> texelStaleness, probeStaleness;

    std::map<uint32_t, uint64_t> objectHashes;  ///< Each object's content hash at the time of the bake, from the file.
    bool hasSameNodes = true;                   ///< False if the file has lost or gained baked nodes since.

    uint64_t skyHash = 0;  ///< From a file, which holds only a likeness of the sky's picture. See hashOfSky.
    bool isUnedited =
        false;  ///< A file with compressed geometry, which `objectHashes` cannot check, is as it was written.
    bool isLeftOut = false;  ///< The file has no provenance at all.
};

struct BakedLighting {
    BakeSettings settings;
    LightmapLayout layout;
    std::vector<LightmapPage> pages;
    ProbeGrid probes;
    std::map<uint32_t, uint32_t> shadowMaskChannels;  ///< By a mixed light's index in the scene.
    std::vector<std::string> groups;  ///< Empty, or "" for the light that has no group and then the groups' names.
    std::vector<uint32_t> fires;      ///< The ids of the baked fires, indexed by their numbers in FireShares.
    BakeStatistics statistics;        ///< Not stored in files.
    Provenance provenance;
    BakedReflections reflections;
    float exposure = 0;  ///< A factor on radiance that suits what people in the level see. 0 if none was metered.
};

}  // namespace kiln
