// What procedural flames look like, in Kiln's renderer and in the web adapters.

#include "kiln/kernel/flame.h"

// The noise repeats after this many cells.
const float kNoisePeriod = 256.0f;
// At an exposure that suits its surroundings, a flame would clip to white, so its strength is compressed to this.
const float kMaxStrength = 3.0f;

// Only `uv` varies across a quad.
struct FlameFragment {
    vec2 uv;
    uint part;
    vec4 glow;    // A colour whose largest channel is 1, and its exposed strength.
    vec4 shape;   // The lean across the view, the turn, turbulence, and brightness.
    vec3 moment;  // How far the noise has risen, a mote's age, and a seed.
};

// `eye` is a point, or with a w of 0 the direction towards an orthographic camera.
vec3 flameTowardsEye(Flame flame, vec4 eye, float maxHeight) {
    return normalize(eye.xyz - (flame.foot + vec3(0.0f, kFlameMiddle * tagHeight(flame.tag, maxHeight), 0.0f)) * eye.w);
}

FlameFragment fragmentAt(Flame flame, FlameVertex vertex, vec3 towardsEye, float maxHeight, float seconds,
                         float exposure) {
    float height = tagHeight(flame.tag, maxHeight);
    float strength = largest(flame.nits) * exposure;
    float level = vertex.part == kPartCoals ? flame.coals : min(flame.took, 1.0f);
    if (vertex.part == kPartTongue) level *= pow(float(flame.tongues), -0.2f);  // Tongues overlap and add up.
    // Gas speed goes with the root of the height. Rounding to quarter cells makes the noise wrap with the clock.
    float cellsPerSecond = round(4.0f * 3.6f / sqrt(max(height, 0.15f))) / 4.0f;
    return FlameFragment(vertex.uv, vertex.part,
                         vec4(flame.nits / max(largest(flame.nits), 1e-20f),
                              level * kMaxStrength * strength / (strength + kMaxStrength)),
                         vec4(leanAcross(flame.lean, towardsEye), flameTurn(towardsEye),
                              smoothstep(0.02f, 0.4f, height), tagBrightness(flame.tag)),
                         vec3(mod(seconds * cellsPerSecond, kNoisePeriod), vertex.age, vertex.seed));
}

float latticeValue(vec2 cell) {
    uvec2 wrapped = uvec2(ivec2(cell)) & (uint(kNoisePeriod) - 1u);
    return fractionOfBits(mixBits(wrapped.x + (wrapped.y << 8u)));
}

float valueNoise(vec2 at) {
    vec2 cell = floor(at);
    vec2 blend = smoothstep(0.0f, 1.0f, at - cell);
    return mix(mix(latticeValue(cell), latticeValue(cell + vec2(1.0f, 0.0f)), blend.x),
               mix(latticeValue(cell + vec2(0.0f, 1.0f)), latticeValue(cell + 1.0f), blend.x), blend.y);
}

// Three octaves, of which the finer rise faster.
float fractalNoise(FlameFragment f, vec2 at) {
    at.x += 97.0f * f.moment.z;
    vec2 risen = vec2(0.0f, f.moment.x);
    return 0.5f * valueNoise(at - risen) + 0.32f * valueNoise(2.1f * at - 2.0f * risen) +
           0.18f * valueNoise(4.3f * at - 5.0f * risen);
}

// The hue follows the brightness, from deep red to pale yellow, since a dim yellow looks green.
vec3 colourOf(FlameFragment f, float heat) {
    heat = clamp(heat, 0.0f, 1.0f);
    float strength = f.glow.a * smoothstep(0.0f, 0.25f, heat) * (0.1f + 0.9f * heat * heat);
    return strength * pow(max(f.glow.rgb, 1e-5f), vec3(0.06f + 1.65f / (1.0f + 1.8f * strength * strength)));
}

