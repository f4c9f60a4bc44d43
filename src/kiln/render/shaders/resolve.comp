#version 460
// MSAA resolve. For the display, each sample is tone-mapped before averaging, or bright edges would stay jagged.
#include "kiln/kernel/tone_map.h"
#include "kiln/render/shaders/srgb.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Constants { uint appliesToneMap; };
layout(binding = 0) uniform sampler2DMS samples;
layout(binding = 1, rgba8) writeonly uniform image2D display;
layout(binding = 2, rgba16f) writeonly uniform image2D linear;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(display)))) return;
    vec4 mean = vec4(0.0f);
    vec3 shown = vec3(0.0f);
    for (int i = 0; i < 4; ++i) {
        vec4 value = min(texelFetch(samples, pixel, i), 65504.0f);
        mean += 0.25f * value;
        shown += 0.25f * (appliesToneMap != 0u ? neutralToneMap(value.rgb) : min(value.rgb, 1.0f));
    }
    imageStore(linear, pixel, mean);
    imageStore(display, pixel, vec4(srgbOf(shown), 1.0f));
}
