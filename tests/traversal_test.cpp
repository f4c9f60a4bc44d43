// Kiln's own ways of finding hits, against Embree's.
#include <glm/gtc/matrix_transform.hpp>

#include "kiln/bake/flatten.hpp"
#include "kiln/gather/cpu/batch_traversal.hpp"
#include "kiln/gather/cpu/cpu_gatherer.hpp"
#include "kiln/gather/gather_job.hpp"
#include "kiln/gather/vulkan/vulkan_gatherer.hpp"
#include "kiln/texels/box_tree.hpp"
#include "kiln/texels/near_faces.hpp"
#include "kiln/trace/wide_bvh.hpp"
#include "support/stage.hpp"

namespace kiln::test {
namespace {

using namespace kernel;

vec3 scattered(uint32_t i, uint32_t use) {
    const uint32_t key = combineKeys(i, use);
    return vec3(fractionOf(key, 0), fractionOf(key, 1), fractionOf(key, 2)) * 2.0f - 1.0f;
}

Material halfCutAway() {
    Image<Rgba8> halves(2, 1, Rgba8(255));
    halves.at(0, 0).a = 0;
    Material leaf = matte(0.5f);
    leaf.alphaMode = AlphaMode::Mask;
    leaf.baseColourTexture = textureOf(halves);
    return leaf;
}

Material halfClear() {
    Material glass = matte(0.8f);
    glass.transmission = 0.5f;
    return glass;
}

// Triangles of all sizes, so that some are split, among boxes whose faces lie in shared planes, a cutout and glass.
void clutter(Stage& stage) {
    Mesh soup;
    for (uint32_t i = 0; i < 3 * 2000; ++i) {
        soup.positions.push_back(scattered(i / 3, 0) + scattered(i, 1) * (i % 300 < 3 ? 1.0f : 0.05f));
        soup.indices.push_back(i);
    }
    stage.put(soup, matte(0.5f));
    for (const float x : {-0.25f, 0.25f}) stage.put(shapes::box({x, 0, 0}, vec3(0.25f)), matte(0.7f));
    stage.put(shapes::floor(1, {0, 0.6f, 0}), halfCutAway());
    stage.put(shapes::floor(1, {0, -0.6f, 0}), halfClear());
}

// Copies of a ball, a cutout and glass that run into each other, turned, stretched and mirrored, over a floor.
void orchard(Stage& stage) {
    stage.put(shapes::floor(1, {0, -0.9f, 0}), matte(0.7f));
    uint32_t copy = 0;
    for (const Material& material : {matte(0.6f), halfCutAway(), halfClear()}) {
        stage.put(shapes::sphere({0.5f, 0, 0}, 1, 8), material, movedBy(dvec3(0), dvec3(0.1)));
        for (int i = 0; i < 150; ++i, ++copy) {
            const dvec3 scale = 0.08 * (1.0 + 0.4 * dvec3(scattered(copy, 5))) * (i % 3 == 0 ? -1.0 : 1.0);
            stage.putAgain(
                glm::scale(glm::rotate(movedBy(scattered(copy, 6)), double(copy), dvec3(scattered(copy, 7))), scale));
        }
    }
}

std::shared_ptr<TraceScene> instanced(const Scene& scene) {
    std::shared_ptr<TraceScene> flat = flattenScene(scene, nullptr, {}, {}, 0);
    EXPECT_GT(flat->copies.size(), 300u);
    return flat;
}

// A hit's instance of the scene, and its triangle there.
std::pair<uint32_t, uint32_t> nameOf(const GeometryIndex& geometry, const Hit& hit) {
    if (hit.triangle == kNone) return {kNone, kNone};
    const InstanceId id = geometry.instanceOf({.triangle = hit.triangle, .instance = hit.instance});
    return {id.object, hit.triangle - geometry.scene().find(id)->first};
}

// One in four runs along an axis.
Ray rayNumber(uint32_t i) {
    const vec3 direction = i % 4 == 0 ? kAxes[i / 4 % 6] : glm::normalize(scattered(i, 3));
    return {1.2f * scattered(i, 2), i % 3 == 0 ? 0.1f : 0, direction, i % 5 == 0 ? 0.7f : kFar};
}

TEST(WideBvh, HoldsEveryTriangleAndEveryNodeOnce) {
    Stage stage;
    clutter(stage);
    const auto flat = flatten(stage.scene);
    const WideBvh bvh = buildWideBvh(*flat, {3});
    EXPECT_EQ(std::set(bvh.triangles.begin(), bvh.triangles.end()).size(), flat->tracedTriangles());
    uint32_t nextChild = 1, nextTriangle = 0;
    for (const WideNode& node : bvh.nodes) {
        ASSERT_EQ(node.firstChild, nextChild);
        ASSERT_EQ(node.firstTriangle, nextTriangle);
        for (uint32_t slot = 0; slot < WideNode::kSlots; ++slot) {
            ASSERT_LE(node.triangleCounts[slot], 3);
            nextChild += node.hasNodeIn(slot);
            nextTriangle += node.triangleCounts[slot];
        }
    }
    EXPECT_EQ(nextChild, bvh.nodes.size());
    EXPECT_EQ(nextTriangle, bvh.triangles.size());
}

void expectEmbreesHits(const std::shared_ptr<TraceScene>& flat) {
    const GeometryIndex embree(flat);
    const auto wide = makeWideTraversal(*flat);
    std::set<uint32_t> kinds;
    for (uint32_t next = 0, count = 0; next < 20'000; count = (count + 7) % (BatchTraversal::kMaxRays + 1)) {
        std::vector<Ray> rays(count);
        std::ranges::generate(rays, [&] { return rayNumber(next++); });
        std::vector<Hit> hits(count);
        std::vector<uint32_t> found(count);
        wide->closestHits(rays, hits.data());
        wide->anyHits(rays, found.data());
        for (uint32_t i = 0; i < count; ++i) {
            const Hit wanted = embree.closestHit(rays[i]);
            ASSERT_EQ(found[i], embree.anyHit(rays[i]));
            ASSERT_EQ(hits[i].triangle, wanted.triangle);
            if (wanted.triangle == kNone) continue;
            ASSERT_EQ(hits[i].instance, wanted.instance);
            ASSERT_NEAR(hits[i].distance, wanted.distance, 1e-4);
            ASSERT_LT(glm::distance(hits[i].barycentrics, wanted.barycentrics), 1e-2);
        }
        kinds.insert(found.begin(), found.end());
    }
    EXPECT_EQ(kinds, (std::set{kRayClear, kRayFiltered, kRayBlocked}));
}

TEST(WideTraversal, FindsWhatEmbreeFinds) {
    if (!hasWideTraversal()) GTEST_SKIP() << "this CPU has no AVX2";
    Stage plain, repeated;
    clutter(plain);
    orchard(repeated);
    expectEmbreesHits(flatten(plain.scene));
    expectEmbreesHits(instanced(repeated.scene));
}

TEST(TwoLevels, FindWhatFlatteningFinds) {
    Stage stage;
    orchard(stage);
    const GeometryIndex one(flatten(stage.scene)), two(instanced(stage.scene));
    ASSERT_FALSE(one.scene().hasInstances());
    for (uint32_t i = 0; i < 3000; ++i) {
        const Hit wanted = one.closestHit(rayNumber(i)), hit = two.closestHit(rayNumber(i));
        ASSERT_EQ(nameOf(two, hit), nameOf(one, wanted));
        if (hit.triangle == kNone) continue;
        const Plane plane = planeOf(two.scene().tables, hit.triangle, hit.instance);
        const Plane flattened = planeOf(one.scene().tables, wanted.triangle, 0);
        ASSERT_NEAR(hit.distance, wanted.distance, 1e-4);
        ASSERT_LT(glm::distance(plane.normal, flattened.normal), 1e-3);
        ASSERT_NEAR(plane.offset, flattened.offset, 1e-3);
        ASSERT_GE(plane.rayOffset, 0.999f * flattened.rayOffset);
    }
}

void expectNearFacesToFindWhatRaysFind(const GeometryIndex& embree) {
    NearFaces near(embree);
    int hitCount = 0;
    for (uint32_t i = 0; i < 4000; ++i) {
        // Short walks, which share lists. The longest reach takes in too many faces to list.
        const vec3 from = scattered(i / 20, 4) + vec3(0.01f * float(i % 20), 0, 0), normal = rayNumber(i).direction;
        const float reach = i % 7 == 0 ? 0.6f : 0.1f;
        std::array<vec3, NearFaces::kMaxRays> ways{};
        for (uint32_t k = 0; k < ways.size(); ++k)
            ways[k] = reach * sampleCosine(normal, sample2D(makeSampler(i, k), 0));
        if (i % 40 == 0) near.expect({from - 0.25f, from + 0.25f});
        near.moveTo(from, normal, reach);
        const NearFaces::Hits hits = near.trace(from, ways);
        for (size_t k = 0; k < ways.size(); ++k) {
            const RayHit none{.triangle = kNone}, hit = hits[k].value_or(none);
            const RayHit wanted = embree.closest(from, ways[k] / reach, reach).value_or(none);
            ASSERT_EQ(hit.triangle, wanted.triangle);
            ASSERT_EQ(hit.backFace, wanted.backFace);
            ASSERT_NEAR(hit.distance, wanted.distance, 1e-4);
            hitCount += hits[k].has_value();
        }
    }
    EXPECT_GT(hitCount, 2000);
}

TEST(NearFaces, FindWhatRaysFind) {
    Stage plain, repeated;
    clutter(plain);
    orchard(repeated);
    expectNearFacesToFindWhatRaysFind(GeometryIndex(flatten(plain.scene)));
    expectNearFacesToFindWhatRaysFind(GeometryIndex(instanced(repeated.scene)));
}

TEST(BoxTree, VisitsEachBoxThatHoldsAPointOnceAndFewOthers) {
    for (const uint32_t count : {0, 1, 3, 31, 33, 5000}) {
        const auto boxOf = [](size_t i) { return boxAround(scattered(uint32_t(i), 0), i % 50 == 0 ? 0.6f : 0.05f); };
        const BoxTree tree(count, boxOf);
        size_t visits = 0;
        for (uint32_t p = 0; p < 50; ++p) {
            const vec3 place = scattered(p, p % 2);
            std::vector<int> seen(count);
            tree.forEachAt(place, [&](uint32_t i) { ++seen.at(i), ++visits; });
            for (uint32_t i = 0; i < count; ++i) {
                ASSERT_LE(seen[i], 1);
                ASSERT_GE(seen[i], place == glm::clamp(place, boxOf(i).low, boxOf(i).high));
            }
        }
        EXPECT_LT(visits, 50u * 100);
    }
}

// The same random numbers give the same paths, but for the few that rounding sends another way.
void expectTheSamePaths(Gatherer& gatherer, bool twoLevels = false) {
    Stage stage;
    twoLevels ? orchard(stage) : clutter(stage);
    stage.sun(glm::normalize(vec3(1, 3, 1)), 2);
    stage.scene.sky.radianceNits = vec3(1);
    std::vector<GatherPoint> points;
    for (uint32_t i = 0; i < 500; ++i) {
        const Ray ray = rayNumber(i);
        points.push_back({ray.origin, i, ray.direction, 0, ray.direction, 0, vec3(0), vec3(0)});
    }
    const auto gatherOn = [&](Gatherer& device, std::shared_ptr<const TraceScene> scene) {
        device.load(std::move(scene)).value();
        return device.gather({GatherPass::Paths, points, 0, 8, 0, 3}, [](double) {}).value().light;
    };
    const BulkVector<LightSum> got = gatherOn(gatherer, twoLevels ? instanced(stage.scene) : flatten(stage.scene)),
                               wanted = gatherOn(*makeCpuGatherer(Traversal::Vendor), flatten(stage.scene));
    size_t alike = 0, lit = 0;
    for (size_t i = 0; i < points.size(); ++i) {
        alike += bool(isNear(got[i].lux, wanted[i].lux, 1e-3f));
        lit += wanted[i].lux.g > 0;
    }
    EXPECT_GE(alike, points.size() - 5);
    EXPECT_GT(lit, points.size() / 2);
}

TEST(CpuTraversal, GivesThePathsThatEmbreeGives) { expectTheSamePaths(gathererFor(Device::Cpu)); }
TEST(GpuTraversal, GivesThePathsThatEmbreeGives) { expectTheSamePaths(gathererFor(Device::Gpu)); }
TEST(CpuTraversal, GivesTheSamePathsThroughInstances) { expectTheSamePaths(gathererFor(Device::Cpu), true); }
TEST(GpuTraversal, GivesTheSamePathsThroughInstances) { expectTheSamePaths(gathererFor(Device::Gpu), true); }

TEST(GpuTraversal, IsTheDriversOnlyInHardwareOrWhenAskedFor) {
    const gpu::RayTracing offered = gpu::listDevices()->at(0).rayTracing;
    const auto isTheDrivers = [](Traversal traversal) {
        auto gatherer = makeVulkanGatherer({.index = 0}, {.traversal = traversal});
        return gatherer && gatherer.value()->name().ends_with("with its own ray tracing");
    };
    EXPECT_FALSE(isTheDrivers(Traversal::Builtin));
    EXPECT_EQ(isTheDrivers(Traversal::Auto), offered == gpu::RayTracing::Hardware);
    EXPECT_EQ(isTheDrivers(Traversal::Vendor), offered != gpu::RayTracing::None);
}

}  // namespace
}  // namespace kiln::test