// A teardrop that the noise bends, and tears more towards its tip.
float heatFromTheSide(FlameFragment f) {
    float turbulence = f.shape.z;
    float y = f.uv.y / mix(0.7f, 1.0f, f.shape.w);
    float x = f.uv.x - f.shape.x * f.uv.y * (0.55f + 0.45f * f.uv.y);
    x += (valueNoise(vec2(3.0f * x + 53.0f * f.moment.z, 2.6f * y - f.moment.x)) - 0.5f) *
         (0.04f + 0.26f * turbulence) * y;
    float width = mix(0.3f, 0.46f, turbulence) * pow(y + 0.01f, mix(0.5f, 0.3f, turbulence)) *
                  max(1.0f - mix(0.95f, 0.72f, turbulence) * y, 1e-3f);
    float fuel = (1.0f - x * x / (width * width)) * smoothstep(0.0f, 0.07f, y);
    float torn = fractalNoise(f, vec2(9.0f * x, 3.2f * y)) - 0.5f;
    return min(fuel, 1.0f) * (1.0f - 0.45f * y) - 0.5f * y * y +
           turbulence * torn * (0.55f + 1.5f * y) * smoothstep(-0.8f, 0.3f, fuel) - 0.1f * turbulence;
}

float heatFromAbove(FlameFragment f) {
    vec2 at = vec2(f.uv.x - 0.5f * f.shape.x, f.uv.y - 0.5f) / vec2(0.24f + 0.45f * abs(f.shape.x), 0.24f) *
              mix(1.6f, 1.0f, f.shape.z);
    float radius = length(at);
    float torn = fractalNoise(f, vec2(1.6f * at.x, 1.6f * at.y + 1.2f * radius)) - 0.5f;
    return 1.0f - radius * (0.3f + 0.7f * radius) + f.shape.z * torn * (0.4f + 1.2f * min(radius, 1.0f));
}

vec4 tongue(FlameFragment f) {
    vec2 inQuad = vec2((f.uv.x - 0.5f * f.shape.x) / (0.3f + 0.5f * abs(f.shape.x)), 2.0f * f.uv.y - 1.0f);
    float heat = f.shape.y >= 1.0f ? 0.0f : heatFromTheSide(f);
    if (f.shape.y > 0.0f) heat = mix(max(heat, -0.3f), max(heatFromAbove(f), -0.3f), f.shape.y);
    heat *= (1.0f - smoothstep(0.85f, 1.0f, abs(inQuad.x))) * (1.0f - smoothstep(0.8f, 1.0f, inQuad.y));
    return vec4(colourOf(f, heat * (0.75f + 0.25f * f.shape.w)), 0.0f);
}

vec4 ember(FlameFragment f) {
    float spot = max(1.0f - dot(f.uv, f.uv), 0.0f);
    return vec4(colourOf(f, 0.95f - 0.8f * f.moment.y) *
                    (spot * smoothstep(0.0f, 0.1f, f.moment.y) * (1.0f - smoothstep(0.8f, 1.0f, f.moment.y))),
                0.0f);
}

// Smoke is lit by its own fire, less as it rises.
vec4 smoke(FlameFragment f) {
    float age = f.moment.y;
    float wisps = valueNoise(1.7f * f.uv + vec2(97.0f * f.moment.z, -1.5f * age)) +
                  0.5f * valueNoise(4.1f * f.uv + 31.0f * f.moment.z);
    float puff = max(1.0f - dot(f.uv, f.uv), 0.0f);
    float cover = 0.2f * puff * puff * wisps * smoothstep(0.1f, 0.45f, age) * (1.0f - age) * min(f.glow.a, 1.0f);
    return vec4(mix(f.glow.rgb, vec3(0.5f), age) * (0.12f * f.glow.a * (1.0f - age)), 1.0f) * cover;
}

// Dark lumps, with the heat showing in the cracks between them.
vec4 coals(FlameFragment f) {
    vec2 at = 5.0f * f.uv + 97.0f * f.moment.z;
    float crack = 1.0f - 2.0f * abs(2.0f * valueNoise(at) - 1.0f);
    float breath = valueNoise(vec2(0.4f * at.x, 0.4f * at.y + f.moment.x));
    float bed = 1.0f - smoothstep(0.7f, 1.0f, length(f.uv));
    float heat = (0.12f + 0.36f * max(crack, 0.0f) + 0.12f * breath) * (1.0f - 0.5f * dot(f.uv, f.uv));
    return vec4(colourOf(f, heat), min(f.glow.a, 0.9f)) * bed;
}

// Exposed, with premultiplied alpha. Tongues and embers are additive (alpha 0); smoke and coals also cover.
vec4 flameColour(FlameFragment f) {
    if (f.part == kPartTongue) return tongue(f);
    if (f.part == kPartEmber) return ember(f);
    if (f.part == kPartSmoke) return smoke(f);
    return coals(f);
}
