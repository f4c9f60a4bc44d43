// Checks that the structs which the GPU reads have the scalar block layout: 4-byte alignment and no padding.
#include <cstddef>

#include "kiln/kernel/flame.h"
#include "kiln/kernel/path.h"

namespace kiln::kernel {

template <class T>
constexpr bool isWords(size_t count) {
    return alignof(T) == 4 && sizeof(T) == 4 * count && std::is_standard_layout_v<T>;
}

static_assert(isWords<PackedTexture>(5));
static_assert(isWords<PackedMapping>(12));
static_assert(isWords<PackedMap>(9));
static_assert(isWords<PackedMaterial>(69) && offsetof(PackedMaterial, colourTexture) == 4 * 12);
static_assert(isWords<PackedTriangle>(16) && offsetof(PackedTriangle, rayOffset) == 4 * 10);
static_assert(isWords<PackedInstance>(14));
static_assert(isWords<CacheInstance>(4));
static_assert(isWords<PackedLight>(16) && offsetof(PackedLight, intensity) == 4 * 8);
static_assert(isWords<PackedEmitter>(24) && offsetof(PackedEmitter, mapping) == 4 * 9);
static_assert(isWords<LightNode>(12));
static_assert(isWords<SkyTexel>(4));
static_assert(isWords<CacheTriangle>(7));
static_assert(isWords<SceneConstants>(16));
static_assert(isWords<Portal>(kPortalFloats));
static_assert(isWords<GatherPoint>(18) && offsetof(GatherPoint, halfV) == 4 * 15);
static_assert(isWords<LightSum>(6));
static_assert(isWords<PointState>(24));
static_assert(isWords<SweepCounters>(4));
static_assert(isWords<Flame>(15));

}  // namespace kiln::kernel
