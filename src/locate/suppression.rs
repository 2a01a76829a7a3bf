//! Box voting and non-maximum suppression, in near-linear time.

use crate::Rect;
use crate::order::sort_by_number;

/// Finds the boxes that meet a box, among many of any size.
///
/// It is a packed R-tree: the boxes lie in the order of a Z curve through their centres, and each node of the levels
/// above bounds a run of those below.
pub struct BoxIndex {
    order: Vec<usize>,
    levels: Vec<Vec<Rect>>,
}

impl BoxIndex {
    const FAN_OUT: usize = 8;

    pub fn new(boxes: &[Rect]) -> Self {
        let mut order: Vec<usize> = (0..boxes.len()).collect();
        let spread = |at: f32| (0..20).map(|bit| (at as u64 >> bit & 1) << (2 * bit)).sum::<u64>() as f64;
        sort_by_number(&mut order, |&index| {
            spread(boxes[index].centre().x) + 2.0 * spread(boxes[index].centre().y)
        });
        let bound = |below: &Vec<Rect>| {
            let nodes = below.chunks(Self::FAN_OUT).filter_map(|run| run.iter().copied().reduce(Rect::union));
            (below.len() > Self::FAN_OUT).then(|| nodes.collect())
        };
        let levels =
            std::iter::successors(Some(order.iter().map(|&index| boxes[index]).collect()), bound).collect();
        Self { order, levels }
    }

    /// The indices of the boxes that share some area with `bounds`.
    pub fn meeting(&self, bounds: Rect) -> Vec<usize> {
        let mut found = vec![0];
        for level in self.levels.iter().rev() {
            let children = |node: &usize| node * Self::FAN_OUT..((node + 1) * Self::FAN_OUT).min(level.len());
            let meets = |&child: &usize| level[child].intersection(bounds).area() > 0.0;
            found = found.iter().flat_map(children).filter(meets).collect();
        }
        found.into_iter().map(|place| self.order[place]).collect()
    }
}

/// A box that won its place.
#[derive(Clone, Copy)]
pub struct Vote {
    /// The mean of the boxes that agree with it.
    pub bounds: Rect,
    /// Its index among the boxes.
    pub winner: usize,
    /// The summed scores of the boxes that agree with it, and of all that it suppressed.
    pub support: f32,
    pub suppressed: f32,
}

/// Boxes with at least this IoU are accounts of one object, and are averaged.
const AGREEING: f32 = 0.6;

/// Greedy suppression, best first, of the boxes whose IoU with a better one is past `most_iou`.
pub fn suppress(scored: &[(Rect, f32)], most_iou: f32) -> Vec<Vote> {
    let index = BoxIndex::new(&scored.iter().map(|&(bounds, _)| bounds).collect::<Vec<_>>());
    let mut order: Vec<usize> = (0..scored.len()).collect();
    sort_by_number(&mut order, |&at| -scored[at].1);
    let (mut is_spent, mut votes) = (vec![false; scored.len()], Vec::new());
    for winner in order {
        let best = scored[winner].0;
        if is_spent[winner] || best.area() == 0.0 {
            continue;
        }
        let (mut edges, mut total, mut support, mut suppressed) = ([0.0; 4], 0.0, 0.0, 0.0);
        for other in index.meeting(best) {
            let (bounds @ Rect { x0, y0, x1, y1 }, score) = scored[other];
            let iou = bounds.overlap(best);
            if iou > most_iou && !std::mem::replace(&mut is_spent[other], true) {
                suppressed += score;
                if iou >= AGREEING {
                    let weight = f64::from(score).powi(2) + 1e-30;
                    edges
                        .iter_mut()
                        .zip([x0, y0, x1, y1])
                        .for_each(|(sum, edge)| *sum += weight * f64::from(edge));
                    (total, support) = (total + weight, support + score);
                }
            }
        }
        votes.push(Vote {
            bounds: edges.map(|sum| (sum / total) as f32).into(),
            winner,
            support,
            suppressed,
        });
    }
    votes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Point;

    fn scattered(count: usize) -> Vec<(Rect, f32)> {
        let mut random = fastrand::Rng::with_seed(count as u64);
        let mut next = || random.f32();
        let mut side = || 4.0 + 90.0 * next().powi(4);
        (0..count)
            .map(|_| (Rect::about(Point::new(3.0 * side(), 2.0 * side()), side(), side()), side()))
            .collect()
    }

    #[test]
    fn the_winners_are_those_of_the_quadratic_algorithm() {
        for count in [0, 1, 8, 9, 65, 700] {
            let scored = scattered(count);
            let mut ranked: Vec<usize> = (0..count).collect();
            ranked.sort_by(|&a, &b| scored[b].1.total_cmp(&scored[a].1));
            let mut kept: Vec<usize> = Vec::new();
            for index in ranked {
                if kept.iter().all(|&better| scored[better].0.overlap(scored[index].0) <= 0.4) {
                    kept.push(index);
                }
            }
            assert!(suppress(&scored, 0.4).iter().map(|vote| vote.winner).eq(kept));
        }
    }

    #[test]
    fn agreeing_boxes_are_averaged_and_a_touching_neighbour_is_kept() {
        let at = |x: f32| (Rect::new(x, 0.0, x + 10.0, 10.0), 0.5);
        let votes = suppress(&[at(0.0), at(2.0), at(8.0)], 0.4);
        assert_eq!(votes.iter().map(|vote| vote.bounds).collect::<Vec<_>>(), [at(1.0).0, at(8.0).0]);
    }
}
