use bevy_ecs::entity::Entity;
use glam::{Vec2, Vec3};
use sunlit_shaders::layout::RayQuery;

use crate::Layers;

/// A gameplay ray, in world space.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let punch = Ray::new(Vec3::Y, Vec3::NEG_Z).with_max_distance(0.8);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts. To start on a surface, lift it a little along the normal.
    pub origin: Vec3,
    /// Where it goes. Its length does not matter.
    pub direction: Vec3,
    /// How many metres it goes.
    pub max_distance: f32,
    /// It sees only entities that are on one of these.
    pub layers: Layers,
}

impl Ray {
    /// An endless ray that sees every layer.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction, max_distance: f32::INFINITY, layers: Layers::ALL }
    }

    /// A ray from one point that ends at another.
    pub fn between(from: Vec3, to: Vec3) -> Self {
        Self::new(from, to - from).with_max_distance(from.distance(to))
    }

    /// Ends it after this many metres.
    pub fn with_max_distance(self, max_distance: f32) -> Self {
        Self { max_distance, ..self }
    }

    /// Lets it see only these layers, such as all but its owner's.
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// A ray of no length needs no direction, and meets nothing.
    pub(super) fn encode(&self) -> Option<RayQuery> {
        let direction = self.direction.try_normalize().or((self.max_distance <= 0.0).then_some(Vec3::X))?;
        let query = RayQuery { origin: self.origin, reach: self.max_distance, direction, layers: self.layers.0 };
        (self.origin.is_finite() && !self.max_distance.is_nan()).then_some(query)
    }
}

/// Where a ray met a surface, in world space.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// # let mut view = View::default();
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// if let Some(hit) = renderer.pick(&mut world, &view, Vec2::new(320.0, 180.0), Layers::ALL)?.wait()? {
///     world.entity_mut(hit.entity).insert(Tint::new([1.0, 0.5, 0.5]));
/// }
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The entity with the mesh or sphere. It may have been despawned since.
    pub entity: Entity,
    /// From the ray's origin, in metres.
    pub distance: f32,
    /// The point on the surface.
    pub position: Vec3,
    /// The surface's geometric normal, on the ray's side.
    pub normal: Vec3,
    /// Whether that side is the front.
    pub is_front: bool,
    /// Which geometry of the mesh, and so which material. 0 for a sphere.
    pub geometry: u32,
    /// Which triangle of the geometry. 0 for a sphere.
    pub triangle: u32,
    /// The weights of that triangle's three vertices at the point. For a sphere, the first is 1.
    pub barycentrics: Vec3,
    /// The point's first texture coordinates, before any texture's transform. 0 if the geometry has none.
    pub uv: Vec2,
}

/// A point at which to measure light.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// let lux = renderer.measure_light(&mut world, &[LightMeter::at(Vec3::Y)])?.wait()?;
/// let is_in_shadow = lux[0].max_element() < 0.5;
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LightMeter {
    /// In world space.
    pub position: Vec3,
    /// With one, it measures what a surface facing this way receives. Without, light from all around counts in full,
    /// so a lamp reads its intensity over the squared distance wherever it is.
    pub normal: Option<Vec3>,
    /// Only entities on one of these block or reflect light. Leave out the layer of a body that the meter is inside.
    pub layers: Layers,
}

impl LightMeter {
    /// A meter that takes light from all around, and sees every layer.
    pub fn at(position: Vec3) -> Self {
        Self { position, normal: None, layers: Layers::ALL }
    }

    /// Makes it a flat meter that faces this way. It may lie on a surface.
    pub fn facing(self, normal: Vec3) -> Self {
        Self { normal: Some(normal), ..self }
    }

    /// Lets it see only these layers.
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    pub(super) fn encode(&self) -> Option<RayQuery> {
        let direction = self.normal.map_or(Some(Vec3::ZERO), Vec3::try_normalize)?;
        self.position.is_finite().then_some(RayQuery {
            origin: self.position,
            reach: 0.0,
            direction,
            layers: self.layers.0,
        })
    }
}
