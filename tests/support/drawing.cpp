#include "support/drawing.hpp"

#include "kiln/draw/viewpoint.hpp"

namespace kiln::test {
namespace {

// Closes the device while tests can still fail, so that leaked objects are reported too.
class Shared : public testing::Environment {
public:
    void TearDown() override { renderer.reset(); }
    std::unique_ptr<Renderer> renderer;
};

Shared* const kShared = static_cast<Shared*>(testing::AddGlobalTestEnvironment(new Shared));

}  // namespace

GpuDrawing::GpuDrawing() {
    frame.camera.lookAt({0, 10, 0}, dvec3(0));
    frame.camera.orthographicHeight = 4;
    renderer().setLighting({}, nullptr);
    renderer().releaseCasters();
}

Renderer& GpuDrawing::renderer() {
    const auto failTest = [](std::string_view message) { ADD_FAILURE() << message; };
    if (!kShared->renderer)
        kShared->renderer = Renderer::create({.onValidationMessage = failTest},
                                             {.sunMapSide = 512, .lampMapSide = 256, .timesPasses = true})
                                .value();
    return *kShared->renderer;
}

void GpuDrawing::draw(const Enumeration& more) {
    frame.lights = stage.scene.lights;
    frame.sky = stage.scene.sky;
    const auto enumerate = [&](CasterSink& sink) {
        ++enumerations;
        enumerateCasters(stage.scene, sink);
        more(sink);
    };
    picture = renderer().render(frame, enumerate).value();
}

void GpuDrawing::bakeAndDraw(int pageSize) {
    stage.bake(pageSize);
    renderer().setLighting(stage.scene, std::make_shared<BakedLighting>(stage.baked));
    draw();
}

vec3 GpuDrawing::nitsAt(vec3 position) const {
    const vec4 clip = viewpointOf(frame.camera, 1, dvec3(0), {}).clipFromWorld * vec4(position, 1);
    return vec3(sampleBilinear<vec4>(picture.linear, vec2(clip) / clip.w * 0.5f + 0.5f)) / frame.exposure;
}

Material GpuDrawing::chalk(vec3 albedo) { return {.baseColour = vec4(albedo, 1), .specular = 0}; }

}  // namespace kiln::test
