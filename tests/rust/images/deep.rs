//! Images of more than 8 bits that do not say which value is white.

use likeness::Picture;
use likeness::flow::{
    CompareOptions, Comparison, Digest, Selection, Subject, compare, distance_matrix, rank,
};
use likeness::raster::Stored;
use tiff::encoder::colortype::{Gray16, Gray32Float, GrayI16};

use super::files::{photo, tiff_of};
use super::{decode, mean_difference};

/// The photo's greens, from 30 to 219, with one pixel replaced by `hot`.
fn levels<T: Copy>(sample: impl Fn(f32) -> T, hot: Option<T>) -> Vec<T> {
    let mut samples: Vec<T> = photo().rgba().chunks(4).map(|pixel| sample(pixel[1].into())).collect();
    samples[1000] = hot.unwrap_or(samples[1000]);
    samples
}

fn words(gain: f32, hot: Option<u16>) -> Vec<u8> {
    tiff_of::<Gray16>([96, 64], &levels(|level| (gain * level) as u16, hot), &[])
}

fn floats(gain: f32, hot: Option<f32>) -> Vec<u8> {
    tiff_of::<Gray32Float>([96, 64], &levels(|level| gain * level, hot), &[])
}

fn compared(a: &[u8], b: &[u8]) -> Comparison {
    let [a, b] = [a, b].map(|file| Stored::read(file, usize::MAX).unwrap());
    let sides = [(b.span(), a.clone()), (a.span(), b)];
    let [a, b] = sides.map(|(other, own)| Subject::of(own, other, Selection::default()).unwrap());
    compare(&a, &b, &CompareOptions::default()).unwrap()
}

#[test]
fn a_brighter_copy_is_lighter_and_a_hot_pixel_changes_nothing() {
    for (dim, bright, hot) in [
        (words(16.0, None), words(64.0, None), words(16.0, Some(65_535))),
        (floats(0.004, None), floats(0.016, None), floats(0.004, Some(900.0))),
    ] {
        assert!(compared(&dim, &bright).summary.starts_with("B is much lighter"));
        assert!(compared(&dim, &hot).distance < 0.001);
    }
    let across_a_power_of_two = compared(&words(18.5, None), &words(19.0, None));
    assert!((0.0..2.0).contains(&across_a_power_of_two.channels[0].shift));
}

#[test]
fn what_is_searched_and_classified_depends_on_neither_gain_nor_offset() {
    let plain = decode(&words(16.0, None));
    let others = [
        words(19.0, None),
        words(200.0, None),
        words(16.0, Some(65_535)),
        floats(7.0, Some(-9999.0)),
        tiff_of::<Gray16>([96, 64], &levels(|level| 30_000 + 4 * level as u16, Some(0)), &[]),
        tiff_of::<GrayI16>([96, 64], &levels(|level| 9 * level as i16 - 1000, Some(32_767)), &[]),
    ];
    for (index, file) in others.iter().enumerate() {
        assert!(mean_difference(&decode(file), &plain) < 0.1, "{index}");
    }
}

#[test]
fn one_small_cell_is_no_outlier_and_an_empty_field_stays_plain() {
    let field = |cell: u16| -> Picture {
        let mut random = fastrand::Rng::with_seed(1);
        let level = |at: usize| if at % 400 < 8 && at / 400 < 8 { cell / (1 + at as u16 % 2) } else { 0 };
        let samples: Vec<u16> = (0..400 * 400).map(|at| 100 + random.u16(..10) + level(at)).collect();
        decode(&tiff_of::<Gray16>([400, 400], &samples, &[]))
    };
    let cell = field(3000);
    assert!(cell.pixel(2, 2)[0] > 250 && cell.pixel(50, 50)[0] < 3);
    assert!(field(0).rgba().chunks(4).all(|pixel| (100..110).contains(&pixel[0])));
}

#[test]
fn rankings_and_matrices_agree_with_each_pair_compared_alone() {
    let files = [
        words(4.0, None),
        words(64.0, None),
        words(290.0, None),
        floats(0.004, None),
        floats(9.0, None),
        photo().to_png(),
    ];
    let digests = files.each_ref().map(|file| Digest::decode(file, 32).unwrap());
    for (row, distances) in distance_matrix(&digests).iter().enumerate() {
        for (column, standing) in rank(&digests[row], &digests).iter().enumerate() {
            let alone = compared(&files[row], &files[column]);
            assert_eq!((standing.distance, &standing.summary), (alone.distance, &alone.summary));
            assert!((distances[column] - alone.distance).abs() < 1e-12);
        }
    }
}
