//! What both networks do to their input.

/// The mean and standard deviation of each channel in the training images, in 0..1.
const CHANNELS: [(f32, f32); 3] = [(0.485, 0.229), (0.456, 0.224), (0.406, 0.225)];

/// A pixel's channels, in deviations from the mean colour. Transparent pixels fade to that colour.
pub fn standardised(pixel: [u8; 4]) -> [f32; 3] {
    std::array::from_fn(|channel| {
        let (mean, deviation) = CHANNELS[channel];
        let gain = f32::from(pixel[3]) * (1.0 / (255.0 * 255.0 * deviation));
        (f32::from(pixel[channel]) - 255.0 * mean) * gain
    })
}

/// The four of `learned` positions that stand for place `index` of `count`, weighted as PyTorch's bicubic resize does.
pub fn bicubic_taps(index: usize, count: usize, learned: usize) -> [(usize, f32); 4] {
    const SHARPNESS: f32 = -0.75;
    let source = (index as f32 + 0.5) * learned as f32 / count as f32 - 0.5;
    [-1.0, 0.0, 1.0, 2.0].map(|step| {
        let place = source.floor() + step;
        let d = (place - source).abs();
        let weight = if d <= 1.0 {
            ((SHARPNESS + 2.0) * d - (SHARPNESS + 3.0)) * d * d + 1.0
        } else {
            SHARPNESS * (((d - 5.0) * d + 8.0) * d - 4.0)
        };
        ((place as usize).min(learned - 1), weight)
    })
}
