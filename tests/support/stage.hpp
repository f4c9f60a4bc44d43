#pragma once

#include <gtest/gtest.h>

#include "kiln/bake/bake.hpp"
#include "scenegen/shapes.hpp"

namespace kiln::test {

inline constexpr vec3 kUp(0, 1, 0), kDown(0, -1, 0);
inline constexpr std::array<vec3, 6> kAxes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

enum class Device { Cpu, Gpu };

/// Shared by all tests. The GPU runs under the validation layer, and any message fails the test that is running.
Gatherer& gathererFor(Device device);

class Warnings : public Progress {
public:
    void warn(std::string_view message) override { all += std::string(message) + "\n"; }
    std::string all;
};

Material matte(vec3 albedo, float emissionNits = 0);
Material matte(float albedo, float emissionNits = 0);
TextureUse textureOf(Image<Rgba8> image);

/// What the shared gatherers use.
Traversal testedTraversal();

std::shared_ptr<TraceScene> flatten(const Scene& scene);

/// Whether each channel is within `share` of what is wanted, plus `margin`.
testing::AssertionResult isNear(vec3 got, vec3 want, float share, float margin = 0);
testing::AssertionResult isNear(vec3 got, float want, float share, float margin = 0);

/// A scene under construction, and then its bake. Everything is put and read in the stage's own space.
class Stage {
public:
    explicit Stage(Device device = Device::Cpu, const dmat4& worldFromStage = dmat4(1))
        : device_(device), worldFromStage_(worldFromStage) {}

    Instance& put(const Mesh& mesh, const Material& material, const dmat4& stageFromMesh = dmat4(1));

    /// Another instance of the mesh that was put last.
    Instance& putAgain(const dmat4& stageFromMesh);

    Light& lamp(vec3 position, float candela);
    Light& sun(vec3 towards, float lux);

    /// A grey sky picture from the radiance in each direction.
    void skyPicture(int height, const std::function<float(vec3)>& nits);

    /// Bakes onto one page of that size or, with none, as `settings` say.
    void bake(std::optional<int> pageSize);

    vec3 lux(vec3 position, vec3 normal) const;
    vec3 probeLux(vec3 position, vec3 normal) const;
    vec3 toWorld(vec3 direction) const { return glm::normalize(dmat3(worldFromStage_) * dvec3(direction)); }

    Scene scene;
    BakeSettings settings{.probeSpacingMetres = 0};
    BakedLighting baked;
    Warnings warnings;

private:
    Device device_;
    dmat4 worldFromStage_;
};

/// Has every kind of source, and two floors in one plane, whose hits tie.
void furnish(Stage& stage);

/// Of the first page.
double meanLux(const BakedLighting& baked);

/// Whether the pages and the probes are the same to the bit.
bool isSameLight(const BakedLighting& a, const BakedLighting& b);

/// From `first`, up to but not including `end`.
std::vector<float> steps(float first, float end, float step);

dmat4 movedBy(dvec3 offset, dvec3 scale = dvec3(1));

}  // namespace kiln::test
