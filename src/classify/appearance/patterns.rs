//! Local binary patterns (Ojala, Pietikäinen and Mäenpää, 2002).
//!
//! A pixel's pattern says which of its eight neighbours are lighter. It is uniform if those form one arc.
//! The 58 uniform patterns are told apart, and all the rest share one bin.

use super::neighbours;
use crate::plane::Plane;

/// A neighbour must be lighter by this much, so that rounding noise on a flat surface makes no pattern.
const TOLERANCE: f32 = 0.2;
/// Steps of the mean absolute difference from the neighbours.
const CONTRASTS: [f32; 4] = [0.5, 1.5, 4.0, 10.0];
const GRADES: usize = CONTRASTS.len() + 1;

/// Two histograms: of the patterns, and of their arcs' lengths by their contrast, which turning leaves the same.
pub fn histograms(plane: &Plane) -> [Vec<f32>; 2] {
    let (mut counts, mut codes) = ([[0_u32; 256]; GRADES], vec![0_u32; plane.width - 2]);
    for y in 1..plane.height - 1 {
        let [around @ .., centre] = neighbours(plane, y);
        for (x, code) in codes.iter_mut().enumerate() {
            let (mut pattern, mut spread) = (0, 0.0);
            for (bit, row) in around.iter().enumerate() {
                pattern |= u32::from(row[x] - centre[x] > TOLERANCE) << bit;
                spread += (row[x] - centre[x]).abs();
            }
            *code = CONTRASTS.iter().fold(pattern, |code, step| code + 256 * u32::from(spread > 8.0 * step));
        }
        codes.iter().for_each(|&code| counts.as_flattened_mut()[code as usize] += 1);
    }
    let (mut by_direction, mut by_contrast) = (vec![0.0], vec![0.0; 10 * GRADES]);
    for pattern in 0..=u8::MAX {
        let counts = counts.each_ref().map(|counts| counts[usize::from(pattern)] as f32);
        let is_uniform = (pattern ^ pattern.rotate_left(1)).count_ones() <= 2;
        if is_uniform {
            by_direction.push(counts.iter().sum());
        } else {
            by_direction[0] += counts.iter().sum::<f32>();
        }
        let arc = if is_uniform { pattern.count_ones() as usize } else { 9 };
        by_contrast[arc * GRADES..].iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
    }
    [by_direction, by_contrast]
}
