use std::ops::{BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};

/// What a scene uses. Pipelines are specialised to it, so a scene pays only for that. See `lib/features.glsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Features(u32);

/// Gives each feature the next bit.
macro_rules! features {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name,)* }

        impl Features {
            $($(#[$doc])* pub const $name: Self = Self(1 << Bit::$name as u32);)*

            pub(crate) const NAMED: &[(&str, Self)] = &[$((stringify!($name), Self::$name),)*];
        }
    };
}

features! {
    /// Alpha-tested materials.
    CUTOUTS,
    /// Alpha-blended materials.
    BLENDING,
    /// Analytic spheres.
    SPHERES,
    /// Materials with a shader.
    CUSTOM_MATERIALS,
    /// Any texture.
    TEXTURES,
    /// Specular transmission.
    GLASS,
    /// A specular or metal lobe.
    SPECULAR,
    /// The clearcoat lobe.
    CLEARCOAT,
    /// The sheen lobe.
    SHEEN,
    /// Anisotropic roughness.
    ANISOTROPY,
    /// Thin films.
    IRIDESCENCE,
    /// Emissive surfaces that light sampling knows.
    EMITTERS,
    /// The kernel draws an AOV in place of radiance.
    AOV,
    /// The kernel answers gameplay rays.
    RAY_QUERIES,
    /// The view has fog or a fade.
    FOG,
    /// Something is hidden from shadow rays or from bounces.
    SPLIT_VISIBILITY,
    /// Solid glass, which refracts and absorbs.
    VOLUMES,
    /// Volumes whose index of refraction varies with wavelength.
    DISPERSION,
    /// The diffuse transmission lobe.
    DIFFUSE_TRANSMISSION,
    /// Unlit materials.
    UNLIT,
    /// Inverted hulls that may be outlines.
    OUTLINES,
    /// Point and spot lights.
    LAMPS,
    /// Paths end in the radiance cache.
    RADIANCE_CACHE,
    /// The device's samplers do not filter anisotropically, so the kernel does.
    SHADER_ANISOTROPY,
    /// Lit fog.
    FOG_VOLUMES,
    /// Particles.
    PARTICLES,
    /// Decals.
    DECALS,
    /// Lights with a texture.
    PROJECTED_TEXTURES,
    /// Clouds, stars or a moon.
    SKY_DETAIL,
    /// The view's camera has foreground layers.
    FOREGROUND,
    /// The view leaves out the environment where it sees that directly.
    TRANSPARENT,
}

impl Features {
    /// The plainest scene.
    pub const NONE: Self = Self(0);

    /// All that a scene can have, without those that a view or a kernel adds.
    pub fn of_any_scene() -> Self {
        let of_kernels = Self::AOV | Self::RAY_QUERIES | Self::RADIANCE_CACHE | Self::SHADER_ANISOTROPY;
        let all = Self::NAMED.iter().fold(Self::NONE, |all, &(_, feature)| all | feature);
        all.without(of_kernels | Self::FOG | Self::TRANSPARENT)
    }

    /// The value of specialisation constant 0.
    pub fn bits(self) -> u32 {
        self.0
    }

    /// Whether any of `others` is set.
    pub fn has(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    /// Whether all of `others` are set.
    pub fn covers(self, others: Self) -> bool {
        others.only(self) == others
    }

    /// Those that are also in `others`.
    pub fn only(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    /// Those that are not in `others`.
    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// What it takes to find a surface without lighting it. Many scenes share that pipeline.
    pub fn of_surfaces(self) -> Self {
        let shapes = Self::CUTOUTS | Self::BLENDING | Self::GLASS | Self::SPHERES;
        self.only(shapes | Self::CUSTOM_MATERIALS | Self::FOREGROUND) | Self::TEXTURES
    }

    /// Itself if `condition` holds, and otherwise none.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Features {
    type Output = Self;

    fn bitor(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }
}

impl BitOrAssign for Features {
    fn bitor_assign(&mut self, others: Self) {
        self.0 |= others.0;
    }
}
