//! The real model against the publisher's implementation.

mod command;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use likeness::Picture;
use likeness::nn::dinov2::{Network, Token};

/// The weights that `./build.sh` packs. Without them the test is skipped aloud, and fails in CI.
pub fn model_file() -> Option<PathBuf> {
    built_file("dinov2-small.bin", "LIKENESS_MODEL")
}

/// A file of weights beside the command, unless a setting names another.
pub fn built_file(name: &str, setting: &str) -> Option<PathBuf> {
    let built = Path::new(env!("CARGO_BIN_EXE_likeness")).with_file_name(name);
    let file = std::env::var_os(setting).map(PathBuf::from).or(built.is_file().then_some(built));
    if file.is_none() {
        assert!(std::env::var_os("CI").is_none(), "CI must run the real model, and it is missing");
        // Straight to the stream, which the test harness does not capture.
        std::io::Write::write_all(&mut std::io::stderr(), b"SKIPPED: no model; run ./build.sh\n").unwrap();
    }
    file
}

fn network() -> Option<Network> {
    model_file().map(|file| Network::from_bytes(&std::fs::read(file).unwrap()).unwrap())
}

/// Tokens in hundredths, written by `reference.py`.
#[derive(serde::Deserialize)]
struct Reference {
    class: Vec<f32>,
    patches: BTreeMap<usize, Vec<f32>>,
}

fn scene() -> Picture {
    Picture::from_fn(40 * 14, 9 * 14, |x, y| {
        let [red, green, blue] = if x.abs_diff(200).pow(2) + y.abs_diff(60).pow(2) < 2500 {
            [230, 60 + y, 40]
        } else if 380 < x && x < 500 && y > 30 {
            [(x / 9 + y / 9) % 2 * 200 + 20; 3]
        } else {
            [x / 4, 110 + x * y % 13, 250 - y]
        };
        [red as u8, green as u8, blue as u8, 255]
    })
}

/// The cosine of the angle between the two, having checked that their lengths agree.
fn cosine(token: &Token, hundredths: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let (length, expected) = (dot(token, token).sqrt(), dot(hundredths, hundredths).sqrt());
    assert!((100.0 * length / expected - 1.0).abs() < 0.03);
    dot(token, hundredths) / (length * expected)
}

#[test]
fn patches_agree_with_the_publishers_implementation() {
    let Some(network) = network() else { return };
    let reference: Reference = serde_json::from_str(include_str!("reference.json")).unwrap();
    let patches = network.patches(&scene());
    assert_eq!((patches.columns, patches.rows, patches.tokens.len()), (40, 9, 360));
    let cosines: Vec<f32> =
        reference.patches.iter().map(|(&i, token)| cosine(&patches.tokens[i], token)).collect();
    assert!(cosines.iter().sum::<f32>() / cosines.len() as f32 > 0.995, "{cosines:?}");
    assert!(cosine(&patches.class, &reference.class) > 0.995);
}

#[test]
fn tiny_and_transparent_pictures_give_finite_tokens() {
    let Some(network) = network() else { return };
    for (width, height, alpha, count) in [(1, 1, 255, 1), (1, 500, 255, 36), (30, 30, 0, 4)] {
        let patches = network.patches(&Picture::from_fn(width, height, |_, _| [0, 0, 0, alpha]));
        assert_eq!(patches.tokens.len(), count);
        assert!(patches.tokens.as_flattened().iter().all(|value| value.is_finite()));
    }
}

/// Classifiers that users have saved give the same answers only while this holds.
#[test]
fn patches_keep_the_bits_of_the_first_release() {
    let Some(network) = network() else { return };
    let picture = Picture::from_fn(420, 280, |x, y| [x as u8, y as u8, (x * y % 200) as u8, 255]);
    likeness::nn::set_threads(3);
    let [patches] = network.patches_after(&picture, [12]);
    assert_eq!(crc32fast::hash(bytemuck::cast_slice(patches.tokens.as_flattened())), 2_487_015_201);
}
