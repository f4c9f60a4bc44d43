// clang-format off
#include "kiln/render/shaders/common.glsl"
#include "kiln/kernel/lights.h"
#include "kiln/render/shaders/material.glsl"
#define VARYING in
#include "kiln/render/shaders/varyings.glsl"
vec3 worldPosition = centroidPosition.xyz / centroidPosition.w;
vec2 lightmapUv = centroidUv / centroidPosition.w;
#include "kiln/render/shaders/baked.glsl"
#include "kiln/render/shaders/shadows.glsl"
#include "kiln/render/shaders/live_reflections.glsl"
#include "kiln/render/shaders/glitter.glsl"
// clang-format on

layout(scalar, binding = kSlotLightUses) readonly buffer UseBlock { LightUse lightUses[]; };
layout(binding = kSlotMirror) uniform sampler2D mirror;
layout(location = 0) out vec4 result;

const float kGrey = 0.6f;
// Moving shadows remove at most this fraction of baked firelight, so that its bounce light remains.
const float kMaxDirectFraction = 0.9f;

// Normals are on the side that is seen.
struct Fragment {
    vec3 towardsEye;
    vec3 faceNormal;
    vec3 surfaceNormal;
    vec3 normal;
    float roughness;
    vec3 f0;  // Specular reflectance at normal incidence.
    float f90;
};

struct DirectLight {
    vec3 lux;
    vec3 specularNits;
    vec3 lostLux;  // Baked firelight that moving casters block.
};

vec3 mappedNormal(vec3 normal, vec3 alongX, vec3 alongY) {
    vec2 uv = mapUvs[kMapNormal];
    vec2 dx = dFdx(uv);
    vec2 dy = dFdy(uv);
    float winding = sign(dx.x * dy.y - dy.x * dx.y);
    vec3 tangent = vertexTangent.xyz;
    float handedness = vertexTangent.w;
    if (handedness == 0.0f) {
        // A normal map's +Y is towards falling v.
        tangent = (alongX * dy.y - alongY * dx.y) * winding;
        handedness = dot(cross(normal, tangent), alongX * dy.x - alongY * dx.x) * winding;
    }
    vec3 local =
        (2.0f * texture(normalMap, uv).xyz - 1.0f) * vec3(drawMaterial.normalScale, drawMaterial.normalScale, 1.0f);
    tangent -= normal * dot(normal, tangent);
    if (!(dot(tangent, tangent) > 1e-36f)) return normal;
    tangent = normalize(tangent);
    return normalize(tangent * local.x + cross(normal, tangent) * sign(handedness) * local.y + normal * local.z);
}

bool showsMirror(Fragment f) {
    return pageAndMirror.y != 0u && view.purpose == kForPicture &&
           kilnIsOnMirror(frame.mirrorPlane, frame.mirrorTolerance, worldPosition, f.faceNormal);
}

// The environment BRDF: the specular lobe's directional albedo (Karis, "Physically Based Shading on Mobile", 2014),
// with energy compensation for multiple scattering.
vec3 specularAlbedo(Fragment f, vec3 f0) {
    vec4 fit = f.roughness * vec4(-1.0f, -0.0275f, -0.572f, 0.022f) + vec4(1.0f, 0.0425f, 1.04f, -0.04f);
    float grazing = min(fit.x * fit.x, exp2(-9.28f * max(dot(f.normal, f.towardsEye), 0.0f))) * fit.x + fit.y;
    vec2 terms = vec2(-1.04f, 1.04f) * grazing + fit.zw;
    return max(f0 * terms.x + f.f90 * terms.y, 0.0f) * (1.0f + f0 * (1.0f / (terms.x + terms.y) - 1.0f));
}

// On a lightmap, a mixed light's baked shadow mask replaces the shadow map of still casters.
vec2 shadowOf(LightUse use, bool sun, vec3 towardsLight, vec3 faceNormal) {
    bool masked = hasLightmap() && use.maskChannel != kNone;
    float unshadowed = masked ? readPage(extraMaps, frame.baked.firstMask)[use.maskChannel] : 1.0f;
    if (use.shadowCount == 0u || unshadowed == 0.0f) return vec2(unshadowed);
    vec3 offsetDirection = faceNormal * sign(dot(faceNormal, towardsLight));
    vec2 mapped =
        sun ? sunShadow(use, offsetDirection, !masked) : lampShadow(use, -towardsLight, offsetDirection, !masked);
    return unshadowed * mix(vec2(1.0f), mapped, use.shadowStrength);
}

