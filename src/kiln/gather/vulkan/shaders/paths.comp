#version 460
#include "builtin_traversal.glsl"
// After the traversal, which it calls.
#include "paths.glsl"
