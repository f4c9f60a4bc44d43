#include "kiln/atlas/rectangles.hpp"

#include "kiln/atlas/assembly.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {

Rectangles::Rectangles(const ChartSet& charts, const Scene& scene, const AtlasSettings& settings)
    : charts_(charts),
      scene_(scene),
      maxSide_(settings.pageSize.value_or(settings.maxPageSize)),
      blockSide_(settings.gpuPages ? kBlockSide : 1),
      adaptive_(isAdaptive(settings)) {
    std::map<CopyId, std::vector<uint32_t>> piecesOfCopy;
    for (uint32_t p = 0; p < charts.pieces.size(); ++p) {
        const uint32_t instance = charts.pieces[p].instance;
        (charts.sharesUvs[instance] ? piecesOfCopy[scene.instances[instance].copyId()] : unshared_).push_back(p);
    }
    for (auto& [copy, own] : piecesOfCopy) {
        std::ranges::stable_sort(own, {}, [&](uint32_t p) { return charts.pieces[p].instance; });
        members_.push_back({std::move(own)});
    }
    std::map<std::vector<const Chart*>, size_t> known;
    std::vector<std::vector<Member*>> alike;
    for (Member& member : members_) {
        std::vector<const Chart*> key;
        for (const uint32_t p : member.pieces) key.push_back(charts.pieces[p].chart);
        const auto [entry, added] = known.try_emplace(std::move(key), alike.size());
        (added ? alike.emplace_back() : alike[entry->second]).push_back(&member);
    }
    for (const std::vector<Member*>& members : alike) addFamiliesBySize(members);
}

// A family's rectangle suits its largest copy. Where that would waste most of the texels, as when one cube stands for
// both walls and books, each octave of size along each axis becomes a family.
void Rectangles::addFamiliesBySize(std::span<Member* const> members) {
    constexpr double kToleratedWaste = 3;
    constexpr float kOctaves = 12;
    const auto scaleOf = [&](const Member* member) {
        const mat3 metric = metricOf(scene_.instances[charts_.pieces[member->pieces[0]].instance]);
        return vec3(glm::length(metric[0]), glm::length(metric[1]), glm::length(metric[2]));
    };
    std::vector<vec2> sizes(members[0]->pieces.size(), vec2(0));
    vec3 largestScale(std::numeric_limits<float>::min());
    double needed = 0, spent = 0;
    for (const Member* member : members) {
        largestScale = glm::max(largestScale, scaleOf(member));
        for (size_t i = 0; i < sizes.size(); ++i) {
            const vec2 size = charts_.pieces[member->pieces[i]].sizeMetres * charts_.plan.texelsPerMetre + 1.0f;
            sizes[i] = glm::max(sizes[i], size);
            needed += double(size.x) * size.y;
        }
    }
    for (const vec2 size : sizes) spent += double(members.size()) * size.x * size.y;
    if (spent <= kToleratedWaste * needed) return addFamily(members);
    std::map<std::array<float, 3>, std::vector<Member*>> byOctaves;
    for (Member* member : members) {
        const vec3 octaves = glm::ceil(glm::max(glm::log2(scaleOf(member) / largestScale), -kOctaves));
        byOctaves[{octaves.x, octaves.y, octaves.z}].push_back(member);
    }
    for (const auto& [octaves, some] : byOctaves) addFamily(some);
}

// A density that was asked for holds for the largest copy. Otherwise a piece gets the detail at which its copies spend
// as many texels as they would have apart.
void Rectangles::addFamily(std::span<Member* const> members) {
    Family& family = families_.emplace_back();
    for (size_t i = 0; i < members[0]->pieces.size(); ++i) {
        ChartInstance all{.chart = charts_.pieces[members[0]->pieces[i]].chart, .side = VisibleSide::None};
        double texels = 0, seen = 0;
        for (const Member* member : members) {
            const ChartInstance& own = charts_.pieces[member->pieces[i]];
            all.sizeMetres = glm::max(all.sizeMetres, own.sizeMetres);
            if (own.side == VisibleSide::None) continue;
            all.side = VisibleSide::Front;
            texels += double(own.detail) * own.detail * own.sizeMetres.x * own.sizeMetres.y;
            ++seen;
        }
        const double area = seen * all.sizeMetres.x * all.sizeMetres.y;
        all.detail = adaptive_ && area > 0 && texels > 0 ? float(std::sqrt(texels / area)) : 1;
        all.blockSide = blockSide_;
        family.pieces.push_back(all);
    }
    for (Member* member : members) member->family = uint32_t(families_.size() - 1);
}

