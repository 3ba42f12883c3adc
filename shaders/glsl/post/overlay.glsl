// egui's triangles. They blend in encoded sRGB, as egui expects.

struct OverlayVertex {
    vec2 position;
    vec2 uv;
    uint color;
};
READ_ONLY_ARRAY(OverlayVertices, OverlayVertex, 4);

struct OverlayJob {
    OverlayVertices vertices;
    vec2 size;  // in egui's points
    uint image;
    uint sampler_index;
};
layout(push_constant, scalar) uniform JobBlock { OverlayJob job; };
