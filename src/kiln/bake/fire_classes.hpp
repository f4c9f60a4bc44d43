// From fires to classes before a bake, and back after it. See kernel/groups.h.
#pragma once

#include "kiln/baked/light_groups.hpp"
#include "kiln/kernel/groups.h"
#include "kiln/scene/fire.hpp"

namespace kiln {

/// A value for each class, in the order that they lie in memory.
using ByFireClass = glm::mat4x3;
static_assert(sizeof(ByFireClass) == kernel::kFireClasses * sizeof(float));

/// Out of one point's measures.
ByFireClass fireClassesIn(const kernel::SceneConstants& scene, const float* measures);

/// Each class's part of their sum. All 0 if that is.
ByFireClass sharesOf(const ByFireClass& brightness);

class FireClasses {
public:
    /// Gives the fire the next number, and returns its class: that whose nearest member is furthest away.
    uint32_t add(uint32_t id, vec3 position, float candela);

    /// By number.
    const std::vector<uint32_t>& ids() const { return ids_; }

    /// A class's light is taken to come from its member that would be brightest there. A share fades out where another
    /// member, or a fire that is left out, is nearly as strong, so that no edge shows.
    FireShares strongestAt(vec3 position, const ByFireClass& brightness) const;

private:
    struct Member {
        vec3 position;
        float candela;
        uint32_t number;
    };

    std::array<std::vector<Member>, kernel::kFireClasses> classes_;
    std::vector<uint32_t> ids_;
};

}  // namespace kiln
