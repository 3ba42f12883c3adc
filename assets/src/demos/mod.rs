//! One module for each demo.

mod callables;
mod reflections;
mod shadows;
mod showcase;
mod spheres;
#[cfg(test)]
mod tests;
mod textures;

use crate::Demo;

/// Every demo. The first is the default.
pub const DEMOS: &[Demo] =
    &[showcase::DEMO, reflections::DEMO, callables::DEMO, shadows::DEMO, textures::DEMO, spheres::DEMO];
