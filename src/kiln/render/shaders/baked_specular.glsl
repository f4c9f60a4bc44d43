// Baked reflections and highlights. Kiln's renderer and the web adapters all compile this file, so it keeps to GLSL ES
// 3.00, and its names have a prefix. Vectors are in the baked scene's axes. The including shader defines these first:
//
//     vec4 kilnSpecularRecord(int index)            See packRecords in baked/reflections.hpp.
//     vec3 kilnReflectionTexel(vec2 texels)         The probes' atlas, read bilinearly at that place.
//     vec4 kilnSpecularTexel(ivec2 texel, int map)  The page's `specular` map, or with 1 its `moreHighlights`.
//     ivec3 kilnSpecularCounts()                    The probes' side, and the numbers of probes and of lights.

const float kilnPi = 3.14159265;

// What one point of a surface reflects.
struct KilnSpecular {
    vec3 position;
    ivec2 probes;
    vec2 probeWeights;
    mat3 towards;  // A column for each of three lights.
    mat3 lux;      // On a surface that faces each.
    vec3 sines;    // Of their angular radii.
};

KilnSpecular kilnNoSpecular(vec3 position) {
    return KilnSpecular(position, ivec2(63), vec2(1.0, 0.0), mat3(1.0), mat3(0.0), vec3(0.0));
}

// Finds the id with the largest single weight, and returns it with the sum of its weights, which become 0.
vec2 kilnTakeStrongest(mat3x4 ids, inout mat3x4 weights) {
    vec4 tops = max(weights[0], max(weights[1], weights[2]));
    float top = max(max(tops.x, tops.y), max(tops.z, tops.w));
    vec4 found = vec4(0.0);
    for (int k = 0; k < 3; ++k) found = max(found, ids[k] * step(top, weights[k]));
    vec2 taken = vec2(max(max(found.x, found.y), max(found.z, found.w)), 0.0);
    for (int k = 0; k < 3; ++k) {
        vec4 same = vec4(equal(ids[k], taken.xxxx));
        taken.y += dot(same, weights[k]);
        weights[k] *= 1.0 - same;
    }
    return taken;
}

// Blends the two strongest of up to twelve weighted probes. Taking off the third keeps that continuous.
void kilnChooseProbes(inout KilnSpecular specular, mat3x4 ids, mat3x4 weights) {
    vec2 first = kilnTakeStrongest(ids, weights);
    vec2 second = kilnTakeStrongest(ids, weights);
    float third = kilnTakeStrongest(ids, weights).y;
    vec2 blend = max(vec2(first.y, second.y) - third, vec2(1e-3 * first.y, 0.0));
    specular.probes = ivec2(first.x, second.x);
    specular.probeWeights = blend / max(blend.x + blend.y, 1e-30);
}

void kilnSetLight(inout KilnSpecular specular, int slot, int light, float share) {
    ivec3 counts = kilnSpecularCounts();
    if (!(share > 0.0) || light < 0 || light >= counts.z) return;
    vec4 place = kilnSpecularRecord(5 * counts.y + 2 * light);
    vec4 intensity = kilnSpecularRecord(5 * counts.y + 2 * light + 1);
    vec3 way = intensity.w > 0.0 ? place.xyz : place.xyz - specular.position;
    float metres = max(length(way), 1e-6);
    float reach = intensity.w > 0.0 ? 1.0 : max(metres, place.w);
    specular.towards[slot] = way / metres;
    specular.lux[slot] = intensity.rgb * (share / (reach * reach));
    specular.sines[slot] = place.w / reach;
}

// Ids cannot be interpolated, so this reads four texels. `texels` is the lightmap UV times the page's side.
KilnSpecular kilnSpecularOnPage(vec3 position, vec2 texels, int pageSide) {
    vec2 along = fract(texels - 0.5);
    vec4 bilinear = vec4(1.0 - along.x, along.x, 1.0 - along.x, along.x) * vec4(1.0 - along.yy, along.yy);
    ivec4 blends;
    mat3x4 lights = mat3x4(0.0);
    for (int k = 0; k < 4; ++k) {
        ivec2 texel = clamp(ivec2(floor(texels - 0.5)) + ivec2(k & 1, k >> 1), 0, pageSide - 1);
        vec4 bytes = round(255.0 * kilnSpecularTexel(texel, 0));
        vec4 more = kilnSpecularCounts().z > 1 ? round(255.0 * kilnSpecularTexel(texel, 1)) : vec4(0.0);
        blends[k] = int(bytes.x + 256.0 * bytes.y);
        lights[0][k] = bytes.z + 256.0 * bytes.w;
        lights[1][k] = more.x + 256.0 * more.y;
        lights[2][k] = more.z + 256.0 * more.w;
    }
    KilnSpecular specular = kilnNoSpecular(position);
    vec4 second = vec4(blends >> 12) / 30.0;
    kilnChooseProbes(specular, mat3x4(vec4(blends & 63), vec4((blends >> 6) & 63), vec4(0.0)),
                     mat3x4(bilinear * (1.0 - second), bilinear * second, vec4(0.0)));
    mat3x4 shares;
    for (int k = 0; k < 3; ++k) {
        vec4 steps = floor(lights[k] / 1024.0);
        lights[k] -= 1024.0 * steps;
        shares[k] = bilinear * steps * steps / (63.0 * 63.0);
    }
    for (int k = 0; k < 3; ++k) {
        vec2 light = kilnTakeStrongest(lights, shares);
        kilnSetLight(specular, k, int(light.x), light.y);
    }
    return specular;
}

