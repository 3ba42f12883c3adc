// Counts the traversal steps of a pixel's rays. It wraps the tracer's functions, so include it before the tracer.
#include "trace/wide_node.glsl"

uint traversal_steps = 0u;

// The driver does not report the nodes that it visits, so on its tracers each ray counts as a typical number of steps.
const uint STEPS_OF_A_DRIVER_RAY = 16u;

#if defined(TRACER_PIPELINE) || defined(TRACER_QUERY)
#include "trace/candidate.glsl"
#include "trace/driver.glsl"
#define ray_flags(options, accepts_any_hit) (traversal_steps += STEPS_OF_A_DRIVER_RAY, ray_flags(options, accepts_any_hit))
#else
#define visit_node(node, ray) (traversal_steps++, visit_node(node, ray))
#endif
