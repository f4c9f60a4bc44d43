#pragma once

#include <map>

#include "kiln/kernel/tables.h"
#include "kiln/scene/scene.hpp"

namespace kiln {

/// The light group of mixed lights, whose direct light is gathered but not stored. All other light is in group 0.
inline constexpr uint32_t kMixedGroup = 1;

/// Lights that are ready to upload.
class PackedLights {
public:
    /// Its position is measured from `origin`.
    void add(const Light& light, dvec3 origin);

    /// Keeps the memory and the profiles' tables, so that packing the same lights again is quick.
    void clear();

    /// 16 floats each.
    const std::vector<kernel::PackedLight>& records() const { return records_; }

    /// What records refer to.
    const std::vector<float>& profiles() const { return profiles_; }

private:
    uint32_t addProfile(const Light& light);

    std::vector<kernel::PackedLight> records_;
    std::vector<float> profiles_;
    std::map<std::shared_ptr<const LightProfile>, uint32_t> tables_;
    size_t endOfTables_ = 0;
};

/// The lights that take part in a bake, as indices into the scene's: those that shine and are not live, suns first.
std::vector<uint32_t> gatherLights(const Scene& scene);

/// A record for each of `lights`, in order.
PackedLights packLights(const Scene& scene, std::span<const uint32_t> lights, dvec3 origin = dvec3(0));

}  // namespace kiln
