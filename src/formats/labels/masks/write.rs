//! Objects to masks. One with no outline fills its box, and where two overlap the smaller shows.

use super::{VOID, png, standard_colour};
use crate::dataset::{Annotation, LabelledImage, Origin};
use crate::formats::labels::ids::{Class, Classes};
use crate::formats::labels::layout::{Layout, mirrored};
use crate::formats::labels::names::{relative_path, split_folder, stems};
use crate::formats::labels::split::Side;
use crate::formats::labels::{Content, Entry, shapes};
use crate::order::sort_by_number;
use crate::outline::Mask;
use crate::plane::Plane;
use crate::raster::MAX_PIXELS;
use crate::{Error, Result};

pub fn write(layout: &Layout, by_instance: bool) -> Result<Vec<Entry>> {
    let classes = Classes::new(layout.dataset, Origin::Masks, None);
    let by_value = classes.by_id();
    let colours: Vec<[u8; 3]> = (0..by_value.len().max(1))
        .map(|value| colour(value, by_value.get(value).copied().flatten()))
        .collect();
    let class_paths =
        layout.label_paths(Origin::Masks, ".png", |folder| mirrored(folder, "SegmentationClass"));
    let moved = |name: &&str| {
        let name = relative_path(name);
        mirrored(split_folder(&name).0, "SegmentationObject") + split_folder(&name).1
    };
    let instance_stems = stems(layout.names.iter().map(moved).collect::<Vec<_>>().iter().map(String::as_str));
    let instance_colours: Vec<[u8; 3]> = (0..VOID).map(standard_colour).collect();

    let mut entries = Vec::new();
    for ((image, path), stem) in layout.dataset.images.iter().zip(class_paths).zip(&instance_stems) {
        let objects = paint(image, by_value.len())?;
        let class =
            |it: &Annotation| classes.list[classes.place(&it.label, None)].id.number().unwrap_or(0) as u16;
        let values: Vec<u16> = [0].into_iter().chain(image.detections.iter().map(class)).collect();
        let mask = png::encode(
            &objects.map(|&object| values[usize::from(object)]),
            &colours[..colours.len().min(256)],
        );
        entries.push(Entry { path, content: Content::Bytes(mask) });
        if by_instance {
            entries.push(Entry {
                path: format!("{stem}.png"),
                content: Content::Bytes(png::encode(&objects, &instance_colours)),
            });
        }
    }
    let line = |(value, [red, green, blue]): (usize, &[u8; 3])| {
        let unused = if value == 0 { "background".into() } else { value.to_string() };
        let name = by_value.get(value).copied().flatten().map_or(unused, |class| class.label.into());
        format!("{name}:{red},{green},{blue}::\n")
    };
    let legend: String = colours.iter().enumerate().map(line).collect();
    entries.push(Entry::text("labelmap.txt", format!("# label:color_rgb:parts:actions\n{legend}")));
    let name = |stem: String| stem.rsplit("SegmentationObject/").next().unwrap_or_default().to_string();
    let names: Vec<String> = instance_stems.into_iter().map(name).collect();
    let list = |(side, list): (Side, String)| {
        Entry::text(format!("ImageSets/Segmentation/{}.txt", side.name()), list)
    };
    entries.extend(layout.lists(&names).into_iter().map(list));
    Ok(entries)
}

/// Each pixel's object, counted from 1.
fn paint(image: &LabelledImage, classes: usize) -> Result<Plane<u16>> {
    let LabelledImage { file, width, height, detections, .. } = image;
    if detections.len().max(classes) > u16::MAX.into()
        || !(1..=MAX_PIXELS).contains(&(*width as u64).saturating_mul(*height as u64))
    {
        return Err(Error::TooLarge(format!(
            "{file}: a mask has 1 pixel to 128 megapixels, and values up to 65,535"
        )));
    }
    let mask = |it: &Annotation| {
        let outline = it.outline.clone().or_else(|| shapes::outline([shapes::corners(it.bounds)]));
        outline.unwrap_or_default().mask(*width, *height)
    };
    let mut masks: Vec<(u16, Mask)> = (1..=u16::MAX).zip(detections.iter().map(mask)).collect();
    sort_by_number(&mut masks, |(_, mask)| -(mask.area() as f64));
    let mut objects = Plane::from_fn(*width, *height, |_, _| 0);
    for (number, mask) in masks {
        mask.pixels().for_each(|(x, y)| objects[(x as usize, y as usize)] = number);
    }
    Ok(objects)
}

/// The colour that a class came with, or else VOC's.
fn colour(value: usize, class: Option<&Class>) -> [u8; 3] {
    let kept = class.and_then(|class| class.record).and_then(|record| {
        record.text.split(',').map(|it| it.parse().ok()).collect::<Option<Vec<u8>>>()?.try_into().ok()
    });
    kept.unwrap_or(standard_colour(value as u32))
}
