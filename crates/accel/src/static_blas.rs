//! One BLAS over many instances that stand still, so that it costs nothing if their boxes overlap.
//!
//! Its hits are reported as hits on those instances. See `trace/static_blas.glsl`.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use sunlit_scene::{Bounds, Layers, SeenBy};
use sunlit_shaders::layout::STATIC_MIRRORED;
use sunlit_vulkan_core::{Address, Buffer, Recorder, Result};

use crate::{Accel, BlasId, Content, GpuMesh, Opacity, ShapeDesc};

/// An instance that every kind of ray sees.
#[derive(Clone)]
pub struct StaticMember {
    /// Its row in the instance table.
    pub slot: u32,
    /// Its vertices.
    pub mesh: Arc<GpuMesh>,
    /// From object space to the world.
    pub transform: Affine3A,
    /// Its box in the world.
    pub bounds: Bounds,
    /// For each geometry, whether its hits skip the any-hit test.
    pub opaque: Arc<[bool]>,
    /// As in [`ShapeDesc`].
    pub escapes_raster: bool,
}

impl StaticMember {
    /// Whether a BLAS that holds one of the two can stand for the other.
    pub fn matches(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.mesh, &other.mesh)
            && self.transform == other.transform
            && self.opaque == other.opaque
            && self.escapes_raster == other.escapes_raster
    }
}

/// How the TLAS holds the static BLAS.
#[derive(Clone, Copy, Debug)]
pub struct StaticEntry {
    pub(crate) blas: BlasId,
    pub(crate) departures: u32,
    pub(crate) shape: u32,
    pub(crate) origin: Vec3,
}

/// Free it with [`remove`](Self::remove).
pub struct StaticBlas {
    desc: ShapeDesc,
    origin: Vec3,
    /// The slot and the geometry behind each of the BLAS's geometries.
    geometries: Buffer,
    shape: Option<u32>,
    departures: u32,
}

impl StaticBlas {
    /// Where a BLAS around `bounds` has its origin. No vertex gets a larger coordinate than it has in the world.
    pub fn origin_for(bounds: Bounds) -> Vec3 {
        Vec3::select(bounds.center().abs().cmpgt(bounds.max - bounds.min), bounds.center(), Vec3::ZERO)
    }

    /// Starts building it.
    pub fn new(recorder: &mut Recorder, accel: &mut Accel, members: &[StaticMember]) -> Result<Self> {
        let mut geometries: Vec<[u32; 2]> = Vec::new();
        for member in members {
            let mirrored = if member.transform.matrix3.determinant() < 0.0 { STATIC_MIRRORED } else { 0 };
            geometries.extend((0..member.opaque.len() as u32).map(|geometry| [member.slot, geometry | mirrored]));
        }
        let geometries_buffer = recorder.upload("static geometries", &geometries)?;
        let bounds = members.iter().map(|member| member.bounds).fold(Bounds::EMPTY, Bounds::union);
        let origin = Self::origin_for(bounds);
        let margin = 1e-6 * bounds.min.abs().max(bounds.max.abs());
        let is_opaque = members.iter().all(|member| !member.opaque.contains(&false));
        let desc = ShapeDesc {
            blas: accel.add(Content::Static { members: members.into(), origin }),
            bounds: Bounds { min: bounds.min - origin - margin, max: bounds.max - origin + margin },
            part_count: geometries.len() as u32,
            opacity: if is_opaque { Opacity::All } else { Opacity::AsBuilt },
            is_sphere: false,
            escapes_raster: members.iter().any(|member| member.escapes_raster),
            layers: Layers::ALL,
            seen_by: SeenBy::ALL,
        };
        Ok(Self { desc, origin, geometries: geometries_buffer, shape: None, departures: 0 })
    }

    /// For [`Accel::is_ready`].
    pub fn id(&self) -> BlasId {
        self.desc.blas
    }

    /// Gives it its [`entry`](Self::entry), once it is ready.
    pub fn show(&mut self, accel: &mut Accel) {
        self.shape = Some(accel.add_shape(&self.desc));
        accel.policy.demand_rebuild();
    }

    /// Makes rays pass the members whose row has lost `INSTANCE_STATIC`.
    pub fn note_gap(&mut self, accel: &mut Accel) {
        self.departures += 1;
        if let Some(shape) = self.shape {
            accel.shapes.note_gap(shape);
            accel.policy.demand_rebuild();
        }
    }

    /// `None` until it is shown.
    pub fn entry(&self) -> Option<StaticEntry> {
        Some(StaticEntry { blas: self.id(), departures: self.departures, shape: self.shape?, origin: self.origin })
    }

    /// For the frame constants.
    pub fn geometries(&self) -> Address {
        self.geometries.address()
    }

    /// Frees it, finished or not.
    pub fn remove(self, accel: &mut Accel) {
        if let Some(shape) = self.shape {
            accel.remove_shape(shape);
        }
        accel.remove(self.desc.blas);
    }
}
