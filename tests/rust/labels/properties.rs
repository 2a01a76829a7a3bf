//! Random data sets through each format and back.

use likeness::Point;
use likeness::outline::Outline;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::trip::{PHOTOS, SAMPLES};
use super::*;

const FILES: [&str; 6] = [
    "set/images/train/1.jpg",
    "set/images/val/1.jpg",
    "set/images/val/1.png",
    "set/é &.JPG",
    "set/x/a.b.jpg",
    "set/x/1.jpg",
];

fn formats() -> impl Strategy<Value = Format> {
    select([&BOX_FORMATS[..], &[Format::CocoRle, Format::YoloSeg, Format::YoloObb]].concat())
}

/// A box in whole pixels with room to move, and at times an L in it.
fn object() -> impl Strategy<Value = Annotation> {
    (0..60_u8, 0..20_u8, 4..30_u8, 4..20_u8, select(&AWKWARD[..]), any::<bool>()).prop_map(
        |(x, y, width, height, label, is_outlined)| {
            let [x0, y0, x1, y1] = [x, y, x + width, y + height].map(f32::from);
            let steps = [[x0, y0], [x1, y0], [x1, y0 + 2.0], [x0 + 2.0, y0 + 2.0], [x0 + 2.0, y1], [x0, y1]];
            let outline = is_outlined.then(|| Outline { polygons: vec![steps.map(Point::from).into()] });
            Annotation {
                bounds: Rect::new(x0, y0, x1, y1),
                label: label.into(),
                outline,
                ..Default::default()
            }
        },
    )
}

fn datasets() -> impl Strategy<Value = Dataset> {
    prop::collection::vec(prop::collection::vec(object(), 0..4), 1..=FILES.len()).prop_map(|objects| {
        let image = |(file, detections): (&str, _)| LabelledImage { detections, ..image(file, &[]) };
        Dataset {
            labels: AWKWARD.map(String::from).into(),
            images: FILES.into_iter().zip(objects).map(image).collect(),
            ..Default::default()
        }
    })
}

#[derive(Clone, Debug)]
enum Edit {
    Move(Index),
    Relabel(Index),
    Delete(Index),
    Add(Annotation),
}

fn edits() -> impl Strategy<Value = Vec<(Index, Edit)>> {
    let which = any::<Index>;
    let edit = prop_oneof![
        which().prop_map(Edit::Move),
        which().prop_map(Edit::Relabel),
        which().prop_map(Edit::Delete),
        object().prop_map(Edit::Add)
    ];
    prop::collection::vec((which(), edit), 0..6)
}

fn apply(dataset: &mut Dataset, edits: Vec<(Index, Edit)>) {
    for (image, edit) in edits {
        let objects = &mut image.get_mut(&mut dataset.images).detections;
        match edit {
            Edit::Add(object) => objects.push(object),
            _ if objects.is_empty() => {}
            Edit::Move(which) => shift(which.get_mut(objects), 1.0, 1.0),
            Edit::Relabel(which) => which.get_mut(objects).label = "other".into(),
            Edit::Delete(which) => drop(objects.remove(which.index(objects.len()))),
        }
    }
}

/// An export, unpacked into the folder of its images and read again.
fn through(dataset: &Dataset, format: Format) -> Dataset {
    let mut options = ExportOptions::new(format);
    (options.root, options.in_place) = (Some("set".into()), true);
    let file = |entry: Entry| match entry.content {
        Content::Text(text) => (format!("set/{}", entry.path), text),
        other => panic!("{other:?} is not text"),
    };
    let files: Vec<_> = dataset.clone().export(options).unwrap().into_iter().map(file).collect();
    whole(&files, &dataset.images.iter().map(|image| &*image.file).collect::<Vec<_>>())
}

/// What a file says of an object.
fn source(object: &Annotation) -> Vec<Value> {
    serde_json::to_value(&object.kept)
        .unwrap()
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["text"].clone())
        .collect()
}

/// Checks that `back` shows what `edited` did, and that the file says the same of each object that is as in `first`.
fn assert_only_edits_differ(first: &Dataset, edited: &Dataset, back: &Dataset, keeps_boxes: bool) {
    assert_eq!(back.images.len(), edited.images.len());
    for ((first, edited), back) in first.images.iter().zip(&edited.images).zip(&back.images) {
        assert_eq!(back.detections.len(), edited.detections.len());
        for (edited, back) in edited.detections.iter().zip(&back.detections) {
            assert_eq!(back.label, edited.label);
            assert!(
                back.bounds.overlap(edited.bounds) > if keeps_boxes { 0.9 } else { 0.3 },
                "{back:?} for {edited:?}"
            );
            assert!(
                !first.detections.contains(edited) || source(back) == source(edited),
                "{back:?} for {edited:?}"
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 600, ..ProptestConfig::default() })]

    #[test]
    fn boxes_cross_any_two_formats(dataset in datasets(), first in select(&BOX_FORMATS[..]), second in select(&BOX_FORMATS[..])) {
        let back = through(&through(&dataset, first), second);
        prop_assert_eq!(boxes(&back), boxes(&dataset));
        prop_assert_eq!(back.images.len(), dataset.images.len());
    }

    #[test]
    fn a_second_trip_changes_nothing(dataset in datasets(), format in formats()) {
        let first = through(&dataset, format);
        prop_assert_eq!(through(&first, format), first);
    }

    #[test]
    fn only_the_edited_boxes_differ(dataset in datasets(), format in formats(), edits in edits()) {
        let first = through(&dataset, format);
        let mut edited = first.clone();
        apply(&mut edited, edits);
        assert_only_edits_differ(&first, &edited, &through(&stored(&edited), format), format != Format::YoloObb);
    }

    #[test]
    fn only_the_edited_boxes_differ_in_other_tools_files((format, path, source) in select(&SAMPLES[..]), edits in edits()) {
        let first = whole(&[(format!("set/{path}"), source)], &["set/a.jpg", "set/b.jpg"]);
        let mut edited = first.clone();
        apply(&mut edited, edits);
        let mut edited = stored(&edited);
        edited.images.iter_mut().flat_map(|it| &mut it.detections).for_each(|it| it.bounds.x1 = it.bounds.x1.min(100.0));
        assert_only_edits_differ(&first, &edited, &through(&edited, format), true);
    }

    #[test]
    fn whatever_is_imported_from_damaged_files_can_be_exported(
        (_, path, source) in select(&SAMPLES[..]),
        (format, _) in select(&Format::ALL[..]),
        damage in prop::collection::vec((any::<Index>(), any::<Index>(), "[-0-9e.\"<\n ,]{1,3}|e30"), 1..4),
    ) {
        let own = exported(&whole(&[(path, source)], &PHOTOS), if format as usize >= Format::Crops as usize { Format::Yolo } else { format });
        for mut files in [own, vec![(path.into(), source.into())]] {
            for (file, place, text) in &damage {
                let bytes = &mut file.get_mut(&mut files).1;
                let place = place.index(bytes.len() + 1);
                bytes.splice(place..place, text.bytes());
            }
            let mut back = stored(&read(&files, &PHOTOS).dataset);
            prop_assert!(back.clone().export(ExportOptions::new(format)).is_ok());
            back.images.iter_mut().flat_map(|it| &mut it.detections).for_each(|it| it.bounds.x1 += 1.0);
            prop_assert!(back.export(ExportOptions::new(format)).is_ok());
        }
    }
}
