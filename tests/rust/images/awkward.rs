//! Files as scanners, microscopes, drones and phones write them. Those in `awkward/` were made from `coffee.jpg` by
//! libtiff, tifffile and other tools, and `awkward/right/` has the pixels that went in.

use std::io::Cursor;

use jpeg_encoder::ColorType;
use likeness::Picture;
use likeness::raster::upright_size;
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use super::files::*;
use super::{assert_refused, decode, mean_difference};

/// Each file, its right pixels, and the mean error that its coding allows.
const FILES: [(&str, &str, f64); 21] = [
    ("adobe-rgb-by-exif.jpg", "colour", 1.0),
    ("alpha-12-bits.tif", "colour", 0.0),
    ("dark-16-bits-srgb.png", "dark", 0.0),
    ("display-p3-cicp.png", "colour", 0.5),
    ("fax-group-3.tif", "bilevel", 0.0),
    ("fill-order-2-group-4.tif", "bilevel", 0.0),
    ("fill-order-2.tif", "bilevel", 0.0),
    ("height-after-pixels.jpg", "jpeg", 0.3),
    ("linear-gamma.png", "colour", 0.1),
    ("min-is-white-12-bits.tif", "grey", 0.0),
    // Heights have no black, so the lowest is 0 where the original has 3.
    ("no-data-value.tif", "grey", 1.5),
    ("packed-12-bits.tif", "grey", 0.0),
    ("palette-of-8-bits.tif", "palette", 0.0),
    ("planes-in-partial-tiles.tif", "colour", 0.0),
    ("second-band-is-not-alpha.tif", "grey", 0.0),
    ("three-bands.tif", "colour", 0.0),
    ("three-channels.ome.tif", "colour", 0.0),
    ("trailer-for-end-marker.jpg", "jpeg", 0.3),
    ("turned-exif-after-pixels.png", "turned", 0.0),
    ("turned-exif-prefix.webp", "turned", 0.0),
    ("turned-orientation-as-long.jpg", "turned", 2.5),
];

fn read(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/rust/images/awkward/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn all() -> impl Iterator<Item = Vec<u8>> {
    FILES.into_iter().map(|(name, ..)| read(name))
}

#[test]
fn each_gives_the_pixels_that_went_in() {
    for (name, right, tolerance) in FILES {
        let (file, right) = (read(name), decode(&read(&format!("right/{right}.png"))));
        let error = mean_difference(&decode(&file), &right);
        assert!(error <= tolerance, "{name}: {error}");
        assert_eq!(upright_size(&file), Ok([right.width(), right.height()]), "{name}");
        assert_eq!(
            Picture::decode(&file[..file.len() / 2]).err().map(|error| error.code()),
            Some("damaged_image"),
            "{name}"
        );
    }
}

#[test]
fn a_trailer_may_stand_for_the_end_of_any_jpeg() {
    for file in [photo_jpeg(false), photo_jpeg(true)] {
        let trailer = b"\0\0\x01\x0aImage_UTC_Data\xFF\xE4\xFF\xDA\0\x03SEFT";
        assert_eq!(decode(&[&file[..file.len() - 2], trailer].concat()), decode(&file));
    }
}

#[test]
fn of_two_exif_blocks_the_first_counts() {
    let file = jpeg(&[9; 200], [20, 10], ColorType::Luma, |encoder| {
        [6, 1].into_iter().for_each(|code| encoder.add_app_segment(1, exif(code)).unwrap())
    });
    assert_eq!(decode(&file).width(), 10);
}

#[test]
fn png_chunks_name_the_curve_and_the_orientation() {
    let grey = |level: u16, chunks: &[(&[u8; 4], &[u8])]| decode(&png_row(&[level; 2], chunks));
    let level = |level, chunks: &[(&[u8; 4], &[u8])]| grey(level, chunks).pixel(0, 0)[0];
    assert_eq!(level(32_768, &[(b"gAMA", &100_000_u32.to_be_bytes())]), 188);
    assert_eq!(level(32_768, &[(b"gAMA", &45_455_u32.to_be_bytes())]), 128);
    assert_eq!(level(32_768, &[(b"gAMA", &100_000_u32.to_be_bytes()), (b"cICP", &[1, 13, 0, 1])]), 128);
    assert_eq!(level(235 << 8, &[(b"cICP", &[1, 13, 0, 0])]), 255);
    // In PQ, 0.38 is a grey card under reference white.
    assert!(level(24_900, &[(b"cICP", &[9, 16, 0, 1])]).abs_diff(100) <= 2);
    assert_eq!([800, 801].map(|sample| level(sample, &[(b"sBIT", &[12])])), [3, 50]);

    let digits: String = exif(6).iter().map(|byte| format!("{byte:02x}")).collect();
    let text = format!("Raw profile type exif\0\nexif\n      32\n{digits}\n");
    assert_eq!(grey(9, &[(b"tEXt", text.as_bytes())]).height(), 2);
}

/// A page of one pixel for each level.
fn pages(levels: &[u8], description: &str, thumbnails: usize) -> Picture {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    for (index, &level) in levels.iter().enumerate() {
        let mut page = encoder.new_image::<colortype::Gray8>(1, 1).unwrap();
        page.encoder().write_tag(Tag::ImageDescription, description).unwrap();
        page.encoder().write_tag(Tag::NewSubfileType, u32::from(index < thumbnails)).unwrap();
        page.write_data(&[level]).unwrap();
    }
    decode(file.get_ref())
}

#[test]
fn pages_are_merged_only_where_they_are_channels() {
    let levels = [10, 20, 30, 40];
    let ome = |channels| {
        format!(
            r#"<OME><Image><Pixels DimensionOrder="XYZCT" SizeZ="2" SizeC="2" SizeT="1">{channels}</Pixels></Image></OME>"#
        )
    };
    let colour = |description: &str| pages(&levels, description, 0).pixel(0, 0);
    assert_eq!(colour("a stack"), [10, 10, 10, 255]);
    assert_eq!(colour("ImageJ=1.54\nimages=4\nslices=4"), [10, 10, 10, 255]);
    assert_eq!(colour("ImageJ=1.54\nimages=4\nchannels=2\nslices=2"), [10, 20, 0, 255]);
    assert_eq!(colour(&ome("")), [10, 30, 0, 255]);
    assert_eq!(colour(&ome(r#"<Channel Color="65535"/><Channel Color="-16776961"/>"#)), [30, 0, 10, 255]);
    assert_eq!(pages(&levels[..1], &ome(""), 0).pixel(0, 0), [10, 10, 10, 255]);
    assert_eq!(pages(&levels, "", 1).pixel(0, 0), [20, 20, 20, 255]);
}

#[test]
fn a_fourth_band_is_alpha_only_if_it_is_called_so() {
    let alpha =
        |kind| decode(&tiff_row::<colortype::RGBA8>(1, &[1, 2, 3, 4], &[(Tag::ExtraSamples, &[kind])]));
    assert_eq!([0, 2].map(|kind| alpha(kind).pixel(0, 0)), [[1, 2, 3, 255], [1, 2, 3, 4]]);
}

#[test]
fn a_thread_of_pixels_is_refused_alone() {
    let mut png = photo().to_png();
    png[16..24].copy_from_slice([1_u32, 64_000_000].map(u32::to_be_bytes).as_flattened());
    let checksum = crc32fast::hash(&png[12..29]);
    png[29..33].copy_from_slice(&checksum.to_be_bytes());
    assert_refused(&png, "too_large", "1 x 64000000, past the limit of a million pixels a side");
}
