#include "kiln/bake/radiance_cache.hpp"

#include "kiln/core/parallel.hpp"

namespace kiln {

namespace {

using kernel::CacheTriangle;

CacheTriangle placeOnPage(const LightmapLayout& layout, const ReceiverLayout& receiver, size_t triangle) {
    const Triangle2 uvs = receiver.triangleUvs(triangle);
    const auto size = float(layout.pageSize);
    return {{uvs[0] * size, uvs[1] * size, uvs[2] * size}, uint32_t(receiver.pages[triangle] * layout.texelsPerPage())};
}

// Extends the affine map of `part` to the corners of the `whole` triangle that it was cut from.
CacheTriangle extendedTo(const Triangle3& whole, const Triangle3& part, const CacheTriangle& placed) {
    const dvec3 origin = part[0], normal = areaVector(part);
    if (!(glm::length(normal) > 0)) return {{}, kNone};
    const dmat3 weightsFromOffset = glm::inverse(dmat3(dvec3(part[1]) - origin, dvec3(part[2]) - origin, normal));
    CacheTriangle extended = placed;
    for (size_t k = 0; k < 3; ++k) {
        const dvec3 weights = weightsFromOffset * (dvec3(whole[k]) - origin);
        const dvec2 first = placed.corners[0];
        extended.corners[k] =
            first + (dvec2(placed.corners[1]) - first) * weights.x + (dvec2(placed.corners[2]) - first) * weights.y;
        if (!isFinite(extended.corners[k])) return {{}, kNone};
    }
    return extended;
}

// The roots of the subdivision's tree go to `firstRoot`, and its other nodes to `firstOther`.
void placeTree(const LightmapLayout& layout, const ReceiverLayout& receiver, const Mesh& source, size_t firstRoot,
               size_t firstOther, std::span<CacheTriangle> nodes) {
    const std::vector<SplitNode>& tree = receiver.subdivision->tree;
    const Mesh parts = subdivide({.positions = source.positions}, *receiver.subdivision);
    const auto indexOf = [&](size_t n) {
        return n < source.triangleCount() ? firstRoot + n : firstOther + n - source.triangleCount();
    };
    for (uint32_t t = 0; t < source.triangleCount(); ++t) {
        for (std::vector<uint32_t> pending{t}; !pending.empty();) {
            const auto [kind, link, line] = tree[pending.back()];
            CacheTriangle& node = nodes[indexOf(pending.back())];
            pending.pop_back();
            if (kind != SplitNode::Kind::Leaf) {
                node = {{{line.y - line.x, line.z - line.x}, {line.x, kind == SplitNode::Kind::Sides}},
                        kernel::kCacheInnerNode + uint32_t(indexOf(link))};
                pending.insert(pending.end(), {link, link + 1});
            } else if (link != kNone) {
                node = extendedTo(source.triangle(t), parts.triangle(link), placeOnPage(layout, receiver, link));
            }
        }
    }
}

// The nodes of one receiver: a root for each of its mesh's triangles, and then the rest of their trees.
struct NodeRun {
    const ReceiverLayout* receiver;
    size_t firstRoot, firstOther;
};

}  // namespace

// The flattened triangles' roots are at their own indices. So are the prototypes', which stay empty and serve instances
// that have no lightmap.
CacheLayout placeOnPages(const Scene& scene, const TraceScene& flat, const LightmapLayout& layout) {
    CacheLayout placed{uint32_t(layout.pageSize), std::vector(flat.tables.instances.size(), kernel::CacheInstance{})};
    std::vector<NodeRun> runs;
    std::map<std::pair<uint32_t, const CutMesh*>, size_t> runOfFamily;
    size_t count = flat.tracedTriangles();
    for (const ReceiverLayout& receiver : layout.receivers) {
        const PlacedMesh* mesh = flat.find(scene.instances[receiver.instance].id);
        if (!mesh || mesh->first >= flat.tracedTriangles() || mesh->count == 0) continue;
        size_t own = runs.size();
        if (mesh->instance != 0 && receiver.rectangle)
            own = runOfFamily.try_emplace({receiver.rectangle->family, receiver.cut.get()}, own).first->second;
        if (own == runs.size()) {
            const size_t firstRoot = mesh->instance == 0 ? mesh->first : std::exchange(count, count + mesh->count);
            runs.push_back({&receiver, firstRoot, count});
            count += receiver.subdivision ? receiver.subdivision->tree.size() - mesh->count : 0;
        }
        if (mesh->instance == 0) continue;
        const ReceiverLayout& model = *runs[own].receiver;
        placed.instances[mesh->instance] = {
            uint32_t(runs[own].firstRoot - mesh->first),
            uint32_t((size_t(receiver.pages[0]) - model.pages[0]) * layout.texelsPerPage()),
            receiver.rectangle && model.rectangle ? receiver.rectangle->corner - model.rectangle->corner : ivec2(0)};
    }
    placed.triangles.resize(count);
    parallelFor(count, 65536, [&](size_t i) { placed.triangles[i].firstTexel = kNone; });
    parallelFor(runs.size(), 1, [&](size_t r) {
        const auto& [receiver, firstRoot, firstOther] = runs[r];
        const Mesh& mesh = *scene.instances[receiver->instance].mesh;
        if (receiver->subdivision) return placeTree(layout, *receiver, mesh, firstRoot, firstOther, placed.triangles);
        for (size_t t = 0; t < receiver->pages.size(); ++t)
            placed.triangles[firstRoot + t] = placeOnPage(layout, *receiver, t);
    });
    return placed;
}

RadianceCache buildRadianceCache(const Scene& scene, const TraceScene& flat, const LightmapLayout& layout,
                                 const Texels& texels, const TexelLight& light) {
    const size_t stride = kernel::cacheStride(flat.tables.constants);
    RadianceCache cache{placeOnPages(scene, flat, layout)};
    cache.lux.resize(layout.pageCount * layout.texelsPerPage() * stride);
    parallelFor(cache.lux.size(), 65536, [&](size_t i) { cache.lux[i] = vec3(-1); });
    parallelFor(texels.points.size(), 16384, [&](size_t i) {
        if (!isCacheable(texels, i)) return;
        vec3* texel = &cache.lux[texels.info[i].index * stride];
        for (const BulkVector<LightSum>& group : light.groups) *texel++ = group[i].lux;
        if (!light.fires.empty()) cacheFireClasses(light.fires[i], texel);
    });
    return cache;
}

}  // namespace kiln
