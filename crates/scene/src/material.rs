use std::collections::BTreeMap;

use glam::Vec3;

use crate::{CustomMaterial, Extras, TextureBinding};

/// How a surface scatters and emits light: glTF's metallic-roughness model with its extensions.
///
/// Colours are linear RGB. A texture multiplies the factor of the same name. The default is matte white plastic.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let car_paint = Material::metal([0.6, 0.05, 0.05], 0.4).with(|paint| paint.clearcoat = 1.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// For messages.
    pub name: String,
    /// The diffuse colour, a metal's reflectance, or the tint of glass.
    pub base_color: Vec3,
    /// Coverage, as `alpha_mode` reads it.
    pub alpha: f32,
    /// What `alpha` does.
    pub alpha_mode: AlphaMode,
    /// Whether the camera sees the back, and whether the back emits.
    pub double_sided: bool,
    /// Shows `base_color` as it is, takes no light and gives none.
    pub unlit: bool,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// From 0, a mirror, to 1.
    pub roughness: f32,
    /// Emitted radiance. May exceed 1.
    pub emission: Vec3,
    /// Scales the slope of the normal map.
    pub normal_scale: f32,
    /// How far the occlusion map darkens ambient light. `path` mode traces occlusion and ignores the map.
    pub occlusion_strength: f32,
    /// The index of refraction, 1 or more. As in glTF, 0 stands for infinity.
    pub ior: f32,
    /// The strength of a dielectric's reflection. At 0 it is Lambertian.
    pub specular: f32,
    /// Tints a dielectric's head-on reflection.
    pub specular_color: Vec3,
    /// The fraction of a dielectric that is glass instead of diffuse.
    pub transmission: f32,
    /// Whether the mesh encloses a solid that refracts and absorbs. Otherwise glass is a thin sheet.
    pub volume: bool,
    /// What white light becomes after `attenuation_distance` in the volume.
    pub attenuation_color: Vec3,
    /// In metres. Infinite by default.
    pub attenuation_distance: f32,
    /// How far the index of refraction of a volume varies with wavelength: 20 divided by its Abbe number, as in glTF.
    pub dispersion: f32,
    /// The fraction of the diffuse light that leaves on the other side, as through a leaf or a lampshade.
    pub diffuse_transmission: f32,
    /// The colour of that light, in place of `base_color`.
    pub diffuse_transmission_color: Vec3,
    /// The strength of a clear dielectric layer on top, such as varnish.
    pub clearcoat: f32,
    /// The clearcoat's roughness.
    pub clearcoat_roughness: f32,
    /// Scales the slope of the clearcoat's normal map.
    pub clearcoat_normal_scale: f32,
    /// The colour of the sheen, as on cloth. Black turns it off.
    pub sheen_color: Vec3,
    /// The sheen's roughness.
    pub sheen_roughness: f32,
    /// How far highlights stretch along the tangent, from 0 to 1.
    pub anisotropy: f32,
    /// Turns that direction from the tangent towards the bitangent, in radians.
    pub anisotropy_rotation: f32,
    /// The strength of a thin film's colours.
    pub iridescence: f32,
    /// The film's index of refraction.
    pub iridescence_ior: f32,
    /// The film's thickness in nanometres where its texture reads 0 and 1. With no texture, the second.
    pub iridescence_thickness: [f32; 2],
    /// The textures, by what they do.
    pub textures: BTreeMap<TextureSlot, TextureBinding>,
    /// A shader that may change the surface after the factors and textures are applied.
    pub custom: Option<CustomMaterial>,
    /// The custom properties that a glTF file gave it. They do not affect the picture.
    pub extras: Extras,
}

/// What a material's alpha does.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let leaf = Material::diffuse([0.1, 0.4, 0.1]).with(|leaf| leaf.alpha_mode = AlphaMode::Mask(0.5));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// The surface has holes where alpha is below this cutoff.
    Mask(f32),
    /// Alpha is the fraction of light that the surface stops.
    Blend,
    /// The surface stops no light and reflects none. It emits its base colour times alpha, on top of its `emission`.
    Add,
}

