// From flame.vert to flame.frag. VARYING is `in` or `out`.

layout(location = 0) VARYING vec2 uv;
layout(location = 1) flat VARYING uint part;
layout(location = 2) flat VARYING vec4 glow;    // A colour whose largest channel is 1, and its exposed strength.
layout(location = 3) flat VARYING vec4 shape;   // The lean across the view, the turn, turbulence, and brightness.
layout(location = 4) flat VARYING vec3 moment;  // How far the noise has risen, a mote's age, and a seed.

// The noise repeats after this many cells.
const float kNoisePeriod = 256.0f;
