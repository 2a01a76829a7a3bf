//! Directions in the space of patches.

use crate::kernels::dot::{add_scaled, dot};
use crate::learn::conjugate_gradients;
use crate::nn::dinov2::{DIMENSIONS, Token};

/// Patches have a length of 1, so this is large: the answer stays near the object's mean.
const RIDGE: f32 = 0.05;
const STEPS: usize = 8;

/// The linear function that is nearest to 1 on `object` and to 0 on `surround`, the two counting equally.
/// It is ridge regression by conjugate gradients, rescaled to average 1 on the object.
pub fn discriminant(object: &[&Token], surround: &[&Token]) -> Token {
    let scatter_times = |direction: &[f32]| {
        let mut product: Vec<f32> = direction.iter().map(|value| RIDGE * value).collect();
        for set in [object, surround] {
            set.iter().for_each(|token| {
                add_scaled(&mut product, dot(*token, direction) / set.len() as f32, *token)
            });
        }
        product
    };
    let target = mean(object);
    let solution = conjugate_gradients(&target, STEPS, 1e-10, scatter_times);
    let on_object = dot(&solution, &target).max(1e-9);
    std::array::from_fn(|i| solution[i] / on_object)
}

pub fn mean(tokens: &[&Token]) -> Token {
    let mut sum = [0.0; DIMENSIONS];
    tokens.iter().for_each(|token| add_scaled(&mut sum, 1.0 / tokens.len() as f32, *token));
    sum
}

pub fn cosine(a: &Token, b: &Token) -> f32 {
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(1e-12)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_both_sides_share_is_discounted() {
        let token = |own: usize| -> Token {
            std::array::from_fn(|i| if i == 0 { 0.8 } else { 0.6 * f32::from(i == own) })
        };
        let (object, surround) = (token(1), token(2));
        let direction = discriminant(&[&object], &[&surround]);
        // With two unit vectors of cosine c, ridge r gives the second c·r / (1 + r - c²) of the first's value.
        let expected = 0.64 * RIDGE / (1.0 + RIDGE - 0.64 * 0.64);
        assert!((dot(&direction, &object) - 1.0).abs() < 1e-4);
        assert!((dot(&direction, &surround) - expected).abs() < 1e-4);
    }
}
