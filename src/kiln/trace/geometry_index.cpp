#include "kiln/trace/geometry_index.hpp"

#include "kiln/trace/embree_api.hpp"

namespace kiln {
namespace {

constexpr unsigned kOpaqueGeometry = 0;
constexpr unsigned kNonOpaqueGeometry = 1;  // Instance i is the geometry i places after this.

// Embree hands filters a pointer to `context`, which must therefore come first.
struct Query {
    embree::Context context;
    const TraceScene* scene;
    kernel::Ray ray;
    bool solidOnly;
    bool hitTranslucent = false;
    bool backToBack = false;
    kernel::Hit best{kNone, kInfinity, vec2(0)};

    Query(const TraceScene& traceScene, const kernel::Ray& traced, bool solid)
        : scene(&traceScene), ray(traced), solidOnly(solid) {
        embree::initialise(context);
    }
};

Query& queryOf(const RTCFilterFunctionNArguments* arguments) { return *reinterpret_cast<Query*>(arguments->context); }

// Embree has no instance id for a flattened triangle.
kernel::Hit hitOf(const TraceScene& scene, unsigned instanceId, unsigned geometry, unsigned primitive) {
    if (instanceId == RTC_INVALID_GEOMETRY_ID) return {scene.flattened[geometry].first + primitive};
    const uint32_t instance = instanceId - kNonOpaqueGeometry;
    return {.triangle = scene.tables.instances[instance].firstTriangle + primitive, .instance = instance};
}

kernel::Hit candidateOf(const RTCFilterFunctionNArguments* arguments) {
    const auto& hit = *reinterpret_cast<const RTCHit*>(arguments->hit);
    kernel::Hit candidate = hitOf(*queryOf(arguments).scene, hit.instID[0], hit.geomID, hit.primID);
    candidate.distance = reinterpret_cast<const RTCRay*>(arguments->ray)->tfar;
    candidate.barycentrics = {hit.u, hit.v};
    return candidate;
}

// Embree looks no further than an accepted hit, so it would miss ties, and a filter may only lower tfar. So the nearest
// hits are recorded and rejected. A hit beyond their tie limit is accepted, with tfar set to that limit.
void keepIfNearest(const RTCFilterFunctionNArguments* arguments) {
    Query& query = queryOf(arguments);
    const kernel::Tables& tables = query.scene->tables;
    const kernel::Hit hit = candidateOf(arguments);
    if (hit.distance > query.ray.end) {
        reinterpret_cast<RTCRay*>(arguments->ray)->tfar = query.ray.end;
        return;
    }
    // Shading reads this record next, and it is seldom in the cache. It may straddle two lines.
    __builtin_prefetch(&tables.triangles[hit.triangle].normal);
    __builtin_prefetch(&tables.triangles[hit.triangle].emitter);
    const float limit = kernel::tieLimit(query.ray, hit);
    query.backToBack =
        limit >= query.best.distance &&
        (query.backToBack || hitsFront(tables, query.ray, hit) != hitsFront(tables, query.ray, query.best));
    if (kernel::isBetterHit(tables, query.ray, hit, query.best)) query.best = hit;
    query.ray.end = std::min(query.ray.end, limit);
    arguments->valid[0] = 0;
}

bool isIgnored(const RTCFilterFunctionNArguments* arguments) {
    const Query& query = queryOf(arguments);
    const kernel::Hit hit = candidateOf(arguments);
    return query.solidOnly || kernel::failsAlphaTest(query.scene->tables, hit.triangle, hit.barycentrics);
}

void filterNonOpaqueHit(const RTCFilterFunctionNArguments* arguments) {
    if (isIgnored(arguments)) {
        arguments->valid[0] = 0;
    } else {
        keepIfNearest(arguments);
    }
}

void filterNonOpaqueShadow(const RTCFilterFunctionNArguments* arguments) {
    Query& query = queryOf(arguments);
    if (isIgnored(arguments)) {
        arguments->valid[0] = 0;
    } else if (kernel::isTranslucent(query.scene->tables, candidateOf(arguments).triangle)) {
        query.hitTranslucent = true;
        arguments->valid[0] = 0;
    }
}

RTCRay toEmbree(const kernel::Ray& ray) {
    const vec3 o = ray.origin, d = ray.direction;
    return {o.x, o.y, o.z, ray.start, d.x, d.y, d.z, 0, ray.end, ~0u, 0, 0};
}

void traceClosest(RTCScene scene, Query& query) {
    RTCRayHit rayHit;
    rayHit.ray = toEmbree(query.ray);
    rayHit.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    embree::intersect(scene, query.context, rayHit);
}

uint32_t traceAny(RTCScene scene, Query&& query) {
    RTCRay shadow = toEmbree(query.ray);
    embree::occluded(scene, query.context, shadow);
    return shadow.tfar < 0 ? kernel::kRayBlocked : query.hitTranslucent ? kernel::kRayFiltered : kernel::kRayClear;
}

struct FaceSearch {
    const TraceScene& scene;
    vec3 centre, halfSize;
    size_t maxFaces;
    std::vector<SolidFace>& faces;
};

// Returns whether it has changed the query's radius, which it sets to 0 to end the search.
bool listIfNear(RTCPointQueryFunctionArguments* arguments) {
    const FaceSearch& search = *static_cast<FaceSearch*>(arguments->userPtr);
    if (search.faces.size() > search.maxFaces || arguments->geomID != kOpaqueGeometry) return false;
    const RTCPointQueryContext& context = *arguments->context;
    const kernel::Hit hit = hitOf(search.scene, context.instStackSize > 0 ? context.instID[0] : RTC_INVALID_GEOMETRY_ID,
                                  kOpaqueGeometry, arguments->primID);
    const Triangle3 corners = search.scene.corners(hit.triangle, hit.instance);
    Bounds<vec3> box;
    for (const vec3 corner : corners) box.add(corner - search.centre);
    if (largest(glm::max(box.low, -box.high) - search.halfSize) > 0) return false;
    const kernel::Plane plane = planeOf(search.scene.tables, hit.triangle, hit.instance);
    if (std::abs(glm::dot(plane.normal, search.centre) - plane.offset) >
        glm::dot(glm::abs(plane.normal), search.halfSize) + plane.rayOffset)
        return false;
    search.faces.push_back(
        {corners, plane.normal, search.scene.isDoubleSided(hit.triangle), hit.triangle, hit.instance});
    if (search.faces.size() <= search.maxFaces) return false;
    arguments->query->radius = 0;
    return true;
}

}  // namespace

struct GeometryIndex::Handles {
    embree::Device device = embree::openDevice();
    embree::Scene scene = newScene();

