//! The modes that trace every ray: `path`, `reflect` and `realtime`. Each owns its shaders, images and history.
//!
//! Internal to Sunlit.

mod path;
mod radiance_cache;
mod realtime;
mod reflect;
mod workgroup;

pub use path::PathTracer;
pub use radiance_cache::RadianceCache;
pub use realtime::{DebugView, LightChange, Realtime, ScaleLimits};
pub use reflect::WhittedTracer;
