use sunlit_scene::{AlphaMode, Filter, Material, TextureSlot};

use crate::encode::role;

/// What a texture's bytes mean, and whether lossy compression may change them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Encoding {
    /// Its alpha is not read.
    Data,
    /// The same, in sRGB.
    Color,
    /// Colour, of which alpha says how much shows.
    ColorWithCoverage,
    ExactData,
    ExactColor,
    ExactColorWithCoverage,
}

impl Encoding {
    pub const ALL: [Self; 6] = [
        Self::Data,
        Self::Color,
        Self::ColorWithCoverage,
        Self::ExactData,
        Self::ExactColor,
        Self::ExactColorWithCoverage,
    ];

    /// Of a slot that the material has.
    pub fn of(material: &Material, slot: TextureSlot) -> Self {
        use TextureSlot::*;
        let reads_alpha = matches!(slot, Specular | SpecularGlossiness | SheenRoughness | DiffuseTransmission);
        // A custom material may keep anything in a texture, and pixel art shows every texel.
        let is_exact = reads_alpha
            || matches!(slot, CustomColor(_) | CustomData(_))
            || material.textures[&slot].sampler.magnify == Filter::Nearest;
        let has_coverage = slot == BaseColor && material.alpha_mode != AlphaMode::Opaque;
        match (role(slot).1, is_exact) {
            (_, false) if has_coverage => Self::ColorWithCoverage,
            (_, true) if has_coverage => Self::ExactColorWithCoverage,
            (false, false) => Self::Data,
            (true, false) => Self::Color,
            (false, true) => Self::ExactData,
            (true, true) => Self::ExactColor,
        }
    }

    pub fn is_exact(self) -> bool {
        matches!(self, Self::ExactData | Self::ExactColor | Self::ExactColorWithCoverage)
    }

    pub fn has_coverage(self) -> bool {
        matches!(self, Self::ColorWithCoverage | Self::ExactColorWithCoverage)
    }

    pub fn is_srgb(self) -> bool {
        !matches!(self, Self::Data | Self::ExactData)
    }
}
