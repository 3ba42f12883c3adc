use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::Mutex;

use ash::vk;

use crate::adapter::Adapter;
use crate::sync::lock;
use crate::{Result, VkContext};

/// A cache that has outgrown this is started afresh: edited shaders leave entries that are never used again.
const MAX_BYTES: usize = 128 << 20;

/// The driver's pipeline cache. Its file starts with a checksum, since drivers may crash on damaged data.
#[derive(Default)]
pub(crate) struct PipelineCache {
    pub raw: vk::PipelineCache,
    file: Option<PathBuf>,
    /// The size of the data in the file.
    saved_bytes: Mutex<usize>,
}

impl PipelineCache {
    pub fn load(device: &ash::Device, adapter: &Adapter, folder: Option<&Path>) -> Result<Self> {
        let driver = u128::from_be_bytes(adapter.properties.pipeline_cache_uuid);
        let file =
            folder.map(|folder| folder.join(format!("pipelines-{:x}-{driver:032x}", adapter.properties.device_id)));
        let stored = file.as_ref().and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
        let data = intact_data(&stored);
        // SAFETY: the data is empty, or exactly what this driver returned earlier.
        let raw =
            unsafe { device.create_pipeline_cache(&vk::PipelineCacheCreateInfo::default().initial_data(data), None) }
                .or_fail_to("create the pipeline cache")?;
        Ok(Self { raw, file, saved_bytes: Mutex::new(data.len()) })
    }

    pub fn save(&self, device: &ash::Device) {
        let Some(file) = &self.file else { return };
        let mut saved_bytes = lock(&self.saved_bytes);
        let mut bytes = 0;
        // SAFETY: a cache with a file was created on this device, and the driver synchronizes access to it.
        let data = unsafe {
            let _ = (device.fp_v1_0().get_pipeline_cache_data)(device.handle(), self.raw, &mut bytes, null_mut());
            if bytes <= *saved_bytes {
                return;
            }
            device.get_pipeline_cache_data(self.raw).unwrap_or_default()
        };
        *saved_bytes = bytes;
        if let Err(error) = save(file, &data) {
            tracing::warn!("cannot save the pipeline cache {}: {error}", file.display());
        }
    }
}

fn checksum(data: &[u8]) -> [u8; 8] {
    let mut hasher = DefaultHasher::new();
    hasher.write(data);
    hasher.finish().to_le_bytes()
}

fn intact_data(stored: &[u8]) -> &[u8] {
    match stored.split_first_chunk() {
        Some((sum, data)) if *sum == checksum(data) && data.len() <= MAX_BYTES => data,
        _ => &[],
    }
}

fn save(file: &Path, data: &[u8]) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    std::fs::create_dir_all(folder)?;
    let mut partial = tempfile::NamedTempFile::new_in(folder)?;
    partial.write_all(&checksum(data))?;
    partial.write_all(data)?;
    partial.persist(file)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_data_comes_back_and_damaged_data_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("new/cache");
        save(&file, b"pipelines").unwrap();
        let mut stored = std::fs::read(file).unwrap();
        assert_eq!(intact_data(&stored), b"pipelines");
        assert!(intact_data(&stored[..12]).is_empty());
        stored[10] ^= 1;
        assert!(intact_data(&stored).is_empty());
    }
}
