#pragma once

#include "kiln/render/renderer.hpp"
#include "support/stage.hpp"

namespace kiln::test {

/// Draws a stage under the validation layer, from straight above unless the camera is changed. The picture then spans
/// 2 m each way from the origin.
class GpuDrawing : public testing::Test {
public:
    /// Shared by all tests.
    static Renderer& renderer();

protected:
    GpuDrawing();

    /// The stage's own instances, and then what `more` adds.
    void draw(const Enumeration& more = [](CasterSink&) {});

    void bakeAndDraw(int pageSize = 64);

    /// The radiance where the last picture shows that point.
    vec3 nitsAt(vec3 position) const;

    /// Reflects nothing but diffusely.
    static Material chalk(vec3 albedo);

    Stage stage;
    Frame frame{.size = {64, 64}, .toneMap = ToneMap::None};
    Picture picture;
    int enumerations = 0;
};

}  // namespace kiln::test
