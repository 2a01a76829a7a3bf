//! Conjugate gradients, for systems whose matrix is only ever multiplied by.

use crate::kernels::dot::{add_scaled, dot};

/// Solves `times(x) = target` for a positive definite `times`, to a squared residual of `tolerance` or for `steps`.
pub fn conjugate_gradients(
    target: &[f32],
    steps: usize,
    tolerance: f32,
    times: impl Fn(&[f32]) -> Vec<f32>,
) -> Vec<f32> {
    let (mut solution, mut residual, mut direction) =
        (vec![0.0; target.len()], target.to_vec(), target.to_vec());
    let mut error = dot(&residual, &residual);
    for _ in 0..steps {
        if error <= tolerance {
            break;
        }
        let product = times(&direction);
        let step = error / dot(&direction, &product);
        add_scaled(&mut solution, step, &direction);
        add_scaled(&mut residual, -step, &product);
        let previous_error = std::mem::replace(&mut error, dot(&residual, &residual));
        let previous = std::mem::replace(&mut direction, residual.clone());
        add_scaled(&mut direction, error / previous_error, &previous);
    }
    solution
}
