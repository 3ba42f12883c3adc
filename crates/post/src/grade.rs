use std::sync::Arc;

use glam::Vec3;
use sunlit_scene::ColorGrade;
use sunlit_shaders::layout::GradeTable;
use sunlit_vulkan_core::{Address, Buffer, Recorder, Result};

/// A view's colour grade on the GPU.
#[derive(Default)]
pub(crate) struct GpuGrade(Option<(Arc<ColorGrade>, [Buffer; 2])>);

impl GpuGrade {
    /// The address of its tables, which are uploaded if they are new. 0 without a `grade`.
    pub fn tables(&mut self, recorder: &mut Recorder, grade: Option<Arc<ColorGrade>>) -> Result<Address> {
        self.0 = match (self.0.take(), grade) {
            (Some(kept), Some(grade)) if Arc::ptr_eq(&kept.0, &grade) => Some(kept),
            (_, Some(grade)) => Some((grade.clone(), upload(recorder, &grade)?)),
            (_, None) => None,
        };
        Ok(self.0.as_ref().map_or(0, |(_, [tables, _])| tables.address()))
    }
}

fn upload(recorder: &mut Recorder, grade: &ColorGrade) -> Result<[Buffer; 2]> {
    let [curves, cube] = grade.tables();
    let entries = recorder.upload::<Vec3>("colour grade", &[curves.entries.as_slice(), &cube.entries].concat())?;
    let starts = [0, size_of_val(curves.entries.as_slice()) as u64];
    let tables = [0, 1].map(|index| {
        let ([low, high], size) = (grade.tables()[index].domain, grade.tables()[index].size);
        GradeTable { entries: entries.address() + starts[index], low, size, high, padding: 0 }
    });
    Ok([recorder.upload("colour grade", &tables)?, entries])
}
