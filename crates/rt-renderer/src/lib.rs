//! The modes that trace every ray: `path`, `reflect` and `realtime`. Each owns its shaders, images and history.
//!
//! Internal to Sunlit.

mod light_cache;
mod path;
mod realtime;
mod reflect;
mod resizable;
mod workgroup;

pub use light_cache::LightCache;
pub use path::PathTracer;
pub use realtime::{DebugView, LightChange, Quality, Realtime, RealtimeFrame, Workload, WorkloadLimits};
pub use reflect::WhittedTracer;
