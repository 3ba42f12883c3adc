//! What a driver's compiler says of a pipeline, through `VK_KHR_pipeline_executable_properties`.

use std::collections::BTreeMap;

use ash::{khr, vk};

use crate::{Device, Pipeline, Result, VkContext};

/// The counts for one stage of a pipeline, by the driver's own names.
pub type StageStatistics = BTreeMap<String, u64>;

impl Device {
    pub(crate) fn pipeline_flags(&self) -> vk::PipelineCreateFlags {
        if self.0.has_statistics { vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR } else { Default::default() }
    }
}

impl Pipeline {
    /// Empty unless the device was opened with [`statistics`](crate::DeviceOptions::statistics), and has them.
    pub fn statistics(&self) -> Result<Vec<StageStatistics>> {
        let shared = &self.device.0;
        if !shared.has_statistics {
            return Ok(Vec::new());
        }
        let functions = khr::pipeline_executable_properties::Device::new(&shared.instance.raw, &shared.raw);
        let pipeline = vk::PipelineInfoKHR::default().pipeline(self.raw);
        // SAFETY: the extension is enabled.
        let stages = unsafe { functions.get_pipeline_executable_properties(&pipeline) }.or_fail_to("list stages")?;
        let of_stage = |index: u32| {
            let stage = vk::PipelineExecutableInfoKHR::default().pipeline(self.raw).executable_index(index);
            // SAFETY: the pipeline has this stage, and has captured its statistics.
            let all = unsafe { functions.get_pipeline_executable_statistics(&stage) }.or_fail_to("read statistics")?;
            Ok(all.iter().filter_map(count).collect())
        };
        (0..stages.len() as u32).map(of_stage).collect()
    }
}

fn count(statistic: &vk::PipelineExecutableStatisticKHR<'_>) -> Option<(String, u64)> {
    if statistic.format != vk::PipelineExecutableStatisticFormatKHR::UINT64 {
        return None;
    }
    // SAFETY: the format says which field of the union is set.
    let value = unsafe { statistic.value.u64 };
    Some((statistic.name_as_c_str().ok()?.to_string_lossy().into_owned(), value))
}
