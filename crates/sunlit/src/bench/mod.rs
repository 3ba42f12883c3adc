//! For the measurements of the `sunlit` command, and not part of the API.

mod compile;
mod walk;

pub use compile::{CompileReport, Compiler, compute_spirv};
pub use walk::{RayWalk, WalkMeans};
