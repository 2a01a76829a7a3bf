//! The only SIMD code. Every kernel gives the same bits on every target.
pub mod correlate;
pub mod lab;
pub mod orientations;
pub mod warp;