    embree::Scene newScene() const {
        embree::Scene made{rtcNewScene(device.get()), rtcReleaseScene};
        rtcSetSceneFlags(made.get(), RTC_SCENE_FLAG_ROBUST);
        rtcSetSceneBuildQuality(made.get(), RTC_BUILD_QUALITY_HIGH);
        return made;
    }

    static void attach(RTCScene to, RTCGeometry geometry, unsigned id) {
        rtcCommitGeometry(geometry);
        rtcAttachGeometryByID(to, geometry, id);
        rtcReleaseGeometry(geometry);
    }

    void attachTriangles(RTCScene to, const TraceScene& from, TriangleRun run) const {
        if (run.count == 0) return;
        const bool opaque = run.first < from.opaqueTriangles;
        RTCGeometry geometry =
            embree::shareTriangles(device.get(), from.vertices, {&from.indices[run.first], run.count});
        rtcSetGeometryIntersectFilterFunction(geometry, opaque ? keepIfNearest : filterNonOpaqueHit);
        rtcSetGeometryOccludedFilterFunction(geometry, opaque ? nullptr : filterNonOpaqueShadow);
        attach(to, geometry, opaque ? kOpaqueGeometry : kNonOpaqueGeometry);
    }

    // An instance keeps its prototype alive.
    void attachInstances(const TraceScene& from) const {
        std::vector<embree::Scene> prototypes;
        for (const TriangleRun run : from.prototypes) {
            attachTriangles(prototypes.emplace_back(newScene()).get(), from, run);
            rtcCommitScene(prototypes.back().get());
        }
        for (uint32_t i = 1; i < from.copies.size(); ++i) {
            const glm::mat4x3 transform = from.transformOf(i);
            RTCGeometry geometry = rtcNewGeometry(device.get(), RTC_GEOMETRY_TYPE_INSTANCE);
            rtcSetGeometryInstancedScene(geometry, prototypes[from.copies[i].prototype].get());
            rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, &transform);
            attach(scene.get(), geometry, kNonOpaqueGeometry + i);
        }
    }
};