// A baked fire's diffuse light is in `baked` already. Its live light adds a highlight and moving casters' shadows.
DirectLight liveLight(Fragment f, BakedLight baked) {
    DirectLight direct = DirectLight(vec3(0.0f), vec3(0.0f), vec3(0.0f));
    Tables tables;
    for (uint i = 0u; i < frame.lightCount; ++i) {
        bool isBaked = lightUses[i].baked != 0u && (hasLightmap() || hasProbes());
        if (lightUses[i].isFire != 0u ? view.purpose == kForReflection : isBaked) continue;
        PackedLight light = lights[i];
        bool sun = light.type == kLightSun;
        vec3 toLight = sun ? -light.direction : light.position - worldPosition;
        float distanceSquared = max(dot(toLight, toLight), 1e-12f);
        vec3 towards = toLight * inversesqrt(distanceSquared);
        vec3 lux = (sun ? light.intensity : lampLux(tables, light, towards, distanceSquared)) * dot(f.normal, towards);
        if (!(largest(lux) > 0.0f)) continue;
        vec2 visibility = shadowOf(lightUses[i], sun, towards, f.faceNormal);
        if (isBaked && hasLightmap()) direct.lostLux += lux * (visibility.x - visibility.y);
        lux = (isBaked ? min(lux, baked.fireLux) : lux) * visibility.y;
        if (!isBaked) direct.lux += lux;
        if (lightUses[i].isFire != 0u && showsMirror(f)) continue;  // A mirror shows the flame itself.
        float sine = sun ? sineFromCosine(1.0f - light.radius) : light.radius * inversesqrt(distanceSquared);
        direct.specularNits += lux * kilnSpecularBrdf(f.normal, f.towardsEye, towards, f.roughness, sine, f.f0, f.f90);
    }
    return direct;
}

// The radiance that the specular lobe gathers, but for lights. Baked lights' highlights are added to `highlightNits`.
vec3 environmentOf(Fragment f, ProbeBlend blend, vec3 lux, float occlusion, inout vec3 highlightNits) {
    if (!(f.f90 > 0.0f)) return vec3(0.0f);
    if (!hasLightmap() && !hasProbes()) lux = vec3(-1.0f);
    vec3 nits = lux / kPi;
    if (frame.baked.reflectionSide > 0u) {
        float gloss = lux.g < 0.0f ? 1.0f : kilnGlossShare(f.roughness, f.f0);
        if (gloss > 0.0f) {
            KilnSpecular specular = bakedSpecular(f.surfaceNormal, blend);
            highlightNits += gloss * kilnHighlightNits(specular, f.normal, f.towardsEye, f.roughness, f.f0, f.f90);
            nits = mix(nits, kilnReflectedNits(specular, f.normal, f.towardsEye, f.roughness, lux), gloss);
        }
    } else {
        vec3 direction = mix(reflect(-f.towardsEye, f.normal), f.normal, f.roughness * f.roughness);
        nits = reflectedNits(normalize(direction), f.normal, f.roughness, luminance(lux));
    }
    if (showsMirror(f)) {
        vec2 ripple = 0.05f * (view.clipFromWorld * vec4(f.normal - f.surfaceNormal, 0.0f)).xy;
        return textureLod(mirror, gl_FragCoord.xy / vec2(textureSize(mirror, 0)) + ripple, 0.0f).rgb / view.exposure;
    }
    if (hasLightmap() && frame.baked.firstOcclusion != kNone)
        occlusion *= readPage(extraMaps, frame.baked.firstOcclusion).r;
    return nits * occlusion;
}

// The colours of the debug views: cascades, charts and texels.
vec3 debugColour() {
    if (view.shading == kShadeCascades) {
        for (uint i = 0u; i < frame.lightCount; ++i) {
            if (lights[i].type == kLightSun && lightUses[i].shadowCount > 0u)
                return 0.5f + 0.4f * cos(1.7f * cascadeOf(lightUses[i]) - vec3(0.0f, 2.1f, 4.2f));
        }
    }
    if (view.shading == kShadeCascades || !hasLightmap()) return vec3(0.2f);
    if (view.shading == kShadeCharts) return 0.1f + 0.8f * unpackUnorm4x8(mixBits(pageAndMirror.x)).rgb;
    ivec2 texel = ivec2(lightmapUv * vec2(textureSize(lightmaps, 0).xy));
    vec3 block = ((texel.x >> 3) + (texel.y >> 3)) % 2 == 0 ? vec3(0.9f, 0.55f, 0.25f) : vec3(0.25f, 0.5f, 0.9f);
    return block * ((texel.x + texel.y) % 2 == 0 ? 0.8f : 0.3f);
}

