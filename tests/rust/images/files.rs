//! Image files of every kind, made from pixels.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat};
use jpeg_encoder::{ColorType, Encoder};
use likeness::Picture;
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

/// Smooth colours that stay inside every gamut, with some texture.
pub fn photo() -> Picture {
    Picture::from_fn(96, 64, |x, y| {
        [(40 + 2 * x) as u8, (30 + 3 * y) as u8, (60 + (x / 8 + y / 8) % 5 * 30) as u8, 255]
    })
}

/// A JPEG of the highest quality. `adjust` can add metadata or change the coding.
pub fn jpeg(
    samples: &[u8],
    [width, height]: [u16; 2],
    kind: ColorType,
    adjust: impl FnOnce(&mut Encoder<&mut Vec<u8>>),
) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, 100);
    adjust(&mut encoder);
    encoder.encode(samples, width, height, kind).unwrap();
    file
}

pub fn photo_jpeg(progressive: bool) -> Vec<u8> {
    jpeg(photo().rgba(), [96, 64], ColorType::Rgba, |encoder| encoder.set_progressive(progressive))
}

pub fn exif(orientation: u8) -> Vec<u8> {
    [&b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..], &[orientation], &[0; 7]].concat()
}

pub fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// A 16-bit grey PNG of one row, with `chunks` before its pixels.
pub fn png_row(samples: &[u16], chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, samples.len() as u32, 1);
    encoder.set_depth(png::BitDepth::Sixteen);
    let mut writer = encoder.write_header().unwrap();
    chunks.iter().for_each(|(name, body)| writer.write_chunk(png::chunk::ChunkType(**name), body).unwrap());
    writer
        .write_image_data(&samples.iter().flat_map(|sample| sample.to_be_bytes()).collect::<Vec<_>>())
        .unwrap();
    drop(writer);
    file
}

pub fn tiff_row<Kind: colortype::ColorType>(
    width: u32,
    samples: &[Kind::Inner],
    tags: &[(Tag, &[u16])],
) -> Vec<u8>
where
    [Kind::Inner]: tiff::encoder::TiffValue,
{
    tiff_of::<Kind>([width, 1], samples, tags)
}

/// A TIFF with `tags` added or replaced.
pub fn tiff_of<Kind: colortype::ColorType>(
    [width, height]: [u32; 2],
    samples: &[Kind::Inner],
    tags: &[(Tag, &[u16])],
) -> Vec<u8>
where
    [Kind::Inner]: tiff::encoder::TiffValue,
{
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut page = encoder.new_image::<Kind>(width, height).unwrap();
    for (tag, values) in tags {
        page.encoder().write_tag::<&[u16]>(*tag, values).unwrap();
    }
    page.write_data(samples).unwrap();
    file.into_inner()
}

/// Three pixels: red, blue and red.
pub fn palette_tiff() -> Vec<u8> {
    let mut palette = [0; 768];
    (palette[0], palette[512 + 200]) = (65_535, 65_535);
    tiff_row::<colortype::Gray8>(
        3,
        &[0, 200, 0],
        &[(Tag::PhotometricInterpretation, &[3]), (Tag::ColorMap, &palette)],
    )
}

/// The photo in each format that is read.
pub fn every_format() -> Vec<(&'static str, Vec<u8>)> {
    let rgba = || image::RgbaImage::from_raw(96, 64, photo().rgba().to_vec()).unwrap();
    let mut tiff = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut tiff).unwrap().with_compression(tiff::encoder::Compression::Lzw);
    encoder.write_image::<colortype::RGBA8>(96, 64, photo().rgba()).unwrap();
    vec![
        ("JPEG", photo_jpeg(false)),
        ("progressive JPEG", photo_jpeg(true)),
        ("PNG", encoded(rgba(), ImageFormat::Png)),
        ("16-bit PNG", encoded(DynamicImage::from(rgba()).to_rgba16(), ImageFormat::Png)),
        ("WebP", encoded(rgba(), ImageFormat::WebP)),
        ("GIF", encoded(rgba(), ImageFormat::Gif)),
        ("BMP", encoded(rgba(), ImageFormat::Bmp)),
        ("TIFF", tiff.into_inner()),
    ]
}
