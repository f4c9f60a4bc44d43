// Flames and glitter. Their colours are divided by the exposure, which the engine then applies.

#include "records.glsl"

uniform vec4 flameEye;    // A point, or with a w of 0 the direction towards an orthographic camera.
uniform vec4 flamePixel;  // Its product with a point is a pixel's size there.
uniform sampler2D glitterMap;
uniform vec4 glitterTiles;  // The sides of the flecks' and sparkles' tiles, a sparkle's size, and the number of layers.
uniform vec4 glitterLook;   // The tint, the brightness, and 1 if each piece has its own pattern.
uniform vec4 piece;         // The mesh's node, its primitive, and how many primitives the node has.

#include "kiln/render/shaders/flame_look.glsl"
#include "kiln/render/shaders/glitter_look.glsl"
#include "kiln/render/shaders/srgb.glsl"

// A position in the baked scene, and four varyings.
struct PlacedFlame {
    vec3 position;
    vec4 place;
    vec4 glow;
    vec4 shape;
    vec4 moment;
};

// `corner` has a corner of a quad, the quad's number and the flame's.
PlacedFlame placeFlame(vec4 corner) {
    int first = int(recordStarts.w) + 4 * int(corner.w);
    vec4 foot = record(first);
    vec4 state = record(first + 1);
    vec4 light = record(first + 2);
    uvec4 counts = uvec4(record(first + 3));
    Flame flame = Flame(foot.xyz, uint(foot.w) << 16u | counts.w, state.xy, state.z, state.w, light.rgb, light.w,
                        counts.x, counts.y, counts.z);
    vec3 towardsEye = flameTowardsEye(flame, flameEye, fireCounts.w);
    uint quad = uint(corner.z);
    FlameVertex vertex = flameVertex(flame, quad, corner.xy, towardsEye, fireCounts.w, clock.x,
                                     abs(dot(flamePixel, vec4(flame.foot, 1.0f))));
    FlameFragment f = fragmentAt(flame, vertex, towardsEye, fireCounts.w, clock.x, clock.z);
    return PlacedFlame(flame.foot + (quad < quadCount(flame) ? vertex.metres : vec3(0.0f)), vec4(f.uv, f.part, 0.0f),
                       f.glow, f.shape, vec4(f.moment, 0.0f));
}

// With premultiplied alpha.
vec4 flameNits(vec4 place, vec4 glow, vec4 shape, vec4 moment) {
    vec4 colour = flameColour(FlameFragment(place.xy, uint(place.z + 0.5f), glow, shape, moment.xyz));
    return vec4(colour.rgb / clock.z, colour.a);
}

// For a flame that has been tone-mapped, and would clip if it were added to the picture. This is near to a screen
// blend.
vec4 screened(vec4 shown) { return vec4(shown.rgb, 1.0f - (1.0f - shown.a) * (1.0f - min(shown.g, 1.0f))); }

// `model` is a position in the mesh's own space, and the number of its instance.
GlitterPoint pointOfPiece(vec4 model, vec3 normal) {
    uint seed = seedOfPiece(0u, uint(piece.x), uint(piece.y) + uint(piece.z) * uint(model.w + 0.5f));
    return glitterPoint(model.xyz, normal, glitterLook.z > 0.0f ? seed : 0u);
}

vec3 withFlecks(vec3 colour, vec4 model, vec3 normal) {
    return flecked(colour, pointOfPiece(model, normal), glitterTiles.x);
}

// A flash covers `shaded`, whatever the light. `colour` is the piece's.
vec4 withSparkles(vec4 shaded, vec3 colour, vec4 model, vec3 normal) {
    if (!sparklesAt(pointOfPiece(model, normal), glitterTiles.y, glitterTiles.z, uint(glitterTiles.w), clock.y))
        return shaded;
    return vec4(linearOf(sparkleColour(srgbOf(colour), glitterLook.x, glitterLook.y)) / clock.z, 1.0f);
}
