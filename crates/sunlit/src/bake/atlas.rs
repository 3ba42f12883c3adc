//! Packs charts into a square, on shelves, at the highest density that fits.

use glam::{UVec2, Vec2};

use super::unwrap::Chart;
use crate::Error;

/// The texels across a chart that is squeezed into the middle of one.
const SQUEEZED_SPAN: f32 = 1.0 / 128.0;
/// From this many texels on, a chart has one more on each side, for viewers that read a little past its edge.
const MIN_PADDED_SPAN: f32 = 4.0;
const SEARCH_STEPS: u32 = 24;

/// A chart's place, in texels.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    /// Of the texels that belong to it alone.
    pub corner: UVec2,
    pub size: UVec2,
    /// Where its unit square goes.
    pub offset: Vec2,
    pub scale: Vec2,
}

impl Placement {
    /// A chart's edges run through the centres of texels, so that filtering never reads a neighbour's.
    fn new(extent: Vec2, density: f32) -> Self {
        let span = (extent * density).map(|texels| if texels > 0.5 { texels.ceil() } else { 0.0 });
        let padding = span.map(|texels| f32::from(texels >= MIN_PADDED_SPAN));
        let scale = span.max(Vec2::splat(SQUEEZED_SPAN));
        let size = (span + 1.0 + 2.0 * padding).as_uvec2();
        Self { corner: UVec2::ZERO, size, offset: padding + 0.5 + 0.5 * (span - scale), scale }
    }

    /// In metres.
    pub fn texel_width(&self, chart: &Chart) -> f32 {
        (chart.extent / self.scale.max(Vec2::ONE)).max_element()
    }

    pub fn in_texels(&self, uvs: [Vec2; 3]) -> [Vec2; 3] {
        uvs.map(|uv| self.offset + self.scale * uv)
    }
}

pub(super) struct Atlas {
    pub charts: Vec<(Chart, Placement)>,
    pub size: u32,
}

impl Atlas {
    pub fn pack(mut charts: Vec<Chart>, size: u32) -> Result<Self, Error> {
        charts.sort_by(|first, second| second.extent.y.total_cmp(&first.extent.y));
        let placements = match &charts[..] {
            [] => return Err(Error::Bake("no triangle has any area".into())),
            [only] if only.is_given => {
                vec![Placement {
                    corner: UVec2::ZERO,
                    size: UVec2::splat(size),
                    offset: Vec2::ZERO,
                    scale: Vec2::splat(size as f32),
                }]
            }
            _ => densest(&charts, size).ok_or_else(|| {
                Error::Bake(format!(
                    "{} charts do not fit into {size}x{size} texels; it needs a larger size",
                    charts.len()
                ))
            })?,
        };
        Ok(Self { charts: charts.into_iter().zip(placements).collect(), size })
    }
}

fn densest(charts: &[Chart], size: u32) -> Option<Vec<Placement>> {
    let mut best = shelve(charts, 0.0, size)?;
    let longest = charts.iter().map(|chart| chart.extent.max_element()).fold(0.0, f32::max);
    let (mut low, mut high) = (0.0, size as f32 / longest);
    for _ in 0..SEARCH_STEPS {
        let density = 0.5 * (low + high);
        match shelve(charts, density, size) {
            Some(placements) => (low, best) = (density, placements),
            None => high = density,
        }
    }
    Some(best)
}

/// The charts come tallest first. Lower ones are stacked in columns within a shelf.
fn shelve(charts: &[Chart], density: f32, size: u32) -> Option<Vec<Placement>> {
    let (mut shelf_top, mut shelf_end) = (0, 0);
    let (mut next, mut column_end) = (UVec2::ZERO, size);
    let place = |chart: &Chart| {
        let placement = Placement::new(chart.extent, density);
        let fits = |corner: UVec2, shelf_end: u32| {
            (corner.as_u64vec2() + placement.size.as_u64vec2()).cmple(UVec2::new(size, shelf_end).as_u64vec2()).all()
        };
        if !fits(next, shelf_end) {
            next = UVec2::new(column_end, shelf_top);
        }
        if !fits(next, shelf_end) {
            (shelf_top, shelf_end) = (shelf_end, size.min(shelf_end.saturating_add(placement.size.y)));
            (next, column_end) = (UVec2::new(0, shelf_top), 0);
        }
        let corner = Some(next).filter(|&corner| fits(corner, shelf_end))?;
        column_end = column_end.max(corner.x + placement.size.x);
        next.y += placement.size.y;
        Some(Placement { corner, offset: placement.offset + corner.as_vec2(), ..placement })
    };
    charts.iter().map(place).collect()
}
