//! What the words of a summary are measured on.
//!
//! Lab will not do: darkening a photo moves its a and b, and shrinking it raises its local contrast. So colour is taken
//! as differences of sRGB's own values, which a change of brightness, contrast or saturation merely scales, and from a
//! thumbnail, which no blur changes. Detail is taken at fixed sizes, so that two images can be held to the same one.

use serde::{Deserialize, Serialize};

use crate::Picture;

const THUMBNAIL_PIXELS: f32 = 1024.0;
/// Detail is measured at those of these areas that are at most about a quarter of the image's, where the filter that
/// made the image no longer shows.
const AREAS: [f32; 7] = [96.0, 384.0, 1536.0, 6144.0, 12_288.0, 24_576.0, 49_152.0];

/// An image's tone, colour and detail, in levels of 0..255.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traits {
    pub luma: f64,
    /// The standard deviation of luma.
    pub contrast: f64,
    /// The mean of red less green, and of yellow less blue.
    pub tint: [f64; 2],
    /// The mean length of those two.
    pub chroma: f64,
    /// Their deviation, beyond what luma explains. A cast leaves it alone, and saturation scales it.
    pub variety: f64,
    /// The mean size of luma's second differences, at each of the areas that was measured.
    pub detail: [Option<f64>; AREAS.len()],
}

impl Traits {
    /// Fit for comparing with any other image.
    pub fn of(picture: &Picture) -> Self {
        let usable = usable_areas(picture);
        Self::measure(picture, |area| area < usable)
    }

    /// Fit only for comparing the two, which is quicker.
    pub fn of_pair(pictures: [&Picture; 2]) -> [Self; 2] {
        let usable = usable_areas(pictures[0]).min(usable_areas(pictures[1]));
        pictures.map(|picture| Self::measure(picture, |area| area + 1 == usable))
    }

    fn measure(picture: &Picture, wanted: impl Fn(usize) -> bool) -> Self {
        let thumbnail = shrunk(picture, THUMBNAIL_PIXELS);
        // A few specks can vanish from a thumbnail.
        let source =
            if thumbnail.pixels.values.iter().any(|pixel| pixel[3] > 0) { &thumbnail } else { picture };
        let mut sums = [0.0; 9];
        for &pixel in &source.pixels.values {
            let ([red, green, blue, alpha], luma) = (pixel.map(f64::from), f64::from(luma_of(pixel)) / 256.0);
            let (u, v) = (red - green, (red + green) / 2.0 - blue);
            let terms =
                [1.0, luma, luma * luma, u, v, u * luma, v * luma, u * u + v * v, (u * u + v * v).sqrt()];
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += alpha * term);
        }
        let [_, luma, luma_squared, u, v, u_luma, v_luma, squared, chroma] = sums.map(|sum| sum / sums[0]);
        let variance = (luma_squared - luma * luma).max(0.0);
        let [along_u, along_v] = [u_luma - u * luma, v_luma - v * luma];
        let explained = (along_u * along_u + along_v * along_v) / (variance + 1.0);
        Self {
            luma,
            contrast: variance.sqrt(),
            tint: [u, v],
            chroma,
            variety: (squared - u * u - v * v - explained).max(0.0).sqrt(),
            detail: std::array::from_fn(|area| wanted(area).then(|| detail(&shrunk(picture, AREAS[area])))),
        }
    }

    /// The traits of a typical one among `images`.
    pub fn mean(images: &[&Self]) -> Self {
        let count = images.len() as f64;
        let mean =
            |value: &dyn Fn(&Self) -> f64| images.iter().map(|image| value(image)).sum::<f64>() / count;
        Self {
            luma: mean(&|image| image.luma),
            contrast: mean(&|image| image.contrast),
            tint: [0, 1].map(|axis| mean(&|image| image.tint[axis])),
            chroma: mean(&|image| image.chroma),
            variety: mean(&|image| image.variety),
            detail: std::array::from_fn(|area| {
                images.iter().map(|image| image.detail[area]).sum::<Option<f64>>().map(|sum| sum / count)
            }),
        }
    }
}

fn usable_areas(picture: &Picture) -> usize {
    AREAS.partition_point(|&area| 3.9 * area <= picture.bounds().area())
}

fn shrunk(picture: &Picture, area: f32) -> Picture {
    picture.resample_by(picture.bounds(), (area / picture.bounds().area()).sqrt().min(1.0))
}

/// In 256ths of a level.
fn luma_of([red, green, blue, _]: [u8; 4]) -> i32 {
    77 * i32::from(red) + 150 * i32::from(green) + 29 * i32::from(blue)
}

fn detail(picture: &Picture) -> f64 {
    let (pixels, mut sum, mut count) = (&picture.pixels, 0_u64, 0_u64);
    let mut add = |[before, own, after]: [[u8; 4]; 3]| {
        let weight = u64::from(before[3].min(own[3]).min(after[3]));
        sum += weight * u64::from((luma_of(before) + luma_of(after) - 2 * luma_of(own)).unsigned_abs());
        count += weight;
    };
    for y in 0..pixels.height {
        pixels.row(y).windows(3).for_each(|run| add([run[0], run[1], run[2]]));
    }
    let [above, own, below] = [0, 1, 2].map(|rows| pixels.values.iter().skip(rows * pixels.width));
    above.zip(own).zip(below).for_each(|((&above, &own), &below)| add([above, own, below]));
    sum as f64 / (256 * count.max(1)) as f64
}
