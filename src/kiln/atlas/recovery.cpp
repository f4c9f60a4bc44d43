#include "kiln/atlas/recovery.hpp"

#include "kiln/atlas/footprint.hpp"
#include "kiln/core/bulk.hpp"

namespace kiln {
namespace {

bool liesOn(const PlacedChart& placed, std::span<const OldPlace> places, int pageSize) {
    constexpr float kRoundingTexels = 0.06f;
    for (size_t c = 0; c < 3 * placed.chart->triangles.size(); ++c) {
        const OldPlace& old = places[placed.chart->triangles[c / 3]];
        if (old.page != placed.page ||
            !(glm::distance(placed.cornerOnPage(c / 3, c % 3), old.uvs[c % 3] * float(pageSize)) < kRoundingTexels))
            return false;
    }
    return true;
}

// The rectangle, if any, that gives the piece the UVs that its triangles had, and a size near to the one it needs.
std::optional<PackedRect> fitToPlaces(const ChartInstance& piece, std::span<const OldPlace> places,
                                      const LightmapLayout& layout) {
    constexpr float kSmallest = 0.9f, kLargest = 1.45f;
    Bounds<vec2> box;
    for (const uint32_t t : piece.chart->triangles) {
        for (const vec2 uv : places[t].uvs) box.add(uv * float(layout.pageSize) - 0.5f);
    }
    const ivec2 corner = glm::round(box.low), cells = glm::round(box.size());
    if (corner != glm::clamp(corner, ivec2(0), layout.pageSize - 1 - cells)) return std::nullopt;
    const vec2 needed = cellsOf(piece, layout.texelsPerMetre, layout.pageSize);
    for (int turns = 0; turns < 4; ++turns) {
        const PackedRect rect{places[piece.chart->triangles[0]].page, corner, turns,
                              turns % 2 ? ivec2(cells.y, cells.x) : cells};
        if (vec2(rect.cells) == glm::clamp(vec2(rect.cells), kSmallest * needed, kLargest * needed) &&
            rect.page != kNone && liesOn(placedChart(piece, rect), places, layout.pageSize))
            return rect;
    }
    return std::nullopt;
}

// Where `inner` must be moved to for the piece to have the UVs that its triangles had, if there is such a place.
std::optional<PackedRect> moveToPlaces(const ChartInstance& piece, PackedRect inner, std::span<const OldPlace> places,
                                       int pageSize) {
    const OldPlace& first = places[piece.chart->triangles[0]];
    inner.page = first.page;
    inner.corner += ivec2(glm::round(first.uvs[0] * float(pageSize) - placedChart(piece, inner).cornerOnPage(0, 0)));
    const bool found = inner.page != kNone && liesOn(placedChart(piece, inner), places, pageSize);
    return found ? std::optional(inner) : std::nullopt;
}

// Old triangles, sorted by a projection of their corners that does not depend on which corner is first.
class TriangleIndex {
public:
    void add(const Triangle3& corners, const OldPlace& place) {
        entries_.push_back({keyOf(corners), corners, place});
        for (const vec3 corner : corners) bounds_.add(corner);
    }

    void sort() { std::ranges::stable_sort(entries_, {}, &Entry::key); }

    // The place of the nearest that is not yet claimed, if that is within rounding.
    OldPlace claim(const Triangle3& corners) {
        constexpr float kRounding = 1.0f / 8192;
        if (entries_.empty()) return {};
        const float key = keyOf(corners);
        for (const float tolerance : {0.0f, kRounding * largest(bounds_.size())}) {
            std::tuple<float, Entry*, size_t> best(kInfinity, nullptr, 0);
            auto entry = std::ranges::lower_bound(entries_, key - 2 * tolerance, {}, &Entry::key);
            for (; entry != entries_.end() && entry->key <= key + 2 * tolerance && get<0>(best) > 0; ++entry) {
                for (size_t turn = 0; turn < 3 && entry->place.page != kNone; ++turn) {
                    float apart = 0;
                    for (size_t k = 0; k < 3; ++k)
                        apart = std::max(apart, largest(glm::abs(corners[k] - entry->corners[(k + turn) % 3])));
                    if (apart <= tolerance && apart < get<0>(best)) best = {apart, &*entry, turn};
                }
            }
            if (const auto [apart, found, turn] = best; found) {
                OldPlace place = std::exchange(found->place, {});
                std::rotate(place.uvs.begin(), place.uvs.begin() + turn, place.uvs.end());
                return place;
            }
        }
        return {};
    }

private:
    struct Entry {
        float key;
        Triangle3 corners;
        OldPlace place;
    };

