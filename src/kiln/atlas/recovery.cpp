#include "kiln/atlas/recovery.hpp"

#include <unordered_map>

#include "kiln/atlas/cut_mesh.hpp"
#include "kiln/core/disjoint_sets.hpp"
#include "kiln/core/hash.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

struct Place {
    Triangle2 uvs;
    uint16_t page;
};

// One old object's triangles, each of which can be claimed once. Splitting by page has changed their order.
class OldTriangles {
public:
    OldTriangles(const Scene& scene, std::span<const ReceiverLayout* const> receivers) {
        for (const ReceiverLayout* receiver : receivers) {
            for (size_t t = 0; t < receiver->pages.size(); ++t) {
                places_.emplace(hashValues(0, scene.instances[receiver->instance].mesh->triangle(t)),
                                Place{receiver->triangleUvs(t), receiver->pages[t]});
            }
        }
    }

    // Empty unless all are there.
    std::vector<Place> claim(const Mesh& mesh) {
        std::vector<Place> claimed;
        for (size_t t = 0; t < mesh.triangleCount(); ++t) {
            const uint64_t key = hashValues(0, mesh.triangle(t));
            const auto found = places_.lower_bound(key);
            if (found == places_.end() || found->first != key) return {};
            claimed.push_back(found->second);
            places_.erase(found);
        }
        return claimed;
    }

private:
    std::multimap<uint64_t, Place> places_;
};

// Triangles are in one chart where they have a corner in common, both in space and on a page. Corners are in texels,
// with centres on whole numbers.
std::vector<Chart> islandsOf(const Mesh& mesh, std::span<const Place> places, int pageSize) {
    DisjointSets islands(places.size());
    std::unordered_map<uint64_t, uint32_t> firstAtCorner;
    for (uint32_t t = 0; t < places.size(); ++t) {
        for (size_t k = 0; k < 3; ++k) {
            const std::array<vec3, 2> corner{mesh.triangle(t)[k], vec3(places[t].uvs[k], places[t].page)};
            islands.join(t, firstAtCorner.try_emplace(hashValues(0, corner), t).first->second);
        }
    }
    std::vector<Chart> charts;
    std::vector<uint32_t> chartOfIsland(places.size(), kNone);
    for (uint32_t t = 0; t < places.size(); ++t) {
        uint32_t& number = chartOfIsland[islands.find(t)];
        if (number == kNone) number = uint32_t(charts.size());
        Chart& chart = number == charts.size() ? charts.emplace_back() : charts[number];
        chart.triangles.push_back(t);
        for (vec2& corner : chart.corners.emplace_back(places[t].uvs)) corner = corner * float(pageSize) - 0.5f;
    }
    return charts;
}

// A collapsed side has lost its coordinate. Any that spans each triangle will do, since they all share one texel's
// width.
void restoreSide(Triangle2& flat, const Triangle3& corners, int side) {
    const vec3 rise = (flat[2][1 - side] - flat[0][1 - side]) * (corners[1] - corners[0]) -
                      (flat[1][1 - side] - flat[0][1 - side]) * (corners[2] - corners[0]);
    const vec3 across(0, glm::dot(corners[1] - corners[0], rise), glm::dot(corners[2] - corners[0], rise));
    const float low = -largest(-across), width = largest(across) - low;
    for (int k = 0; k < 3; ++k) flat[k][side] = width > 0 ? (across[k] - low) / width : 0.5f * float(k);
}

// Moves the chart's corners into its unit square.
PlacedChart placeAsItWas(Chart& chart, const Mesh& mesh, int pageSize) {
    constexpr float kRounding = 0.01f;
    Bounds<vec2> box;
    for (const Triangle2& triangle : chart.corners) {
        for (const vec2 corner : triangle) box.add(corner);
    }
    const ivec2 first = glm::clamp(ivec2(glm::floor(box.low + kRounding)), 0, pageSize - 1);
    const ivec2 cells = glm::clamp(ivec2(glm::ceil(box.high - kRounding)), first, ivec2(pageSize - 1)) - first;
    const glm::bvec2 collapsed = glm::equal(cells, ivec2(0));
    for (size_t slot = 0; slot < chart.corners.size(); ++slot) {
        Triangle2& flat = chart.corners[slot];
        for (vec2& corner : flat) corner = (corner - vec2(first)) / vec2(glm::max(cells, 1));
        if (glm::all(collapsed)) {
            flat = {vec2(0), vec2(1, 0), vec2(0.5f, 1)};
        } else if (glm::any(collapsed)) {
            restoreSide(flat, mesh.triangle(chart.triangles[slot]), collapsed.x ? 0 : 1);
        }
    }
    return {.chart = &chart,
            .scale = glm::mix(vec2(cells), vec2(PlacedChart::kCollapsedWidth), collapsed),
            .offset = glm::mix(vec2(0), vec2(-PlacedChart::kCollapsedWidth / 2), collapsed),
            .gridSize = cells + 1,
            .pageOrigin = first};
}

