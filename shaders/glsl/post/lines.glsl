// Debug lines. Each is a screen-space quad with anti-aliased edges.

struct DebugLine {
    vec3 start;
    vec3 end;
    vec3 color;
};
READ_ONLY_ARRAY(DebugLines, DebugLine, 4);

struct LineJob {
    DebugLines lines;
    vec2 size;
    uint depth;
    uint padding;
};
layout(push_constant, scalar) uniform JobBlock { LineJob job; };

// From the middle of a line to where it has faded, in pixels.
const float REACH = 1.5;
