#include "particles/job.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;
layout(push_constant, scalar) uniform JobBlock { ParticleJob job; };
