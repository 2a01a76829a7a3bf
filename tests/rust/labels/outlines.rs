//! Outlines, in and out.

use likeness::Picture;
use likeness::outline::{Mask, Outline};

use super::*;

fn outlined(outline: Outline) -> Dataset {
    let object = Annotation {
        bounds: outline.bounds().unwrap(),
        label: "cup".into(),
        outline: Some(outline),
        ..Default::default()
    };
    Dataset {
        images: vec![LabelledImage { detections: vec![object], ..image("a.jpg", &[]) }],
        ..Default::default()
    }
}

fn masks(dataset: &Dataset) -> Vec<Mask> {
    dataset.images[0].detections.iter().map(|it| it.outline.as_ref().unwrap().mask(100, 50)).collect()
}

#[test]
fn holes_and_pieces_survive() {
    let mut random = fastrand::Rng::with_seed(3);
    for percent in [5, 30, 60, 90] {
        let mask = Mask::from_fn(80..100, 0..50, |_, _| random.u8(..100) < percent);
        let formats = [
            Format::Coco,
            Format::CocoRle,
            Format::YoloSeg,
            Format::Cvat,
            Format::Labelme,
            Format::LabelStudio,
            Format::InstanceMasks,
        ];
        for format in formats {
            let back = whole(&exported(&outlined(mask.outline()), format), &["a.jpg"]);
            assert_eq!(masks(&back), std::slice::from_ref(&mask), "{format:?} at {percent}%");
            assert_eq!(back.images[0].detections[0].label, "cup");
        }
    }
}

#[test]
fn pieces_that_overlap_stay_whole_in_one_polygon() {
    let dataset = outlined(
        vec![vec![0., 0., 20., 0., 20., 20., 0., 20.], vec![10., 10., 30., 10., 30., 30., 10., 30.]].into(),
    );
    assert_eq!(masks(&whole(&exported(&dataset, Format::YoloSeg), &["a.jpg"]))[0].area(), 700);
}

#[test]
fn an_oriented_box_is_the_least_that_holds_the_outline() {
    // A box of 25 x 5 along (4, 3), with one corner cut off and a dent.
    let dataset = outlined(vec![vec![10., 10., 30., 25., 27., 29., 19., 21., 11., 17., 8.5, 12.]].into());
    let back = whole(&exported(&dataset, Format::YoloObb), &["a.jpg"]);
    let corners = &back.images[0].detections[0].outline.as_ref().unwrap().polygons[0];
    let mut corners: Vec<[i32; 2]> =
        corners.iter().map(|it| [it.x, it.y].map(|value| (100.0 * value).round() as i32)).collect();
    corners.sort();
    assert_eq!(corners, [[700, 1400], [1000, 1000], [2700, 2900], [3000, 2500]]);
}

#[test]
fn a_mask_by_class_gives_an_object_for_each_piece_and_keeps_its_values() {
    let value = |x: usize, y: usize| if y < 10 && x % 50 < 20 { 7 } else { u8::from(y > 40) * 3 };
    let grey = Picture::from_fn(100, 50, |x, y| [value(x, y), value(x, y), value(x, y), 255]).to_png();
    let dataset = whole(
        &[("set/masks/a.png", &grey[..]), ("set/_classes.csv", b"Pixel Value, Class\n0, background\n7, cup")],
        &["set/images/a.jpg"],
    );
    let found: Vec<_> = boxes(&dataset).into_iter().map(|(_, label, edges)| (label, edges)).collect();
    assert_eq!(
        found,
        [("3", [0.0, 41.0, 100.0, 50.0]), ("cup", [0.0, 0.0, 20.0, 10.0]), ("cup", [50.0, 0.0, 70.0, 10.0])]
    );

    let (path, file) = exported(&dataset, Format::Masks).remove(0);
    let mut values = vec![0; 5000];
    png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap().next_frame(&mut values).unwrap();
    assert_eq!(path, "masks/a.png");
    assert!(values.into_iter().eq((0..5000).map(|at| value(at % 100, at / 100))));
}

#[test]
fn more_objects_than_a_palette_has_colours_stay_apart() {
    let dots: Vec<_> = (0..300)
        .map(|at| [at % 100, at / 100].map(|it| it as f32))
        .map(|[x, y]| ("dot", [x, y, x + 1.0, y + 1.0]))
        .collect();
    let dataset = Dataset { images: vec![image("a.jpg", &dots)], ..Default::default() };
    assert_eq!(boxes(&whole(&exported(&dataset, Format::InstanceMasks), &["a.jpg"])), boxes(&dataset));
}

#[test]
fn a_cutout_is_transparent_outside_its_outline() {
    let mask = Mask::from_fn(10..15, 20..25, |x, y| (x, y) != (12, 22));
    let entries = outlined(mask.outline()).export(ExportOptions::new(Format::Cutouts)).unwrap();
    let Content::Crop(0, bounds, outline) = &entries[0].content else { panic!("a crop") };
    let photo = Picture::from_fn(100, 50, |x, y| [x as u8, y as u8, 9, 255]);
    let cutout = Picture::decode(&crop(&photo, *bounds, outline.as_ref()).unwrap()).unwrap();
    assert_eq!(
        cutout,
        Picture::from_fn(5, 5, |x, y| if (x, y) == (2, 2) { [0; 4] } else { photo.pixel(10 + x, 20 + y) })
    );
}