// For what has no lightmap, from the reflection probes of the eight light probes round it, and their weights. The
// lights are unshadowed, so pass each to kilnLitShare.
KilnSpecular kilnSpecularInGrid(vec3 position, mat3x4 ids, mat3x4 weights) {
    KilnSpecular specular = kilnNoSpecular(position);
    kilnChooseProbes(specular, ids, weights);
    for (int k = 0; k < 3 && specular.probes.x < kilnSpecularCounts().y; ++k)
        kilnSetLight(specular, k, int(kilnSpecularRecord(5 * specular.probes.x + k).w), 1.0);
    return specular;
}

// How much of a light arrives, judged by the light probes' irradiance towards it and away from it.
float kilnLitShare(vec3 unshadowed, vec3 towards, vec3 away) {
    return smoothstep(0.25, 0.75, dot(towards - away, vec3(1.0)) / max(dot(unshadowed, vec3(1.0)), 1e-30));
}

vec3 kilnRotate(vec4 quaternion, vec3 v) {
    return v + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, v) + quaternion.w * v);
}

vec3 kilnIntoBox(int probe, vec3 v) { return kilnRotate(kilnSpecularRecord(5 * probe + 3) * vec4(-1, -1, -1, 1), v); }

// For what has neither a lightmap nor light probes: by the boxes alone.
KilnSpecular kilnSpecularInBoxes(vec3 position, vec3 surfaceNormal) {
    KilnSpecular specular = kilnNoSpecular(position);
    vec2 costs = vec2(1e30);
    for (int probe = 0; probe < kilnSpecularCounts().y; ++probe) {
        vec3 local = kilnIntoBox(probe, position - kilnSpecularRecord(5 * probe).xyz);
        vec3 ahead = local + kilnIntoBox(probe, surfaceNormal) * (0.01 * length(local));
        vec3 inside = clamp(ahead, kilnSpecularRecord(5 * probe + 1).xyz, kilnSpecularRecord(5 * probe + 2).xyz);
        float cost = length(local) + 100.0 * distance(ahead, inside) + 1e-6;
        if (cost < costs.y) {
            specular.probes = cost < costs.x ? ivec2(probe, specular.probes.x) : ivec2(specular.probes.x, probe);
            costs = cost < costs.x ? vec2(cost, costs.x) : vec2(costs.x, cost);
        }
    }
    float second = 0.5 * smoothstep(0.75, 1.0, costs.x / costs.y);
    specular.probeWeights = vec2(1.0 - second, second);
    return specular;
}

// Each level is an octahedral map whose outer texels lie on its edges.
vec3 kilnReadLevel(int probe, int level, vec3 direction) {
    vec2 at = direction.xy / max(dot(abs(direction), vec3(1.0)), 1e-30);
    if (direction.z < 0.0) at = (1.0 - abs(at.yx)) * (step(0.0, at) * 2.0 - 1.0);
    int side = kilnSpecularCounts().x;
    ivec2 corner = ivec2(probe % 5 * (side * 3 / 2), probe / 5 * side);
    if (level > 0) corner += ivec2(side, side - 2 * (side >> level));
    return kilnReflectionTexel(vec2(corner) + 0.5 + (at * 0.5 + 0.5) * float((side >> level) - 1));
}

// The radiance along the lobe, and in `probeLux` what the probe would give a surface with that normal.
vec3 kilnReadProbe(int probe, vec3 position, vec3 direction, vec3 normal, float roughness, out vec3 probeLux) {
    vec3 low = kilnSpecularRecord(5 * probe + 1).xyz;
    vec3 high = kilnSpecularRecord(5 * probe + 2).xyz;
    vec3 from = clamp(kilnIntoBox(probe, position - kilnSpecularRecord(5 * probe).xyz), low, high);
    vec3 along = kilnIntoBox(probe, direction);
    vec3 toWalls = mix(from - low, high - from, step(0.0, along)) / max(abs(along), 1e-9);
    float range = min(toWalls.x, min(toWalls.y, toWalls.z));
    vec3 way = from + along * range;
    float fromProbe = max(length(way), 1e-9);
    float alpha = roughness * roughness;
    vec3 seen = mix(kilnRotate(kilnSpecularRecord(5 * probe + 3), way / fromProbe), direction, alpha * alpha);
    // A wall that is nearer to the surface than to the probe is less blurred (Lagarde and de Rousiers, "Moving
    // Frostbite to Physically Based Rendering", 2014).
    alpha *= mix(clamp(range / fromProbe, 0.15, 2.0), 1.0, alpha * alpha);
    // Across the plane of incidence the lobe narrows with the cosine. This is the round lobe of the same solid angle.
    alpha *= sqrt(max(dot(normal, direction), 0.1));
    float last = round(log2(float(kilnSpecularCounts().x) / 8.0));
    float level = clamp(log2(max(alpha, 1e-6)) / 1.5 + last, 0.0, last);
    vec3 gain = kilnSpecularRecord(5 * probe + 4).rgb;
    probeLux = kilnPi * gain * kilnReadLevel(probe, int(last), normal);
    return gain *
           mix(kilnReadLevel(probe, int(level), seen), kilnReadLevel(probe, int(ceil(level)), seen), fract(level));
}

