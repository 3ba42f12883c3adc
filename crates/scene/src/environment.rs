use std::fmt;
use std::path::Path;

use bevy_ecs::resource::Resource;
use glam::Vec3;

use crate::texture::check_size;
use crate::{AssetError, Handle, Sky, panorama};

/// The light that arrives from beyond the scene. A world without this resource has the gradient.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// world.insert_resource(Environment::Constant(Vec3::splat(0.2)));
/// ```
#[derive(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Environment {
    /// The same linear RGB radiance from every direction.
    Constant(Vec3),
    /// White below, fading to light blue above.
    #[default]
    Gradient,
    /// A sky with a sun, a moon and clouds.
    Sky(Sky),
    /// A panorama.
    Map {
        /// The image.
        map: Handle<EnvironmentMap>,
        /// Multiplies its radiance.
        intensity: f32,
        /// Turns it about +Y, in radians.
        rotation: f32,
    },
}

impl Environment {
    /// No light at all.
    pub const BLACK: Self = Self::Constant(Vec3::ZERO);

    /// A panorama as it is, neither scaled nor turned.
    pub fn map(map: impl Into<Handle<EnvironmentMap>>) -> Self {
        Self::Map { map: map.into(), intensity: 1.0, rotation: 0.0 }
    }
}

/// An equirectangular image of linear radiance, with +Y at the top and +X at its centre.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// world.insert_resource(Environment::map(EnvironmentMap::open("studio.hdr")?));
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct EnvironmentMap {
    width: u32,
    height: u32,
    radiance: Vec<Vec3>,
}

impl EnvironmentMap {
    /// Takes one value a pixel, top row first.
    pub fn new(width: u32, height: u32, radiance: Vec<Vec3>) -> Result<Self, AssetError> {
        check_size(width, height, radiance.len(), 1)?;
        Ok(Self { width, height, radiance })
    }

    /// Reads a Radiance `.hdr` or OpenEXR file as linear, or a PNG or JPEG file as sRGB. Its content decides the format.
    ///
    /// An OpenEXR file may be grey or have many layers, of which the finished picture is taken. Primaries other than
    /// those of Rec. 709, such as ACEScg, are converted.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, AssetError> {
        let image = panorama::read(path.as_ref())?;
        Self::new(image.width(), image.height(), image.pixels().map(|pixel| Vec3::from(pixel.0)).collect())
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// One value a pixel, top row first.
    pub fn radiance(&self) -> &[Vec3] {
        &self.radiance
    }
}

impl fmt::Debug for EnvironmentMap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "EnvironmentMap({}x{})", self.width, self.height)
    }
}
