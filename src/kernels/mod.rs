//! The only SIMD code. Every kernel gives the same bits on every target.
