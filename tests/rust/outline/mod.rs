//! Outlines and measurements, against other implementations and against shapes that are known exactly.

mod command;

use std::sync::{Arc, LazyLock};

use likeness::nn::sam2::Segmenter;
use likeness::outline::{Click, Mask, Outline, OutlineOptions, Outliner, Prompt, Run, Scale, measure};
use likeness::{Picture, Point, Rect};
use serde::Deserialize;

use crate::network::built_file;

static SEGMENTER: LazyLock<Option<Arc<Segmenter>>> = LazyLock::new(|| {
    let file = built_file("sam2.1-hiera-tiny.bin", "LIKENESS_OUTLINE_MODEL")?;
    assert!(file.metadata().unwrap().len() <= 36_000_000);
    Some(Arc::new(Segmenter::from_bytes(&std::fs::read(file).unwrap()).unwrap()))
});

/// Written by `reference.py`.
#[derive(Deserialize)]
struct Reference {
    readings: Vec<Reading>,
    shapes: Vec<Shape>,
}

#[derive(Deserialize)]
struct Reading {
    prompt: Prompt,
    masks: Vec<Vec<u32>>,
    qualities: Vec<f32>,
}

#[derive(Deserialize)]
struct Shape {
    outline: Outline,
    mask: Vec<u32>,
    numbers: Vec<f64>,
}

fn reference() -> Reference {
    serde_json::from_str(include_str!("reference.json")).unwrap()
}

fn from_run_lengths(lengths: &[u32], width: u32, height: u32) -> Mask {
    let mut pixels: Vec<bool> =
        lengths.iter().zip(0..).flat_map(|(&n, i)| vec![i % 2 == 1; n as usize]).collect();
    pixels.resize((width * height) as usize, lengths.len() % 2 == 1);
    Mask::from_fn(0..width, 0..height, |x, y| pixels[(x * height + y) as usize])
}

#[test]
fn masks_agree_with_the_publishers_implementation() {
    let Some(segmenter) = &*SEGMENTER else { return };
    let photo = Picture::decode(include_bytes!("../../../www/public/samples/astronaut.jpg")).unwrap();
    let region = Rect::new(0.0, 0.0, 512.0, 512.0);
    let embedding = segmenter.encode(&photo, region, [512; 2]);
    let mut overlaps = Vec::new();
    for Reading { prompt, masks, qualities } in reference().readings {
        let ours =
            segmenter.decode(&embedding, &prompt, region).into_iter().skip(usize::from(masks.len() > 1));
        for ((ours, mask), quality) in ours.zip(masks).zip(qualities) {
            overlaps.push(ours.above(0.0).iou(&from_run_lengths(&mask, 128, 128)));
            assert!((ours.quality - quality).abs() < 0.05, "{} {quality}", ours.quality);
        }
    }
    assert!(overlaps.len() == 9 && overlaps.iter().sum::<f32>() / 9.0 > 0.97, "{overlaps:?}");
}

#[test]
fn masks_and_measurements_are_those_of_pycocotools_and_regionprops() {
    let picture = Picture::from_fn(40, 30, |x, y| [6 * x as u8, 8 * y as u8, (x * y) as u8, 255]);
    for Shape { outline, mask, numbers } in reference().shapes {
        assert_eq!(outline.mask(40, 30), from_run_lengths(&mask, 40, 30));
        let m = measure(&picture, &outline, &Scale::default()).unwrap().unwrap();
        let ours = [&[m.area, m.perimeter][..], &m.axes, &[m.angle], &m.centre, &m.colour].concat();
        assert!(ours.iter().zip(&numbers).all(|(a, b)| (a - b).abs() < 2e-3), "{ours:?} {numbers:?}");
    }
}

#[test]
fn a_turned_bar_is_measured_in_real_units() {
    // 100 by 20 pixels, rising to the right by 3 in 4.
    let bar = Outline::from(vec![vec![10.0, 70.0, 90.0, 10.0, 102.0, 26.0, 22.0, 86.0]]);
    let picture = Picture::from_fn(120, 100, |_, _| [9; 4]);
    let m = measure(&picture, &bar, &"50px=5mm".parse().unwrap()).unwrap().unwrap();
    assert_eq!((m.length, m.width, m.unit.as_str()), (10.0, 2.0, "mm"));
    assert!((m.area - 20.0).abs() < 0.1 && (m.angle - 36.87).abs() < 0.1, "{m:?}");
}

