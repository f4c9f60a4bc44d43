#pragma once

#include "kiln/baked/probes.hpp"

namespace kiln {

/// Divides a scene into at most `most` boxes of about the size of a large room.
std::vector<Bounds<dvec3>> divideIntoRooms(Bounds<dvec3> scene, size_t most);

/// Where to capture a box from: the lit light probe that is nearest to its centre, since that is not inside a solid, or
/// else the centre itself.
dvec3 siteIn(const Bounds<dvec3>& box, const ProbeGrid& probes);

}  // namespace kiln
