//! A walk into any scene, at 60 frames a second, behind three objects that circle in front of the camera.

use std::f32::consts::TAU;

use anyhow::{Context, Result};
use sunlit::prelude::*;

use crate::bench::frames::FRAME_SECONDS;
use crate::stage::Stage;

/// In metres a second, as the camera sees it: forwards, and a little to the side.
const VELOCITY: Vec3 = Vec3::new(0.3, 0.0, -1.3);
const TURN_DEGREES_PER_SECOND: f32 = 12.0;
const CIRCLE_CENTER: Vec3 = Vec3::new(0.0, -0.3, -2.4);
const CIRCLE_RADIUS: f32 = 0.5;
const CIRCLE_SECONDS: f32 = 3.0;

pub struct Walk {
    start: Transform,
    objects: Vec<Entity>,
}

impl Walk {
    /// Starts from where the stage's camera stands.
    pub fn spawn(stage: &mut Stage) -> Result<Self> {
        let start = *stage.world.get::<Transform>(stage.camera).context("the camera has no transform")?;
        let objects = [
            (Geometry::cuboid([0.3; 3])?, Material::diffuse([0.7, 0.2, 0.1])),
            (Geometry::uv_sphere(0.17, 32)?, Material::plastic([0.1, 0.3, 0.7], 0.3)),
            (Geometry::torus(0.14, 0.05, 32)?, Material::metal([0.9, 0.7, 0.3], 0.35)),
        ];
        let spawn = |(geometry, material)| {
            stage.world.spawn((MeshInstance::new(geometry), Materials::new(material), start)).id()
        };
        Ok(Self { start, objects: objects.into_iter().map(spawn).collect() })
    }

    /// Puts everything where it is in this frame, with whatever a demo moves by itself.
    pub fn pose(&self, stage: &mut Stage, frame: u32) {
        let seconds = frame as f32 * FRAME_SECONDS;
        sunlit_assets::animate(&mut stage.world, seconds);
        let mut camera = self.start * Transform::from_translation(seconds * VELOCITY);
        camera.rotate_y(seconds * TURN_DEGREES_PER_SECOND.to_radians());
        stage.world.entity_mut(stage.camera).insert(camera);
        for (index, &object) in self.objects.iter().enumerate() {
            let angle = TAU * (seconds / CIRCLE_SECONDS + index as f32 / self.objects.len() as f32);
            let place = CIRCLE_CENTER + Quat::from_rotation_y(angle) * Vec3::Z * CIRCLE_RADIUS;
            let pose =
                Transform::from_translation(place).with_rotation(Quat::from_axis_angle(Vec3::ONE.normalize(), angle));
            stage.world.entity_mut(object).insert(self.start * pose);
        }
    }
}
