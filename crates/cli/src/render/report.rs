//! The JSON that goes with a render.

use serde_json::{Value, json};
use sunlit::Projection;
use sunlit::bevy_ecs::query::Or;
use sunlit::glam::Mat4;
use sunlit::prelude::*;

use super::job::Job;
use super::shooting::Shooting;

/// The id that `--aov=entity` gives each thing that can show, with its name or else that of its nearest ancestor.
pub fn entities(world: &mut World) -> Value {
    let mut shapes: Vec<Entity> =
        world.query_filtered::<Entity, Or<(With<MeshInstance>, With<Sphere>)>>().iter(world).collect();
    shapes.sort_by_key(|entity| entity.index());
    let describe = |entity: Entity| {
        let lineage = std::iter::successors(Some(entity), |&child| world.get::<ChildOf>(child).map(ChildOf::parent));
        let name =
            lineage.filter_map(|entity| world.get::<Name>(entity)).map(Name::as_str).find(|name| !name.is_empty());
        json!({ "id": entity.index_u32() + 1, "name": name.unwrap_or_default() })
    };
    shapes.into_iter().map(describe).collect()
}

/// The camera of the present frame. Matrices are lists of rows.
pub fn camera(shooting: &Shooting<'_>) -> Value {
    let (stage, settings) = (&shooting.stage, shooting.main_view().settings);
    let world_from_camera = stage.world.get::<Transform>(stage.camera).map_or(Mat4::IDENTITY, Transform::to_matrix);
    let [width, height] = settings.size.map(|side| side as f32);
    let (focal_length, is_orthographic) = match stage.world.get::<Camera>(stage.camera).map(|camera| camera.projection)
    {
        Some(Projection::Perspective { vertical_fov }) => (0.5 * height / (0.5 * vertical_fov).tan(), false),
        Some(Projection::Orthographic { height: metres }) => (height / metres, true),
        _ => return Value::Null,
    };
    let w = if is_orthographic { Vec4::W } else { Vec4::NEG_Z };
    let pixel_from_camera = [focal_length * Vec4::X + 0.5 * width * w, -focal_length * Vec4::Y + 0.5 * height * w, w];
    let camera_from_world = world_from_camera.inverse();
    let rows = |matrix: Mat4| matrix.transpose().to_cols_array_2d();
    json!({
        "time": settings.time,
        "world_from_camera": rows(world_from_camera),
        "camera_from_world": rows(camera_from_world),
        "pixel_from_camera": pixel_from_camera.map(|row| row.to_array()),
        "pixel_from_world": pixel_from_camera.map(|row| (camera_from_world.transpose() * row).to_array()),
    })
}

/// With the camera of each frame.
pub fn stats(shooting: &Shooting<'_>, job: &Job, cameras: Vec<Value>) -> Value {
    let (renderer, settings) = (&shooting.renderer, shooting.main_view().settings);
    let scene = renderer.scene_stats();
    let mut stats = json!({
        "device": renderer.gpu().info().name,
        "tracer": renderer.tracer().to_string(),
        "mode": settings.mode.to_string(),
        "size": settings.size,
        "samples": shooting.samples,
        "triangles": scene.triangles,
        "instances": scene.instances,
        "load_ms": shooting.stage.load_time.as_secs_f64() * 1e3,
        "first_frame_ms": shooting.first_frame.unwrap_or_default().as_secs_f64() * 1e3,
        "total_ms": (shooting.last_read - job.started).as_secs_f64() * 1e3,
        "gpu_ms": shooting.gpu_milliseconds,
        "gpu_bytes": renderer.gpu().allocated_bytes(),
        "rejected_samples": shooting.rejected_samples,
        "exposure": shooting.exposure,
        "camera": cameras.first(),
    });
    if job.is_sequence {
        stats["cameras"] = cameras.into();
    }
    stats
}
