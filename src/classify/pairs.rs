//! Pairs of images as samples (section 2.3 of the paper).

use super::collection::{Member, balanced};
use crate::flow::{Descriptor, Profile};
use crate::kernels::dot::dot;
use crate::learn::shuffle;

/// The answers about a pair, in the order of their indices.
pub const ANSWERS: [&str; 2] = ["different", "same"];
/// Pairs are drawn among at most this many images, which give far more than are ever needed.
const MOST_PAIRED: usize = 1000;

/// The places of two members, and the index of the right answer.
#[derive(Clone, Copy)]
pub struct Pair {
    pub members: [usize; 2],
    pub answer: usize,
}

/// A seeded choice of at most `most` pairs with each answer, and as many of one as of the other if there are both.
pub fn draw(members: &[Member], most: usize) -> Vec<Pair> {
    let (chosen, mut by_answer) = (balanced(members, MOST_PAIRED), [Vec::new(), Vec::new()]);
    for (count, &second) in chosen.iter().enumerate() {
        for &first in &chosen[..count] {
            let answer = usize::from(members[first].class == members[second].class);
            by_answer[answer].push(Pair { members: [first, second], answer });
        }
    }
    let each = by_answer.iter().map(Vec::len).filter(|&count| count > 0).fold(most, usize::min);
    for pairs in &mut by_answer {
        shuffle(pairs, &mut fastrand::Rng::with_seed(0));
        pairs.truncate(each);
    }
    by_answer.concat()
}

/// The five channels' descriptors. They run from the darker image to the lighter, so order does not matter.
pub fn describe(descriptor: Descriptor, first: &Profile, second: &Profile) -> Vec<f32> {
    let lightness = |profile: &Profile| {
        profile.histograms[0].iter().zip(0..).map(|(mass, bin)| mass * f64::from(bin)).sum::<f64>()
    };
    let in_order = (lightness(first), &first.histograms) <= (lightness(second), &second.histograms);
    let (darker, lighter) = if in_order { (first, second) } else { (second, first) };
    let mut vector = Vec::new();
    for (from, to) in darker.histograms.iter().zip(&lighter.histograms) {
        descriptor.append(from, to, 1.0, &mut vector);
    }
    vector
}

/// The probability of each answer, from each image's probability of each class.
///
/// Two images drawn from k equally likely classes match only once in k. That prior is divided out, so that
/// "same" and "different" start level however many classes there are.
pub fn from_posteriors(first: &[f64], second: &[f64]) -> Vec<f64> {
    let agreement = dot(first, second).min(1.0);
    let [different, same] = [1.0 - agreement, agreement * (first.len() - 1) as f64];
    vec![different / (different + same), same / (different + same)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knowing_nothing_of_an_image_leaves_both_answers_level() {
        assert_eq!(from_posteriors(&[0.25; 4], &[1.0, 0.0, 0.0, 0.0]), [0.5, 0.5]);
        assert_eq!(from_posteriors(&[0.0, 1.0], &[0.25, 0.75]), [0.25, 0.75]);
    }
}