    static float keyOf(const Triangle3& corners) {
        const auto along = [&](size_t k) { return glm::dot(corners[k], vec3(0.2247f, 0.3183f, 0.457f)); };
        const auto [low, high] = std::minmax({along(0), along(1), along(2)});
        return low + high;
    }

    std::vector<Entry> entries_;
    Bounds<vec3> bounds_;
};

// One instance's charts, as a run of a longer list.
struct ChartRun {
    const Mesh* mesh;
    size_t begin, end;
};

// Calls `visit(chart, places)` for each chart of each object's runs, in parallel.
template <class Visit>
void forEachChart(const OldLayout& old, const std::map<CopyId, std::vector<ChartRun>>& runsByObject,
                  const Visit& visit) {
    const std::vector objects(runsByObject.begin(), runsByObject.end());
    parallelFor(objects.size(), 1, [&](size_t o) {
        const auto& [object, runs] = objects[o];
        std::vector<const Mesh*> meshes(runs.size());
        std::ranges::transform(runs, meshes.begin(), &ChartRun::mesh);
        const std::vector<std::vector<OldPlace>> places = old.placesOf(object, meshes);
        for (size_t r = 0; r < runs.size(); ++r) {
            for (size_t c = runs[r].begin; c < runs[r].end; ++c) visit(c, places[r]);
        }
    });
}

}  // namespace

OldLayout::OldLayout(const Scene& oldScene, const LightmapLayout& oldLayout,
                     const std::map<uint32_t, uint32_t>& predecessors)
    : layout(oldLayout), oldScene_(oldScene) {
    std::map<uint32_t, uint32_t> successors;
    for (const auto& [now, before] : predecessors) successors[before] = now;
    for (const ReceiverLayout& receiver : layout.receivers) {
        const auto [object, copy] = oldScene.instances[receiver.instance].copyId();
        if (const auto found = successors.find(object); found != successors.end())
            receivers_[{found->second, copy}].push_back(&receiver);
    }
}

std::vector<std::vector<OldPlace>> OldLayout::placesOf(CopyId copy, std::span<const Mesh* const> meshes) const {
    TriangleIndex old;
    for (size_t r = 0; receivers_.contains(copy) && r < receivers_.at(copy).size(); ++r) {
        const ReceiverLayout& receiver = *receivers_.at(copy)[r];
        const std::shared_ptr<const Mesh> mesh = receiver.meshFrom(oldScene_.instances[receiver.instance].mesh);
        for (size_t t = 0; t < receiver.pages.size(); ++t)
            old.add(mesh->triangle(t), {receiver.triangleUvs(t), receiver.pages[t]});
    }
    old.sort();
    std::vector<std::vector<OldPlace>> all;
    for (const Mesh* mesh : meshes) {
        std::vector<OldPlace>& places = all.emplace_back(mesh->triangleCount());
        for (size_t t = 0; t < places.size(); ++t) places[t] = old.claim(mesh->triangle(t));
    }
    return all;
}

std::vector<std::optional<PackedRect>> OldLayout::find(const ChartSet& charts, const Scene& scene,
                                                       std::span<const std::optional<PackedRect>> within) const {
    std::map<CopyId, std::vector<ChartRun>> runs;
    size_t next = 0;
    for (const UnwrappedMesh& mesh : charts.meshes) {
        for (const uint32_t i : mesh.instances) {
            runs[scene.instances[i].copyId()].push_back({mesh.mesh.get(), next, next + mesh.charts->size()});
            next += mesh.charts->size();
        }
    }
    std::vector<std::optional<PackedRect>> rects(charts.pieces.size());
    forEachChart(*this, runs, [&](size_t p, std::span<const OldPlace> places) {
        rects[p] = within[p] ? moveToPlaces(charts.pieces[p], *within[p], places, layout.pageSize)
                             : fitToPlaces(charts.pieces[p], places, layout);
    });
    return rects;
}

std::vector<bool> OldLayout::findUnmoved(const Atlas& atlas, const Scene& scene) const {
    std::map<CopyId, std::vector<ChartRun>> runs;
    for (size_t c = 0; c < atlas.charts.size(); ++c) {
        const PlacedChart& chart = atlas.charts[c];
        std::vector<ChartRun>& own = runs[scene.instances[chart.instance].copyId()];
        if (chart.number == 0) own.push_back({chart.mesh, c, c});
        ++own.back().end;
    }
    std::vector<uint8_t> unmoved(atlas.charts.size());
    forEachChart(*this, runs, [&](size_t c, std::span<const OldPlace> places) {
        unmoved[c] = atlas.layout.pageSize == layout.pageSize && liesOn(atlas.charts[c], places, layout.pageSize);
    });
    return {unmoved.begin(), unmoved.end()};
}

std::optional<Packing> packAroundOld(std::span<const ChartInstance> pieces,
                                     std::span<const std::optional<PackedRect>> old, const LightmapLayout& oldLayout,
                                     const AtlasSettings& settings, uint32_t maxPages) {
    const int size = oldLayout.pageSize;
    std::vector taken(oldLayout.pageCount, Image<uint8_t>(size, size));
    std::vector<ChartInstance> fresh;
    for (size_t p = 0; p < pieces.size(); ++p) {
        // A shared rectangle cannot shrink to fit, and a damaged file may put one off its page.
        const PackedRect own = old[p].value_or(PackedRect{.cells = pieces[p].fixedCells.value_or(ivec2(0))});
        if (std::min(own.corner.x, own.corner.y) < 0 || std::max(own.end().x, own.end().y) > size) return std::nullopt;
        if (!old[p]) {
            fresh.push_back(pieces[p]);
            continue;
        }
        if (!pieces[p].chart) {
            for (int y = old[p]->corner.y; y < old[p]->end().y; ++y)
                std::fill_n(&taken[old[p]->page].at(old[p]->corner.x, y), old[p]->cells.x + 1, 1);
            continue;
        }
        const PlacedChart placed = placedChart(pieces[p], *old[p]);
        for (size_t slot = 0; slot < placed.chart->corners.size(); ++slot) {
            rasteriseFootprint(placed.onGrid(slot), placed.gridSize - 1, [&](int y, int firstX, int lastX) {
                for (int x = firstX; x <= lastX; ++x)
                    taken[placed.page].at(placed.onPage({x, y}).x, placed.onPage({x, y}).y) = 1;
            });
        }
    }
    const auto isLongerThanPage = [&](const ChartInstance& piece) {
        return piece.side != VisibleSide::None && piece.longestSide() * oldLayout.texelsPerMetre > float(size);
    };
    if ((settings.pageSize || size < settings.maxPageSize) && std::ranges::any_of(fresh, isLongerThanPage))
        return std::nullopt;
    std::optional<Packing> packing = packInGaps(fresh, oldLayout.texelsPerMetre, taken, maxPages);
    if (!packing) return std::nullopt;
    const std::vector<PackedRect> inGaps = std::exchange(packing->rects, {});
    auto next = inGaps.begin();
    for (const std::optional<PackedRect>& rect : old) packing->rects.push_back(rect ? *rect : *next++);
    return packing;
}

std::optional<Packing> repackWithOldSizes(std::vector<ChartInstance> pieces,
                                          std::span<const std::optional<PackedRect>> old,
                                          const LightmapLayout& oldLayout, const AtlasSettings& settings) {
    for (size_t p = 0; p < pieces.size(); ++p) {
        if (old[p]) pieces[p].fixedCells = old[p]->cells;
    }
    if (!settings.pageSize) return packAtDensity(pieces, oldLayout.texelsPerMetre, settings.maxPageSize);
    const std::vector empty{Image<uint8_t>(oldLayout.pageSize, oldLayout.pageSize)};
    for (const float scale : {1.0f, 0.97f, 0.94f, 0.91f}) {
        std::optional<Packing> packing = packInGaps(pieces, scale * oldLayout.texelsPerMetre, empty, 1);
        if (!packing) continue;
        packing->texelsPerMetre = oldLayout.texelsPerMetre;
        return packing;
    }
    return std::nullopt;
}

}  // namespace kiln