/// Dark shapes on a light, slightly mottled ground.
fn drawn(width: usize, height: usize, shapes: &[&Mask]) -> Picture {
    let all = Mask::from_runs(shapes.iter().flat_map(|shape| shape.runs()).copied().collect::<Vec<Run>>());
    Picture::from_fn(width, height, |x, y| {
        let level = 190 + ((x * 7 + y * y * 3) % 9) as u8;
        if all.contains(x as u32, y as u32) { [40, 60, 130, 255] } else { [level, level, 170, 255] }
    })
}

fn ring(cx: u32, cy: u32, inner: u32, outer: u32) -> Mask {
    Mask::from_fn(cx - outer..cx + outer + 1, cy - outer..cy + outer + 1, |x, y| {
        (inner * inner..=outer * outer).contains(&(x.abs_diff(cx).pow(2) + y.abs_diff(cy).pow(2)))
    })
}

#[test]
fn a_small_object_in_a_large_image_gets_a_closer_look() {
    let Some(segmenter) = SEGMENTER.clone() else { return };
    let seed = ring(2100, 140, 0, 7);
    let outliner = Outliner::new(segmenter, drawn(3000, 200, &[&seed, &ring(2125, 150, 0, 7)]));
    let mut zoomed = OutlineOptions::default();
    zoomed.view = Some(Rect::new(1900.0, 0.0, 2300.0, 200.0));
    for prompt in [Prompt::boxed(seed.bounds().unwrap()), Prompt::click(Point::new(2100.5, 140.5))] {
        let found = outliner.outline(&prompt, &zoomed).unwrap();
        assert!(found.outline.mask(3000, 200).iou(&seed) > 0.85, "{prompt:?}");
    }
}

#[test]
fn a_click_off_the_object_opens_its_hole() {
    let Some(segmenter) = SEGMENTER.clone() else { return };
    let washer = ring(60, 50, 16, 34);
    let mut prompt = Prompt::boxed(washer.bounds().unwrap());
    prompt.points.push(Click { at: Point::new(60.0, 50.0), inside: false });
    let found = Outliner::new(segmenter, drawn(120, 100, &[&washer])).outline(&prompt, &Default::default());
    let mask = found.unwrap().outline.mask(120, 100);
    assert!(!mask.contains(60, 50) && mask.iou(&washer) > 0.9);
}

#[test]
fn hollow_and_slender_objects_are_not_filled_out_to_their_boxes() {
    let Some(segmenter) = SEGMENTER.clone() else { return };
    let bracket = Mask::from_fn(30..180, 20..140, |x, y| !((42..180).contains(&x) && (32..128).contains(&y)));
    let wire =
        Mask::from_fn(30..570, 170..180, |x, y| (0..4).contains(&(y as i32 - 170 - (x as i32 - 30) / 100)));
    let outliner = Outliner::new(segmenter, drawn(600, 220, &[&bracket, &wire]));
    for (shape, least) in [(bracket, 0.85), (wire, 0.85)] {
        let found = outliner.outline(&Prompt::boxed(shape.bounds().unwrap()), &Default::default()).unwrap();
        let overlap = found.outline.mask(600, 220).iou(&shape);
        assert!(found.outline.polygons.len() == 1 && overlap > least, "{overlap}");
    }
}

#[test]
fn an_answer_does_not_depend_on_the_other_prompts() {
    let Some(segmenter) = SEGMENTER.clone() else { return };
    let discs = [ring(20, 20, 0, 6), ring(80, 40, 0, 15), ring(33, 21, 0, 6)];
    let picture = drawn(120, 70, &discs.each_ref());
    let prompts = discs.each_ref().map(|disc| Prompt::boxed(disc.bounds().unwrap()));
    let answers =
        |prompts| Outliner::new(segmenter.clone(), &picture).outline_all(prompts, &Default::default());
    assert_eq!(answers(&prompts).unwrap()[2..], answers(&prompts[2..]).unwrap());
}

#[test]
fn tiny_flat_and_transparent_pictures_give_outlines_inside_them() {
    let Some(segmenter) = SEGMENTER.clone() else { return };
    for (width, height, alpha) in [(1, 1, 255), (1, 500, 255), (30, 30, 0)] {
        let picture = Picture::from_fn(width, height, |_, _| [90, 90, 90, alpha]);
        let whole = picture.bounds();
        let prompts = [Prompt::boxed(whole), Prompt::click(whole.centre())];
        for found in
            Outliner::new(segmenter.clone(), picture).outline_all(&prompts, &Default::default()).unwrap()
        {
            assert!(found.outline.bounds().is_none_or(|bounds| bounds.intersection(whole) == bounds));
            assert!(found.area <= width * height);
        }
    }
}
