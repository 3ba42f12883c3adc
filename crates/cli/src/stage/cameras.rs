//! Where the camera goes.

use anyhow::{Context, Result, anyhow};
use sunlit::glam::Affine3A;
use sunlit::prelude::*;
use sunlit::{Bounds, Model, Projection, Settings};

use crate::args::Options;

const DEFAULT_FOV_DEGREES: f32 = 40.0;
/// From a scene's centre to the camera that frames it: glTF's front is +Z.
const FRAMING_DIRECTION: Vec3 = Vec3::new(0.3, 0.25, 1.0);

/// How many directions a turntable is framed from.
const FRAMED_TURNS: u8 = 24;

/// A camera before it is spawned.
#[derive(Clone, Copy)]
pub struct PlacedCamera {
    pub camera: Camera,
    pub transform: Transform,
    pub target_distance: f32,
}

impl PlacedCamera {
    /// Taken anticlockwise around the vertical through its target.
    pub fn turned(mut self, turns: f32) -> Self {
        if turns != 0.0 {
            let target = self.transform.translation + self.target_distance * self.transform.forward();
            self.transform.rotate_around(target, Quat::from_rotation_y(std::f32::consts::TAU * turns));
        }
        self
    }

    pub fn components(self, options: &Options) -> (Camera, Transform) {
        let focus = options.focus.unwrap_or(self.target_distance);
        (self.camera.with_depth_of_field(options.aperture.unwrap_or(0.0), focus), self.transform)
    }

    /// For a light over its shoulder.
    pub fn shoulder(self) -> Transform {
        self.transform * Transform::default().looking_to(Vec3::new(0.5, -0.7, -0.5), Vec3::Y)
    }
}

/// The camera of the options, or one that frames `bounds`, if it `turns` from all sides.
pub fn place_own_camera(bounds: Bounds, turns: bool, options: &Options) -> Result<PlacedCamera> {
    let fov = options.fov.unwrap_or(DEFAULT_FOV_DEGREES);
    let target = options.target.unwrap_or(bounds.center());
    let distance_from = |side: u8| {
        let turn = Quat::from_rotation_y(std::f32::consts::TAU * f32::from(side) / f32::from(FRAMED_TURNS));
        framing_distance(bounds, target, turn * FRAMING_DIRECTION, fov, options)
    };
    let distance = (0..if turns { FRAMED_TURNS } else { 1 }).map(distance_from).fold(0.0, f32::max);
    look_at(options.eye.unwrap_or(target + FRAMING_DIRECTION.normalize() * distance), target, fov)
}

/// A camera of the glTF file, on one of the nodes that have it.
struct FileCamera<'a> {
    index: usize,
    name: &'a str,
    node_name: &'a str,
    camera: Camera,
    placement: Affine3A,
}

/// The camera that was asked for. Without any option for one, it is the file's first.
pub fn file_camera(model: &Model, options: &Options) -> Result<Option<(Camera, Affine3A)>> {
    let mut cameras = Vec::new();
    for (node, placement) in model.nodes.iter().zip(model.model_from_nodes()) {
        if let (Some((index, name)), Some(camera)) = (&node.camera_id, node.camera) {
            cameras.push(FileCamera { index: *index, name, node_name: &node.name, camera, placement });
        }
    }
    cameras.sort_by_key(|camera| camera.index);
    let found = match &options.camera {
        None if options.eye.is_some() || options.target.is_some() => None,
        None => cameras.first(),
        Some(wanted) => {
            let by_index = cameras.iter().find(|camera| wanted.parse() == Ok(camera.index));
            let by_name = cameras.iter().find(|camera| camera.name == wanted || camera.node_name == wanted);
            let known: Vec<String> =
                cameras.iter().map(|camera| format!("{} {:?}", camera.index, camera.name)).collect();
            let missing = || anyhow!("there is no camera {wanted:?}; the scene has [{}]", known.join(", "));
            Some(by_index.or(by_name).ok_or_else(missing)?)
        }
    };
    Ok(found.map(|found| (found.camera, found.placement)))
}

pub fn place_file_camera(mut camera: Camera, placement: Affine3A, bounds: Bounds, options: &Options) -> PlacedCamera {
    if let Some(fov) = options.fov {
        camera.projection = Projection::Perspective { vertical_fov: fov.to_radians() };
    }
    let placement = GlobalTransform::from(placement);
    let [forward, up] = [Vec3::NEG_Z, Vec3::Y].map(|axis| placement.affine().transform_vector3(axis));
    let transform = Transform::from_translation(placement.translation()).looking_to(forward, up);
    let to_center = (bounds.center() - transform.translation).dot(*transform.forward());
    PlacedCamera { camera, transform, target_distance: to_center.max(0.25 * bounds.radius()) }
}

pub fn look_at(eye: Vec3, target: Vec3, fov_degrees: f32) -> Result<PlacedCamera> {
    let forward = (target - eye).try_normalize().context("the eye and the target are the same point")?;
    // Straight up or down, +Y cannot be up, so the front of the scene is at the bottom.
    let up = if forward.x.abs().max(forward.z.abs()) < 1e-6 { Vec3::Z * forward.y } else { Vec3::Y };
    let transform = Transform::from_translation(eye).looking_to(forward, up);
    Ok(PlacedCamera {
        camera: Camera::perspective(fov_degrees.to_radians()),
        transform,
        target_distance: eye.distance(target),
    })
}

/// The least distance in `direction` from which every corner of the box is in view, with a margin.
fn framing_distance(bounds: Bounds, target: Vec3, direction: Vec3, fov_degrees: f32, options: &Options) -> f32 {
    let [width, height] = options.size.unwrap_or(Settings::default().size).map(|side| side as f32);
    let slope = 0.9 * (0.5 * fov_degrees.to_radians()).tan() * Vec2::new(width / height, 1.0);
    let view_from_world = Transform::default().looking_to(-direction, Vec3::Y).rotation.inverse();
    let distance_for = |corner: u8| {
        let is_high = sunlit::glam::BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        let seen = view_from_world * (Vec3::select(is_high, bounds.max, bounds.min) - target);
        seen.z + (seen.truncate().abs() / slope).max_element()
    };
    (0..8).map(distance_for).fold(0.0, f32::max)
}
