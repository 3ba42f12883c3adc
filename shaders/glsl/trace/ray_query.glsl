// Gameplay ray queries. Every shader stage can look up the query that its ray belongs to.
#include "lib/launch.glsl"

struct RayQuery {
    vec3 origin;     // for a pick, the place on the film
    float reach;
    vec3 direction;  // for a light meter, the normal or 0
    uint layers;
};
READ_ONLY_ARRAY(RayQueries, RayQuery, 16);

struct RayQueryJob {
    RayQueries queries;
    uvec2 results;
    Uvec2s entities;  // by slot
    uint threads;
    uint samples;  // threads for each ray query
    uint kind;
    uint padding;
};
READ_ONLY_ARRAY(RayQueryJobs, RayQueryJob, 8);

RayQueryJob query_job() {
    return RayQueryJobs(launch.job).at[0];
}

uint query_thread() {
    return current_pixel().y * QUERY_COLUMNS + current_pixel().x;
}

RayQuery current_query() {
    return query_job().queries.at[query_thread() / query_job().samples];
}
