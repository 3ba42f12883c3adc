//! From a cubemap to a panorama.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use sunlit::EnvironmentMap;

use super::{Absence, texels};

/// A larger face is averaged down to at most this many texels a side.
const MAX_SIDE: u32 = 512;

/// The cubemap turned by `rotation`, plus an `ambient` radiance.
pub fn to_panorama(cubemap: &Image, rotation: Quat, ambient: Vec3) -> Result<EnvironmentMap, Absence> {
    if cubemap.texture_descriptor.size.depth_or_array_layers != 6 || cubemap.width() != cubemap.height() {
        return Err(Absence::Unsupported("it does not have six square layers".into()));
    }
    let shrink = cubemap.width().div_ceil(MAX_SIDE);
    let side = cubemap.width().div_ceil(shrink.max(1));
    let faces: Vec<Vec<Vec4>> = (0..6).map(|layer| face(cubemap, layer, shrink, side)).collect::<Result<_, _>>()?;

    let (width, height) = (4 * side.max(16), 2 * side.max(16));
    let radiance = (0..width * height).map(|index| {
        let around = TAU * (((index % width) as f32 + 0.5) / width as f32 - 0.5);
        let down = PI * ((index / width) as f32 + 0.5) / height as f32;
        let direction =
            rotation.inverse() * Vec3::new(around.cos() * down.sin(), down.cos(), around.sin() * down.sin());
        // Cubemaps are left-handed.
        let (layer, place) = face_at(direction * Vec3::new(1.0, 1.0, -1.0));
        let texel = ((0.5 + 0.5 * place) * side as f32).as_uvec2().min(UVec2::splat(side - 1));
        let sum = faces[layer][(texel.y * side + texel.x) as usize];
        sum.xyz() / sum.w + ambient
    });
    Ok(EnvironmentMap::new(width, height, radiance.collect())?)
}

/// Each texel is a sum of radiance, and how many texels that is of.
fn face(cubemap: &Image, layer: u32, shrink: u32, side: u32) -> Result<Vec<Vec4>, Absence> {
    let texels = texels::decode(cubemap, layer)?.into_floats(cubemap.texture_descriptor.format.is_srgb());
    let mut sums = vec![Vec4::ZERO; (side * side) as usize];
    for (index, texel) in (0..).zip(texels) {
        let (x, y) = (index % cubemap.width() / shrink, index / cubemap.width() / shrink);
        sums[(y * side + x) as usize] += texel.with_w(1.0);
    }
    Ok(sums)
}

/// The layer, and the place on it from -1 to 1, as Vulkan selects them.
fn face_at(direction: Vec3) -> (usize, Vec2) {
    let (axis, Vec3 { x, y, z }) = (direction.abs().max_position(), direction);
    let layer = 2 * axis + usize::from(direction[axis] < 0.0);
    let places = [[-z, -y], [z, -y], [x, z], [x, -z], [x, -y], [-x, -y]];
    (layer, Vec2::from(places[layer]) / direction[axis].abs())
}
