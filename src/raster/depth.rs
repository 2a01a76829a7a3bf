//! Samples of any depth to 8 bits.

use super::colour::Layout;

/// Sensors of these depths save to 16 bits without scaling, and would look black.
const SENSOR_BITS: [u32; 4] = [8, 10, 12, 14];

/// White is the top of the least sensor depth that holds every colour sample. With a colour profile, or
/// with inks, the scale is known, and white is 65,535.
pub fn from_16_bits(samples: &[u16], layout: Layout, profiled: bool) -> Vec<u8> {
    let brightest = colour_samples(samples, layout).max().map_or(0, u32::from);
    let sensor = SENSOR_BITS.into_iter().find(|bits| brightest >> bits == 0);
    let bits = sensor.filter(|_| !profiled && layout != Layout::Cmyk).unwrap_or(16);
    let scaled = |sample: u16, white: u32| (f32::from(sample) * (255.0 / white as f32) + 0.5) as u8;
    narrow(samples, layout, |sample| scaled(sample, (1 << bits) - 1), |alpha| scaled(alpha, 65_535))
}

/// Signed, 32-bit and floating-point samples have no agreed white. Those within 0..1 are taken as they
/// are, and others are stretched from the least to the greatest. What is not a number is black.
pub fn from_measurements<T: Copy + Into<f64>>(samples: &[T], layout: Layout) -> Vec<u8> {
    let finite = colour_samples(samples, layout).map(Into::into).filter(|value: &f64| value.is_finite());
    let (low, high) =
        finite.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let (black, white) = if low >= 0.0 && high <= 1.0 { (0.0, 1.0) } else { (low, high) };
    let scaled = |share: f64| (share * 255.0 + 0.5) as u8;
    narrow(
        samples,
        layout,
        |sample| scaled((sample.into() - black) / (white - black)),
        |alpha| scaled(alpha.into()),
    )
}

/// Samples of 1, 2 or 4 bits, in rows that start on a byte, each multiplied by `gain`.
pub fn unpack(packed: &[u8], width: usize, bits: u8, gain: u8) -> Vec<u8> {
    let step = usize::from(bits);
    let sample = |row: &[u8], bit: usize| (row[bit / 8] << (bit % 8) >> (8 - bits)) * gain;
    let rows = packed.chunks_exact((width * step).div_ceil(8));
    rows.flat_map(|row| (0..width).map(move |x| sample(row, x * step))).collect()
}

fn colour_samples<T: Copy>(samples: &[T], layout: Layout) -> impl Iterator<Item = T> {
    let colours = layout.channels() - usize::from(layout.has_alpha());
    samples.chunks_exact(layout.channels()).flat_map(move |pixel| &pixel[..colours]).copied()
}

fn narrow<T: Copy>(
    samples: &[T],
    layout: Layout,
    colour: impl Fn(T) -> u8,
    alpha: impl Fn(T) -> u8,
) -> Vec<u8> {
    let mut narrowed: Vec<u8> = samples.iter().map(|&sample| colour(sample)).collect();
    if layout.has_alpha() {
        let alphas = narrowed.iter_mut().zip(samples).skip(layout.channels() - 1).step_by(layout.channels());
        alphas.for_each(|(target, &sample)| *target = alpha(sample));
    }
    narrowed
}
