// Shadow maps. Still and moving casters have a map each, of one viewpoint.
layout(scalar, binding = kSlotShadows) readonly buffer ShadowBlock { ShadowRecord shadows[]; };
layout(binding = kSlotSunStill) uniform sampler2DArrayShadow sunStill;
layout(binding = kSlotSunMoving) uniform sampler2DArrayShadow sunMoving;
layout(binding = kSlotLampStill) uniform sampler2DArrayShadow lampStill;
layout(binding = kSlotLampMoving) uniform sampler2DArrayShadow lampMoving;

// The share of a cascade's width, from its border, in which it fades into the next.
const float kCascadeFade = 0.04f;

// Four bilinear comparisons make a tent three texels wide.
float filtered(sampler2DArrayShadow maps, vec3 at, uint layer) {
    float reach = 0.5f / float(textureSize(maps, 0).x);
    float sum = 0.0f;
    for (int k = 0; k < 4; ++k) {
        vec2 uv = at.xy * 0.5f + 0.5f + reach * vec2(2 * (k & 1) - 1, (k & 2) - 1);
        sum += textureGrad(maps, vec4(uv, float(layer), at.z), vec2(0.0f), vec2(0.0f));
    }
    return 0.25f * sum;
}

// The point is lifted along its normal by the filter's reach, so that its own surface is never in the way. Gives the
// share that gets past still casters, and the share that gets past all.
vec2 lightThrough(sampler2DArrayShadow still, sampler2DArrayShadow moving, uint map, vec3 normal, bool withStill) {
    if (shadows[map].layer == kNone) return vec2(withStill ? 0.0f : 1.0f);
    float depth = (shadows[map].clipFromWorld * vec4(worldPosition, 1.0f)).w;
    vec4 clip =
        shadows[map].clipFromWorld * vec4(worldPosition + normal * (1.5f * shadows[map].texelMetres * depth), 1.0f);
    float share = withStill ? filtered(still, clip.xyz / clip.w, shadows[map].layer) : 1.0f;
    if (shadows[map].hasMoving == 0u || view.purpose == kForReflection) return vec2(share);
    return vec2(share, min(share, filtered(moving, clip.xyz / clip.w, shadows[map].layer)));
}

// The nearest cascade that holds the point. Its fraction is how much of the next to blend in. Reflection probes take
// the last, which does not depend on the camera.
float cascadeOf(LightUse use) {
    for (uint i = 0u; i + 1u < use.shadowCount && view.purpose != kForReflection; ++i) {
        vec2 at = abs((shadows[use.firstShadow + i].clipFromWorld * vec4(worldPosition, 1.0f)).xy);
        float outwards = (max(at.x, at.y) - 0.99f) / (2.0f * kCascadeFade) + 1.0f;
        if (outwards < 1.0f) return float(i) + max(outwards, 0.0f);
    }
    return float(use.shadowCount - 1u);
}

vec2 sunShadow(LightUse use, vec3 normal, bool withStill) {
    float cascade = cascadeOf(use);
    vec2 share = vec2(0.0f);
    for (float i = floor(cascade); i < cascade + 1.0f; ++i) {
        share +=
            (1.0f - abs(cascade - i)) * lightThrough(sunStill, sunMoving, use.firstShadow + uint(i), normal, withStill);
    }
    return share;
}

vec2 lampShadow(LightUse use, vec3 outward, vec3 normal, bool withStill) {
    vec3 size = abs(outward);
    int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    uint face = use.shadowCount == 1u ? 0u : uint(2 * axis) + uint(outward[axis] < 0.0f);
    return lightThrough(lampStill, lampMoving, use.firstShadow + face, normal, withStill);
}
