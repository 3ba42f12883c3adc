//! The loader, through its public API, on files built in code.

mod codecs;
mod extras;
mod files;
mod fixture;
mod geometry;
mod materials;
mod motion;
mod mutations;
mod nodes;
mod pointers;
mod refusals;
mod repairs;
mod sharing;
mod textures;
