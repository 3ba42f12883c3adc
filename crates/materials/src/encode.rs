//! From a material to its row on the GPU, and to what the rest of the renderer must know of it.

use glam::{Vec2, Vec3};
use sunlit_scene::{AlphaMode, Material, Texture, TextureBinding, TextureSlot};
use sunlit_shaders::layout::{self, NONE, Slot};
use sunlit_shaders::{Features, MaterialShader, stable_hash};

/// glTF's index of 0, which reflects everything.
const INFINITE_IOR: f32 = 1e6;
const BRIGHTEST: f32 = 1e18;

/// How much of what is behind it a surface hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Everything.
    Opaque,
    /// Everything, except where it is cut out.
    Masked,
    /// Some: it is blended, or glass.
    Layer,
}

/// What instances, lights and the rasterizer need to know of a material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MaterialTraits {
    /// What shaders must include for it.
    pub features: Features,
    /// How rays and the rasterizer treat it.
    pub coverage: Coverage,
    /// Whether its back is seen and emits.
    pub double_sided: bool,
    /// Whether it shows its colour as it is.
    pub unlit: bool,
    /// Its mean radiance before any texture, for light sampling. That of a custom material is a guess.
    pub emission: f32,
    /// If light sampling follows its emission texture, a number that changes whenever that texture or its mapping does.
    pub emission_map: Option<u64>,
    /// If it has a vertex function: its shader's index, and how far that may move a vertex, if it says.
    pub vertex_function: Option<(u32, Option<f32>)>,
    /// Whether some of its textures have yet to arrive.
    pub is_loading: bool,
}

/// The slot's number in shaders, and whether it holds sRGB.
pub(crate) fn role(slot: TextureSlot) -> (u32, bool) {
    match slot {
        TextureSlot::BaseColor => (layout::ROLE_BASE_COLOR, true),
        TextureSlot::MetallicRoughness => (layout::ROLE_METALLIC_ROUGHNESS, false),
        TextureSlot::Normal => (layout::ROLE_NORMAL, false),
        TextureSlot::Occlusion => (layout::ROLE_OCCLUSION, false),
        TextureSlot::Specular => (layout::ROLE_SPECULAR, false),
        TextureSlot::SpecularColor => (layout::ROLE_SPECULAR_COLOR, true),
        TextureSlot::SpecularGlossiness => (layout::ROLE_SPECULAR_GLOSSINESS, true),
        TextureSlot::Transmission => (layout::ROLE_TRANSMISSION, false),
        TextureSlot::Clearcoat => (layout::ROLE_CLEARCOAT, false),
        TextureSlot::ClearcoatRoughness => (layout::ROLE_CLEARCOAT_ROUGHNESS, false),
        TextureSlot::ClearcoatNormal => (layout::ROLE_CLEARCOAT_NORMAL, false),
        TextureSlot::SheenColor => (layout::ROLE_SHEEN_COLOR, true),
        TextureSlot::SheenRoughness => (layout::ROLE_SHEEN_ROUGHNESS, false),
        TextureSlot::Anisotropy => (layout::ROLE_ANISOTROPY, false),
        TextureSlot::Iridescence => (layout::ROLE_IRIDESCENCE, false),
        TextureSlot::IridescenceThickness => (layout::ROLE_IRIDESCENCE_THICKNESS, false),
        TextureSlot::DiffuseTransmission => (layout::ROLE_DIFFUSE_TRANSMISSION, false),
        TextureSlot::DiffuseTransmissionColor => (layout::ROLE_DIFFUSE_TRANSMISSION_COLOR, true),
        TextureSlot::Emission => (layout::ROLE_EMISSION, true),
        TextureSlot::CustomColor(index) => (layout::ROLE_CUSTOM_COLOR + u32::from(index), true),
        TextureSlot::CustomData(index) => (layout::ROLE_CUSTOM_DATA + u32::from(index), false),
        other => unreachable!("{other:?} has no role"),
    }
}

pub(crate) fn encode_slot(
    role: u32,
    binding: &TextureBinding,
    image: u32,
    [width, height]: [u32; 2],
    [sampler_index, anisotropic_sampler]: [u32; 2],
) -> Slot {
    let transform = if binding.uv_transform.is_finite() { binding.uv_transform } else { Default::default() };
    let [u_from_uv, v_from_uv] = [0, 1].map(|row| transform.matrix2.row(row).extend(transform.translation[row]));
    let texels = width as f32 * height as f32 * transform.matrix2.determinant().abs();
    let lod_bias = 0.5 * texels.max(1e-6).log2();
    Slot { u_from_uv, image, v_from_uv, sampler_index, role, uv_set: binding.uv_set, lod_bias, anisotropic_sampler }
}

/// Clamps values to their ranges, and remembers which were outside.
#[derive(Default)]
struct Ranges {
    broken: Vec<&'static str>,
}

