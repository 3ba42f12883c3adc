use bevy_ecs::component::Component;
use glam::{Vec3, Vec4};

use crate::removals::report_removal;

/// Hands a surface, or its vertices, to GLSL functions.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let floor = Material::default().with_custom(CustomMaterial::checker([0.8; 3], [0.1; 3], 0.5));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CustomMaterial {
    /// The name of the shader's file without `.glsl`. `checker`, `stripes`, `solid`, `wind` and `waves` are built in.
    pub shader: String,
    /// The shader reads these as `hit.params`.
    pub params: [Vec4; 4],
    /// How far its vertex function may move a vertex, in object space. By default, the mesh's radius. Less is faster.
    pub reach: Option<f32>,
}

impl CustomMaterial {
    /// Runs the shader of this name.
    pub fn new(shader: impl Into<String>, params: [Vec4; 4]) -> Self {
        Self { shader: shader.into(), params, reach: None }
    }

    /// Sets [`reach`](Self::reach).
    pub fn with_reach(self, reach: f32) -> Self {
        Self { reach: Some(reach), ..self }
    }

    /// Bends a plant that stands on its origin, in gusts. At this `height` and above, it moves by up to `sway`.
    ///
    /// `params[1]` has the gusts a second in x, and in y their phase, from 0 to 1.
    pub fn wind(sway: impl Into<Vec3>, height: f32) -> Self {
        let sway: Vec3 = sway.into();
        let gusts = Vec4::X * 0.45 / height.max(0.1).powf(0.3);
        Self::new("wind", [sway.extend(height), gusts, Vec4::ZERO, Vec4::ZERO]).with_reach(1.2 * sway.length())
    }

    /// Waves on what faces +Y, of about this `height` from trough to crest. The longest has this `length`.
    ///
    /// They run along the X and Z in the last two values of `params[0]`.
    pub fn waves(height: f32, length: f32) -> Self {
        Self::new("waves", [Vec4::new(height, length, 0.8, 0.6), Vec4::ZERO, Vec4::ZERO, Vec4::ZERO])
            .with_reach(height.abs())
    }

    /// Cubes of two colours in object space, each `size` wide.
    pub fn checker(first: impl Into<Vec3>, second: impl Into<Vec3>, size: f32) -> Self {
        Self::new("checker", [first.into().extend(0.0), second.into().extend(0.0), Vec4::splat(size), Vec4::ZERO])
    }

    /// Stripes of two colours in object space. `step` crosses one stripe.
    pub fn stripes(first: impl Into<Vec3>, second: impl Into<Vec3>, step: impl Into<Vec3>) -> Self {
        let [first, second, step] = [first.into(), second.into(), step.into()].map(|value| value.extend(0.0));
        Self::new("stripes", [first, second, step, Vec4::ZERO])
    }

    /// One colour.
    pub fn solid(color: impl Into<Vec3>) -> Self {
        Self::new("solid", [color.into().extend(0.0), Vec4::ZERO, Vec4::ZERO, Vec4::ZERO])
    }
}

/// Gives an entity vertices of its own, so that a material's vertex function knows where in the world they are.
///
/// Without it, all entities with the same mesh and materials share one moving mesh, however many they are.
///
/// ```
/// # use sunlit::{OwnVertices, prelude::*};
/// # let mut world = World::new();
/// let bark = Material::diffuse([0.2, 0.1, 0.05]).with_custom(CustomMaterial::wind([0.4, 0.0, 0.0], 6.0));
/// world.spawn((MeshInstance::new(Geometry::cylinder(0.1, 6.0, 8)?), Materials::new(bark), OwnVertices));
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(on_remove = report_removal, summary_tick)]
pub struct OwnVertices;