void shade(vec4 colour) {
    bool isDebugView = view.shading != kShadeScene;
    float side = gl_FrontFacing ? 1.0f : -1.0f;
    vec3 alongX = dFdx(planePosition);
    vec3 alongY = dFdy(planePosition);
    Fragment f;
    f.towardsEye = normalize(view.eye.xyz - worldPosition * view.eye.w);
    f.faceNormal = cross(normalize(alongX), normalize(alongY));
    f.faceNormal = dot(f.faceNormal, f.faceNormal) > 0.0f ? normalize(f.faceNormal) : f.towardsEye;
    f.faceNormal = faceforward(f.faceNormal, -f.towardsEye, f.faceNormal);
    // Where triangles are wound against their normals, the surface would otherwise reflect as if seen edge on.
    if (side * dot(vertexNormal, f.faceNormal) < 0.0f) side = -side;
    f.surfaceNormal = dot(vertexNormal, vertexNormal) > 1e-6f ? side * normalize(vertexNormal) : f.faceNormal;
    f.normal = hasMap(kMapNormal) && !isDebugView ? side * mappedNormal(side * f.surfaceNormal, alongX, alongY)
                                                  : f.surfaceNormal;

    vec2 roughMetal = roughnessAndMetallic();
    float metal = isDebugView ? 0.0f : roughMetal.y;
    float specular = isDebugView ? 0.0f : drawMaterial.specular;
    colour.rgb = isDebugView ? vec3(kGrey) : withFlecks(colour.rgb);
    f.roughness = roughMetal.x;
    f.f0 = mix(vec3(0.04f * specular), colour.rgb, metal);
    f.f90 = mix(specular, 1.0f, metal);
    vec3 emissionNits =
        isDebugView ? vec3(0.0f) : drawMaterial.emissionNits * emissionWeight * readMap(emissionMap, kMapEmission).rgb;
    float occlusion = mix(1.0f, readMap(occlusionMap, kMapOcclusion).r, drawMaterial.occlusionStrength);

    BakedLight baked = BakedLight(vec3(0.0f), vec3(0.0f));
    ProbeBlend blend;
    if (hasLightmap()) {
        baked = lightmapLight(side * f.surfaceNormal, side * f.normal);
    } else if (hasProbes()) {
        blend = blendProbes(f.surfaceNormal);
        baked.fireLux = baked.lux = irradianceOf(blend.radiance, f.normal);
    } else {
        baked.lux = irradianceOf(frame.sky.harmonics, f.normal);
    }
    vec3 lux = baked.lux * (hasLightmap() ? 1.0f : occlusion);

    vec3 nits = colour.rgb * (hasLightmap() ? lux / kPi : vec3(1.0f));
    if ((drawMaterial.flags & kFlagUnlit) == 0u || isDebugView) {
        DirectLight live = liveLight(f, baked);
        live.lux -= min(live.lostLux, kMaxDirectFraction * baked.fireLux);
        vec3 environmentNits = environmentOf(f, blend, lux, occlusion, live.specularNits);
        vec3 albedo = colour.rgb * ((1.0f - metal) * (1.0f - drawMaterial.transmission)) *
                      (1.0f - specularAlbedo(f, vec3(0.04f * specular)));
        nits = albedo * (lux + live.lux) / kPi + live.specularNits + specularAlbedo(f, f.f0) * environmentNits +
               emissionNits;
    }
    vec3 shown =
        view.shading > kShadeLight ? debugColour() * (0.6f + 0.4f * dot(f.normal, f.towardsEye)) : exposed(nits);

    // Premultiplied alpha. Transmissive glass has already tinted what is behind it, in tint.frag.
    result = vec4(shown, drawMaterial.transmission > 0.0f ? 0.0f : 1.0f) * coverageOf(colour);
}
