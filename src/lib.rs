//! Compare, classify and locate in images, offline.
//!
//! Every tool takes a [`Picture`] and an options struct with defaults, and fails with an [`Error`]. The library opens
//! no files, starts no threads unless [`nn::set_threads`] lets it, and gives the same results natively and in WebAssembly.
//!
//! | To | Start at |
//! |---|---|
//! | Say how two images differ in colour and texture | [`flow::compare`] |
//! | Solve an optimal-transport problem exactly | [`transport::solve`] |
//! | Find objects like a boxed example | [`locate::Finder`] |
//! | Learn classes of images | [`classify`] |
//! | Keep a labelling job, with undo | [`review::Review`] |
//! | Read and write labels, projects and models | [`formats`] |
//!
//! Turn off the default feature, `cli`, to leave out the command's dependencies.

mod error;
mod explanation;
mod geometry;
mod method;
mod order;
#[doc(hidden)]
pub mod plane;

mod kernels;

pub mod assignment;
mod learn;
pub mod transport;

pub mod raster;

pub mod drawing;
pub mod nn;
// Public only for the command and the benchmarks.
#[doc(hidden)]
pub mod features;

pub mod flow;
pub mod outline;
pub mod superfeatures;

pub mod dataset;

pub mod classify;
pub mod evaluation;
pub mod locate;

pub mod review;

pub mod formats;

#[cfg(target_arch = "wasm32")]
mod wasm;

pub use error::{Error, Result, Skipped};
pub use geometry::{Point, Rect};
pub use method::Method;
pub use nn::dinov2::Network;
pub use raster::Picture;
