//! The loader, through its public API, on files built in code.

mod codecs;
mod files;
mod fixture;
mod geometry;
mod materials;
mod motion;
mod mutations;
mod nodes;
mod refusals;
mod textures;
