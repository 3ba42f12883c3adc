use std::f32::consts::PI;

use gltf::json::camera::Type;
use gltf::json::validation::Checked;
use sunlit_scene::Camera;

use crate::warnings::Notes;

/// `None` for a camera that could show nothing. The picture's size decides the aspect ratio, not the file.
pub(crate) fn convert(json: &gltf::json::Camera, notes: &mut Notes) -> Option<Camera> {
    let projection = match (json.type_, &json.perspective, &json.orthographic) {
        (Checked::Valid(Type::Perspective), Some(lens), _) if lens.yfov > 0.0 && lens.yfov < PI => {
            Ok((Camera::perspective(lens.yfov), lens.znear, lens.zfar))
        }
        (Checked::Valid(Type::Perspective), Some(_), _) => Err("its yfov is not between 0 and π"),
        (Checked::Valid(Type::Orthographic), _, Some(view)) if (2.0 * view.ymag).is_normal() => {
            if view.ymag < 0.0 {
                notes.add("its ymag is negative, and the sign is ignored");
            }
            Ok((Camera::orthographic(2.0 * view.ymag.abs()), view.znear, Some(view.zfar)))
        }
        (Checked::Valid(Type::Orthographic), _, Some(_)) => Err("its ymag is zero or not finite"),
        _ => Err("its type is unknown, or the projection of that type is missing"),
    };
    let (mut camera, near, far) = match projection {
        Ok(projection) => projection,
        Err(why) => {
            notes.add(format_args!("skipped, because {why}"));
            return None;
        }
    };
    camera.near = notes.clamp("znear", near, 0.0..=f32::MAX);
    camera.far = notes.distance("zfar", far, camera.near);
    Some(camera)
}
