#pragma once

#include "kiln/baked/settings.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {

/// Tells the saved work of one bake from that of any other. It holds no path, device, thread count or memory cap.
struct BakeKey {
    uint64_t build = 0;  ///< See sourceHash.
    uint64_t settings = 0, scene = 0;

    /// Saved work holds raw structures, whose layout also depends on the width of size_t.
    static uint64_t thisBuild();

    static BakeKey of(const Scene& scene, const BakeSettings& settings);

    bool operator==(const BakeKey&) const = default;
};

}  // namespace kiln
