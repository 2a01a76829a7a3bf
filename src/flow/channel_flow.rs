//! DFlow and DField in one channel (sections 2.1 and 2.2 of the paper).
//!
//! The DFlow f(i, j) is the mass that bin i of A sends to bin j of B in the cheapest way of turning one histogram
//! into the other. The DField sums it up for each bin: δ(i) = Σ f(i, j) (z(j) - z(i)), where z are the centres.

use serde::{Deserialize, Serialize};

use crate::features::channels::Channel;
use crate::transport::{Move, monotone_plan};

/// How one channel of image A turns into that of image B.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChannelFlow {
    /// Which channel this is.
    pub name: Channel,
    /// The value at the middle of each bin.
    pub centres: Vec<f64>,
    /// A's histogram, which sums to 1.
    pub a: Vec<f64>,
    /// B's histogram, which sums to 1.
    pub b: Vec<f64>,
    /// The earth mover's distance, in the units of `centres`.
    pub distance: f64,
    /// B's mean less A's, which is the sum of `field`.
    pub shift: f64,
    /// The DFlow: the monotone plan from `a` to `b`.
    pub flow: Vec<Move>,
    /// The DField: each bin's displacement, weighted by its mass.
    pub field: Vec<f64>,
}

impl ChannelFlow {
    /// Solves the flow between two histograms of `channel`, which have the same bins and each sum to 1.
    pub fn new(channel: Channel, a: Vec<f64>, b: Vec<f64>) -> Self {
        let centres = channel.centres(a.len());
        let flow: Vec<Move> = monotone_plan(&a, &b).collect();
        let (mut field, mut distance) = (vec![0.0; a.len()], 0.0);
        for &Move { from, to, mass } in &flow {
            let work = mass * (centres[to] - centres[from]);
            field[from] += work;
            distance += work.abs();
        }
        Self { name: channel, centres, a, b, distance, shift: field.iter().sum(), flow, field }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mass_keeps_its_order_although_a_leap_costs_the_same() {
        let flow = ChannelFlow::new(Channel::L, vec![0.5, 0.5, 0.0], vec![0.0, 0.5, 0.5]);
        assert_eq!(flow.flow, [(0, 1, 0.5).into(), (1, 2, 0.5).into()]);
        assert_eq!((flow.field, flow.distance), (vec![25.0, 25.0, 0.0], 50.0));
    }
}
