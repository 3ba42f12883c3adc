#version 460
#include "lib/extensions.glsl"
#include "trace/payload.glsl"
#include "trace/static_blas.glsl"

void main() {
    Hit hit = reported_hit();
    bool is_front = reported_front();
    resolve_static_hit(hit, is_front);
    payload.hit = hit;
    note_side(payload.options, is_front);
}
