//! A comparison in plain words.
//!
//! One change gets one name. Lightness is named first, then contrast beyond what the lightness explains, then hue,
//! colourfulness and texture beyond what those two explain.

use std::ops::RangeInclusive;

use super::colour_names::DIRECTIONS;
use super::{ChannelFlow, Traits};
use crate::order::sort_by_number;

/// One way in which B can differ from A.
struct Change {
    /// B's value less A's, in steps that are just worth a mention.
    steps: f64,
    /// The words for more and for less.
    words: [&'static str; 2],
}

const MOST_CHANGES: usize = 4;
/// Below this overall distance, images with no change to name are called nearly the same.
const NEARLY_SAME: f64 = 0.01;

/// A step in units of Lab, in levels of colour, in levels of contrast, and in the logarithm of detail.
const LAB_STEP: f64 = 2.0;
const COLOUR_STEP: f64 = 4.0;
const CONTRAST_STEP: f64 = 6.0;
const DETAIL_STEP: f64 = 0.2;
/// A change of tone is seldom a straight line, so the gain is uncertain by this share of it.
const GAIN_SLACK: f64 = 0.15;
/// Nor does it keep hues exactly, since channels clip: they may stray by this share of the change.
const HUE_SLACK: f64 = 0.2;
/// With less than this share of the other's colour, an image has lost its colour rather than changed its hue.
const FADED: f64 = 0.4;
/// A hue is not named beside one that has changed by over 1 / this as much.
const LESSER_HUE: f64 = 0.6;

/// A sentence such as "B is darker, bluer and less textured than A.", with the strongest change first.
pub fn describe(traits: [&Traits; 2], channels: &[ChannelFlow; 5], distance: f64) -> String {
    let mut changes: Vec<Change> =
        changes(traits, channels).into_iter().filter(|change| change.steps.abs() >= 1.0).collect();
    sort_by_number(&mut changes, |change| -change.steps.abs());
    let words: Vec<String> = changes.iter().take(MOST_CHANGES).map(Change::phrase).collect();
    match &words[..] {
        [] if distance == 0.0 => "B has the same colours and textures as A.".into(),
        [] if distance < NEARLY_SAME => "B has nearly the same colours and textures as A.".into(),
        // The histograms of texture move with an image's size.
        [] if channels[..3].iter().all(|flow| flow.distance < NEARLY_SAME * flow.name.range()) => {
            "B has nearly the same colours as A.".into()
        }
        [] => "B is like A on average, but its colours and textures are spread differently.".into(),
        [only] => format!("B is {only} than A."),
        [first @ .., last] => format!("B is {} and {last} than A.", first.join(", ")),
    }
}

fn changes([a, b]: [&Traits; 2], [lightness, red, yellow, ..]: &[ChannelFlow; 5]) -> [Change; 6] {
    // The new mean could come from scaling the levels towards black or towards white, or from adding to them.
    let [towards_black, towards_white] =
        [(b.luma + 1.0) / (a.luma + 1.0), (256.0 - b.luma) / (256.0 - a.luma)];
    let by_lightness = between([towards_black, towards_white, 1.0]);
    let stretch = (b.contrast + 4.0) / (a.contrast + 4.0);
    let slack = libm::exp(GAIN_SLACK * libm::log(towards_black).abs().max(libm::log(stretch).abs()));
    let gains = by_lightness.start().min(stretch) / slack..=by_lightness.end().max(stretch) * slack;
    let beyond = |gains: &RangeInclusive<f64>, from: f64, to: f64| {
        to - to.clamp(from * gains.start(), from * gains.end())
    };

    let (cast, whole_cast) = cast([a, b], &gains);
    let hue = |axis: usize, flow: &ChannelFlow| {
        let leads = cast[axis].abs() > LESSER_HUE * cast[1 - axis].abs();
        if leads { agreed(cast[axis] / COLOUR_STEP, flow.shift / LAB_STEP) } else { 0.0 }
    };
    let colour = beyond(&gains, a.chroma, b.chroma);
    let finest = a.detail.iter().zip(&b.detail).rev().find_map(|(a, b)| a.zip(*b));
    let detail = finest.map_or(1.0, |(a, b)| (b + 0.5) / (a + 0.5));
    [
        (agreed(lightness.shift / LAB_STEP, (b.luma - a.luma) / (0.85 * COLOUR_STEP)), DIRECTIONS[0]),
        (hue(0, red), DIRECTIONS[1]),
        (hue(1, yellow), DIRECTIONS[2]),
        (libm::log(detail / detail.clamp(*gains.start(), *gains.end())) / DETAIL_STEP, DIRECTIONS[3]),
        (
            beyond(&by_lightness, a.contrast, b.contrast) / CONTRAST_STEP,
            ["higher in contrast", "lower in contrast"],
        ),
        (
            (colour.abs() - whole_cast).max(0.0).copysign(colour) / COLOUR_STEP,
            ["more colourful", "less colourful"],
        ),
    ]
    .map(|(steps, words)| Change { steps, words })
}

/// The change of mean colour that no plausible gain explains: the part of it that is beyond doubt, and its whole size.
fn cast([a, b]: [&Traits; 2], gains: &RangeInclusive<f64>) -> ([f64; 2], f64) {
    // The more colourful image is scaled down to the other, since grey cannot be scaled up.
    let (vivid, dull, sign) = if a.chroma >= b.chroma { (a, b, 1.0) } else { (b, a, -1.0) };
    let [least, most] =
        if sign > 0.0 { [*gains.start(), *gains.end()] } else { [1.0 / gains.end(), 1.0 / gains.start()] };
    let saturation = (dull.variety + 1.0) / (vivid.variety + 1.0);
    let turned_grey = sign > 0.0 && dull.chroma < COLOUR_STEP / 2.0;
    if dull.chroma < FADED * vivid.chroma && (saturation < 0.5 || turned_grey) {
        return ([0.0; 2], 0.0);
    }
    // A cast changes the variety a little too, so only a clear change of it is taken for one of saturation.
    let least = if saturation < 0.8 { least.min(0.9 * saturation) } else { least };
    let most = if saturation > 1.25 { most.max(1.1 * saturation) } else { most };
    let dot = |[u, v]: [f64; 2], [x, y]: [f64; 2]| u * x + v * y;
    let gain = (dot(vivid.tint, dull.tint) / (dot(vivid.tint, vivid.tint) + 1e-6)).clamp(least, most);
    let cast = [0, 1].map(|axis| sign * (dull.tint[axis] - gain * vivid.tint[axis]));
    let [size, tint_a, tint_b] = [cast, a.tint, b.tint].map(|vector| dot(vector, vector).sqrt());
    let change = libm::log(gains.end() / gains.start()) + libm::log(gain.max(0.3)).abs();
    let sure = 1.0 - HUE_SLACK * change * tint_a.min(tint_b) / (size + 1e-6);
    (cast.map(|part| part * sure.max(0.0)), size)
}

fn between([first, second, third]: [f64; 3]) -> RangeInclusive<f64> {
    first.min(second).min(third)..=first.max(second).max(third)
}

/// The smaller of two measures of one change, or none if they disagree. A word then fits the plots too.
fn agreed(first: f64, second: f64) -> f64 {
    if first * second > 0.0 { first.abs().min(second.abs()).copysign(first) } else { 0.0 }
}

impl Change {
    fn phrase(&self) -> String {
        let degree = match self.steps.abs() {
            ..2.0 => "slightly ",
            8.0.. => "much ",
            _ => "",
        };
        format!("{degree}{}", self.words[usize::from(self.steps < 0.0)])
    }
}
