//! Files as people bring them: compressed, packed, rotated, bundled, as JSON, large, and damaged.

mod bad;
mod bundles;
#[path = "../common/mod.rs"]
mod common;
mod json;
mod kit;
mod packed;
mod rotated;
mod threads;
