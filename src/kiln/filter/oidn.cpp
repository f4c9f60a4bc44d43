#include "kiln/filter/denoiser.hpp"

#include "kiln/platform/platform.hpp"

namespace kiln {
namespace {

#if defined(_WIN32)
constexpr const char* kOidnFile = "OpenImageDenoise.dll";
#elif defined(__APPLE__)
constexpr const char* kOidnFile = "libOpenImageDenoise.2.dylib";
#else
constexpr const char* kOidnFile = "libOpenImageDenoise.so.2";
#endif

constexpr int kSmallestChart = 12;
constexpr int kPadding = 8;

// The part of Open Image Denoise's C interface that is needed. Its handles are pointers and its enums are ints.
class Oidn {
public:
    static Result<Oidn>& get() {
        static Result<Oidn> loaded = attempt([] { return Oidn(); });
        return loaded;
    }

    void denoise(Image<vec3>& image) const {
        constexpr int kCpuDevice = 1, kFloat3 = 3;
        using Handle = std::unique_ptr<void, void (*)(void*)>;
        const Handle device(call<void*>("oidnNewDevice", kCpuDevice), find<void, void*>("oidnReleaseDevice"));
        if (device) call("oidnSetDeviceInt", device.get(), "numThreads", threadCount());
        if (device) call("oidnCommitDevice", device.get());
        check(device.get());
        const Handle filter(call<void*>("oidnNewFilter", device.get(), "RTLightmap"),
                            find<void, void*>("oidnReleaseFilter"));
        check(device.get());
        for (const char* role : {"color", "output"}) {
            call("oidnSetSharedFilterImage", filter.get(), role, static_cast<void*>(image.pixels.data()), kFloat3,
                 size_t(image.width), size_t(image.height), size_t(0), size_t(0), size_t(0));
        }
        call("oidnCommitFilter", filter.get());
        call("oidnExecuteFilter", filter.get());
        check(device.get());
    }

private:
    Oidn() {
        const char* chosen = std::getenv("KILN_OIDN_LIBRARY");
        std::string problem;
        library_ = platform::openLibrary(chosen ? chosen : kOidnFile, problem);
        if (library_) return;
        refuse(ErrorKind::System,
               "Open Image Denoise 2 cannot be loaded ({}). Install it, or set KILN_OIDN_LIBRARY to its file", problem);
    }

    template <class Return, class... Args>
    Return (*find(const char* name) const)(Args...) {
        void* symbol = platform::findSymbol(library_, name);
        if (!symbol) refuse(ErrorKind::System, "this Open Image Denoise has no {}", name);
        return reinterpret_cast<Return (*)(Args...)>(symbol);
    }

    template <class Return = void, class... Args>
    Return call(const char* name, Args... args) const {
        return find<Return, Args...>(name)(args...);
    }

    void check(void* device) const {
        const char* message = nullptr;
        if (call<int>("oidnGetDeviceError", device, &message) != 0)
            refuse(ErrorKind::System, "Open Image Denoise failed: {}", message ? message : "");
    }

    void* library_;  // Never closed: it has threads of its own.
};

// A chart's place on a scratch image, where it has a wider gutter than in the atlas.
struct Tile {
    uint32_t chart;
    ivec2 corner;
};

std::vector<Tile> packShelves(const Atlas& atlas, uint32_t page, ivec2& sheetSize) {
    std::vector<Tile> tiles;
    for (uint32_t c = 0; c < atlas.charts.size(); ++c) {
        const ivec2 size = atlas.charts[c].gridSize;
        if (atlas.charts[c].page == page && std::min(size.x, size.y) >= kSmallestChart) tiles.push_back({c, ivec2(0)});
    }
    std::ranges::stable_sort(tiles, std::greater(), [&](Tile tile) { return atlas.charts[tile.chart].gridSize.y; });
    sheetSize = {atlas.layout.pageSize + 2 * kPadding, 0};
    ivec2 next(sheetSize.x, 0);
    for (Tile& tile : tiles) {
        const ivec2 size = atlas.charts[tile.chart].gridSize + 2 * kPadding;
        if (next.x + size.x > sheetSize.x) next = {0, std::exchange(sheetSize.y, sheetSize.y + size.y)};
        tile.corner = next + kPadding;
        next.x += size.x;
    }
    return tiles;
}

// Calls `visit(place on the sheet, point, whether inside)` for the points of the tile and its margin.
template <class Visit>
void forEachCell(const Tile& tile, const Texels& texels, const Atlas& atlas, Visit visit) {
    const PlacedChart& chart = atlas.charts[tile.chart];
    const auto size = size_t(atlas.layout.pageSize);
    for (int y = -kPadding; y < chart.gridSize.y + kPadding; ++y) {
        for (int x = -kPadding; x < chart.gridSize.x + kPadding; ++x) {
            // Mirrored, so that the margin is as noisy as the chart.
            const ivec2 last = chart.gridSize - 1, cell = last - glm::abs(last - glm::abs(ivec2(x, y))),
                        at = chart.onPage(cell);
            const size_t texel = (chart.page * size + size_t(at.y)) * size + size_t(at.x);
            const uint32_t point = texels.chartAt[texel] == tile.chart ? texels.pointAt[texel] : kNone;
            const bool own = point != kNone && texels.info[point].index == texel;
            if (own) visit(tile.corner + ivec2(x, y), point, cell == ivec2(x, y));
        }
    }
}

// to / from, or 1 where `from` is black. Clamped, or one stray sample in the dark would brighten its lit neighbours.
vec3 factorBetween(vec3 from, vec3 to) {
    constexpr float kLargestFactor = 10;
    vec3 factor;
    for (int c = 0; c < 3; ++c) factor[c] = from[c] > 0 ? std::min(to[c] / from[c], kLargestFactor) : 1;
    return factor;
}

}  // namespace

Status loadOidn() { return Oidn::get() ? Status() : Oidn::get().error(); }

void denoiseLightmap(Image<vec3>& lux) { Oidn::get().value().denoise(lux); }

void denoiseLargeCharts(std::span<const LightSum> noisy, const Texels& texels, const Atlas& atlas,
                        std::span<LightSum> result) {
    for (uint32_t page = 0; page < atlas.layout.pageCount; ++page) {
        ivec2 sheetSize;
        const std::vector<Tile> tiles = packShelves(atlas, page, sheetSize);
        if (tiles.empty()) continue;
        // OIDN would blur through walls, so it filters only the ratio of the noisy light to the built-in filter's.
        Image<vec3> factors(sheetSize.x, sheetSize.y, vec3(1));
        for (const Tile& tile : tiles) {
            forEachCell(tile, texels, atlas, [&](ivec2 at, uint32_t point, bool) {
                factors.at(at.x, at.y) = factorBetween(result[point].lux, noisy[point].lux);
            });
        }
        denoiseLightmap(factors);
        for (const Tile& tile : tiles) {
            dvec3 wanted(0), total(0);
            forEachCell(tile, texels, atlas, [&](ivec2 at, uint32_t point, bool inside) {
                if (!inside) return;
                result[point].lux *= glm::max(factors.at(at.x, at.y), 0.0f);
                wanted += noisy[point].lux;
                total += result[point].lux;
            });
            const vec3 gain = factorBetween(total, wanted);
            forEachCell(tile, texels, atlas, [&](ivec2, uint32_t point, bool inside) {
                if (inside) result[point].lux *= gain;
            });
        }
    }
}

}  // namespace kiln
