// The baked light at a point of a surface. An engine puts it through its own material.

#include "probes.glsl"

uniform bool hasPage, hasProbes, hasReflections, hasSpecularMaps, hasFireLights, isMirror, isGlossy, isMatte, hasCoat;

uniform mat4 bakeFromEngine;  // From the space that the engine shades in.
uniform sampler2D reflectionAtlas;
uniform vec4 reflectionCounts;  // The probes' side, and the numbers of probes and of lights.
uniform sampler2D mirror;
uniform vec4 mirrorPlane;
uniform vec4 mirrorTolerance;
uniform mat4 mirrorFromBake;

vec4 kilnSpecularRecord(int index) { return record(int(recordStarts.x) + index); }

vec3 kilnReflectionTexel(vec2 texels) {
    return textureLod(reflectionAtlas, texels / vec2(textureSize(reflectionAtlas, 0)), 0.0f).rgb;
}

vec4 kilnSpecularTexel(ivec2 texel, int map) { return texelFetch(extraMaps, ivec3(texel, int(mapLayers.w) + map), 0); }

ivec3 kilnSpecularCounts() { return ivec3(reflectionCounts); }

#include "kiln/render/shaders/baked_specular.glsl"

// In the baked scene's axes. Normals are on the side that is seen.
struct Point {
    vec3 position;
    vec3 surfaceNormal;
    vec3 normal;
    vec3 towardsEye;
    vec2 uv;
};

// A specular layer: the base, or a clear coat.
struct Layer {
    vec3 normal;
    float roughness;
    vec3 f0;
    float f90;
};

struct Shading {
    vec3 lux;            // With neither a page nor probes, it is only the baked fires' direct light.
    vec3 reflectedNits;  // What the specular lobe gathers, if the file has reflections.
    vec3 highlightNits;  // These have been through the BRDF.
    vec3 coatNits;
    vec3 coatHighlightNits;
    float occlusion;  // Of reflections.
};

// -1 where triangles are wound against their normals. Unless those are turned, they reflect as if seen edge on.
float facing(vec3 position, vec3 towardsEye, vec3 surfaceNormal) {
    vec3 face = cross(normalize(dFdx(position)), normalize(dFdy(position)));
    return dot(face, surfaceNormal) * dot(face, towardsEye) < 0.0f ? -1.0f : 1.0f;
}

vec3 intoBake(vec3 direction) { return normalize((bakeFromEngine * vec4(direction, 0.0f)).xyz); }

KilnSpecular specularAt(Point p, ProbeBlend blend) {
    KilnSpecular specular = kilnNoSpecular(p.position);
    if (hasPage) {
        if (hasSpecularMaps) {
            int side = textureSize(extraMaps, 0).x;
            specular = kilnSpecularOnPage(p.position, p.uv * float(side), side);
        }
    } else if (hasProbes) {
        specular = kilnSpecularInGrid(p.position, blend.reflections, blend.weights);
        for (int k = 0; k < 3; ++k) {
            specular.lux[k] *= kilnLitShare(specular.lux[k], luxOfBands(blend.radiance, specular.towards[k], 0u),
                                            luxOfBands(blend.radiance, -specular.towards[k], 0u));
        }
    } else {
        specular = kilnSpecularInBoxes(p.position, p.surfaceNormal);
    }
    return specular;
}

void addReflections(inout Shading shading, Point p, ProbeBlend blend, Layer base, Layer coat) {
    vec3 lux = hasPage || hasProbes ? shading.lux : vec3(-1.0f);
    float gloss = lux.g < 0.0f ? 1.0f : kilnGlossShare(base.roughness, base.f0);
    shading.reflectedNits = lux / kPi;
    if (hasCoat || (gloss > 0.0f && base.f90 > 0.0f)) {
        KilnSpecular specular = specularAt(p, blend);
        shading.reflectedNits =
            mix(shading.reflectedNits, kilnReflectedNits(specular, p.normal, p.towardsEye, base.roughness, lux), gloss);
        shading.highlightNits =
            gloss * kilnHighlightNits(specular, p.normal, p.towardsEye, base.roughness, base.f0, base.f90);
        if (hasCoat) {
            shading.coatNits = kilnReflectedNits(specular, coat.normal, p.towardsEye, coat.roughness, lux);
            shading.coatHighlightNits =
                kilnHighlightNits(specular, coat.normal, p.towardsEye, coat.roughness, coat.f0, coat.f90);
        }
    }
}

