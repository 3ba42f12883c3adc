#version 460
#include "lib/extensions.glsl"
#include "trace/payload.glsl"

void main() {
    payload.hit = reported_hit();
    note_side(payload.options, reported_front());
}
