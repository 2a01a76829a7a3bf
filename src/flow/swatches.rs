//! A joint flow's thousands of moves, gathered into a few that can be named.
//!
//! A move is a point made of its start and its end. The group that varies most is halved until there are enough.
//! Groups that the same words describe are then joined again.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::colour_names::change_in_words;
use crate::drawing::hex;
use crate::features::joint::JointHistogram;
use crate::features::lab;
use crate::order::sort_by_number;
use crate::transport::{Metric, Move};

const GROUPS: usize = 12;
const MOST_SWATCHES: usize = 6;
/// A group whose moves lie this close together is left whole. In units of Lab, as is the next.
const TIGHT: f64 = 3.0;
/// A shorter move is hard to see.
const NOTICEABLE: f64 = 2.5;

/// One large change: "12%: green became brown".
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Swatch {
    /// The share of the image that changed so.
    pub share: f64,
    /// Its mean colour in A, in sRGB.
    #[serde(serialize_with = "as_hex")]
    pub from: [u8; 3],
    /// Its mean colour in B.
    #[serde(serialize_with = "as_hex")]
    pub to: [u8; 3],
    /// How far apart those are.
    pub distance: f64,
    /// The change in words, such as "green became brown".
    pub text: String,
    /// Its entries of the flow, in rising order.
    #[serde(skip)]
    pub(crate) moves: Vec<usize>,
}

impl Swatch {
    /// The share, in whole percent, and the words.
    pub fn caption(&self) -> String {
        let percent = if self.share < 0.005 { "<1".into() } else { format!("{:.0}", 100.0 * self.share) };
        format!("{percent}%: {}", self.text)
    }
}

fn as_hex<S: Serializer>(colour: &[u8; 3], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&hex(*colour))
}

struct Group {
    moves: Vec<usize>,
    mass: f64,
    mean: Vec<f64>,
    /// The axis with the largest weighted sum of squares, and that sum.
    widest: (usize, f64),
}

impl Group {
    fn new(moves: Vec<usize>, plan: &[Move], ends: &[Vec<f64>]) -> Self {
        let sum = |value: &dyn Fn(&[f64]) -> f64| {
            moves.iter().map(|&index| plan[index].mass * value(&ends[index])).sum::<f64>()
        };
        let mass = sum(&|_| 1.0);
        let mean: Vec<f64> = (0..ends[0].len()).map(|axis| sum(&|point| point[axis]) / mass).collect();
        let squares = mean
            .iter()
            .enumerate()
            .map(|(axis, mean)| sum(&|point| (point[axis] - mean) * (point[axis] - mean)));
        let widest =
            squares.enumerate().max_by(|first, second| first.1.total_cmp(&second.1)).unwrap_or_default();
        Self { moves, mass, mean, widest }
    }

    fn into_swatch(mut self, text: String) -> Swatch {
        let (from, to) = halves(&self.mean);
        let [from, to] =
            [from, to].map(|point| lab::to_bytes(std::array::from_fn(|axis| point[axis] as f32)));
        sort_by_number(&mut self.moves, |&index| index as f64);
        Swatch { share: self.mass, from, to, distance: length(&self.mean), text, moves: self.moves }
    }
}

/// The groups of moves that do the most work. What hardly moves is left out.
pub fn swatches(a: &JointHistogram, b: &JointHistogram, plan: &[Move]) -> Vec<Swatch> {
    let ends: Vec<Vec<f64>> =
        plan.iter().map(|entry| [&a.points[entry.from][..], &b.points[entry.to]].concat()).collect();
    let moving = (0..plan.len()).filter(|&index| length(&ends[index]) >= NOTICEABLE).collect();
    let mut by_words: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for group in divide(moving, plan, &ends).into_iter().filter(|group| length(&group.mean) >= NOTICEABLE) {
        let (from, to) = halves(&group.mean);
        by_words.entry(change_in_words(from, to)).or_default().extend(group.moves);
    }
    let swatch = |(text, moves)| Group::new(moves, plan, &ends).into_swatch(text);
    let mut swatches: Vec<Swatch> = by_words.into_iter().map(swatch).collect();
    sort_by_number(&mut swatches, |swatch| -swatch.share * swatch.distance);
    swatches.truncate(MOST_SWATCHES);
    swatches
}

fn divide(moves: Vec<usize>, plan: &[Move], ends: &[Vec<f64>]) -> Vec<Group> {
    let mut groups = if moves.is_empty() { Vec::new() } else { vec![Group::new(moves, plan, ends)] };
    while groups.len() < GROUPS {
        let loose =
            groups.iter().enumerate().filter(|(_, group)| group.widest.1 > TIGHT * TIGHT * group.mass);
        let Some((index, _)) = loose.max_by(|first, second| first.1.widest.1.total_cmp(&second.1.widest.1))
        else {
            break;
        };
        let Group { moves, mean, widest: (axis, _), .. } = groups.swap_remove(index);
        let (low, high) = moves.iter().partition(|&&index| ends[index][axis] < mean[axis]);
        groups.extend([low, high].map(|half| Group::new(half, plan, ends)));
    }
    groups
}

/// A move's start and end.
fn halves(ends: &[f64]) -> (&[f64], &[f64]) {
    ends.split_at(ends.len() / 2)
}

fn length(ends: &[f64]) -> f64 {
    let (from, to) = halves(ends);
    Metric::Euclidean.between(from, to)
}
