//! The dancers' mesh: rounded tubes, weighted to the joints by height.

use std::f32::consts::{PI, TAU};

use sunlit::prelude::*;
use sunlit::{AssetError, MorphTarget};

use super::skeleton::{self, *};
use crate::craft::paint::ramp;

const SEGMENTS: u32 = 24;
/// How far to either side of a joint the two bones share the skin.
const BLEND: f32 = 0.06;

/// An upright, closed tube.
struct Limb {
    top: Vec3,
    length: f32,
    /// Half the width and half the depth, at the top and at the bottom.
    radii: [Vec2; 2],
    /// 2 for an ellipsoid. Higher powers have blunter ends.
    bluntness: i32,
    rings: u32,
    /// The bones that it follows, from the top down.
    bones: Vec<usize>,
    /// How much the morph target swells it.
    swell: f32,
}

impl Limb {
    fn new(top: [f32; 3], length: f32, radii: [f32; 2], rings: u32, bones: &[usize]) -> Self {
        Self {
            top: top.into(),
            length,
            radii: radii.map(Vec2::splat),
            bluntness: 8,
            rings,
            bones: bones.into(),
            swell: 0.0,
        }
    }

    fn ball(center: [f32; 3], radii: [f32; 3], rings: u32, bone: usize) -> Self {
        let ball = Self::new([center[0], center[1] + radii[1], center[2]], 2.0 * radii[1], [0.0; 2], rings, &[bone]);
        Self { radii: [Vec2::new(radii[0], radii[2]); 2], bluntness: 2, ..ball }
    }

    /// Its top, its rings and its bottom, each with how far the morph target moves it.
    fn vertices(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        let ring = move |ring: u32| {
            let height = (PI * ring as f32 / (self.rings + 1) as f32).cos();
            let down = 0.5 - 0.5 * height;
            let radii = self.radii[0].lerp(self.radii[1], down) * (1.0 - height.powi(self.bluntness)).max(0.0).sqrt();
            (0..if ring == 0 || ring > self.rings { 1 } else { SEGMENTS }).map(move |segment| {
                let (sine, cosine) = (TAU * segment as f32 / SEGMENTS as f32).sin_cos();
                let outwards = Vec3::new(radii.x * sine, 0.0, radii.y * cosine);
                let belly = self.swell * ramp(0.1, 0.7, down) * (1.0 + 0.7 * cosine);
                (self.top - self.length * down * Vec3::Y + outwards, belly * outwards)
            })
        };
        (0..self.rings + 2).flat_map(ring)
    }

    fn triangles(&self, first: u32) -> impl Iterator<Item = [u32; 3]> {
        let vertex = move |ring: u32, segment: u32| match ring {
            0 => first,
            _ if ring > self.rings => first + 1 + self.rings * SEGMENTS,
            _ => first + 1 + (ring - 1) * SEGMENTS + segment % SEGMENTS,
        };
        let quads = (0..=self.rings).flat_map(|ring| (0..SEGMENTS).map(move |segment| (ring, segment)));
        let halves = quads.flat_map(move |(ring, segment)| {
            let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(down, on)| vertex(ring + down, segment + on));
            [[a, b, c], [a, c, d]]
        });
        halves.filter(|[a, b, c]| b != c && a != c)
    }

    fn influences(&self, height: f32) -> ([u16; 4], Vec4) {
        let rest = skeleton::rest();
        let mut joints = [0; 4];
        let mut weights = Vec4::ZERO;
        let mut left = 1.0;
        for (slot, &bone) in self.bones.iter().enumerate() {
            // Two bones meet at the joint of whichever is the child.
            let meeting = self.bones.get(slot + 1).map(|&below| rest[bone.max(below)].1.y);
            let weight = meeting.map_or(1.0, |meeting| ramp(meeting - BLEND, meeting + BLEND, height));
            joints[slot] = bone as u16;
            weights[slot] = left * weight;
            left *= 1.0 - weight;
        }
        (joints, weights)
    }
}

/// Four geometries: the tunic and cap, the trousers, the skin, and the shoes and eyes.
pub fn mesh() -> Result<Mesh, AssetError> {
    let torso = Limb::new([0.0, 1.41, 0.0], 0.68, [0.0; 2], 30, &[CHEST, WAIST, HIPS]);
    let mut cloth = vec![
        Limb { radii: [Vec2::new(0.19, 0.105), Vec2::new(0.18, 0.135)], swell: 0.45, ..torso },
        Limb { bluntness: 16, ..Limb::new([0.0, 2.0, -0.01], 0.39, [0.005, 0.15], 14, &[CAP, HEAD]) },
    ];
    let mut linen = vec![Limb::ball([0.0, 2.0, -0.01], [0.045; 3], 6, CAP)];
    let mut skin = vec![
        Limb::ball([0.0, 1.56, 0.01], [0.125, 0.14, 0.13], 19, HEAD),
        Limb::ball([0.0, 1.54, 0.14], [0.024; 3], 5, HEAD),
        Limb::new([0.0, 1.5, 0.0], 0.16, [0.048; 2], 5, &[HEAD, NECK, CHEST]),
    ];
    let mut leather = Vec::new();
    for (side, sign) in SIDES.into_iter().enumerate() {
        let arm = Limb::new([sign * 0.21, 1.375, 0.0], 0.57, [0.066, 0.044], 20, &[SHOULDERS[side], ELBOWS[side]]);
        let leg =
            Limb::new([sign * 0.09, 0.92, 0.0], 0.86, [0.092, 0.052], 24, &[THIGHS[side], KNEES[side], FEET[side]]);
        cloth.push(Limb { swell: 0.15, ..arm });
        linen.push(Limb { swell: 0.15, ..leg });
        skin.push(Limb::ball([sign * 0.21, 0.77, 0.0], [0.036, 0.062, 0.047], 8, HANDS[side]));
        leather.push(Limb::ball([sign * 0.09, 0.05, 0.045], [0.058, 0.05, 0.125], 9, FEET[side]));
        leather.push(Limb::ball([sign * 0.048, 1.58, 0.124], [0.016, 0.02, 0.012], 4, HEAD));
    }
    let geometries: Result<Vec<Geometry>, AssetError> =
        [cloth, linen, skin, leather].iter().map(|limbs| geometry(limbs)).collect();
    let mut mesh = Mesh::new(geometries?);
    mesh.name = "dancer".into();
    Ok(mesh)
}

fn geometry(limbs: &[Limb]) -> Result<Geometry, AssetError> {
    let (mut positions, mut deltas, mut triangles): (Vec<Vec3>, Vec<Vec3>, Vec<[u32; 3]>) = Default::default();
    let mut influences: (Vec<[u16; 4]>, Vec<Vec4>) = Default::default();
    for limb in limbs {
        triangles.extend(limb.triangles(positions.len() as u32));
        for (position, delta) in limb.vertices() {
            positions.push(position);
            deltas.push(delta);
            influences.extend([limb.influences(position.y)]);
        }
    }
    let stout = positions.iter().zip(&deltas).map(|(position, delta)| position + delta).collect();
    let stout = Geometry::new(stout, triangles.clone())?.with_smooth_normals();
    let slim = Geometry::new(positions, triangles)?.with_smooth_normals();
    let normal_deltas = stout.normals().iter().zip(slim.normals()).map(|(stout, slim)| stout - slim).collect();
    slim.with_joints(influences.0, influences.1)?
        .with_morph_target(MorphTarget::new(deltas).with_normals(normal_deltas))
}
