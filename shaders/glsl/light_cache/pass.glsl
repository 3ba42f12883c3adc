// The interface of the compute passes that learn from the training paths.
#include "light_cache/job.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;
layout(push_constant, scalar) uniform JobBlock { CacheJob job; };
