//! Sunlit's Vulkan layer: device choice, memory, passes, pipelines and the swapchain. It knows no scene.
//!
//! Internal to Sunlit. Shaders reach buffers by address and images by index, so a caller keeps whatever a pass uses
//! alive until it has recorded that pass. From there `Drop` defers destruction until the GPU has finished.

mod adapter;
mod binding_table;
mod bindless;
mod budget;
mod buffer;
mod command_slot;
mod device;
mod error;
mod features;
mod foreign;
mod format;
mod graphics;
mod image;
mod image_transfer;
mod instance;
mod layout_transition;
mod loader;
mod memory;
mod needs;
mod pipeline;
mod pipeline_cache;
mod ray_pipeline;
mod recorder;
mod retirement;
mod staging_ring;
mod statistics;
mod submission;
mod surface;
mod swapchain;
mod sync;
mod table;
mod timeline_point;
mod uploads;

pub use adapter::{AdapterInfo, list_adapters};
pub use ash::vk::Format;
pub use bindless::SamplerDesc;
pub use budget::MemoryUse;
pub use buffer::{Address, Buffer};
pub use device::{Device, DeviceOptions};
pub use error::{GpuError, Result, VkContext};
pub use features::{RayTracing, requirements};
pub use foreign::ForeignRegion;
pub use graphics::{Canvas, GraphicsDesc, Load};
pub use image::{Image, ImageDesc, ImageUsage};
pub use instance::ValidationLog;
pub use memory::Memory;
pub use needs::DeviceNeeds;
pub use pipeline::{Pipeline, Stage};
pub use ray_pipeline::{HitGroup, RayPipelineDesc};
pub use recorder::Recorder;
pub use statistics::StageStatistics;
pub use submission::{PassTime, Submission};
pub use swapchain::Swapchain;
pub use table::Table;
pub use timeline_point::TimelinePoint;
pub use uploads::{Upload, Uploads};
