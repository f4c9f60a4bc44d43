// The sRGB curve, each way.

vec3 srgbOf(vec3 colour) {
    return mix(1.055f * pow(colour, vec3(1.0f / 2.4f)) - 0.055f, 12.92f * colour, lessThan(colour, vec3(0.0031308f)));
}

vec3 linearOf(vec3 srgb) {
    return mix(pow((srgb + 0.055f) / 1.055f, vec3(2.4f)), srgb / 12.92f, lessThan(srgb, vec3(0.04045f)));
}
