use std::collections::HashMap;

use sunlit_scene::{Bounds, Layers, SeenBy};
use sunlit_shaders::layout::{self, Shape};
use sunlit_vulkan_core::{Address, Recorder, Result, Table};

use crate::BlasId;

/// Which of a shape's geometries skip the any-hit test. It overrides the BLAS, so a new material needs no rebuild.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opacity {
    /// All of them.
    All,
    /// Those that were marked opaque when the BLAS was built.
    AsBuilt,
    /// None of them.
    None,
}

/// A finished BLAS, as a group of instances uses it.
#[derive(Clone, Copy, Debug)]
pub struct ShapeDesc {
    /// The BLAS.
    pub blas: BlasId,
    /// In object space.
    pub bounds: Bounds,
    /// Its number of geometries.
    pub part_count: u32,
    /// Which of them are opaque.
    pub opacity: Opacity,
    /// Whether it is the sphere.
    pub is_sphere: bool,
    /// Whether the rasterizer leaves any of it out, so that the `raster` mode must trace camera rays for it.
    pub escapes_raster: bool,
    /// Which gameplay rays see it.
    pub layers: Layers,
    /// Which rendering rays see it: camera, shadow and bounce rays.
    pub seen_by: SeenBy,
}

/// The shape table. Instances refer to its rows, so a BLAS that moves in memory or deforms changes only one row.
pub(crate) struct Shapes {
    table: Table<Shape>,
    structures: HashMap<u32, BlasId>,
}

impl Default for Shapes {
    fn default() -> Self {
        Self { table: Table::new("shapes"), structures: HashMap::new() }
    }
}

impl Shapes {
    pub fn add(&mut self, desc: &ShapeDesc, structure: Address, is_posed: bool) -> u32 {
        let is_on_a_layer = desc.layers != Layers::NONE;
        let and_queries = |mask: u32| mask | if is_on_a_layer { mask << layout::MASK_QUERY_SHIFT } else { 0 };
        let flags = [
            (and_queries(layout::MASK_CAMERA), desc.seen_by.camera),
            (and_queries(layout::MASK_SHADOW), desc.seen_by.shadows),
            (and_queries(layout::MASK_BOUNCE), desc.seen_by.bounces),
            (layout::MASK_NOT_RASTERIZED, desc.escapes_raster && desc.seen_by.camera),
            (layout::MASK_GAME, is_on_a_layer),
            (layout::SHAPE_SPHERE, desc.is_sphere),
            (layout::SHAPE_ALL_OPAQUE, desc.opacity == Opacity::All),
            (layout::SHAPE_NONE_OPAQUE, desc.opacity == Opacity::None),
            (layout::SHAPE_POSED, is_posed),
        ];
        let flags = flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag).sum();
        let row = Shape { part_count: desc.part_count, flags, structure, layers: desc.layers.0, ..Shape::default() };
        let shape = self.table.insert(&[row]).start;
        self.set_bounds(shape, desc.bounds);
        self.structures.insert(shape, desc.blas);
        shape
    }

    pub fn remove(&mut self, shape: u32) {
        self.table.remove(shape..shape + 1);
        self.structures.remove(&shape);
    }

    pub fn note_gap(&mut self, shape: u32) {
        let row = self.table.rows()[shape as usize];
        self.table.set(shape, Shape { flags: row.flags | layout::SHAPE_HAS_GAPS, ..row });
    }

    pub fn blas(&self, shape: u32) -> BlasId {
        self.structures[&shape]
    }

    pub fn bounds(&self, shape: u32) -> Bounds {
        let Shape { center, reach, .. } = self.table.rows()[shape as usize];
        Bounds { min: center - reach, max: center + reach }
    }

    pub fn set_bounds(&mut self, shape: u32, bounds: Bounds) {
        let center = bounds.center();
        let reach = (bounds.max - center).max(center - bounds.min);
        self.table.set(shape, Shape { center, reach, ..self.table.rows()[shape as usize] });
    }

    /// Updates the addresses of BLASes that compaction has moved.
    pub fn relocate(&mut self, addresses: &HashMap<BlasId, Address>) {
        for (&shape, blas) in &self.structures {
            let row = self.table.rows()[shape as usize];
            if let Some(&structure) = addresses.get(blas).filter(|&&structure| structure != row.structure) {
                self.table.set(shape, Shape { structure, ..row });
            }
        }
    }

    pub fn flush(&mut self, recorder: &mut Recorder) -> Result<Address> {
        self.table.flush(recorder)
    }
}
