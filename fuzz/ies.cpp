// IES profiles, parsed and then made into the table that a bake reads.
#include "kiln/io/ies.hpp"

#include "kiln/scene/packed_lights.hpp"
#include "target.hpp"

void kiln::fuzz::exercise(ByteSpan input) {
    PackedLights lights;
    lights.add({.profile = std::make_shared<const LightProfile>(parseIes(textOf(input)).value())}, dvec3(0));
    if (!std::ranges::all_of(lights.profiles(), [](float share) { return share >= 0 && share <= 1.001f; }))
        throw std::logic_error("a profile's share is not between 0 and 1");
}
