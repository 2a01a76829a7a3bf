//! Which sample is black and which is white, when the file does not say.
//!
//! Sensors save 10, 12 or 14 bits in 16 without scaling them, and measurements have no white at all. To be looked at,
//! searched or classified, such an image is stretched over its own [`Span`], so that neither gain nor offset matters.
//! To be compared, two images share a scale: the first of 0..1, 0..4, 0..16 and so on that holds both. Since those
//! are few, an image can be measured on each, and then compared with any other without being read again.

use serde::{Deserialize, Serialize};

use crate::order::sort_by_number;

/// Faults of a sensor are narrower than this, so a square of this side that is bright all over shows something real.
const BLOCK: usize = 3;
/// So does a value that this share of the samples reaches, however they are scattered.
const TAIL: f32 = 0.01;
/// Samples beyond those by more than this share of their range are outliers.
const FENCE: f32 = 1.0 / 8.0;
/// Shares are estimated from about this many pixels.
const MOST_SAMPLED: usize = 1 << 14;
/// An image that leaves less than this share of a scale unused at each end is shown on that scale.
const SLACK: f32 = 1.0 / 8.0;
/// Fractions from 0 to 1 are shown as they are, unless they cover less than this of it.
const LEAST_FRACTION: f32 = 0.25;
/// On a scale this many steps above its own, an image is within one level of zero.
const STEPS_TO_FLAT: i32 = 4;
/// Subtracting a background leaves noise below zero. Up to this share of the scale, it counts as black.
const NOISE_BELOW_ZERO: f32 = 1.0 / 64.0;

/// The samples that are shown as black and as white.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub black: f32,
    pub white: f32,
}

impl Window {
    pub(super) fn up_to(white: f32) -> Self {
        Self { black: 0.0, white }
    }

    pub(super) fn of_bits(bits: u16) -> Self {
        Self::up_to(libm::exp2f(bits.into()) - 1.0)
    }
}

/// What samples are. Only those of one kind can be in the same units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Number {
    /// Unsigned, of 16 bits.
    Word,
    /// Any other whole number.
    Integer,
    Float,
}

/// The range of an image's samples, without outliers such as hot pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    number: Number,
    low: f32,
    high: f32,
}

impl Span {
    /// `sample(pixel, channel)` is NaN where there is none.
    pub(super) fn measure(
        number: Number,
        [width, height]: [usize; 2],
        channels: usize,
        sample: impl Fn(usize, usize) -> f32,
    ) -> Self {
        let mut sampled: Vec<f32> = (0..width * height)
            .step_by((width * height / MOST_SAMPLED) | 1)
            .flat_map(|pixel| (0..channels).map(move |channel| (pixel, channel)))
            .map(|(pixel, channel)| sample(pixel, channel))
            .filter(|value| !value.is_nan())
            .collect();
        if number == Number::Word && is_widened(&sampled) {
            return Self { number, low: 0.0, high: 65_535.0 };
        }
        sort_by_number(&mut sampled, |&value| value);
        let tail = (TAIL * sampled.len() as f32) as usize;
        let [mut low, mut high] = [sampled.get(tail), sampled.iter().rev().nth(tail)]
            .map(|value| value.copied().unwrap_or(f32::NAN));
        for (top, left) in (0..height / BLOCK).flat_map(|y| (0..width / BLOCK).map(move |x| (y, x))) {
            for channel in 0..channels {
                let block: [f32; BLOCK * BLOCK] = std::array::from_fn(|at| {
                    sample((top * BLOCK + at / BLOCK) * width + left * BLOCK + at % BLOCK, channel)
                });
                if block.iter().all(|value| !value.is_nan()) {
                    high = high.max(block.into_iter().fold(f32::MAX, f32::min));
                    low = low.min(block.into_iter().fold(f32::MIN, f32::max));
                }
            }
        }
        if high.is_nan() {
            return Self { number, low: 0.0, high: 0.0 };
        }
        let (mut span, margin) = (Self { number, low, high }, FENCE * (high - low));
        let floor = if low < 0.0 { low - margin } else { (low - margin).max(0.0) };
        let fenced = floor..=(high + margin).min(span.white(span.step()));
        for pixel in 0..width * height {
            for value in (0..channels).map(|channel| sample(pixel, channel)).filter(|v| fenced.contains(v)) {
                (span.low, span.high) = (span.low.min(value), span.high.max(value));
            }
        }
        span
    }