// The nearest baked fires give highlights. They have no shadow maps, so `fireLux` bounds what each may bring.
void addFireLights(inout Shading shading, Point p, Layer base, vec3 fireLux) {
    bool isBaked = hasPage || hasProbes;
    if (isBaked && !(isGlossy && base.f90 > 0.0f && kilnGlossShare(base.roughness, base.f0) > 0.0f)) return;
    for (int i = 0; i < int(fireCounts.y); ++i) {
        vec4 place = record(int(recordStarts.z) + 2 * i);
        float metres = max(distance(place.xyz, p.position), 1e-6f);
        float reach = max(metres, place.w);
        vec3 towards = (place.xyz - p.position) / metres;
        vec3 lux = record(int(recordStarts.z) + 2 * i + 1).rgb * (dot(p.normal, towards) / (reach * reach));
        lux = isBaked ? min(lux, fireLux) : lux;
        if (!(largest(lux) > 0.0f)) continue;
        if (!isBaked) shading.lux += lux;
        shading.highlightNits +=
            (isBaked ? kilnGlossShare(base.roughness, base.f0) : 1.0f) * lux *
            kilnSpecularBrdf(p.normal, p.towardsEye, towards, base.roughness, place.w / reach, base.f0, base.f90);
    }
}

vec3 mirroredNits(Point p) {
    vec4 clip = mirrorFromBake * vec4(p.position, 1.0f);
    vec2 ripple = 0.05f * (mirrorFromBake * vec4(p.normal - p.surfaceNormal, 0.0f)).xy;
    return min(textureLod(mirror, clip.xy / clip.w * 0.5f + 0.5f + ripple, 0.0f).rgb, 6e4f);
}

// Vectors are in the engine's space. `frontNormal` is the mesh's own, and the others are on the side that is seen.
Shading shade(vec3 position, vec3 frontNormal, vec3 normal, vec3 towardsEye, vec2 uv, vec3 pageLux, float intensity,
              float roughness, vec3 f0, float f90, vec3 coatNormal, float coatRoughness) {
    float side = dot(frontNormal, normal) < 0.0f ? -1.0f : 1.0f;
    Point p = Point((bakeFromEngine * vec4(position, 1.0f)).xyz, side * intoBake(frontNormal), intoBake(normal),
                    intoBake(towardsEye), uv);
    Layer base = Layer(p.normal, roughness, f0, f90);
    BakedLight light = BakedLight(vec3(0.0f), vec3(0.0f));
    ProbeBlend blend;
    if (hasPage) {
        light = pageLight(uv, pageLux, intensity);
        if (hasDirection) {
            float factor = directionalFactor(readMap(uv, mapLayers.x), side * p.surfaceNormal, side * p.normal);
            light = BakedLight(factor * light.lux, factor * light.fireLux);
        }
    } else if (hasProbes) {
        blend = blendProbes(p.position, p.surfaceNormal);
        light.lux = irradianceOf(blend.radiance, p.normal);
        light.fireLux = light.lux;
    }

    Shading shading = Shading(light.lux, vec3(0.0f), vec3(0.0f), vec3(0.0f), vec3(0.0f), 1.0f);
    bool showsMirror = false;
    if (isGlossy) {
        if (hasOcclusion) shading.occlusion = readMap(uv, mapLayers.y).r;
        if (isMatte) {
            shading.reflectedNits = light.lux / kPi;
        } else if (hasReflections) {
            addReflections(shading, p, blend, base, Layer(intoBake(coatNormal), coatRoughness, vec3(0.04f), 1.0f));
        }
        if (isMirror) {
            showsMirror = kilnIsOnMirror(mirrorPlane, mirrorTolerance.x, p.position, p.surfaceNormal);
            if (showsMirror) {
                shading.reflectedNits = mirroredNits(p);
                shading.occlusion = 1.0f;
            }
        }
    }
    if (hasFireLights) {
        // A mirror shows the flame itself.
        if (!isMatte && !showsMirror) addFireLights(shading, p, base, light.fireLux);
    }
    return shading;
}
