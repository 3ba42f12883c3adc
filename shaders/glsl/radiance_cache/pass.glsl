// The interface of the compute passes that turn the training paths into cells.
#include "radiance_cache/job.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;
layout(push_constant, scalar) uniform JobBlock { CacheJob job; };