    /// The greatest sample that is no outlier.
    pub fn peak(self) -> f32 {
        self.high
    }

    /// The window that shows the image best. Colours keep their zero, without which hues would change.
    pub(super) fn own_window(self, coloured: bool) -> Window {
        let top = self.white(self.step());
        let low = if coloured { self.low.min(0.0) } else { self.low };
        let (width, fills) = (self.high - low, low <= SLACK * top && self.high >= (1.0 - SLACK) * top);
        match self.number {
            Number::Word if fills => Window::up_to(top),
            Number::Float if top == 1.0 && low >= 0.0 && width >= LEAST_FRACTION => Window::up_to(top),
            Number::Float if width > 0.0 => Window { black: low, white: self.high },
            Number::Float => self.window(self.step(), low < 0.0),
            _ if width >= 255.0 => Window { black: low, white: self.high },
            // A step of one count is never made larger than one level, so an empty field stays plain.
            _ => {
                let black = low - (255.0 - width) * (low / (top - width).max(1.0)).max(0.0);
                Window { black, white: black + 255.0 }
            }
        }
    }

    /// The window for comparing this image with one whose span is `other`.
    pub fn window_beside(self, other: Option<Self>) -> Window {
        match other.filter(|other| other.number == self.number) {
            Some(other) => {
                let step = self.step().max(other.step());
                let signed = self.low.min(other.low) < -NOISE_BELOW_ZERO * self.white(step);
                self.window(step.min(self.step() + STEPS_TO_FLAT), signed)
            }
            None if self.number == Number::Word || self.low >= 0.0 && self.white(self.step()) == 1.0 => {
                self.window(self.step(), false)
            }
            None => self.own_window(false),
        }
    }

    /// Every window that [`Self::window_beside`] can give.
    pub fn windows(self) -> Vec<Window> {
        let mut windows = vec![self.window_beside(None)];
        for step in self.step()..=self.step() + STEPS_TO_FLAT {
            for signed in [false, self.number != Number::Word] {
                let window = self.window(step, signed);
                if !windows.contains(&window) {
                    windows.push(window);
                }
            }
        }
        windows
    }

    /// The least power of 4 that holds the samples. Whole numbers start at 8 bits.
    fn step(self) -> i32 {
        let least = if self.number == Number::Float { 0 } else { 4 };
        (least..64).find(|&step| self.high.max(-self.low) <= self.white(step)).unwrap_or(64)
    }

    fn white(self, step: i32) -> f32 {
        let power = libm::ldexpf(1.0, 2 * step);
        match self.number {
            Number::Word => power.min(65_536.0) - 1.0,
            Number::Integer => power - 1.0,
            Number::Float => power,
        }
    }

    fn window(self, step: i32, signed: bool) -> Window {
        let white = self.white(step);
        Window { black: if signed { -white } else { 0.0 }, white }
    }
}

/// Whether 16-bit samples were made from bytes by repeating them, which sets their scale.
fn is_widened(samples: &[f32]) -> bool {
    let telling = || samples.iter().map(|&value| value as u16).filter(|&value| value != 0 && value != 65_535);
    telling().filter(|value| value % 257 != 0).count() * 10 <= telling().count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shared_window_is_one_of_the_few_that_are_listed() {
        let mut random = fastrand::Rng::with_seed(1);
        for number in [Number::Word, Number::Integer, Number::Float].repeat(300) {
            let [a, b] = [(); 2].map(|()| {
                let high = libm::exp2f(random.f32() * 16.0) - 1.0;
                let below = if number == Number::Word { 0.0 } else { random.f32() * random.f32() };
                Span { number, low: high * (0.3 * random.f32() - below), high }
            });
            assert!(a.windows().contains(&a.window_beside(Some(b))));
            if (a.step() - b.step()).abs() <= STEPS_TO_FLAT {
                assert_eq!(a.window_beside(Some(b)), b.window_beside(Some(a)));
            }
        }
    }
}
