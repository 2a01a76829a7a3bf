//! Scalar helpers that compile to one or two vector instructions on every target.
//!
//! `f32::max` and `as` casts handle NaN and overflow, which costs a dozen instructions in wasm.

/// Added to a small float, this leaves the nearest integer in the low bits of the sum.
pub const ROUNDER: f32 = 12_582_912.0;

/// The nearest integer to a value within ±2²², ties to even.
#[inline(always)]
pub fn nearest(value: f32) -> i32 {
    ((value + ROUNDER).to_bits() as i32).wrapping_sub(ROUNDER.to_bits() as i32)
}

#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a < b { b } else { a }
}

#[inline(always)]
pub fn smaller(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// Flips a negative float's magnitude, so that its bits sort as an integer, which vectorises. Again undoes it.
#[inline(always)]
pub fn ordered(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}
