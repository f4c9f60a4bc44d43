#version 460

layout(binding = 1) uniform sampler2D font;
layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 colour;
layout(location = 0) out vec4 result;

void main() { result = vec4(colour.rgb, 1.0f) * (colour.a * texture(font, uv).r); }
