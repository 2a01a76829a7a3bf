//! A comparison in plain words.

use super::ChannelFlow;
use super::colour_names::DIRECTIONS;
use crate::order::sort_by_number;

/// One way in which B can differ from A.
struct Trait {
    /// B's value less A's, in steps that are just worth a mention.
    steps: f64,
    /// The words for more and for less.
    words: [&'static str; 2],
}

const MOST_TRAITS: usize = 4;
/// With less than this share of A's colourfulness, B has lost its colour rather than changed its hue.
const FADED: f64 = 0.4;
/// Below this overall distance, images with no trait to name are called nearly the same.
const NEARLY_SAME: f64 = 0.01;

/// A sentence such as "B is darker, bluer and less textured than A.", with the strongest trait first.
pub fn describe(channels: &[ChannelFlow; 5], distance: f64) -> String {
    let mut traits: Vec<Trait> =
        traits(channels).into_iter().filter(|found| found.steps.abs() >= 1.0).collect();
    sort_by_number(&mut traits, |change| -change.steps.abs());
    let words: Vec<String> = traits.iter().take(MOST_TRAITS).map(Trait::phrase).collect();
    match &words[..] {
        [] if distance == 0.0 => "B has the same colours and textures as A.".into(),
        [] if distance < NEARLY_SAME => "B has nearly the same colours and textures as A.".into(),
        [] => "B is like A on average, but its colours and textures are spread differently.".into(),
        [only] => format!("B is {only} than A."),
        [first @ .., last] => format!("B is {} and {last} than A.", first.join(", ")),
    }
}

fn traits([l, a, b, entropy, contrast]: &[ChannelFlow; 5]) -> [Trait; 7] {
    let spread = |histogram: &[f64]| {
        let mean = histogram.iter().zip(&l.centres).map(|(mass, centre)| mass * centre).sum();
        mean_distance(histogram, &l.centres, mean)
    };
    let [vivid_a, vivid_b] = [[&a.a, &b.a], [&a.b, &b.b]]
        .map(|pair| pair.iter().map(|bins| mean_distance(bins, &a.centres, 0.0)).sum::<f64>());
    // One change gets one name: orange that fades to grey is less colourful, not bluer, and a cast is not also colourfulness.
    let cast = if vivid_b < FADED * vivid_a { [0.0; 2] } else { [a.shift, b.shift] };
    let colourfulness = vivid_b - vivid_a;
    let beyond_cast = (colourfulness.abs() - 0.5 * (cast[0].abs() + cast[1].abs())).max(0.0);
    [
        Trait { steps: l.shift / 2.0, words: DIRECTIONS[0] },
        Trait { steps: cast[0] / 2.0, words: DIRECTIONS[1] },
        Trait { steps: cast[1] / 2.0, words: DIRECTIONS[2] },
        Trait { steps: entropy.shift / 0.12, words: DIRECTIONS[3] },
        Trait { steps: contrast.shift / 0.8, words: DIRECTIONS[4] },
        Trait {
            steps: (spread(&l.b) - spread(&l.a)) / 2.5,
            words: ["higher in contrast", "lower in contrast"],
        },
        Trait {
            steps: beyond_cast.copysign(colourfulness) / 3.0,
            words: ["more colourful", "less colourful"],
        },
    ]
}

fn mean_distance(histogram: &[f64], centres: &[f64], from: f64) -> f64 {
    histogram.iter().zip(centres).map(|(mass, centre)| mass * (centre - from).abs()).sum()
}

impl Trait {
    fn phrase(&self) -> String {
        let degree = match self.steps.abs() {
            ..2.0 => "slightly ",
            8.0.. => "much ",
            _ => "",
        };
        format!("{degree}{}", self.words[usize::from(self.steps < 0.0)])
    }
}
