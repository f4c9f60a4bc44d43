// Traverses a compressed eight-wide BVH, after Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs
// Through Compressed Wide BVHs", 2017.
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_ballot : require

#include "scene.glsl"

layout(local_size_x = kWorkgroupSize) in;
layout(std430, binding = kBindingNodes) readonly buffer NodeBlock { BvhNode nodes[]; };
layout(std430, binding = kBindingLeafTriangles) readonly buffer LeafBlock { LeafTriangle leafTriangles[]; };

uint invocation() { return gl_GlobalInvocationID.x; }
uint invocations() { return gl_NumWorkGroups.x * kWorkgroupSize; }

Query query;
vec3 inverse, across, up;

// Inside an instance: its index, the stack's depth on entering it, and the ray in its prototype's space.
uint instance, instanceDepth;
vec3 localOrigin, localDirection;

vec3 origin() { return hasInstances() ? localOrigin : query.ray.origin; }
vec3 direction() { return hasInstances() ? localDirection : query.ray.direction; }

uint order;  // The ray's octant. A slot's index xor this is highest for the slot that the ray meets first.

// The paper's node group: the children still to visit. x is the first child's index. y has a bit for each of them, in
// `order`, in its top byte, and a bit for each slot that holds an inner node in its low byte.
uvec2 pending;
uvec2 stack[kBvhMaxDepth];
uint depth;

// The paper's triangle group: the last node's triangles still to test, as bits of its `contents`.
uint firstTriangle, contents, untested;

void aim(vec3 from, vec3 d) {
    localOrigin = from;
    localDirection = d;
    inverse = 1.0f / mix(d, vec3(1e-18f), lessThan(abs(d), vec3(1e-18f)));
    // Exactly perpendicular to the ray, however its length was rounded. Neither this nor `up` need be of unit length.
    across = abs(d.x) > abs(d.z) ? vec3(-d.y, d.x, 0.0f) : vec3(0.0f, -d.z, d.y);
    up = cross(d, across);
    order = (inverse.x < 0.0f ? 0u : 1u) | (inverse.y < 0.0f ? 0u : 2u) | (inverse.z < 0.0f ? 0u : 4u);
    // What blocks a shadow ray is more often far off, and large, than close by.
    if (query.shadow) order ^= 7u;
}

void beginRay(Ray ray, bool shadow) {
    query = Query(ray, shadow, false, Hit(kNone, 0.0f, vec2(0.0f), 0u));
    aim(ray.origin, ray.direction);
    pending = uvec2(0u, 1u << kBvhNodeShift);
    depth = untested = instance = 0u;
}

// A corner as the ray sees it: two coordinates across the ray, and the distance along it. `precise` makes a corner
// come out the same in every triangle that shares it.
vec3 inRaySpace(vec3 corner) {
    precise vec3 p = corner - origin();
    precise float x = fma(p.x, across.x, fma(p.y, across.y, p.z * across.z));
    precise float y = fma(p.x, up.x, fma(p.y, up.y, p.z * up.z));
    return vec3(x, y, dot(p, direction()));
}

// Exactly the negative of the same edge taken the other way, so no ray slips between two triangles (Woop, Benthin and
// Wald, "Watertight Ray/Triangle Intersection", 2013).
float edgeFunction(vec3 from, vec3 to) {
    precise float side = from.x * to.y - from.y * to.x;
    return side;
}

// Vulkan does not say what dividing by less than 2^-126 gives.
const float kMinDivisor = 1.2e-38f;

void testNextTriangle() {
    uint bit = untested & -untested;
    untested ^= bit;
    LeafTriangle triangle = leafTriangles[firstTriangle + bitCount(contents & (bit - 1u))];

    vec3 a = inRaySpace(triangle.corners[0].xyz);
    vec3 b = inRaySpace(triangle.corners[1].xyz);
    vec3 c = inRaySpace(triangle.corners[2].xyz);
    vec3 barycentrics = vec3(edgeFunction(b, c), edgeFunction(c, a), edgeFunction(a, b));
    float sum = barycentrics.x + barycentrics.y + barycentrics.z;
    if ((largest(barycentrics) > 0.0f && largest(-barycentrics) > 0.0f) || abs(sum) < kMinDivisor) return;
    barycentrics /= sum;
    // In lengths of the direction, so that origin + distance * direction is on the triangle. Near 1, 2 - x is 1 / x.
    float lengthSquared = dot(direction(), direction());
    float distance =
        dot(barycentrics, vec3(a.z, b.z, c.z)) * (hasInstances() ? 1.0f / lengthSquared : 2.0f - lengthSquared);
    Hit hit = Hit(floatBitsToUint(triangle.corners[0].w), distance, barycentrics.yz, hasInstances() ? instance : 0u);
    if (hit.distance < query.ray.start || hit.distance > query.ray.end) return;
    if (!isBetterHit(sceneTables(), query.ray, hit, query.hit) || ignoresHit(hit, query.shadow, query.filtered)) return;
    query.hit = hit;
    query.ray.end = min(query.ray.end, tieLimit(query.ray, hit));
    if (query.shadow) pending.y = depth = untested = 0u;
}

