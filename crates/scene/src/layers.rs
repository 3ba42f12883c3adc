use bevy_ecs::component::Component;

use crate::removals::report_removal;

/// A set of up to 32 layers, one for each bit. Gameplay rays, cameras and decals each meet only the shapes on theirs.
///
/// It covers the entity's descendants too, unless they have their own. Without any, an entity is on layer 0 only.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// const PLAYER: u32 = 1;
/// world.spawn((Sphere::new(0.4), Layers::only(PLAYER)));
/// let shot = Ray::new(Vec3::ZERO, Vec3::NEG_Z).with_layers(Layers::ALL.without(PLAYER));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[component(on_remove = report_removal, summary_tick)]
pub struct Layers(pub u32);

impl Layers {
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);
    /// No layer.
    pub const NONE: Self = Self(0);

    /// Just this layer.
    ///
    /// # Panics
    ///
    /// If `index` is above 31, as do [`with`](Self::with) and [`without`](Self::without).
    pub const fn only(index: u32) -> Self {
        assert!(index < u32::BITS, "layers are numbered from 0 to 31");
        Self(1 << index)
    }

    /// These layers and one more.
    pub const fn with(self, index: u32) -> Self {
        Self(self.0 | Self::only(index).0)
    }

    /// These layers but for one.
    pub const fn without(self, index: u32) -> Self {
        Self(self.0 & !Self::only(index).0)
    }
}

impl Default for Layers {
    fn default() -> Self {
        Self::only(0)
    }
}
