//! One module for each demo.

mod callables;
pub(crate) mod crowd;
mod forest;
pub(crate) mod lake;
pub(crate) mod lights;
mod night;
mod reflections;
mod shadows;
mod showcase;
mod spheres;
pub(crate) mod swarm;
#[cfg(test)]
mod tests;
mod textures;

use crate::Demo;

/// Every demo. The first is the default.
pub const DEMOS: &[Demo] = &[
    showcase::DEMO,
    reflections::DEMO,
    callables::DEMO,
    shadows::DEMO,
    textures::DEMO,
    spheres::DEMO,
    swarm::DEMO,
    crowd::DEMO,
    lights::DEMO,
    forest::DEMO,
    night::DEMO,
    lake::DEMO,
];
