//! Damaged files give a picture or an error, and never a panic.
//!
//! `LIKENESS_FUZZ_RUNS` lengthens the search, and `LIKENESS_FUZZ_FOLDER` adds files to start from.

use std::panic::catch_unwind;

use jpeg_encoder::ColorType;
use likeness::Network;
use likeness::Picture;
use moxcms::ColorProfile;
use safetensors::Dtype;
use safetensors::tensor::TensorView;

use super::files::*;

/// A few changes, most of them in the headers, which lie at either end.
fn mutated(file: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut file = file.to_vec();
    for _ in 0..random.usize(1..5) {
        let reach = file.len().min(1 << random.usize(4..20));
        let at =
            if random.u8(..4) == 0 { file.len() - 1 - random.usize(..reach) } else { random.usize(..reach) };
        match random.u8(..12) {
            0 => file.truncate(at + 1),
            1 => file.insert(at, random.u8(..)),
            2..5 => file[at] = random.choice([0, 1, 2, 4, 8, 16, 0x7F, 0x80, 0xFF, b'0', b'9']).unwrap(),
            5..8 => file[at] ^= 1 << random.u8(..8),
            _ => file[at] = random.u8(..),
        }
    }
    file
}

/// Each failure is saved, and reported with the others at the end.
pub fn fuzz(seeds: &[Vec<u8>], read: fn(&[u8])) {
    let runs = std::env::var("LIKENESS_FUZZ_RUNS").map_or(1500, |runs| runs.parse().unwrap());
    let fails = |run: usize| {
        let file = mutated(&seeds[run % seeds.len()], &mut fastrand::Rng::with_seed(run as u64));
        let saved = format!("{}/fuzz-{run}", env!("CARGO_TARGET_TMPDIR"));
        catch_unwind(|| read(&file)).err().map(|_| std::fs::write(&saved, &file).map(|()| saved))
    };
    let failures: Vec<_> = (0..runs).filter_map(fails).collect();
    assert!(failures.is_empty(), "{failures:?}");
}

#[test]
fn images() {
    let mut seeds: Vec<Vec<u8>> = every_format().into_iter().map(|(_, file)| file).collect();
    seeds.push(palette_tiff());
    seeds.extend(super::awkward::all());
    seeds.push(jpeg(&[99; 1024], [16, 16], ColorType::CmykAsYcck, |encoder| {
        encoder.add_app_segment(1, exif(6)).unwrap()
    }));
    for (profile, kind) in [
        (ColorProfile::new_display_p3(), ColorType::Rgb),
        (ColorProfile::new_gray_with_gamma(1.8), ColorType::Luma),
    ] {
        seeds.push(jpeg(&[99; 192], [8, 8], kind, |encoder| {
            encoder.add_icc_profile(&profile.encode().unwrap()).unwrap()
        }));
    }
    if let Ok(folder) = std::env::var("LIKENESS_FUZZ_FOLDER") {
        let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
        seeds.extend(
            files.filter_map(|entry| std::fs::read(entry.path()).ok()).filter(|file| !file.is_empty()),
        );
    }
    fuzz(&seeds, |file| {
        if let Ok(reduced) =
            Picture::decode_reduced(file, [1, 500, usize::MAX][usize::from(file[file.len() / 2]) % 3])
        {
            assert_eq!(reduced.picture.rgba().len(), 4 * reduced.picture.width() * reduced.picture.height());
            assert!(reduced.picture.fit(16).width() <= 16);
        }
    });
}

#[test]
fn weights() {
    let tensor = |shape: &[usize]| TensorView::new(Dtype::F32, shape.to_vec(), &[1; 96]).unwrap();
    let tensors =
        [("a.weight", tensor(&[4, 6])), ("b.weight", tensor(&[1, 2, 12])), ("a.bias", tensor(&[24]))];
    fuzz(&[safetensors::serialize(tensors, None).unwrap()], |file| {
        assert!(Network::from_bytes(file).is_err());
        // Under a right checksum, the damage reaches the packed file's reader too.
        let fields = [1, file.len() as u32, crc32fast::hash(file)].map(u32::to_le_bytes);
        assert!(Network::from_bytes(&[b"LIKEDINO", fields.as_flattened(), file].concat()).is_err());
    });
}

#[test]
fn an_animated_webp_whose_frame_has_two_sizes() {
    let chunk = |name: &[u8], parts: &[&[u8]]| {
        let body = parts.concat();
        [name, &(body.len() as u32).to_le_bytes(), &body].concat()
    };
    let two_by_two = chunk(b"VP8 ", &[b"\x50\x01\x00\x9D\x01\x2A\x02\x00\x02\x00\x01\x40\x26\x25\xA4\x00\x04\x74\x00\x00\xE4\x40\x00\x00"]);
    let animation = |side: u8| {
        let size = [side - 1, 0, 0, side - 1, 0, 0];
        let alpha = chunk(b"ALPH", &[&[0], &vec![200; usize::from(side * side) | 1]]);
        let frame = chunk(b"ANMF", &[&[0; 6], &size, &[9, 0, 0, 2], &alpha, &two_by_two]);
        chunk(
            b"RIFF",
            &[b"WEBP", &chunk(b"VP8X", &[&[0x12, 0, 0, 0], &size]), &chunk(b"ANIM", &[&[0; 6]]), &frame],
        )
    };
    assert_eq!(Picture::decode(&animation(2)).unwrap().pixel(1, 1)[3], 200);
    assert!(Picture::decode(&animation(1)).unwrap_err().to_string().contains("two sizes"));
}
