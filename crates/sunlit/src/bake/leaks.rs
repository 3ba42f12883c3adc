//! Keeps filtering from carrying light under a wall that stands between two texels, or darkness out of a solid.

use std::collections::{HashMap, HashSet};

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec3, Vec4};

use super::parts::{Scene, Side};
use super::texels::{Texel, Texels};
use crate::{Error, Ray, RayHit, Renderer};

/// With their opposites, all the texels that filtering mixes with one.
const STEPS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::ONE, IVec2::new(-1, 1)];
const BATCH_TEXELS: usize = 1 << 18;
/// Texels further apart than this many widths are on different islands of a given UV set.
const MAX_DISTANCE: f32 = 4.0;
/// Over a flat surface, a ray is lifted by this fraction of its length.
const LIFT: f32 = 0.01;
/// Sides that differ by less than this factor count as equally lit.
const MIN_CONTRAST: f32 = 1.5;

pub(super) struct Walls {
    /// Neighbours that cannot see each other, both ways round.
    cuts: Vec<[usize; 2]>,
    /// Those that look at the inside of a solid, or at the back of a single-sided wall.
    buried: HashSet<usize>,
}

impl Walls {
    pub fn find(renderer: &mut Renderer, world: &mut World, scene: &Scene, texels: &Texels) -> Result<Self, Error> {
        let open_side = |side: &Side| {
            let part = &scene.parts[side.part];
            side.is_lit.then_some((part.entity, part.geometry, side.is_back))
        };
        let open_sides: HashSet<(Entity, u32, bool)> = scene.sides.iter().filter_map(open_side).collect();
        let is_closed = |hit: RayHit| !open_sides.contains(&(hit.entity, hit.geometry, !hit.is_front));
        let ray = |&[from, to]: &[usize; 2]| ray_between(&texels.list[from], &texels.list[to]);
        let mut walls = Self { cuts: Vec::new(), buried: HashSet::new() };
        for (start, batch) in (0..).step_by(BATCH_TEXELS).zip(texels.list.chunks(BATCH_TEXELS)) {
            let mut pairs: Vec<[usize; 2]> = Vec::new();
            for (from, texel) in (start..).zip(batch) {
                let is_near =
                    |to: &usize| texels.list[*to].position.distance(texel.position) < MAX_DISTANCE * texel.point.width;
                pairs.extend(
                    STEPS.iter().filter_map(|&step| texels.neighbour(texel, step)).filter(is_near).map(|to| [from, to]),
                );
            }
            let are_clear = renderer.lines_of_sight(world, &pairs.iter().map(ray).collect::<Vec<Ray>>())?.wait()?;
            let blocked = pairs.into_iter().zip(are_clear).filter(|(_, is_clear)| !is_clear);
            let cuts: Vec<[usize; 2]> = blocked.flat_map(|([from, to], _)| [[from, to], [to, from]]).collect();
            let hits = renderer.cast_rays(world, &cuts.iter().map(ray).collect::<Vec<Ray>>())?.wait()?;
            walls
                .buried
                .extend(cuts.iter().zip(hits).filter(|(_, hit)| hit.is_some_and(is_closed)).map(|([from, _], _)| from));
            walls.cuts.extend(cuts);
        }
        Ok(walls)
    }

    /// The texels next to a wall.
    pub fn beside(&self) -> impl Iterator<Item = usize> {
        self.cuts.iter().map(|&[texel, _]| texel)
    }

    /// Gives each of those the light of the darkest side of its wall, of the sides that are not buried.
    pub fn stop_leaks(&self, texels: &Texels, light: &mut [Vec3]) {
        let cuts: HashSet<[usize; 2]> = self.cuts.iter().copied().collect();
        // The least of several single texels would be the least of their noise.
        let around = |texel: usize| {
            let steps = STEPS.into_iter().flat_map(|step| [step, -step]);
            let near = steps.filter_map(|step| texels.neighbour(&texels.list[texel], step));
            let in_sight = near.filter(|&other| !cuts.contains(&[texel, other]) && !self.buried.contains(&other));
            let sum: Vec4 = in_sight.chain([texel]).map(|other| light[other].extend(1.0)).sum();
            sum.truncate() / sum.w
        };
        let mut taken: HashMap<usize, Vec3> = HashMap::new();
        for &[texel, other] in self.cuts.iter().filter(|[_, other]| !self.buried.contains(other)) {
            let own = taken.get(&texel).copied().or_else(|| (!self.buried.contains(&texel)).then(|| around(texel)));
            let offer = around(other);
            if own.is_none_or(|own| MIN_CONTRAST * offer.element_sum() < own.element_sum()) {
                taken.insert(texel, offer);
            }
        }
        taken.into_iter().for_each(|(texel, offer)| light[texel] = offer);
    }
}

/// Just high enough to clear a ridge between them.
fn ray_between(from: &Texel, to: &Texel) -> Ray {
    let rounding = 4.0 * f32::EPSILON * from.position.abs().max_element();
    let lift = from.position.distance(to.position) * (LIFT + 0.5 * from.normal.distance(to.normal)) + rounding;
    Ray::between(from.position + lift * from.normal, to.position + lift * to.normal)
}
