//! Files as people really have them.

mod awkward;
mod deep;
pub mod files;
pub mod fuzz;

use image::{ImageBuffer, ImageFormat, Luma};
use jpeg_encoder::ColorType;
use likeness::Picture;
use likeness::flow::{CompareOptions, Selection, Subject, compare};
use moxcms::{ColorProfile, Layout, TransformOptions};
use tiff::encoder::colortype;
use tiff::tags::Tag;

use self::files::*;

fn decode(file: &[u8]) -> Picture {
    Picture::decode(file).unwrap()
}

fn mean_difference(a: &Picture, b: &Picture) -> f64 {
    assert_eq!(a.bounds(), b.bounds());
    a.rgba().iter().zip(b.rgba()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.rgba().len() as f64
}

fn distance(a: &Picture, b: &Picture) -> f64 {
    let [a, b] = [a, b].map(|picture| Subject::new(picture, Selection::default()).unwrap());
    compare(&a, &b, &CompareOptions::default()).unwrap().distance
}

#[track_caller]
fn assert_refused(file: &[u8], code: &str, cause: &str) {
    let error = Picture::decode(file).map(|picture| picture.bounds()).unwrap_err();
    assert!(error.code() == code && error.to_string().contains(cause), "{}: {error}", error.code());
}

#[test]
fn every_format_opens_whole_and_is_refused_half_written() {
    for (format, file) in every_format() {
        let tolerance = if format == "GIF" {
            6.0
        } else if format.ends_with("JPEG") {
            1.0
        } else {
            0.0
        };
        assert!(mean_difference(&decode(&file), &photo()) <= tolerance, "{format}");
        assert_refused(&file[..file.len() * 2 / 3], "damaged_image", "");
    }
}

#[test]
fn a_jpeg_needs_all_its_pixels_but_not_its_last_marker() {
    let (baseline, progressive) = (photo_jpeg(false), photo_jpeg(true));
    assert_eq!(decode(&baseline[..baseline.len() - 2]), decode(&baseline));
    assert_eq!(decode(&[&baseline, &b"a video follows"[..]].concat()), decode(&baseline));
    let last_scan = progressive.windows(2).rposition(|marker| marker == [0xFF, 0xDA]).unwrap();
    assert_refused(&progressive[..last_scan], "damaged_image", "cut short");
    for file in [baseline, progressive] {
        assert_refused(&[&file[..file.len() / 2], &[0; 9000]].concat(), "damaged_image", "cut short");
    }
}

#[test]
fn exif_turns_the_image_upright_at_any_reduction() {
    let stored = Picture::from_fn(40, 20, |x, y| [if x < 10 && y < 5 { 255 } else { 0 }; 4]);
    let marks = [
        [0, 0, 10, 5],
        [30, 0, 40, 5],
        [30, 15, 40, 20],
        [0, 15, 10, 20],
        [0, 0, 5, 10],
        [15, 0, 20, 10],
        [15, 30, 20, 40],
        [0, 30, 5, 40],
    ];
    for (orientation, [x0, y0, x1, y1]) in (1..).zip(marks) {
        let file = jpeg(stored.rgba(), [40, 20], ColorType::Rgba, |encoder| {
            encoder.add_app_segment(1, exif(orientation)).unwrap()
        });
        let (width, height) = if orientation < 5 { (40, 20) } else { (20, 40) };
        let level = |x, y| if (x0..x1).contains(&x) && (y0..y1).contains(&y) { 255 } else { 0 };
        let expected = Picture::from_fn(width, height, |x, y| [level(x, y), level(x, y), level(x, y), 255]);
        assert!(mean_difference(&decode(&file), &expected) < 0.5, "{orientation}");
        let half = Picture::decode_reduced(&file, 51).unwrap();
        assert_eq!((half.width, half.height), (width, height));
        assert!(mean_difference(&half.picture, &expected.fit(20)) < 3.0, "{orientation}");
    }
}

#[test]
fn wide_gamut_profiles_give_the_colours_of_srgb() {
    let srgb = ColorProfile::new_srgb();
    for profile in
        [ColorProfile::new_display_p3(), ColorProfile::new_adobe_rgb(), ColorProfile::new_pro_photo_rgb()]
    {
        let mut stored = photo().rgba().to_vec();
        let transform =
            srgb.create_transform_8bit(Layout::Rgba, &profile, Layout::Rgba, TransformOptions::default());
        transform.unwrap().transform(photo().rgba(), &mut stored).unwrap();
        let with = |profile: &[u8]| {
            decode(&jpeg(&stored, [96, 64], ColorType::Rgba, |encoder| {
                encoder.add_icc_profile(profile).unwrap()
            }))
        };
        let (managed, unmanaged) = (with(&profile.encode().unwrap()), with(b"not a profile"));
        assert!(mean_difference(&managed, &photo()) < 1.5 && mean_difference(&unmanaged, &photo()) > 4.0);
        assert!(distance(&managed, &decode(&photo_jpeg(false))) < 0.006);
        assert_eq!(with(&srgb.encode().unwrap()), unmanaged);
    }
}

#[test]
fn a_grey_profile_applies_its_curve() {
    let linear = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    let file = jpeg(&[128; 64], [8, 8], ColorType::Luma, |encoder| encoder.add_icc_profile(&linear).unwrap());
    assert_eq!(decode(&file).pixel(3, 3), [188, 188, 188, 255]);
}

#[test]
fn pale_inks_stay_pale() {
    let (inks, pale) = ([10, 25, 40, 0], Picture::from_fn(16, 16, |_, _| [245, 230, 215, 255]));
    for kind in [ColorType::Cmyk, ColorType::CmykAsYcck] {
        assert!(
            mean_difference(&decode(&jpeg(&inks.repeat(256), [16, 16], kind, |_| ())), &pale) < 1.0,
            "{kind:?}"
        );
    }
    assert_eq!(decode(&tiff_row::<colortype::CMYK8>(1, &inks, &[])).rgba(), pale.pixel(0, 0));
}

#[test]
fn twelve_bits_in_sixteen_look_like_their_eight_bit_rendering() {
    let level = |x: u32, y: u32| (x * 7 + y * y) % 256;
    let eight = ImageBuffer::from_fn(50, 40, |x, y| Luma([level(x, y) as u8]));
    let expected = decode(&encoded(eight, ImageFormat::Png));
    for white in [1023, 4095, 65_535] {
        let deep = ImageBuffer::from_fn(50, 40, |x, y| Luma([(level(x, y) * white / 255) as u16]));
        assert_eq!(decode(&encoded(deep, ImageFormat::Png)), expected);
    }
}

#[test]
fn tiffs_of_palettes_measurements_and_premultiplied_colours_open() {
    let reds = |file: Vec<u8>| decode(&file).rgba().iter().copied().step_by(4).collect::<Vec<_>>();
    assert_eq!(decode(&palette_tiff()).rgba(), [255, 0, 0, 255, 0, 0, 255, 255, 255, 0, 0, 255]);
    assert_eq!(reds(tiff_row::<colortype::Gray32Float>(3, &[0.2, f32::NAN, 0.8], &[])), [51, 0, 204]);
    assert_eq!(reds(tiff_row::<colortype::GrayI16>(3, &[-1000, 0, 4000], &[])), [0, 51, 255]);
    assert_eq!(reds(tiff_row::<colortype::Gray8>(2, &[1, 2], &[(Tag::Orientation, &[2])])), [2, 1]);
    assert_eq!(reds(tiff_row::<colortype::RGBA8>(1, &[40, 0, 0, 51], &[(Tag::ExtraSamples, &[1])])), [200]);
    let raw = tiff_row::<colortype::Gray8>(1, &[0], &[(Tag::NewSubfileType, &[1])]);
    assert_refused(&raw, "unsupported_format", "raw file");
}

#[test]
fn colour_under_transparency_does_not_count() {
    let logo = |hidden| {
        Picture::from_fn(900, 600, |x, y| if x * y % 977 < 400 { [250, 90, 9, 255] } else { hidden })
    };
    let [a, b] = [[0, 255, 0, 0], [9, 9, 200, 0]].map(|hidden| decode(&logo(hidden).to_png()));
    assert_ne!(a, b);
    assert_eq!(distance(&a, &b), 0.0);
}

#[test]
fn other_files_are_named_for_what_they_are() {
    assert_refused(b"", "damaged_image", "empty");
    assert_refused(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "unsupported_format", "HEIC cannot be read");
    assert_refused(b"\0\0\0\x18ftypmif1\0\0\0\0mif1avif", "unsupported_format", "AVIF cannot be read");
    assert_refused(b"\0\0\0\x18ftypavif\0\0\0\0mif1avif", "unsupported_format", "save the image as JPEG");
    assert_refused(b"Pack the bags", "unsupported_format", "not a JPEG");
}

#[test]
fn huge_images_are_refused_from_their_headers() {
    let mut png = photo().to_png();
    png[16..26].copy_from_slice(&[0, 0, 0x4E, 0x20, 0, 0, 0x4E, 0x20, 1, 0]);
    let checksum = crc32fast::hash(&png[12..29]);
    png[29..33].copy_from_slice(&checksum.to_be_bytes());
    let mut jpeg = photo_jpeg(true);
    let frame = jpeg.windows(2).position(|marker| marker == [0xFF, 0xC2]).unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice(&[0x4E, 0x20, 0x4E, 0x20]);
    let sides: [(Tag, &[u16]); 3] =
        [Tag::ImageWidth, Tag::ImageLength, Tag::RowsPerStrip].map(|tag| (tag, &[20_000][..]));
    let gif = b"GIF89a\x20\x4E\x20\x4E\0\0\0,\0\0\0\0\x01\0\x01\0\x80\0\0\0\0\0\0\x02\x02D\x01\0;".to_vec();
    for file in [png, jpeg, gif, tiff_row::<colortype::Gray8>(1, &[0], &sides)] {
        assert_refused(&file, "too_large", "20000 x 20000, past the limit of 128 megapixels");
    }
}
