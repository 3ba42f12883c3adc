// Extensions must be enabled before any code, so every shader includes this first.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_scalar_block_layout : require

#if defined(TRACER_PIPELINE)
#extension GL_EXT_ray_tracing : require
#elif defined(TRACER_QUERY)
#extension GL_EXT_ray_query : require
#endif

// Declares `Name`, the address of an array that is read as `name.at[i]`.
#define READ_ONLY_ARRAY(Name, Element, alignment) \
    layout(buffer_reference, scalar, buffer_reference_align = alignment) readonly buffer Name { Element at[]; }
#define WRITABLE_ARRAY(Name, Element, alignment) \
    layout(buffer_reference, scalar, buffer_reference_align = alignment) buffer Name { Element at[]; }