impl Ranges {
    fn within(&mut self, name: &'static str, value: f32, min: f32, max: f32) -> f32 {
        let clamped = if value.is_nan() { 0f32.clamp(min, max) } else { value.clamp(min, max) };
        if clamped != value && !self.broken.contains(&name) {
            self.broken.push(name);
        }
        clamped
    }

    fn reach(&mut self, material: &Material) -> Option<f32> {
        Some(self.within("its custom material's reach", material.custom.as_ref()?.reach?, 0.0, 1e9))
    }

    fn unit(&mut self, name: &'static str, value: f32) -> f32 {
        self.within(name, value, 0.0, 1.0)
    }

    fn finite(&mut self, name: &'static str, value: f32) -> f32 {
        self.within(name, value, -BRIGHTEST, BRIGHTEST)
    }

    fn color(&mut self, name: &'static str, color: Vec3, max: f32) -> Vec3 {
        color.to_array().map(|channel| self.within(name, channel, 0.0, max)).into()
    }
}

/// The factors alone, and the names of those that had to be clamped.
pub(crate) fn encode_factors(material: &Material) -> (layout::Material, Vec<&'static str>) {
    let mut ranges = Ranges::default();
    let attenuation = ranges.color("attenuation_color", material.attenuation_color, 1.0).max(Vec3::splat(1e-10));
    let distance = ranges.within("attenuation_distance", material.attenuation_distance, 1e-12, f32::INFINITY);
    let cutoff = if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.5 };
    ranges.reach(material);
    let row = layout::Material {
        base_color: ranges.color("base_color", material.base_color, 1.0),
        alpha: ranges.unit("alpha", material.alpha),
        emission: ranges.color("emission", material.emission, BRIGHTEST),
        metallic: ranges.unit("metallic", material.metallic),
        roughness: ranges.unit("roughness", material.roughness),
        specular: ranges.unit("specular", material.specular),
        ior: if material.ior == 0.0 { INFINITE_IOR } else { ranges.within("ior", material.ior, 1.0, INFINITE_IOR) },
        specular_color: ranges.color("specular_color", material.specular_color, BRIGHTEST),
        normal_scale: ranges.finite("normal_scale", material.normal_scale),
        alpha_cutoff: ranges.finite("the alpha cutoff", cutoff),
        occlusion_strength: ranges.unit("occlusion_strength", material.occlusion_strength),
        absorption: attenuation.map(|channel| -channel.ln() / distance),
        transmission: ranges.unit("transmission", material.transmission),
        dispersion: ranges.within("dispersion", material.dispersion, 0.0, 1e3),
        diffuse_transmission: ranges.unit("diffuse_transmission", material.diffuse_transmission),
        diffuse_transmission_color: ranges.color(
            "diffuse_transmission_color",
            material.diffuse_transmission_color,
            1.0,
        ),
        normal_length: material
            .textures
            .get(&TextureSlot::Normal)
            .map_or(1.0, |map| mean_normal_length(&map.texture.get())),
        sheen_color: ranges.color("sheen_color", material.sheen_color, 1.0),
        sheen_roughness: ranges.unit("sheen_roughness", material.sheen_roughness),
        clearcoat: ranges.unit("clearcoat", material.clearcoat),
        clearcoat_roughness: ranges.unit("clearcoat_roughness", material.clearcoat_roughness),
        clearcoat_normal_scale: ranges.finite("clearcoat_normal_scale", material.clearcoat_normal_scale),
        anisotropy: ranges.unit("anisotropy", material.anisotropy),
        anisotropy_direction: Vec2::from_angle(ranges.finite("anisotropy_rotation", material.anisotropy_rotation)),
        iridescence_thickness: material
            .iridescence_thickness
            .map(|nm| ranges.within("iridescence_thickness", nm, 0.0, 1e6))
            .into(),
        iridescence: ranges.unit("iridescence", material.iridescence),
        iridescence_ior: ranges.within("iridescence_ior", material.iridescence_ior, 1.0, INFINITE_IOR),
        params: material.custom.as_ref().map(|custom| custom.params.map(Into::into)).unwrap_or_default(),
        ..Default::default()
    };
    (if material.alpha_mode == AlphaMode::Add { as_clear_glass(row) } else { row }, ranges.broken)
}

/// An additive surface is a sheet of glass that neither reflects nor tints, and only emits.
fn as_clear_glass(row: layout::Material) -> layout::Material {
    let layout::Material { base_color, alpha, emission, params, .. } = row;
    layout::Material {
        base_color,
        alpha,
        emission,
        params,
        transmission: 1.0,
        ior: 1.0,
        iridescence_ior: 1.0,
        ..Default::default()
    }
}

/// Shaders read how bumpy a normal map is from how much filtering shortens it. Some maps are short to begin with.
fn mean_normal_length(map: &Texture) -> f32 {
    const SAMPLES: usize = 251;
    let texels: &[[u8; 4]] = map.rgba8().as_chunks().0;
    let length = |sample: usize| {
        let [x, y, z, _] = texels[sample * texels.len() / SAMPLES].map(|byte| f32::from(byte) / 127.5 - 1.0);
        Vec3::new(x, y, z).length()
    };
    ((0..SAMPLES).map(length).sum::<f32>() / SAMPLES as f32).max(0.1)
}

