// What the passes that light fog and smoke share.
#include "air/froxels.glsl"

struct AirJob {
    FroxelGrid grid;      // of the kind LIGHT_OF_PARTICLES, it stands for those
    FroxelGrid previous;  // of no size if there is no history
    Camera previous_camera;
    WritableVec4s columns;  // for each column of FROXELS_DIRECT: this round's place on the film, and how far it sees
    uvec2 column_count;
    float max_count;  // of the samples that a cell keeps
    uint round;
    uint stride;  // a cell that has samples gets another in one of this many rounds
    uint particle_light;  // which of a particle's two it writes
};
READ_ONLY_ARRAY(AirJobs, AirJob, 8);
