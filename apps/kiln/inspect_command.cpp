#include <set>

#include "commands.hpp"
#include "kiln/atlas/density.hpp"
#include "kiln/core/colour.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/io/gltf.hpp"
#include "kiln/scene/suspects.hpp"
#include "kiln/scene/texture_cache.hpp"
#include "terminal.hpp"

namespace kiln::cli {
namespace {

class SuspectRows : public Progress {
public:
    void warn(std::string_view message) override { row("Suspect", "{}", message); }
};

void describeScene(const Scene& scene) {
    std::set<const Mesh*> meshes;
    std::set<const Material*> materials;
    size_t receivers = 0, moving = 0, glowing = 0;
    for (const Instance& instance : scene.instances) {
        meshes.insert(instance.mesh.get());
        if (instance.material) materials.insert(instance.material.get());
        receivers += instance.getsLightmap();
        moving += !instance.still;
        glowing += instance.glows();
    }
    row("Triangles", "{} placed, in {} instances of {} meshes, with {} materials", placedTriangles(scene),
        scene.instances.size(), meshes.size(), materials.size());
    if (const Bounds<dvec3> box = boundsOf(scene, [](const Instance&) { return true; }); !box.empty()) {
        row("Size", "{:.4g} x {:.4g} x {:.4g} m, centred on {:.4g},{:.4g},{:.4g}", box.size().x, box.size().y,
            box.size().z, box.centre().x, box.centre().y, box.centre().z);
    }
    row("Receivers", "{} instances, {:.4g} square metres; {} instances move", receivers, receivingArea(scene), moving);
    const auto count = [&](LightType type) { return std::ranges::count(scene.lights, type, &Light::type); };
    row("Lights", "{} point, {} spot, {} sun, {} area; {} fires; {} instances glow", count(LightType::Point),
        count(LightType::Spot), count(LightType::Sun), std::ranges::count_if(scene.lights, &Light::hasArea),
        scene.fires.size(), glowing);
}

void describeLighting(const GltfContents& file, const BakedLighting& lighting) {
    const LightmapLayout& layout = lighting.layout;
    row("Baked", "format {}, quality {}, {:.3g} texels a metre", file.formatVersion,
        namesOf(lighting.settings.quality).at(size_t(lighting.settings.quality)), layout.texelsPerMetre);
    const Sky& sky = file.scene.sky;
    if (sky.picture) {
        row("Sky", "a picture of {}x{}", sky.picture->width, sky.picture->height);
    } else {
        row("Sky", "{:g},{:g},{:g} cd/m2", sky.radianceNits.r, sky.radianceNits.g, sky.radianceNits.b);
    }
    for (size_t g = 1; g < lighting.groups.size(); ++g) row("Group", "{}", lighting.groups[g]);
    if (const ProbeGrid& grid = lighting.probes; !grid.empty()) {
        const std::string finer = grid.tree.empty() ? "" : fmt::format(", and {} finer ones", grid.finerSites.size());
        row("Probes", "{}{}; {} were buried and dropped", describeGrid(grid.counts, grid.spacingMetres), finer,
            std::ranges::count(grid.probes, false, &Probe::valid));
    }
    if (const BakedReflections& baked = lighting.reflections; !baked.empty())
        row("Reflections", "{0} probe{3} of {1}x{1}; highlights of {2} light{4}", baked.probes.size(), baked.side,
            baked.lights.size(), baked.probes.size() == 1 ? "" : "s", baked.lights.size() == 1 ? "" : "s");
    if (lighting.exposure > 0) row("Exposure", "{:.3g}", lighting.exposure);
    for (size_t page = 0; page < lighting.pages.size(); ++page) {
        double sum = 0, brightest = 0;
        for (const vec3& lux : lighting.pages[page].irradianceLux.pixels) {
            sum += luminance(lux);
            brightest = std::max<double>(brightest, luminance(lux));
        }
        row(fmt::format("Page {}", page), "{0}x{0}, mean {1:.4g} lux, brightest {2:.4g}", layout.pageSize,
            sum / double(layout.texelsPerPage()), brightest);
    }
}

void describeSizes(FileSizes sizes) {
    sizes.push_back(totalOf(sizes));
    row("Bytes", "{:<12}{:>12}{:>12}", "", "in the file", "on the GPU");
    for (const PartSize& part : sizes) {
        if (part.fileBytes > 0)
            row("", "{:<12}{:>12}{:>12}", part.name, formatMegabytes(part.fileBytes), formatMegabytes(part.gpuBytes));
    }
}

}  // namespace

void run(const InspectCommand& command) {
    const GltfContents file = readGltf(command.file, command.reading).value();
    describeScene(file.scene);
    if (file.lighting) {
        describeLighting(file, *file.lighting);
    } else {
        row("Baked", "no");
    }
    describeSizes(file.sizes);
    SuspectRows suspects;
    for (const std::string& warning : file.warnings) suspects.warn(warning);
    if (!hasLight(file.scene) && !file.lighting)
        suspects.warn("it has no light: a bake needs --sun or --sky, or gets a default daylight");
    warnOfSuspects(file.scene, suspects);
    std::vector<std::shared_ptr<const Texture>> textures;
    for (const Instance& instance : file.scene.instances) appendTextures(instance.material.get(), textures);
    std::set<const Texture*> seen;
    std::erase_if(textures, [&](const auto& texture) { return !seen.insert(texture.get()).second; });
    std::vector<Status> decoded(textures.size());
    parallelFor(textures.size(), 1, [&](size_t i) { decoded[i] = attempt([&] { textures[i]->decode().value(); }); });
    for (size_t i = 0; i < textures.size(); ++i) {
        if (!decoded[i])
            suspects.warn(
                fmt::format("texture '{}' cannot be baked: {}", textures[i]->name, decoded[i].error().message));
    }
}

}  // namespace kiln::cli
