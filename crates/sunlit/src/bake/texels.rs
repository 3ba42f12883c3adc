//! The point on a surface that each texel of the atlas stands for.

use std::collections::VecDeque;

use glam::{IVec2, UVec2, Vec2, Vec3};
use rayon::prelude::*;
use sunlit_shaders::layout::{BakePoint, NONE};

use super::atlas::{Atlas, Placement};
use super::parts::Scene;
use super::raster;
use super::unwrap::{Chart, Face};

/// Bilinear filtering reads texels this far from a triangle.
const REACH: f32 = 1.42;
/// A point keeps this many texels from its triangle's edges, where a wall may stand.
const INSET: f32 = 0.02;

pub(super) struct Texel {
    /// In the atlas.
    pub index: u32,
    pub chart: u32,
    pub side: u32,
    pub position: Vec3,
    /// Of its face.
    pub normal: Vec3,
    pub point: BakePoint,
}

impl Texel {
    pub fn is_still(&self) -> bool {
        self.point.across == Vec2::ZERO && self.point.down == Vec2::ZERO
    }

    pub fn hold_still(&mut self) {
        (self.point.across, self.point.down) = (Vec2::ZERO, Vec2::ZERO);
    }
}

pub(super) struct Texels {
    /// Those that are traced.
    pub list: Vec<Texel>,
    pub size: u32,
    /// For each texel of the atlas, the nearest in the list that is of its chart; or `NONE`.
    nearest: Vec<u32>,
}

impl Texels {
    pub fn place(scene: &Scene, atlas: &Atlas) -> Self {
        let of_chart = |(index, (chart, placement)): (usize, &(Chart, Placement))| {
            place_chart(scene, index as u32, chart, placement, atlas.size)
        };
        let list: Vec<Texel> = atlas.charts.par_iter().enumerate().flat_map_iter(of_chart).collect();
        let mut texels = Self { list, size: atlas.size, nearest: vec![NONE; atlas.size.pow(2) as usize] };
        texels.dilate(atlas);
        texels
    }

    /// An image of the atlas, from a value for each entry of the list.
    pub fn image<T: Default>(&self, value: impl Fn(usize) -> T) -> Vec<T> {
        self.nearest.iter().map(|&texel| if texel == NONE { T::default() } else { value(texel as usize) }).collect()
    }

    /// The entry that is this `step` away in the same chart.
    pub fn neighbour(&self, texel: &Texel, step: IVec2) -> Option<usize> {
        let place =
            self.place_of(texel.index).checked_add_signed(step).filter(|place| place.max_element() < self.size)?;
        let index = place.y * self.size + place.x;
        let found = self.nearest[index as usize] as usize;
        self.list.get(found).is_some_and(|other| other.index == index && other.chart == texel.chart).then_some(found)
    }

    fn place_of(&self, index: u32) -> UVec2 {
        UVec2::new(index % self.size, index / self.size)
    }

    fn dilate(&mut self, atlas: &Atlas) {
        let mut waiting: VecDeque<u32> = self.list.iter().map(|texel| texel.index).collect();
        for (entry, texel) in (0..).zip(&self.list) {
            self.nearest[texel.index as usize] = entry;
        }
        while let Some(index) = waiting.pop_front() {
            let entry = self.nearest[index as usize];
            let Placement { corner, size, .. } = atlas.charts[self.list[entry as usize].chart as usize].1;
            for step in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
                let place = self.place_of(index).saturating_add_signed(step).clamp(corner, corner + size - 1);
                let other = place.y * self.size + place.x;
                if self.nearest[other as usize] == NONE {
                    self.nearest[other as usize] = entry;
                    waiting.push_back(other);
                }
            }
        }
    }
}

fn place_chart(scene: &Scene, index: u32, chart: &Chart, placement: &Placement, size: u32) -> Vec<Texel> {
    let Placement { corner, size: own, .. } = *placement;
    let mut closest: Vec<(f32, Option<&Face>)> = vec![(REACH, None); own.element_product() as usize];
    for face in &chart.faces {
        let uvs = placement.in_texels(face.uvs);
        raster::for_each_near(uvs, REACH, size, |place| {
            if let Some(local) = place.checked_sub(corner).filter(|local| local.cmplt(own).all()) {
                let (distance, _) = raster::nearest(uvs, place.as_vec2() + 0.5);
                let held = &mut closest[(local.y * own.x + local.x) as usize];
                if distance < held.0 {
                    *held = (distance, Some(face));
                }
            }
        });
    }
    let width = placement.texel_width(chart);
    let texel = |(local, &(_, face)): (u32, &(f32, Option<&Face>))| {
        let Face { side, triangle, uvs } = *face?;
        let (uvs, place) = (placement.in_texels(uvs), corner + UVec2::new(local % own.x, local / own.x));
        let change = |step: Vec2| {
            let change = raster::barycentrics(uvs.map(|uv| uv - uvs[0]), step) - Vec3::X;
            if change.is_finite() { change } else { Vec3::splat(1e6) }
        };
        let (across, down) = (change(Vec2::X), change(Vec2::Y));
        let margins = (INSET * (across.abs() + down.abs())).min(Vec3::splat(0.1));
        let weights = raster::nearest(uvs, place.as_vec2() + 0.5).1.max(margins);
        let weights = weights / weights.element_sum();
        let [first, second, third] = scene.part_of(side).corners(triangle);
        let [across, down] = [across, down].map(|change| Vec2::new(change.y, change.z));
        Some(Texel {
            index: place.y * size + place.x,
            chart: index,
            side,
            position: first + weights.y * (second - first) + weights.z * (third - first),
            normal: scene.face_normal(side, triangle),
            point: BakePoint { across, down, width, ..scene.point(side, triangle, weights) },
        })
    };
    (0..).zip(&closest).filter_map(texel).collect()
}
