//! The mean brightness of any rectangle of an emission texture, from a summed-area table (Crow 1984).

use glam::{Affine2, Vec2};
use sunlit_scene::{Filter, Texture, TextureBinding, Wrap, srgb};

/// Larger textures are averaged down to this.
const MAX_SIDE: usize = 256;

/// A texture's brightness.
pub struct EmissionMap {
    size: [usize; 2],
    /// The size of one of the texture's own texels, in UV.
    texel: Vec2,
    /// For each corner of the grid, the sum of all that is above it and to its left.
    sums: Vec<f64>,
    /// 1 for an even texture, and 100 if a hundredth of it gives all the light.
    concentration: f64,
}

impl EmissionMap {
    /// Reads every texel.
    pub fn new(texture: &Texture) -> Self {
        let [full_width, full_height] = texture.size().map(|side| side as usize);
        let (width, height) = (full_width.min(MAX_SIDE), full_height.min(MAX_SIDE));
        let decode = srgb::decode_table();
        let weight = (width * height) as f64 / (3 * full_width * full_height) as f64;
        let mut sums = vec![0.0; (width + 1) * (height + 1)];
        for (y, row) in texture.rgba8().as_chunks::<4>().0.chunks(full_width).enumerate() {
            let cells = &mut sums[(y * height / full_height + 1) * (width + 1) + 1..][..width];
            for (x, cell) in cells.iter_mut().enumerate() {
                let texels = &row[x * full_width / width..(x + 1) * full_width / width];
                let channels = texels.iter().flat_map(|texel| &texel[..3]);
                *cell += weight * f64::from(channels.map(|&byte| decode[usize::from(byte)]).sum::<f32>());
            }
        }
        let total: f64 = sums.iter().sum();
        let squares: f64 = sums.iter().map(|mean| mean * mean).sum();
        let concentration = squares * (width * height) as f64 / (total * total).max(f64::MIN_POSITIVE);
        for y in 1..=height {
            for at in y * (width + 1) + 1..(y + 1) * (width + 1) {
                sums[at] += sums[at - 1] + sums[at - width - 1] - sums[at - width - 2];
            }
        }
        Self {
            size: [width, height],
            texel: 1.0 / Vec2::new(full_width as f32, full_height as f32),
            sums,
            concentration,
        }
    }

    /// The sum up to a point within the grid.
    fn sum_to(&self, x: f64, y: f64) -> f64 {
        let (column, row) = ((x as usize).min(self.size[0] - 1), (y as usize).min(self.size[1] - 1));
        let along_row = |row: usize| {
            let at = row * (self.size[0] + 1) + column;
            self.sums[at] + (x - column as f64) * (self.sums[at + 1] - self.sums[at])
        };
        along_row(row) + (y - row as f64) * (along_row(row + 1) - along_row(row))
    }
}

/// An emission map as a material lays it on a mesh.
pub struct MappedEmission<'a> {
    /// Of the binding's texture.
    pub map: &'a EmissionMap,
    /// The UV set, the transform and the sampler.
    pub binding: &'a TextureBinding,
}

impl MappedEmission<'_> {
    pub(crate) fn transform(&self) -> Affine2 {
        if self.binding.uv_transform.is_finite() { self.binding.uv_transform } else { Affine2::IDENTITY }
    }

    /// Into how many steps a span of transformed UV is worth cutting: two for each cell, unless the light is broad.
    pub(crate) fn useful_steps(&self, span: Vec2) -> f32 {
        let cells = (span.abs() * Vec2::new(self.map.size[0] as f32, self.map.size[1] as f32)).max_element();
        (2.0 * cells).min(4.0 * self.map.concentration.sqrt() as f32 * span.abs().max_element().max(1.0))
    }

    /// The mean over a rectangle of transformed UV. It is above 0 if the texture's filter reads any light there.
    pub(crate) fn mean(&self, min: Vec2, max: Vec2) -> f64 {
        let sampler = self.binding.sampler;
        let margin = self.map.texel * if sampler.magnify == Filter::Linear { 0.5 } else { 0.01 };
        let [(across, width), (down, height)] = [0, 1].map(|axis| {
            let side = self.map.size[axis] as f64;
            let from = (f64::from(min[axis]) - f64::from(margin[axis])) * side;
            let to = (f64::from(max[axis]) + f64::from(margin[axis])) * side;
            (wrapped_span(from, to, side, sampler.wrap[axis]), to - from)
        });
        let mut sum = 0.0;
        for (y, y_weight) in down.into_iter().filter(|(_, weight)| *weight != 0.0) {
            for (x, x_weight) in across.into_iter().filter(|(_, weight)| *weight != 0.0) {
                sum += x_weight * y_weight * self.map.sum_to(x, y);
            }
        }
        // Rounding leaves a trace of the sums around a black rectangle.
        Some(sum / (width * height)).filter(|&mean| mean > 1e-6).unwrap_or(0.0)
    }
}

/// The integral from `from` to `to` along a wrapped axis, as weights of the sums up to points within it.
fn wrapped_span(from: f64, to: f64, side: f64, wrap: Wrap) -> [(f64, f64); 5] {
    let mut terms = [(0.0, 0.0), (0.0, 0.0), (side, 0.0), (1.0, 0.0), (side - 1.0, 0.0)];
    for (term, (end, sign)) in [(from, -1.0), (to, 1.0)].into_iter().enumerate() {
        let periods = (end / side).floor();
        let within = end - periods * side;
        match wrap {
            Wrap::Mirror if periods.rem_euclid(2.0) == 1.0 => {
                terms[term] = (side - within, -sign);
                terms[2].1 += sign * (periods + 1.0);
            }
            Wrap::Repeat | Wrap::Mirror => {
                terms[term] = (within, sign);
                terms[2].1 += sign * periods;
            }
            // Beyond its ends, the first and the last cell go on.
            _ => {
                terms[term] = (end.clamp(0.0, side), sign);
                terms[3].1 += sign * end.min(0.0);
                terms[2].1 += sign * (end - side).max(0.0);
                terms[4].1 -= sign * (end - side).max(0.0);
            }
        }
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn means_follow_each_way_of_wrapping() {
        let texture = Texture::from_fn(4, 1, |x, _| if x == 3 { [255; 4] } else { [0; 4] }).unwrap();
        let map = EmissionMap::new(&texture);
        let mut binding = TextureBinding::from(texture);
        binding.sampler.magnify = Filter::Nearest;
        let spans = [(0.0, 1.0), (0.8, 0.9), (1.05, 1.2), (1.8, 1.9), (-0.2, -0.1), (-3.0, 5.0)];
        for (wrap, wanted) in [
            (Wrap::Repeat, [0.25, 1.0, 0.0, 1.0, 1.0, 0.25]),
            (Wrap::Mirror, [0.25, 1.0, 1.0, 0.0, 0.0, 0.25]),
            (Wrap::Clamp, [0.25, 1.0, 1.0, 1.0, 0.0, 4.25 / 8.0]),
        ] {
            binding.sampler.wrap = [wrap; 2];
            let mapped = MappedEmission { map: &map, binding: &binding };
            let means = spans.map(|(from, to)| mapped.mean(Vec2::new(from, 7.3), Vec2::new(to, 7.3)));
            assert!(means.iter().zip(wanted).all(|(mean, wanted)| (mean - wanted).abs() < 0.01), "{wrap:?}: {means:?}");
        }
    }
}
