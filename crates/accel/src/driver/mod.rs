//! The driver's acceleration structures, for the `pipeline` and `query` tracers.

mod bottom;
mod structure;
mod top;

use sunlit_vulkan_core::{Address, Device, Recorder, Result};

use crate::{Backend, BlasId, Instances, Shape, TlasUpdate};

pub(crate) struct Driver {
    bottom: bottom::BottomLevel,
    top: top::TopLevel,
}

impl Driver {
    pub fn new(device: &Device) -> Self {
        Self { bottom: bottom::BottomLevel::default(), top: top::TopLevel::new(device) }
    }
}

impl Backend for Driver {
    fn add(&mut self, id: BlasId, shape: Shape) {
        self.bottom.add(id, shape);
    }

    fn remove(&mut self, id: BlasId) {
        self.bottom.remove(id);
    }

    /// The GPU builds in the same frame, so there is never anything to wait for.
    fn build_bottom(&mut self, recorder: &mut Recorder, _wait: bool) -> Result<Vec<(BlasId, Address)>> {
        Ok([self.bottom.compact(recorder)?, self.bottom.build(recorder)?].concat())
    }

    fn build_top(&mut self, recorder: &mut Recorder, instances: &Instances<'_>, update: TlasUpdate) -> Result<Address> {
        self.top.build(recorder, instances, update)
    }
}
