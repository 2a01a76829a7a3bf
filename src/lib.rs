//! Compare, classify and locate in images, offline.

mod error;
mod geometry;
mod method;
pub mod plane;

pub mod kernels;

pub mod assignment;
pub mod learn;
pub mod transport;

pub mod raster;

pub mod drawing;
pub mod features;

pub mod flow;

pub mod classify;
pub mod locate;

pub mod formats;

#[cfg(target_arch = "wasm32")]
mod wasm;

pub use error::{Error, Result, Skipped};
pub use geometry::{Point, Rect};
pub use method::Method;
pub use raster::Picture;
