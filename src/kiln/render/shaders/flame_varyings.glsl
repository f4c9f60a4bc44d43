// A FlameFragment, from flame.vert to flame.frag. VARYING is `in` or `out`.

layout(location = 0) VARYING vec2 uv;
layout(location = 1) flat VARYING uint part;
layout(location = 2) flat VARYING vec4 glow;
layout(location = 3) flat VARYING vec4 shape;
layout(location = 4) flat VARYING vec3 moment;
