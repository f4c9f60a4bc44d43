// A generated forest, for benchmarks of instancing: GPU instances of one tree, on level ground. The tree has 2,300
// triangles, with its default of 48 sides.
#include <random>

#include "kiln/io/scene/gltf_builder.hpp"
#include "kiln/io/scene/gpu_instancing.hpp"
#include "scenegen/shapes.hpp"

namespace kiln {
namespace {

void build(GltfBuilder& file, size_t count, int sides) {
    constexpr float kMetresApart = 5;
    const float half = kMetresApart * std::sqrt(float(count)) / 2;
    std::minstd_rand random(1);
    const auto unit = [&] { return float(random()) / float(std::minstd_rand::max()); };
    std::vector<vec3> places, scales;
    std::vector<vec4> turns;
    for (size_t i = 0; i < count; ++i) {
        const float x = unit(), z = unit(), angle = kPi * unit();
        places.emplace_back(half * (2 * x - 1), 0, half * (2 * z - 1));
        turns.emplace_back(0, std::sin(angle), 0, std::cos(angle));
        scales.emplace_back(0.7f + 0.6f * unit());
    }
    const Json attributes{{"TRANSLATION", file.accessor(bytesOf(places), "VEC3")},
                          {"ROTATION", file.accessor(bytesOf(turns), "VEC4")},
                          {"SCALE", file.accessor(bytesOf(scales), "VEC3")}};
    file.document().requireExtension(kGpuInstancing);
    file.put(shapes::join(
                 {shapes::column(vec3(0), 0.2f, 3, std::max(sides / 3, 3)), shapes::sphere({0, 4, 0}, 1.4f, sides)}),
             file.material({0.2f, 0.45f, 0.15f}), {{"extensions", {{kGpuInstancing, {{"attributes", attributes}}}}}});
    file.put(shapes::floor(half + kMetresApart), file.material({0.3f, 0.25f, 0.15f}));
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) {
    if (argc != 3 && argc != 4) {
        std::fputs("usage: kiln-forest-scene OUT.glb TREES [SIDES]\n", stderr);
        return 2;
    }
    try {
        kiln::GltfBuilder file;
        kiln::build(file, std::stoull(argv[2]), argc == 4 ? std::clamp(std::stoi(argv[3]), 4, 1024) : 48);
        file.save(argv[1]);
    } catch (const std::exception& problem) {
        std::fprintf(stderr, "kiln-forest-scene: %s\n", problem.what());
        return 1;
    }
}