std::vector<ChartInstance> Rectangles::layOut(float texelsPerMetre) {
    parallelFor(families_.size(), 1, [&](size_t f) {
        Family& family = families_[f];
        Packing inner = packAtDensity(family.pieces, texelsPerMetre, maxSide_);
        if (inner.pageCount > 1) inner = packOnOnePage(family.pieces, maxSide_);
        family.places = std::move(inner.rects);
        family.size = ivec2(0);
        for (const PackedRect& place : family.places) family.size = glm::max(family.size, place.end());
    });
    std::vector<ChartInstance> pieces;
    pieces.reserve(unshared_.size() + members_.size());
    for (const uint32_t p : unshared_) pieces.push_back(charts_.pieces[p]);
    // An object's copies pass for one instance, so that they stay on one page.
    std::map<uint32_t, uint32_t> firstInstances;
    for (const Member& member : members_) {
        const uint32_t own = charts_.pieces[member.pieces[0]].instance;
        pieces.push_back({.instance = firstInstances.try_emplace(scene_.instances[own].id.object, own).first->second,
                          .fixedCells = families_[member.family].size - 1});
    }
    for (ChartInstance& piece : pieces) piece.blockSide = blockSide_;
    return pieces;
}

std::vector<std::optional<PackedRect>> Rectangles::placesWithin() const {
    std::vector<std::optional<PackedRect>> places(charts_.pieces.size());
    for (const Member& member : members_) {
        for (size_t i = 0; i < member.pieces.size(); ++i) places[member.pieces[i]] = families_[member.family].places[i];
    }
    return places;
}

std::vector<std::optional<PackedRect>> Rectangles::gather(std::span<std::optional<PackedRect>> places) const {
    std::vector<std::optional<PackedRect>> outer;
    outer.reserve(unshared_.size() + members_.size());
    for (const uint32_t p : unshared_) outer.push_back(places[p]);
    for (const Member& member : members_) {
        const Family& family = families_[member.family];
        const auto wholeFrom = [&](size_t i) -> std::optional<PackedRect> {
            const std::optional<PackedRect>& own = places[member.pieces[i]];
            if (!own) return std::nullopt;
            return PackedRect{own->page, own->corner - family.places[i].corner, 0, family.size - 1};
        };
        std::optional<PackedRect>& whole = outer.emplace_back(wholeFrom(0));
        for (size_t i = 1; i < member.pieces.size(); ++i) {
            if (wholeFrom(i) != whole) whole.reset();
        }
        for (size_t i = 0; !whole && i < member.pieces.size(); ++i) places[member.pieces[i]].reset();
    }
    return outer;
}

Atlas Rectangles::assemble(ChartSet charts, Packing packing) const {
    const std::vector<PackedRect> outer = std::exchange(packing.rects, std::vector<PackedRect>(charts.pieces.size()));
    auto next = outer.begin();
    for (const uint32_t p : unshared_) packing.rects[p] = *next++;
    std::vector<std::optional<SharedRectangle>> ofInstance(scene_.instances.size());
    for (const Member& member : members_) {
        const Family& family = families_[member.family];
        const PackedRect& whole = *next++;
        for (size_t i = 0; i < member.pieces.size(); ++i) {
            const PackedRect& inner = family.places[i];
            packing.rects[member.pieces[i]] = {whole.page, whole.corner + inner.corner, inner.turns, inner.cells};
            ChartInstance& piece = charts.pieces[member.pieces[i]];
            piece.detail = family.pieces[i].detail;
            ofInstance[piece.instance] = {member.family, whole.corner, family.size};
        }
    }
    Atlas atlas = kiln::assemble(std::move(charts), packing);
    for (ReceiverLayout& receiver : atlas.layout.receivers) receiver.rectangle = ofInstance[receiver.instance];
    return atlas;
}

// A rectangle's size jumps with the density, so this bisects where the packer alone would extrapolate.
Packing packOnOnePage(Rectangles& rectangles, int pageSize, float plannedTexelsPerMetre) {
    if (rectangles.empty()) return packOnOnePage(rectangles.layOut(plannedTexelsPerMetre), pageSize);
    const auto pack = [&](float density, int side) {
        return packInGaps(rectangles.layOut(density), density, std::array{Image<uint8_t>(side, side)}, 1);
    };
    constexpr int kHalvings = 7;
    float fits = 0, tooHigh = 2 * plannedTexelsPerMetre;
    for (int step = 0; step < kHalvings || (fits == 0 && step < 4 * kHalvings); ++step) {
        const float density = (fits + tooHigh) / 2;
        (pack(density, pageSize) ? fits : tooHigh) = density;
    }
    if (std::optional<Packing> packing = fits > 0 ? pack(fits, pageSize) : std::nullopt) return std::move(*packing);
    refuse("the meshes' rectangles do not fit a page of {0}x{0}, even at one texel a chart: {1} would do", pageSize,
           packAtDensity(rectangles.layOut(tooHigh), tooHigh, kMaxImageSide).pageSize);
}

}  // namespace kiln
