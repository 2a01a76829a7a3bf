//! How colour and local shape vary together: a region covariance (Tuzel, Porikli and Meer, 2006).

use super::{Lab, neighbours};
use crate::kernels::dot::dot;

/// L, a, b; the slopes of L across and down; of a; of b; ridge; valley; saddle.
const MEASURES: usize = 10;
/// Added to each variance, so that a constant measure correlates with nothing.
const LEAST_VARIANCE: f32 = 0.01;
/// The units of means and deviations, and of correlations, in which they vary about as much as other groups do.
const UNITS: [f32; 2] = [50.0, 5.0];

/// The mean and deviation of each measure, and the correlation of every two.
pub fn of(lab: &Lab) -> Vec<f32> {
    let mut measures = measures(lab);
    let count = measures[0].len() as f32;
    let (ones, mut statistics, mut deviations) = (vec![1.0; measures[0].len()], Vec::new(), Vec::new());
    for values in &mut measures {
        let mean = dot(values, &ones) / count;
        values.iter_mut().for_each(|value| *value -= mean);
        deviations.push((dot(values, values) / count + LEAST_VARIANCE).sqrt());
        statistics.push(mean / UNITS[0]);
    }
    for first in 0..MEASURES {
        let covariance = |second: usize| dot(&measures[first], &measures[second]) / count;
        statistics.extend(
            (0..first).map(|second| covariance(second) / (deviations[first] * deviations[second] * UNITS[1])),
        );
    }
    statistics.extend(deviations.iter().map(|deviation| deviation / UNITS[0]));
    statistics
}

/// Derivatives are given as square roots, so that a few strong edges do not outweigh all else.
fn measures(lab: &Lab) -> [Vec<f32>; MEASURES] {
    let mut measures: [Vec<f32>; MEASURES] = Default::default();
    let root = |value: f32| value.abs().sqrt();
    let width = lab[0].width - 2;
    for y in 1..lab[0].height - 1 {
        let [l, a, b, across, down, a_slope, b_slope, ridge, valley, saddle] = &mut measures;
        for (plane, values, slopes) in [(&lab[1], a, a_slope), (&lab[2], b, b_slope)] {
            let [e, _, s, _, w, _, n, _, centre] = neighbours(plane, y);
            values.extend(centre);
            slopes.extend((0..width).map(|x| root((e[x] - w[x]).abs() + (s[x] - n[x]).abs())));
        }
        let [e, se, s, sw, w, nw, n, ne, centre] = neighbours(&lab[0], y);
        let bend = |x: usize| e[x] + w[x] + s[x] + n[x] - 4.0 * centre[x];
        l.extend(centre);
        across.extend((0..width).map(|x| root(e[x] - w[x])));
        down.extend((0..width).map(|x| root(s[x] - n[x])));
        ridge.extend((0..width).map(|x| root(bend(x).abs() - bend(x))));
        valley.extend((0..width).map(|x| root(bend(x).abs() + bend(x))));
        saddle.extend((0..width).map(|x| root(se[x] + nw[x] - ne[x] - sw[x])));
    }
    measures
}
