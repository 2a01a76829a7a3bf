//! Local maxima of a map, to a fraction of a cell.

use crate::Point;
use crate::plane::{Plane, around};

/// The local maxima of at least `floor`, as indices and values. A plateau gives only its first cell.
pub fn peaks(map: &Plane, floor: f32) -> Vec<(Point, f32)> {
    let mut found = Vec::new();
    for (index, &value) in map.values.iter().enumerate().filter(|&(_, &value)| value >= floor) {
        let (x, y) = (index % map.width, index / map.width);

        let beaten_by =
            |other: usize| map.values[other] > value || (map.values[other] == value && other < index);
        if !around(y, map.height).any(|y| around(x, map.width).any(|x| beaten_by(y * map.width + x))) {
            let place =
                Point::new(summit(x, map.width, |x| map[(x, y)]), summit(y, map.height, |y| map[(x, y)]));
            found.push((place, value));
        }
    }
    found
}

/// The top of the parabola through the highest of a row of values, `at`, and its two neighbours.
pub fn summit(at: usize, length: usize, value: impl Fn(usize) -> f32) -> f32 {
    if at == 0 || at + 1 >= length {
        return at as f32;
    }
    let (before, after) = (value(at - 1), value(at + 1));
    let curvature = 2.0 * value(at) - before - after;
    at as f32 + if curvature > 1e-6 { ((after - before) / (2.0 * curvature)).clamp(-0.5, 0.5) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paraboloid_peaks_between_cells_and_a_plateau_once() {
        let hill = Plane::from_fn(9, 9, |x, y| -(x as f32 - 3.25).powi(2) - (y as f32 - 5.75).powi(2));
        assert_eq!(peaks(&hill, -1.0), [(Point::new(3.25, 5.75), -0.125)]);
        assert_eq!(peaks(&hill, 0.0), []);
        assert_eq!(peaks(&Plane::filled(5, 5, 1.0), 0.0).len(), 1);
    }
}
