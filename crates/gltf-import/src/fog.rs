//! A node's `extras` as a fog volume.

use glam::Vec3;
use sunlit_scene::{Extras, FogVolume};

use crate::warnings::Notes;

const DENSITY: &str = "sunlit_fog_density";
const ALBEDO: &str = "sunlit_fog_albedo";
const ANISOTROPY: &str = "sunlit_fog_anisotropy";

/// `None` if they give no density.
pub(crate) fn from_extras(extras: &Extras, notes: &mut Notes<'_>) -> Option<FogVolume> {
    // Blender writes a colour with its alpha.
    let mut numbers = |key: &str, counts: &[usize], wanted: &str| {
        let given = extras.get::<f32>(key).map(|one| vec![one]).or_else(|| extras.get::<Vec<f32>>(key));
        let numbers = given.filter(|numbers| counts.contains(&numbers.len()));
        if numbers.is_none() && extras.keys().any(|own| own == key) {
            notes.add(format_args!("{key} is not {wanted}, and is ignored"));
        }
        numbers
    };
    let density = numbers(DENSITY, &[1], "a number")?[0];
    let albedo = numbers(ALBEDO, &[1, 3, 4], "a number or a colour");
    let anisotropy = numbers(ANISOTROPY, &[1], "a number");

    let mut fog = FogVolume::cuboid(notes.clamp(DENSITY, density, 0.0..=1e6));
    if let Some(albedo) = albedo {
        fog.color = Vec3::from([0, 1, 2].map(|channel| notes.clamp(ALBEDO, albedo[channel % albedo.len()], 0.0..=1.0)));
    }
    fog.anisotropy = anisotropy.map_or(0.0, |given| notes.clamp(ANISOTROPY, given[0], -1.0..=1.0));
    Some(fog)
}