/// Fills in the rest of `row`, given its `slots`, which are sorted by role and stored from `row.first_slot` on.
pub(crate) fn link(
    row: &mut layout::Material,
    material: &Material,
    slots: &[Slot],
    custom: Option<(usize, &MaterialShader)>,
) -> MaterialTraits {
    let find = |role: u32| slots.iter().position(|slot| slot.role == role);
    let index_of = |role: u32| find(role).map_or(NONE, |offset| row.first_slot + offset as u32);
    (row.alpha_slot, row.emission_slot) = (index_of(layout::ROLE_BASE_COLOR), index_of(layout::ROLE_EMISSION));
    row.slot_count = slots.len() as u32;
    let reach = Ranges::default().reach(material);
    let vertex_function = custom.filter(|(_, shader)| shader.has_vertex).map(|(index, _)| (index as u32, reach));
    let custom = custom.filter(|(_, shader)| shader.has_surface || shader.has_cutout);
    row.custom = custom.map_or(NONE, |(index, _)| index as u32);
    let normal_map = find(layout::ROLE_NORMAL).or(find(layout::ROLE_CLEARCOAT_NORMAL));
    row.normal_slot = normal_map.map_or(NONE, |offset| row.first_slot + offset as u32);

    let is_blended = material.alpha_mode == AlphaMode::Blend;
    let has_cutout = custom.is_some_and(|(_, shader)| shader.has_cutout);
    let is_masked = !is_blended && (has_cutout || matches!(material.alpha_mode, AlphaMode::Mask(_)));
    let is_additive = material.alpha_mode == AlphaMode::Add;
    let is_unlit = material.unlit && !is_additive;
    let lobes = (lobes_of(row) | custom.map_or(Features::NONE, |(_, shader)| shader.features)).when(!is_unlit);
    let layered = Features::GLASS | Features::CLEARCOAT | Features::ANISOTROPY | Features::IRIDESCENCE;
    let is_glass = lobes.has(Features::GLASS);
    let is_volume = is_glass && material.volume && !is_additive;
    let flags = [
        (layout::MATERIAL_DOUBLE_SIDED, material.double_sided),
        (layout::MATERIAL_MASK, is_masked),
        (layout::MATERIAL_BLEND, is_blended),
        (layout::MATERIAL_GLASS, is_glass),
        (layout::MATERIAL_VOLUME, is_volume),
        (layout::MATERIAL_UNLIT, is_unlit),
        (layout::MATERIAL_ADDITIVE, is_additive),
        (layout::MATERIAL_NEEDS_TANGENTS, normal_map.is_some() || lobes.has(Features::ANISOTROPY)),
    ];
    row.flags = flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag).sum();

    let has_custom_emission = lobes.has(Features::EMITTERS);
    let emission = match row.emission.element_sum() / 3.0 {
        _ if is_unlit => 0.0,
        factor if is_additive => factor + row.alpha * row.base_color.element_sum() / 3.0,
        factor if has_custom_emission => factor.max(1.0),
        factor => factor,
    };
    let emission_slot =
        find(layout::ROLE_EMISSION).filter(|_| !has_custom_emission && !is_additive).map(|offset| &slots[offset]);
    let emission_map = emission_slot.map(|slot| stable_hash(bytemuck::bytes_of(slot).iter().copied()));
    let features = lobes
        | Features::SPECULAR.when(lobes.has(layered))
        | Features::CUTOUTS.when(is_masked)
        | Features::BLENDING.when(is_blended)
        | Features::CUSTOM_MATERIALS.when(custom.is_some())
        | Features::TEXTURES.when(!slots.is_empty())
        | Features::EMITTERS.when(emission > 0.0 || is_additive)
        | Features::VOLUMES.when(is_volume)
        | Features::DISPERSION.when(is_volume && row.dispersion > 0.0)
        | Features::UNLIT.when(is_unlit);
    let coverage = match (is_blended || is_glass, is_masked) {
        (true, _) => Coverage::Layer,
        (false, true) => Coverage::Masked,
        (false, false) => Coverage::Opaque,
    };
    MaterialTraits {
        features,
        coverage,
        double_sided: material.double_sided,
        unlit: is_unlit,
        emission,
        emission_map,
        vertex_function,
        is_loading: false,
    }
}

fn lobes_of(row: &layout::Material) -> Features {
    Features::SPECULAR.when(row.specular > 0.0 || row.metallic > 0.0)
        | Features::GLASS.when(row.transmission > 0.0)
        | Features::DIFFUSE_TRANSMISSION.when(row.diffuse_transmission > 0.0)
        | Features::CLEARCOAT.when(row.clearcoat > 0.0)
        | Features::SHEEN.when(row.sheen_color != Vec3::ZERO)
        | Features::ANISOTROPY.when(row.anisotropy > 0.0)
        | Features::IRIDESCENCE.when(row.iridescence > 0.0)
}
