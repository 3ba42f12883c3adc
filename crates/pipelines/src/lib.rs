//! Pipelines, made from a set of shaders when they are first needed, and the encoder that techniques record with.
//!
//! Internal to Sunlit. It knows no pass: a technique names its own shaders as [`Program`]s.

mod built;
mod cache;
mod encoder;
mod film;
mod pacing;
mod program;
mod shared;

pub use built::Built;
pub use cache::Pipelines;
pub use encoder::{Dispatch, Encoder};
pub use film::{Film, jitter};
pub use pacing::{Pacer, SampleCost};
pub use program::{Graphics, Program, Variant};
pub use shared::SharedPipelines;