struct Recovered {
    ReceiverLayout receiver;
    std::unique_ptr<std::vector<Chart>> charts;  // Null if the instance has no old place.
    std::vector<PlacedChart> placed;
};

Recovered recover(const Mesh& mesh, uint32_t instance, std::span<const Place> places, int pageSize) {
    auto charts = std::make_unique<std::vector<Chart>>(islandsOf(mesh, places, pageSize));
    ReceiverLayout receiver{instance, std::make_shared<CutMesh>(cutAlongSeams(mesh, *charts))};
    receiver.uvs.resize(receiver.cut->sourceVertices.size());
    for (size_t t = 0; t < places.size(); ++t) {
        receiver.pages.push_back(places[t].page);
        for (size_t k = 0; k < 3; ++k) receiver.uvs[receiver.cut->indices[3 * t + k]] = places[t].uvs[k];
    }
    std::vector<PlacedChart> placed;
    for (Chart& chart : *charts) {
        PlacedChart& each = placed.emplace_back(placeAsItWas(chart, mesh, pageSize));
        std::tie(each.instance, each.number, each.page) =
            std::tuple(instance, placed.size() - 1, places[chart.triangles[0]].page);
    }
    return {std::move(receiver), std::move(charts), std::move(placed)};
}

// Instances that are cut alike share their vertices in the file.
void shareCuts(const Scene& scene, std::vector<ReceiverLayout>& receivers) {
    std::map<std::pair<const Mesh*, uint64_t>, std::shared_ptr<const CutMesh>> cuts;
    for (ReceiverLayout& receiver : receivers) {
        const std::pair key(scene.instances[receiver.instance].mesh.get(), hashBytes(bytesOf(receiver.cut->indices)));
        receiver.cut = cuts.try_emplace(key, receiver.cut).first->second;
    }
}

}  // namespace

Atlas recoverAtlas(const Scene& scene, const Scene& oldScene, const LightmapLayout& oldLayout,
                   const std::map<uint32_t, uint32_t>& predecessors) {
    std::map<uint32_t, std::vector<const ReceiverLayout*>> oldReceivers;
    for (const ReceiverLayout& receiver : oldLayout.receivers)
        oldReceivers[oldScene.instances[receiver.instance].id.object].push_back(&receiver);
    std::map<uint32_t, std::vector<uint32_t>> byOldObject;
    for (uint32_t i = 0; i < scene.instances.size(); ++i) {
        const auto old = predecessors.find(scene.instances[i].id.object);
        if (scene.instances[i].getsLightmap() && old != predecessors.end() && oldReceivers.contains(old->second))
            byOldObject[old->second].push_back(i);
    }
    const std::vector objects(byOldObject.begin(), byOldObject.end());
    std::vector<Recovered> recovered(scene.instances.size());
    parallelFor(objects.size(), 1, [&](size_t o) {
        OldTriangles old(oldScene, oldReceivers.at(objects[o].first));
        for (const uint32_t i : objects[o].second) {
            const Mesh& mesh = *scene.instances[i].mesh;
            if (const std::vector<Place> places = old.claim(mesh); !places.empty())
                recovered[i] = recover(mesh, i, places, oldLayout.pageSize);
        }
    });

    Atlas atlas{{oldLayout.pageSize, oldLayout.pageCount, oldLayout.texelsPerMetre}};
    for (Recovered& each : recovered) {
        if (!each.charts) continue;
        atlas.layout.receivers.push_back(std::move(each.receiver));
        atlas.charts.insert(atlas.charts.end(), each.placed.begin(), each.placed.end());
        atlas.meshCharts.push_back(std::move(each.charts));
    }
    shareCuts(scene, atlas.layout.receivers);
    return atlas;
}

}  // namespace kiln
