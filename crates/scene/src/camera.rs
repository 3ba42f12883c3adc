use bevy_ecs::component::Component;
use bevy_transform::components::Transform;

use crate::Layers;

/// A point of view. It looks down its entity's −Z, with +Y up; the entity's scale is ignored.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// let above = Transform::from_xyz(0.0, 2.0, 6.0).looking_at(Vec3::ZERO, Vec3::Y);
/// world.spawn((Camera::perspective(60f32.to_radians()), above));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct Camera {
    /// How the scene maps to the picture. The picture's own aspect ratio sets the width.
    pub projection: Projection,
    /// Nothing nearer than this depth is drawn. 0 by default.
    pub near: f32,
    /// Nothing beyond this depth is drawn. Infinite by default.
    pub far: f32,
    /// The radius of the lens in metres. Above 0, `path` and `realtime` have depth of field.
    pub aperture: f32,
    /// The depth that is sharp when the aperture is open.
    pub focus_distance: f32,
    /// It sees only the entities on one of these. The others still cast shadows and show in mirrors. All by default.
    pub layers: Layers,
    /// Within 2 m of it, the entities on these show in front of whatever they reach into. None by default.
    pub foreground: Layers,
}

/// How a [`Camera`] maps the scene to the picture.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let mut camera = Camera::default();
/// camera.projection = Projection::Orthographic { height: 20.0 };
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Rays meet at the camera.
    Perspective {
        /// The vertical field of view in radians.
        vertical_fov: f32,
    },
    /// Rays are parallel.
    Orthographic {
        /// The height of the view in metres.
        height: f32,
    },
}

impl Camera {
    /// A pinhole camera with this vertical field of view in radians.
    pub fn perspective(vertical_fov: f32) -> Self {
        Self::with_projection(Projection::Perspective { vertical_fov })
    }

    /// A camera with parallel rays that sees `height` metres from top to bottom.
    pub fn orthographic(height: f32) -> Self {
        Self::with_projection(Projection::Orthographic { height })
    }

    fn with_projection(projection: Projection) -> Self {
        Self {
            projection,
            near: 0.0,
            far: f32::INFINITY,
            aperture: 0.0,
            focus_distance: 1.0,
            layers: Layers::ALL,
            foreground: Layers::NONE,
        }
    }

    /// Sets [`near`](Self::near) and [`far`](Self::far).
    pub fn with_clipping(self, near: f32, far: f32) -> Self {
        Self { near, far, ..self }
    }

    /// Sets [`layers`](Self::layers).
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Sets [`foreground`](Self::foreground).
    pub fn with_foreground(self, foreground: Layers) -> Self {
        Self { foreground, ..self }
    }

    /// Opens the lens to a radius of `aperture` metres, focused at `focus_distance`.
    pub fn with_depth_of_field(self, aperture: f32, focus_distance: f32) -> Self {
        Self { aperture, focus_distance, ..self }
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self::perspective(45f32.to_radians())
    }
}
