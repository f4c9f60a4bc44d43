// Leaves traversal to the driver, and so to RT cores where there are any.
#include "payload.glsl"

layout(binding = kBindingNodes) uniform accelerationStructureEXT tree;
layout(location = 0) rayPayloadEXT Payload payload;

uint invocation() { return gl_LaunchIDEXT.x; }
uint invocations() { return gl_LaunchSizeEXT.x; }

Query query;

void beginRay(Ray ray, bool shadow) { query = Query(ray, shadow, false, Hit(kNone, 0.0f, vec2(0.0f), 0u)); }

void trace(uint flags, float start, float end) {
    traceRayEXT(tree, flags, 0xffu, 0u, 0u, 0u, query.ray.origin, start, query.ray.direction, max(start, end), 0);
}

// The driver breaks ties arbitrarily. So after a back-face hit, a second ray looks for a coplanar front face.
bool continueRay() {
    payload = Payload(query.hit, query.shadow ? kSeekAny : kSeekClosest, false);
    trace(query.shadow ? gl_RayFlagsTerminateOnFirstHitEXT : gl_RayFlagsNoneEXT, query.ray.start, query.ray.end);
    Hit hit = payload.hit;
    if (!query.shadow && hit.triangle != kNone && !hitsFront(sceneTables(), query.ray, hit)) {
        float limit = tieLimit(query.ray, hit);
        payload.seeks = kSeekTies;
        trace(gl_RayFlagsNoOpaqueEXT, max(query.ray.start, 2.0f * hit.distance - limit), min(limit, query.ray.end));
    }
    query.hit = payload.hit;
    query.filtered = payload.filtered;
    return true;
}
