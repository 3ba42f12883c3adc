// The passes that turn the light of froxels into FROXELS_SUMS, which has the size of FROXELS_DIRECT.
#include "air/froxels.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

struct FogSumsJob {
    FroxelGrid direct;
    FroxelGrid bounce;
};
layout(push_constant, scalar) uniform JobBlock { FogSumsJob job; };
