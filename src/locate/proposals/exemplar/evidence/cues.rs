//! The cues, their names and their weights.

use crate::order::sort_by_number;
use std::ops::{Index, IndexMut};

/// The weight of each cue for one method. `docs/methods/locate.md` says how they were fitted.
#[derive(Clone, Copy, PartialEq)]
pub enum Weights {
    Classic,
    Learned,
}

/// Declares each cue once: its weights for `classic` and `learned`, and what it means when it helps.
macro_rules! cues {
    ($($(#[$doc:meta])* $cue:ident = [$classic:literal, $learned:literal], $praise:literal;)*) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Cue { $($(#[$doc])* $cue),* }

        const TABLE: &[(Cue, [f32; 2], &str)] = &[$((Cue::$cue, [$classic, $learned], $praise)),*];
    };
}

cues! {
    /// Always 1.
    Bias = [-8.02, -8.3], "";
    /// The log of its share of the image's side.
    Size = [1.01, 0.614], "it is larger, so less likely to be chance";
    /// How far that share is from the example's.
    SizeChange = [-1.14, -0.988], "it is nearer the example's size";
    /// The fit of fine parts after one round of relaxation, each part saturating.
    FineParts = [11.7, 6.39], "its fine edges fit the example's parts";
    /// The fine parts' response at any shift.
    Clutter = [-0.702, -0.563], "its fit is sharp, not that of mere clutter";
    /// The fit of coarse parts after two rounds.
    CoarseParts = [0.491, 0.456], "its overall shape fits";
    /// The fit of coarse parts that each go their own way.
    LooseParts = [-0.321, -0.327], "its parts fit together, not one by one";
    /// The cosine of the two views' gradients, unwhitened.
    Gradients = [2.53, 0.0], "its edges run the same ways";
    EdgesInside = [0.84, 0.0], "it has more detail";
    EdgesAround = [-0.68, -0.609], "its surround is calmer";
    /// How alike the two figures' colours are.
    Colours = [1.17, 1.01], "it has the example's colours";
    /// Whether the example's colours lie where its figure does.
    ColourOutline = [0.735, 0.0], "those colours have the example's outline";
    /// How much of the box's colours is beside it, on the worst side.
    ColourSpill = [-3.1, -2.08], "its colours stop at the box";
    /// How alike the colours in and around the box are.
    ColourBlend = [-0.948, -1.65], "it stands out from its surround";
    /// The correlation of the two views' brightness and hue, if their colours are alike at all.
Pixels = [1.69, 1.62], "its lights, darks and hues lie as the example's do";
/// Whether it has the example's size in pixels, its shape and its colours all at once.
    SeenAgain = [1.54, 2.14], "it looks like the very same object";
    /// The cosine of the mean patch to the example's.
    Likeness = [0.0, 3.82], "the network sees the same kind of thing";
    /// The hottest spot in the box.
    Heat = [0.0, 4.12], "its patches are like the object's, not the surround's";
    Silhouette = [0.0, 2.24], "those patches have the example's outline";
    /// Whether the object comes up to the box, on the worst side.
    Reach = [0.0, 2.18], "the object fills the box";
    /// Whether the object goes on outside the box, on the worst side.
    Overflow = [0.0, -1.43], "the object stops at the box";
    /// How far patches are from where the parts that they are like belong.
    Misplaced = [0.0, -5.29], "its parts are in their places";
    /// Whether parts run from left to right, or right to left, as in the example.
    Ordered = [0.0, 10.1], "its parts are in order, as those of one object";
    /// How much better parts would match if the box were larger.
    CutOff = [0.0, -16.3], "no part is cut off";
    /// The patches' other cues are weak for an object that only a few patches cover.
    FewPatches = [0.0, 1.93], "it matches well for so small an object";
}

/// A value for each cue.
#[derive(Clone, Copy)]
pub struct Evidence(pub [f32; TABLE.len()]);

impl Evidence {
    pub fn new() -> Self {
        Self(std::array::from_fn(|cue| f32::from(cue == Cue::Bias as usize)))
    }

    /// The log odds that the object is there.
    pub fn score(&self, weights: Weights) -> f32 {
        TABLE.iter().zip(self.0).map(|((_, weight, _), value)| weight[weights as usize] * value).sum()
    }

    /// The ways in which this outscores a rival, and by how much, largest first.
    pub fn advantages(&self, rival: &Self, weights: Weights) -> Vec<(&'static str, f32)> {
        let lead = |&(cue, weight, praise): &(Cue, [f32; 2], _)| {
            (praise, weight[weights as usize] * (self[cue] - rival[cue]))
        };
        let mut leads: Vec<_> = TABLE.iter().map(lead).filter(|(_, lead)| *lead > 0.0).collect();
        sort_by_number(&mut leads, |&(_, lead)| -lead);
        leads
    }
}

impl Index<Cue> for Evidence {
    type Output = f32;
    fn index(&self, cue: Cue) -> &f32 {
        &self.0[cue as usize]
    }
}

impl IndexMut<Cue> for Evidence {
    fn index_mut(&mut self, cue: Cue) -> &mut f32 {
        &mut self.0[cue as usize]
    }
}
