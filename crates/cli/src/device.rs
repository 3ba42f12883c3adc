use anyhow::{Result, ensure};
use sunlit::{Gpu, GpuOptions, ValidationLog};

use crate::args::Arguments;

/// How the command opens its device.
pub struct DeviceChoice {
    pub options: GpuOptions,
}

impl DeviceChoice {
    pub fn new(arguments: &Arguments) -> Self {
        let mut options = GpuOptions::default();
        options.device.clone_from(&arguments.device);
        options.validation = arguments.validate.then(ValidationLog::default);
        Self { options }
    }

    pub fn open(&self) -> Result<Gpu> {
        Ok(Gpu::new(&self.options)?)
    }

    pub fn check_validation(&self) -> Result<()> {
        let count = self.options.validation.as_ref().map_or(0, |log| log.messages().len());
        ensure!(count == 0, "the validation layer gave {count} messages");
        Ok(())
    }
}