// Unpacks four bytes, each plus kBias. Converting by way of half floats is faster than converting integers.
const float kBias = 1024.0f;
vec4 unpackBytes(uint word) {
    vec2 even = unpackHalf2x16((word & 0x00ff00ffu) | 0x64006400u);
    vec2 odd = unpackHalf2x16(((word >> 8u) & 0x00ff00ffu) | 0x64006400u);
    return vec4(even.x, odd.x, even.y, odd.y);
}

// The slab test: returns the bits of node.contents whose boxes the ray enters.
uint intersectChildren(BvhNode node) {
    const float kSlack = 1.000001f;
    vec3 stride = inverse * uintBitsToFloat(uvec3(node.steps.x & 0xffff0000u, node.steps.x << 16u, node.steps.y));
    vec3 base = (node.corner - origin()) * inverse - kBias * stride;
    vec3 farStride = stride * kSlack, farBase = base * kSlack;
    uint entered = 0u;
    [[unroll]] for (uint word = 0u; word < 2u; ++word) {
        vec4 entry = vec4(query.ray.start), exit = vec4(query.ray.end);
        [[unroll]] for (uint k = 0u; k < 3u; ++k) {
            uint low = node.planes[k][word], high = node.planes[k][2u + word];
            entry = max(entry, unpackBytes(inverse[k] < 0.0f ? high : low) * stride[k] + base[k]);
            exit = min(exit, unpackBytes(inverse[k] < 0.0f ? low : high) * farStride[k] + farBase[k]);
        }
        [[unroll]] for (uint i = 0u; i < 4u; ++i) {
            uint slot = 4u * word + i;
            if (entry[i] <= exit[i]) entered |= 1u << (kBvhNodeShift + slot) | 7u << kBvhLeafTriangles * slot;
        }
    }
    return entered & node.contents;
}

// Moves each bit of the top byte to its position xor `order`.
uint inOrder(uint bits) {
    if ((order & 1u) != 0u) bits = (bits & 0xaa000000u) >> 1u | (bits & 0x55000000u) << 1u;
    if ((order & 2u) != 0u) bits = (bits & 0xcc000000u) >> 2u | (bits & 0x33000000u) << 2u;
    if ((order & 4u) != 0u) bits = (bits & 0xf0000000u) >> 4u | (bits & 0x0f000000u) << 4u;
    return bits;
}

const uint kTriangleBits = (1u << kBvhNodeShift) - 1u;

void visitNextNode() {
    if (pending.y <= kTriangleBits) {
        if (hasInstances() && instance != 0u && depth == instanceDepth) {
            instance = 0u;
            aim(query.ray.origin, query.ray.direction);
        }
        pending = stack[--depth];
    }
    uint bit = findMSB(pending.y);
    pending.y ^= 1u << bit;
    uint slot = (bit - kBvhNodeShift) ^ order;
    if (pending.y > kTriangleBits) stack[depth++] = pending;
    BvhNode node = nodes[pending.x + bitCount(pending.y & ((1u << slot) - 1u))];
    if (hasInstances() && node.steps.x == 0u) {
        instance = node.firstTriangle;
        instanceDepth = depth;
        PackedInstance placed = instanceAt(sceneTables(), instance);
        aim(inPrototype(placed, query.ray.origin - placed.centre), inPrototype(placed, query.ray.direction));
        node = nodes[node.firstChild];
    }

    uint entered = intersectChildren(node);
    pending = uvec2(node.firstChild, inOrder(entered & ~kTriangleBits) | node.contents >> kBvhNodeShift);
    firstTriangle = node.firstTriangle;
    contents = node.contents;
    untested = entered & kTriangleBits;
}

uint countLanes(bool condition) { return subgroupBallotBitCount(subgroupBallot(condition)); }

// Returns early once three quarters of the subgroup's rays have ended, so that those invocations can start others. An
// iteration tests one triangle at most, since the rest of the subgroup would wait for more.
bool continueRay() {
    uint minActive = countLanes(true) / 4u;
    bool ended;
    do {
        if (untested == 0u) visitNextNode();
        if (untested != 0u) testNextTriangle();

        ended = untested == 0u && pending.y <= kTriangleBits && depth == 0u;
    } while (!ended && countLanes(true) > minActive);
    return ended;
}