// The radiance that the specular lobe gathers. `bakedLux` is the point's own irradiance, or negative if it has none.
//
// A probe stands in brighter or dimmer light than the point does, so rough reflections are scaled by the ratio of their
// irradiances (Lazarov, "Getting More Physical in Call of Duty: Black Ops II", 2013). The box already dims what is
// far from the light, so a small shortfall does not count. Where a space has no probe, its light is taken to be the
// same from all sides.
vec3 kilnReflectedNits(KilnSpecular specular, vec3 normal, vec3 towardsEye, float roughness, vec3 bakedLux) {
    vec3 withoutLights = max(bakedLux - specular.lux * max(normal * specular.towards, 0.0), 0.0);
    vec3 direction = normalize(mix(reflect(-towardsEye, normal), normal, roughness * roughness * roughness));
    vec3 nits = vec3(0.0);
    for (int k = 0; k < 2; ++k) {
        if (specular.probeWeights[k] <= 0.0) continue;
        vec3 own = withoutLights / kilnPi;
        if (specular.probes[k] < kilnSpecularCounts().y) {
            vec3 probeLux;
            own = kilnReadProbe(specular.probes[k], specular.position, direction, normal, roughness, probeLux);
            probeLux = max(probeLux, 1e-30);
            vec3 dimmer = mix(vec3(1.0), min(1.5 * bakedLux, probeLux) / probeLux, smoothstep(0.0, 0.4, roughness));
            vec3 brighter = clamp(withoutLights, probeLux, 4.0 * probeLux) / probeLux;
            if (bakedLux.g >= 0.0) own *= dimmer * mix(vec3(1.0), brighter, roughness * roughness);
        }
        nits += specular.probeWeights[k] * own;
    }
    return nits;
}

// A very rough non-metal reflects little, and much the same from every side. Where this is 0, take its reflection to be
// its irradiance over pi, with no highlights, and read none of the above.
float kilnGlossShare(float roughness, vec3 f0) {
    return 1.0 - smoothstep(0.8, 0.9, roughness) * (1.0 - smoothstep(0.06, 0.1, max(f0.r, max(f0.g, f0.b))));
}

// The microfacet BRDF: GGX, height-correlated Smith masking and Schlick's Fresnel. A larger source widens the lobe.
vec3 kilnSpecularBrdf(vec3 normal, vec3 towardsEye, vec3 towardsLight, float roughness, float sinSourceAngle, vec3 f0,
                      float f90) {
    float alpha = min(max(roughness * roughness, 0.004) + 0.5 * sinSourceAngle, 1.0);
    float aa = alpha * alpha;
    vec3 halfway = normalize(towardsLight + towardsEye);
    float nl = dot(normal, towardsLight);
    float nv = max(dot(normal, towardsEye), 1e-3);
    vec3 across = cross(normal, halfway);
    float denominator = mix(aa, 1.0, dot(across, across));
    float visibility = 0.5 / (nl * sqrt(mix(nv * nv, 1.0, aa)) + nv * sqrt(mix(nl * nl, 1.0, aa)));
    float fresnel = pow(clamp(1.0 - dot(halfway, towardsLight), 1e-6, 1.0), 5.0);
    return mix(f0, vec3(f90), fresnel) * (aa / (kilnPi * denominator * denominator) * visibility);
}

vec3 kilnHighlightNits(KilnSpecular specular, vec3 normal, vec3 towardsEye, float roughness, vec3 f0, float f90) {
    vec3 nits = vec3(0.0);
    for (int k = 0; k < 3; ++k) {
        vec3 lux = specular.lux[k] * dot(normal, specular.towards[k]);
        if (lux.r + lux.g + lux.b > 0.0)
            nits +=
                lux * kilnSpecularBrdf(normal, towardsEye, specular.towards[k], roughness, specular.sines[k], f0, f90);
    }
    return nits;
}

// Whether a point is on the mirror that the scene has been drawn again for. A zero plane stands for none.
bool kilnIsOnMirror(vec4 plane, float tolerance, vec3 position, vec3 surfaceNormal) {
    return dot(plane.xyz, surfaceNormal) > 0.95 && abs(dot(plane, vec4(position, 1.0))) < tolerance;
}
