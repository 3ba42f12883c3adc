#include "lib/launch.glsl"
#include "material/interface.glsl"

// The driver drops the loads behind whatever a material leaves unread.
MaterialHit material_hit(Intersection isect, vec3 direction, Footprint footprint) {
    SurfacePoint point = point_at(isect, direction);
    mat3 axes = tangent_frame(isect, smooth_normal(isect, point), NONE) * (point.is_front ? 1.0 : -1.0);
    vec3 uv = uv_at(isect, 0u);
    vec3 object_normal = front_normal(point) * linear_part(frame.instances.at[isect.instance]);
    vec4 rows[3] = frame.instances.at[isect.instance].world_from_object;
    mat4x3 world_from_object = transpose(mat3x4(rows[0], rows[1], rows[2]));
    return MaterialHit(point.position, point.object_position, axes[2], normalize_or(object_normal, vec3(0.0, 1.0, 0.0)),
        axes[0], axes[1], -direction, point.is_front, uv.xy, uv_at(isect, 1u).xy, vertex_color_at(isect), current_pixel(),
        frame.time.seconds, frame.time.looped, frame.materials.at[isect.material].params, world_from_object, isect.material,
        footprint_in_uv(footprint, isect, 0u, uv.z));
}
