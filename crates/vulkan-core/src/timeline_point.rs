use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Device;

/// Tells when the GPU has finished every recording that had begun before it was made.
pub struct TimelinePoint(Arc<AtomicBool>);

impl TimelinePoint {
    /// One for the recordings so far.
    pub fn new(device: &Device) -> Self {
        let is_reached = Arc::new(AtomicBool::new(false));
        let signal = is_reached.clone();
        device.0.retire(move |_| signal.store(true, Ordering::Release));
        Self(is_reached)
    }

    /// Never waits. The answer is updated whenever a recording begins or a submission is waited for.
    pub fn is_reached(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }
}