GeometryIndex::GeometryIndex(std::shared_ptr<const TraceScene> scene)
    : scene_(std::move(scene)), handles_(std::make_unique<Handles>()) {
    if (!rtcGetDeviceProperty(handles_->device.get(), RTC_DEVICE_PROPERTY_FILTER_FUNCTION_SUPPORTED))
        refuse(ErrorKind::System, "this Embree was built without filter functions, which Kiln needs");
    for (const TriangleRun run : scene_->flattened) handles_->attachTriangles(handles_->scene.get(), *scene_, run);
    handles_->attachInstances(*scene_);
    rtcCommitScene(handles_->scene.get());
    embree::check(handles_->device.get(), "building the BVH");
}

GeometryIndex::~GeometryIndex() = default;

kernel::Hit GeometryIndex::closestHit(const kernel::Ray& ray) const {
    Query query(*scene_, ray, false);
    traceClosest(handles_->scene.get(), query);
    return query.best;
}

uint32_t GeometryIndex::anyHit(const kernel::Ray& ray) const {
    return traceAny(handles_->scene.get(), {*scene_, ray, false});
}

std::optional<RayHit> GeometryIndex::closest(vec3 from, vec3 direction, float reach) const {
    Query query(*scene_, {from, 0, direction, reach}, true);
    traceClosest(handles_->scene.get(), query);
    const kernel::Hit hit = query.best;
    if (hit.triangle == kNone) return std::nullopt;
    const vec3 normal = planeOf(scene_->tables, hit.triangle, hit.instance).normal;
    const bool backFace = glm::dot(normal, direction) > 0;
    const bool doubleSided = scene_->isDoubleSided(hit.triangle);
    return RayHit{hit.distance, normal, backFace, query.backToBack, doubleSided, hit.triangle, hit.instance};
}

bool GeometryIndex::blocked(vec3 from, vec3 direction, float reach) const {
    return traceAny(handles_->scene.get(), {*scene_, {from, 0, direction, reach}, true}) == kernel::kRayBlocked;
}

bool GeometryIndex::listFacesIn(const Bounds<vec3>& box, size_t maxFaces, std::vector<SolidFace>& faces) const {
    faces.clear();
    FaceSearch search{*scene_, box.centre(), box.size() / 2.0f, maxFaces, faces};
    RTCPointQuery query{search.centre.x, search.centre.y, search.centre.z, 0, glm::length(search.halfSize)};
    RTCPointQueryContext context;
    rtcInitPointQueryContext(&context);
    rtcPointQuery(handles_->scene.get(), &query, &context, listIfNear, &search);
    return faces.size() <= maxFaces;
}

InstanceId GeometryIndex::instanceOf(const RayHit& hit) const {
    return std::ranges::find_if(scene_->placed,
                                [&](const PlacedMesh& mesh) {
                                    return mesh.instance == hit.instance && hit.triangle - mesh.first < mesh.count;
                                })
        ->id;
}

const char* embreeVersion() { return RTC_VERSION_STRING; }

}  // namespace kiln
