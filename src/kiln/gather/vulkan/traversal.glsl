// The traversal seam: closestHit and anyHit, over a binary BVH.

layout(std430, binding = kBindingNodes) readonly buffer NodeBlock { BvhNode nodes[]; };
layout(std430, binding = kBindingLeafTriangles) readonly buffer LeafBlock { LeafTriangle leafTriangles[]; };

// A corner as the ray sees it: two coordinates across the ray, and the distance along it. `precise` makes a corner
// come out the same in every triangle that shares it.
vec3 inRaySpace(vec3 corner, Ray ray, vec3 across, vec3 up) {
    precise vec3 p = corner - ray.origin;
    precise float x = fma(p.x, across.x, fma(p.y, across.y, p.z * across.z));
    precise float y = fma(p.x, up.x, fma(p.y, up.y, p.z * up.z));
    return vec3(x, y, dot(p, ray.direction));
}

// Exactly the negative of the same edge taken the other way, so no ray slips between two triangles (Woop, Benthin and
// Wald, "Watertight Ray/Triangle Intersection", 2013).
float edgeFunction(vec3 from, vec3 to) {
    precise float side = from.x * to.y - from.y * to.x;
    return side;
}

bool hitsTriangle(LeafTriangle triangle, Ray ray, vec3 across, vec3 up, out Hit hit) {
    vec3 a = inRaySpace(triangle.corners[0].xyz, ray, across, up);
    vec3 b = inRaySpace(triangle.corners[1].xyz, ray, across, up);
    vec3 c = inRaySpace(triangle.corners[2].xyz, ray, across, up);
    vec3 weights = vec3(edgeFunction(b, c), edgeFunction(c, a), edgeFunction(a, b));
    float sum = weights.x + weights.y + weights.z;
    if ((largest(weights) > 0.0f && largest(-weights) > 0.0f) || sum == 0.0f) return false;
    weights /= sum;
    hit = Hit(floatBitsToUint(triangle.corners[0].w), dot(weights, vec3(a.z, b.z, c.z)), weights.yz);
    return hit.distance >= ray.start && hit.distance <= ray.end;
}

// Where the ray enters a box, or more than kFar if it misses.
float entryDistance(vec3 low, vec3 high, Ray ray, vec3 inverse) {
    vec3 toLow = (low - ray.origin) * inverse;
    vec3 toHigh = (high - ray.origin) * inverse;
    float entry = max(largest(min(toLow, toHigh)), ray.start);
    float exit = min(-largest(-max(toLow, toHigh)), ray.end);
    return entry <= exit * 1.0000004f ? entry : 2.0f * kFar;
}

// With `shadow`, stops at the first hit that blocks, and only notes translucent ones in `filtered`.
Hit traverse(Ray ray, bool shadow, inout bool filtered) {
    vec3 inverse = 1.0f / mix(ray.direction, vec3(1e-18f), lessThan(abs(ray.direction), vec3(1e-18f)));
    vec3 across = aroundAxis(ray.direction, vec3(1.0f, 0.0f, 0.0f));
    vec3 up = cross(ray.direction, across);
    Hit best = Hit(kNone, 0.0f, vec2(0.0f));
    uint stack[kBvhMaxDepth];
    uint depth = 0u;
    uint next = 0u;
    while (next != kNone) {
        while (next < kBvhLeaf) {
            BvhNode node = nodes[next];
            float first = entryDistance(node.low[0].xyz, node.high[0].xyz, ray, inverse);
            float second = entryDistance(node.low[1].xyz, node.high[1].xyz, ray, inverse);
            bool swapped = second < first;
            next = floatBitsToUint(swapped ? node.low[1].w : node.low[0].w);
            if (max(first, second) <= kFar) stack[depth++] = floatBitsToUint(swapped ? node.low[0].w : node.low[1].w);
            if (min(first, second) > kFar) next = depth > 0u ? stack[--depth] : kNone;
        }
        if (next == kNone) break;

        uint end = (next & kBvhFirstMask) + ((next & ~kBvhLeaf) >> kBvhCountShift);
        for (uint i = next & kBvhFirstMask; i < end; ++i) {
            Hit hit;
            if (!hitsTriangle(leafTriangles[i], ray, across, up, hit)) continue;
            if (!shadow && !isBetterHit(sceneTables(), ray, hit, best)) continue;
            if (has(kHasPorous) && hit.triangle >= slice.opaqueTriangles) {
                if (isCutAway(sceneTables(), hit.triangle, hit.weights)) continue;
                if (has(kHasTranslucent) && shadow && isTranslucent(sceneTables(), hit.triangle)) {
                    filtered = true;
                    continue;
                }
            }
            best = hit;
            ray.end = min(ray.end, tieLimit(ray, hit));
        }
        next = depth > 0u && !(shadow && best.triangle != kNone) ? stack[--depth] : kNone;
    }
    return best;
}

// Ties go as isBetterHit says.
Hit closestHit(Ray ray) {
    bool unused = false;
    return traverse(ray, false, unused);
}

// One of kRayClear, kRayFiltered and kRayBlocked.
uint anyHit(Ray ray) {
    bool filtered = false;
    if (traverse(ray, true, filtered).triangle != kNone) return kRayBlocked;
    return filtered ? kRayFiltered : kRayClear;
}
