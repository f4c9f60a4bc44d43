// Embeds the renderer: one enumeration of a small world feeds Kiln's passes and a sink of the engine's own.
#include "kiln/render/renderer.hpp"

#include "kiln/draw/draw_list.hpp"
#include "kiln/io/images.hpp"
#include "kiln/scene/transform.hpp"
#include "toy_engine.hpp"

namespace {

using namespace kiln;

// A meadow: the ground, and a batch of blades that bend in the wind.
class World {
public:
    World() {
        const auto square = std::make_shared<const Mesh>(
            Mesh{.positions = {{-1, 0, 1}, {1, 0, 1}, {1, 0, -1}, {-1, 0, -1}}, .indices = {0, 1, 2, 0, 2, 3}});
        const auto blade = std::make_shared<const Mesh>(
            Mesh{.positions = {{-0.03f, 0, 0}, {0.03f, 0, 0}, {0, 0.6f, 0}}, .indices = {0, 1, 2}});
        ground_ = {
            {0}, square, dmat4(1), std::make_shared<const Material>(Material{.baseColour = {0.5f, 0.4f, 0.3f, 1}})};
        grass_ = {{1},
                  blade,
                  dmat4(1),
                  std::make_shared<const Material>(Material{.baseColour = {0.2f, 0.5f, 0.1f, 1}, .doubleSided = true})};
        for (int i = 0; i < 100; ++i) {
            const dvec3 place = 0.08 * std::sqrt(i) * dvec3(std::cos(2.4 * i), 0, std::sin(2.4 * i));
            blades_.push_back({composeTransform(place, {0, std::sin(i), 0, std::cos(i)}, dvec3(1))});
        }
    }

    void enumerate(CasterSink& sink, double seconds) const {
        sink.rigid(ground_);
        sink.windBent(grass_, blades_, {{6, 0, 0}, 0.8f, seconds});
    }

private:
    Caster ground_, grass_;
    std::vector<BatchCopy> blades_;
};

// Only `rigid` is required. Every other kind of draw falls back on it.
class TriangleCounter : public CasterSink {
public:
    void rigid(const Caster& caster) override { triangles += caster.mesh->triangleCount(); }
    size_t triangles = 0;
};

void run(const char* output) {
    ToyEngine engine;
    const auto renderer = Renderer::createOn(engine.device()).value();
    const World world;
    const std::array lights{
        Light{.type = LightType::Sun, .direction = glm::normalize(vec3(-1, -1, -0.5f)), .intensity = vec3(4)}};
    Frame frame{.size = {480, 270}, .lights = lights, .sky = {{0.3f, 0.4f, 0.6f}}};
    frame.camera.lookAt({0, 1, 2}, {0, 0.1, 0});

    DrawList list;
    const Enumeration replay = [&](CasterSink& sink) { list.replay(sink); };
    for (int i = 0; i < 4; ++i) {
        list.clear();
        world.enumerate(list, i / 60.0);
        const Status recorded = renderer->record(engine.beginFrame(), frame, replay);
        // An engine would copy or sample renderer->displayImage() here.
        engine.endFrame();
        recorded.value();
    }
    TriangleCounter counter;
    list.replay(counter);
    fmt::print("{} triangles in {} draws\n", counter.triangles, renderer->counts().draws);
    writePng(output, renderer->render(frame, replay)->display).value();
}

}  // namespace

int main(int argc, char** argv) {
    try {
        run(argc > 1 ? argv[1] : "meadow.png");
    } catch (const std::exception& problem) {
        std::fprintf(stderr, "kiln-example-renderer: %s\n", problem.what());
        return 1;
    }
}
