//! The sizes, places and memory of a view's froxel grids.

use glam::UVec2;
use sunlit_shaders::layout::{
    AirJob, Camera, FROXELS_BOUNCE, FROXELS_DIRECT, FROXELS_SUMS, FROXELS_SURROUND, FogSumsJob, FroxelGrid,
};
use sunlit_vulkan_core::{Buffer, Device, Memory, Result};

use super::reach::{FogExtent, Reach};

const CELL_BYTES: usize = 16;
/// The columns along the view's longer side. A small view has one for every two pixels.
const MAX_COLUMNS: u32 = 160;
const PIXELS_A_COLUMN: u32 = 8;
const MIN_COLUMNS: u32 = 24;
/// The columns along each side of the grid that mirrors read. Its cells take whole paths, so they cost the most.
const MAX_AROUND: u32 = 48;
/// Near the camera, slices are even over at most this many metres.
const MAX_EVEN_METRES: f32 = 2.0;

/// A grid whose cells go from one buffer to the other in each round.
struct History {
    buffers: [Buffer; 2],
    grid: FroxelGrid,
    /// The samples that a cell keeps while things change.
    moving_samples: f32,
    stride: u32,
    /// That of its last round, unless it has sat rounds out since.
    camera: Option<Camera>,
}

impl History {
    fn new(device: &Device, kind: u32, size: [u32; 3], moving_samples: f32, stride: u32) -> Result<Self> {
        let buffers = [cells(device, size)?, cells(device, size)?];
        let grid = FroxelGrid { cells: buffers[0].address(), size, kind, ..Default::default() };
        Ok(Self { buffers, grid, moving_samples, stride, camera: None })
    }

    fn next_round(&mut self, camera: Camera, Reach { near, far, top, lead }: Reach) -> AirJob {
        self.buffers.swap(0, 1);
        let offset = (lead + near).max(((far - near) / 16.0).min(MAX_EVEN_METRES)).min(10.0 * (far - near));
        let growth = (1.0 + (far - near) / offset).ln();
        let grid = FroxelGrid { cells: self.buffers[0].address(), near, offset, growth, top, ..self.grid };
        let previous = std::mem::replace(&mut self.grid, grid);
        let previous_camera = self.camera.replace(camera);
        AirJob {
            grid,
            previous: if previous_camera.is_some() { previous } else { FroxelGrid { size: [0; 3], ..previous } },
            previous_camera: previous_camera.unwrap_or(camera),
            max_count: self.moving_samples,
            stride: self.stride,
            ..Default::default()
        }
    }
}

fn cells(device: &Device, size: [u32; 3]) -> Result<Buffer> {
    Buffer::new(device, "froxels", size.iter().product::<u32>() as usize * CELL_BYTES, Memory::Gpu)
}

pub(super) struct Froxels {
    direct: History,
    bounce: History,
    surround: History,
    columns: Buffer,
    sums: Buffer,
}

impl Froxels {
    /// For a view of this size.
    pub fn new(device: &Device, size: [u32; 2]) -> Result<Self> {
        let longer = size[0].max(size[1]);
        let most = (longer / PIXELS_A_COLUMN).max(longer.div_ceil(2).min(MIN_COLUMNS)).min(MAX_COLUMNS);
        let [columns, rows] = (UVec2::from(size) * most / longer).max(UVec2::ONE).into();
        let slices = most.clamp(32, 64);
        let around = (2 * most / 5).clamp(8, MAX_AROUND);
        let bounce_size = [columns.div_ceil(4).max(2), rows.div_ceil(4).max(2), slices / 2];
        Ok(Self {
            direct: History::new(device, FROXELS_DIRECT, [columns, rows, slices], 5.0, 1)?,
            bounce: History::new(device, FROXELS_BOUNCE, bounce_size, 24.0, 1)?,
            surround: History::new(
                device,
                FROXELS_SURROUND,
                [around, around, (slices / 2).min(MAX_AROUND / 2)],
                8.0,
                4,
            )?,
            columns: cells(device, [columns, rows, 1])?,
            sums: cells(device, [columns, rows, slices])?,
        })
    }

    /// Fits the grids to the `fog` as `camera` sees it, and returns their jobs.
    pub fn next_round(&mut self, camera: Camera, fog: &[FogExtent], has_mirrors: bool) -> Vec<AirJob> {
        let in_view = Reach::in_view(&camera, fog);
        let mut jobs = vec![self.direct.next_round(camera, in_view), self.bounce.next_round(camera, in_view)];
        if has_mirrors {
            jobs.push(self.surround.next_round(camera, Reach::around(&camera, fog)));
        } else {
            self.surround.camera = None;
        }
        let (columns, [across, down, _]) = (self.columns.address(), self.direct.grid.size);
        jobs.into_iter().map(|job| AirJob { columns, column_count: [across, down], ..job }).collect()
    }

    /// The bounce light, and what mirrors read.
    pub fn path_grids(&self) -> (FroxelGrid, FroxelGrid) {
        (self.bounce.grid, if self.surround.camera.is_some() { self.surround.grid } else { self.bounce.grid })
    }

    /// The sums, and the job that makes them with this `bounce` light.
    pub fn sums(&self, bounce: FroxelGrid) -> (FroxelGrid, FogSumsJob) {
        let direct = self.direct.grid;
        (FroxelGrid { cells: self.sums.address(), kind: FROXELS_SUMS, ..direct }, FogSumsJob { direct, bounce })
    }
}