/// What a texture does, and which channels it uses. Channels follow glTF.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// let bumpy = Material::default().with_texture(TextureSlot::Normal, Texture::open("bumps.png")?);
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum TextureSlot {
    /// sRGB colour, and alpha.
    BaseColor,
    /// Roughness in G, metalness in B.
    MetallicRoughness,
    /// A tangent-space normal.
    Normal,
    /// sRGB colour.
    Emission,
    /// R.
    Occlusion,
    /// A.
    Specular,
    /// sRGB colour.
    SpecularColor,
    /// sRGB colour for `specular_color`, and in A a factor on glossiness, which is 1 − `roughness`.
    SpecularGlossiness,
    /// R.
    Transmission,
    /// R.
    Clearcoat,
    /// G.
    ClearcoatRoughness,
    /// A tangent-space normal.
    ClearcoatNormal,
    /// sRGB colour.
    SheenColor,
    /// A.
    SheenRoughness,
    /// Direction in RG, strength in B.
    Anisotropy,
    /// R.
    Iridescence,
    /// G.
    IridescenceThickness,
    /// A.
    DiffuseTransmission,
    /// sRGB colour.
    DiffuseTransmissionColor,
    /// An sRGB texture that a custom material reads with `color_texture(hit, N, uv)`.
    CustomColor(u8),
    /// A linear texture that a custom material reads with `data_texture(hit, N, uv)`.
    CustomData(u8),
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec3::ONE,
            alpha: 1.0,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            metallic: 0.0,
            roughness: 1.0,
            emission: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            ior: 1.5,
            specular: 1.0,
            specular_color: Vec3::ONE,
            transmission: 0.0,
            volume: false,
            attenuation_color: Vec3::ONE,
            attenuation_distance: f32::INFINITY,
            dispersion: 0.0,
            diffuse_transmission: 0.0,
            diffuse_transmission_color: Vec3::ONE,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            sheen_color: Vec3::ZERO,
            sheen_roughness: 0.0,
            anisotropy: 0.0,
            anisotropy_rotation: 0.0,
            iridescence: 0.0,
            iridescence_ior: 1.3,
            iridescence_thickness: [100.0, 400.0],
            textures: BTreeMap::new(),
            custom: None,
            extras: Extras::default(),
        }
    }
}

impl Material {
    /// A surface with no gloss at all: exactly Lambertian.
    pub fn diffuse(color: impl Into<Vec3>) -> Self {
        Self { base_color: color.into(), specular: 0.0, ..Self::default() }
    }

    /// A coloured dielectric with a white highlight.
    pub fn plastic(color: impl Into<Vec3>, roughness: f32) -> Self {
        Self { base_color: color.into(), roughness, ..Self::default() }
    }

    /// A metal. At roughness 0 it is a mirror.
    pub fn metal(color: impl Into<Vec3>, roughness: f32) -> Self {
        Self { metallic: 1.0, ..Self::plastic(color, roughness) }
    }

    /// Solid, smooth, clear glass.
    pub fn glass(ior: f32) -> Self {
        Self { roughness: 0.0, transmission: 1.0, volume: true, ior, ..Self::default() }
    }

    /// The water of a lake or a pool, with small [`waves`](CustomMaterial::waves). It fills all below its surface.
    pub fn water() -> Self {
        Self {
            attenuation_color: Vec3::new(0.3, 0.68, 0.72),
            attenuation_distance: 2.5,
            custom: Some(CustomMaterial::waves(0.06, 2.5)),
            ..Self::glass(1.333)
        }
    }

    /// A black surface that emits this radiance.
    pub fn emissive(radiance: impl Into<Vec3>) -> Self {
        Self { emission: radiance.into(), ..Self::diffuse(Vec3::ZERO) }
    }

    /// Fills a texture slot.
    pub fn with_texture(mut self, slot: TextureSlot, texture: impl Into<TextureBinding>) -> Self {
        self.textures.insert(slot, texture.into());
        self
    }

    /// Sets [`custom`](Self::custom).
    pub fn with_custom(self, custom: CustomMaterial) -> Self {
        Self { custom: Some(custom), ..self }
    }

    /// Changes any fields within an expression: `Material::glass(1.5).with(|glass| glass.roughness = 0.2)`.
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }
}
