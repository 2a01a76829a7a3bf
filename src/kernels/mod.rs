//! The only SIMD code. Every kernel gives the same bits on every target.
pub mod activations;
pub mod attention;
pub mod blur;
pub mod byte_matmul;
pub mod correlate;
pub mod dot;
pub mod extrema;
pub mod gradient_grid;
pub mod lab;
pub mod lanes;
pub mod matmul;
pub mod orientations;
pub mod pricing;
pub mod warp;
