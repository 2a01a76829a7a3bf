//! Images that are nearly one picture, such as frames of a video, or a photo that was saved again at another size.
//!
//! Validation keeps them in one fold, or a model would be tested on what it has all but seen. What counts as near is
//! relative to the class, since a fixed camera makes all its pictures alike.

use super::collection::Member;
use crate::order::sort_by_number;

/// Near copies differ by less than this share of what two images of their class usually do.
const NEAR: f64 = 0.2;
/// The usual difference is the median among this many of the class.
const MOST_SAMPLED: usize = 64;

/// For each member, the place of the first of its near copies. A class that they would leave with fewer than `least`
/// groups is not grouped.
pub fn groups(members: &[Member], least: usize) -> Vec<usize> {
    let mut firsts = Vec::new();
    for class in members.chunk_by(|a, b| a.class == b.class) {
        let (start, own) = (firsts.len(), groups_in(class));
        let enough = own.iter().enumerate().filter(|(at, first)| at == *first).count() >= least;
        firsts.extend(own.iter().enumerate().map(|(at, &first)| start + if enough { first } else { at }));
    }
    firsts
}

/// Single linkage, so that a whole video is one group although its ends differ.
fn groups_in(class: &[Member]) -> Vec<usize> {
    let difference = |a: usize, b: usize| -> u32 {
        let [a, b] = [a, b].map(|at| &class[at].description.thumbnail);
        a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b))).sum()
    };
    let sampled = class.len().min(MOST_SAMPLED);
    let mut usual: Vec<u32> = (0..sampled).flat_map(|a| (0..a).map(move |b| difference(a, b))).collect();
    sort_by_number(&mut usual, |&difference| difference);
    let near = usual.get(usual.len() / 2).map_or(0, |&median| (NEAR * f64::from(median)) as u32);
    let mut firsts: Vec<usize> = (0..class.len()).collect();
    for later in 0..class.len() {
        for earlier in 0..later {
            if firsts[earlier] != firsts[later] && difference(earlier, later) < near {
                let [kept, gone] = [firsts[earlier].min(firsts[later]), firsts[earlier].max(firsts[later])];
                firsts[..=later].iter_mut().filter(|first| **first == gone).for_each(|first| *first = kept);
            }
        }
    }
    firsts
}
