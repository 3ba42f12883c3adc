use std::fmt;
use std::path::Path;

use bevy_ecs::resource::Resource;
use glam::Vec3;

use crate::texture::check_size;
use crate::{AssetError, Handle, panorama};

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
    /// A clear sky with a sun.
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

/// A clear sky, lit by a sun that may move on any frame.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// world.insert_resource(Environment::Sky(Sky::with_sun([1.0, 0.15, 0.0]).with_sun_size(0.02)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// Points at the sun. A low sun is dimmer and redder.
    pub to_sun: Vec3,
    /// The sun's illuminance above the atmosphere, in lux. The sky scales with it.
    ///
    /// The default of 10 suits emissive factors near 1. The real sun gives about 128,000.
    pub illuminance: f32,
    /// The sun's angular radius in radians.
    pub sun_size: f32,
}

impl Sky {
    /// The default sky with the sun in this direction.
    pub fn with_sun(to_sun: impl Into<Vec3>) -> Self {
        Self { to_sun: to_sun.into(), ..Self::default() }
    }

    /// Sets [`illuminance`](Self::illuminance).
    pub fn with_illuminance(self, illuminance: f32) -> Self {
        Self { illuminance, ..self }
    }

    /// Sets [`sun_size`](Self::sun_size).
    pub fn with_sun_size(self, sun_size: f32) -> Self {
        Self { sun_size, ..self }
    }
}

impl Default for Sky {
    fn default() -> Self {
        Self { to_sun: Vec3::new(-0.3, 0.93, 0.2), illuminance: 10.0, sun_size: 0.00465 }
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
