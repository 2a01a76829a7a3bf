//! Finding, counting and learning in generated crowds, whose true boxes are known.

use std::f32::consts::TAU;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::Arc;

use likeness::locate::{Detector, Example, Finder, LocateOptions, PatchMemory};
use likeness::{Method, Picture, Point, Rect};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::locate::{NETWORK, sample};

/// A coin of `coins.jpg`.
const COIN: Rect = Rect::new(77.0, 170.0, 128.0, 221.0);

struct Sheet {
    picture: Picture,
    boxes: Vec<Example>,
}

/// Rows of things at random turns, 44 pixels apart, of which many touch. With `rods`, every third is a rod.
fn sheet(columns: usize, rows: usize, rods: bool, seed: u64) -> Sheet {
    let (coins, mut random) = (sample("coins"), fastrand::Rng::with_seed(seed));
    let mut jitter = |range: f32| range * (random.f32() - 0.5);
    let things: Vec<(Point, f32, f32, bool)> = (0..columns * rows)
        .map(|i| {
            let middle = Point::new((i % columns) as f32 + 1.0, (i / columns) as f32 + 1.0) * 44.0;
            (
                middle + Point::new(jitter(6.0), jitter(6.0)),
                19.0 + jitter(4.0),
                jitter(TAU),
                rods && i % 3 == 0,
            )
        })
        .collect();
    let mut covered = vec![Vec::new(); things.len()];
    let picture = Picture::from_fn(44 * (columns + 1), 44 * (rows + 1), |x, y| {
        let at = Point::new(x as f32 + 0.5, y as f32 + 0.5);
        let near = [0, 1, columns, columns + 1].map(|step| (y / 44 * columns + x / 44).wrapping_sub(step));
        for index in near.into_iter().filter(|&index| index < things.len()) {
            let (middle, radius, angle, is_rod) = things[index];
            let (offset, (sine, cosine)) = ((at - middle) * (1.0 / radius), angle.sin_cos());
            let own = Point::new(offset.x * cosine + offset.y * sine, offset.y * cosine - offset.x * sine);
            if own.length() < 1.0 && (!is_rod || own.y.abs() < 0.35) {
                covered[index].extend([at - Point::new(0.5, 0.5), at + Point::new(0.5, 0.5)]);
                let from = COIN.centre() + own * 24.0;
                let [grey, ..] = coins.pixel(from.x as usize, from.y as usize);
                return if is_rod {
                    [grey / 2, grey / 2, grey, 255]
                } else {
                    [grey, grey - grey / 8, grey / 2, 255]
                };
            }
        }
        [40 + random.u8(..8), 60, 50, 255]
    });
    let boxed = |(points, thing): (Vec<Point>, &(_, _, _, bool))| Example {
        bounds: Rect::around(points),
        label: if thing.3 { "rod" } else { "coin" }.into(),
        ..Example::default()
    };
    Sheet { picture, boxes: covered.into_iter().zip(&things).map(boxed).collect() }
}

fn memory(method: Method) -> Option<Arc<PatchMemory>> {
    NETWORK
        .clone()
        .filter(|_| method == Method::Learned)
        .map(|network| Arc::new(PatchMemory::new(network, 1 << 26)))
}

fn methods() -> impl Iterator<Item = Method> {
    [Method::Classic].into_iter().chain(NETWORK.is_some().then_some(Method::Learned))
}

fn finder(method: Method) -> Finder {
    Finder::new(LocateOptions::default(), memory(method)).unwrap()
}

#[test]
fn four_hundred_turned_coins_are_counted_from_one_whichever_way_up_the_sheet_is() {
    let (small, Sheet { picture, .. }) = (sheet(3, 3, false, 1), sheet(20, 20, false, 2));
    let turned = Picture::from_fn(picture.height(), picture.width(), |x, y| {
        picture.pixel(y, picture.height() - 1 - x)
    });
    for method in methods() {
        let mut finder = finder(method);
        finder.add_example(&small.picture, small.boxes[4].clone()).unwrap();
        for picture in [&picture, &turned] {
            let count = finder.search(picture).unwrap().counts.0["coin"];
            assert!(count.abs_diff(400) <= 8, "{method:?} counts {count}");
        }
    }
}

#[test]
fn the_order_of_examples_and_images_changes_nothing() {
    let sheets = [1, 2, 3].map(|seed| sheet(4, 3, true, seed));
    let found = |order: [usize; 5]| {
        let mut finder = finder(Method::Classic);
        for step in order {
            match step {
                4 => finder.add_labelled(&sheets[1].picture, &sheets[1].boxes),
                _ => finder.add_example(&sheets[0].picture, sheets[0].boxes[step].clone()),
            }
            .unwrap();
        }
        finder.find(&sheets[2].picture).unwrap()
    };
    assert_eq!(found([0, 1, 2, 3, 4]).len(), 12);
    assert_eq!(found([0, 1, 2, 3, 4]), found([3, 4, 1, 0, 2]));
}

/// A `classic` finder that has learned from two sheets, whose boxes were each changed or dropped by `edit`.
fn taught(edit: impl Fn(usize, Example) -> Option<Example>) -> Finder {
    let mut finder = finder(Method::Classic);
    for Sheet { picture, boxes } in [1, 2].map(|seed| sheet(7, 5, true, seed)) {
        let boxes: Vec<Example> =
            boxes.into_iter().enumerate().filter_map(|(index, it)| edit(index, it)).collect();
        finder.add_labelled(&picture, &boxes).unwrap();
    }
    finder
}

#[test]
fn labelled_images_teach_what_is_background_and_where_sides_go() {
    let loose = |bounds: Rect| Rect { x1: bounds.x1 + 0.2 * bounds.width(), ..bounds };
    let finder = taught(|_, it| (it.label == "coin").then(|| Example { bounds: it.bounds.map(loose), ..it }));
    let Sheet { picture, boxes } = sheet(7, 5, true, 3);
    let wanted: Vec<Rect> = boxes.iter().filter(|it| it.label == "coin").filter_map(|it| it.bounds).collect();
    let found = finder.find(&picture).unwrap();
    assert_eq!(found.len(), wanted.len());
    let mean_iou = |shape: &dyn Fn(Rect) -> Rect| {
        let best =
            |&bounds: &Rect| found.iter().map(|it| it.bounds.overlap(shape(bounds))).fold(0.0, f32::max);
        wanted.iter().map(best).sum::<f32>() / wanted.len() as f32
    };
    let (as_taught, tight) = (mean_iou(&loose), mean_iou(&|bounds| bounds));
    assert!(as_taught > 0.85 && as_taught > tight, "{as_taught} {tight}");
}

#[test]
fn a_few_wrong_and_missing_labels_do_little_harm() {
    let wrong = |index: usize, it: Example| match index {
        4 => None,
        10 | 20 => Some(Example { label: "rod".into(), ..it }),
        _ => Some(it),
    };
    let counts = taught(wrong).search(&sheet(7, 5, true, 3).picture).unwrap().counts.0;
    assert!(counts["coin"].abs_diff(23) <= 1 && counts["rod"].abs_diff(12) <= 1, "{counts:?}");
}

#[test]
fn a_damaged_detector_is_refused_and_a_forged_one_never_panics() {
    let Sheet { picture, boxes } = sheet(2, 2, true, 1);
    let mut finder = finder(Method::Classic);
    finder.add_labelled(&picture, &boxes).unwrap();
    let file = finder.detector().unwrap().to_bytes();
    let code = |file: &[u8]| Detector::from_bytes(file).unwrap_err().code();
    assert_eq!(code(&file[..file.len() - 1]), "damaged_model");
    assert_eq!(code(&picture.to_png()), "damaged_model");
    assert_eq!(code(&[&file[..8], &[9], &file[9..]].concat()), "newer_version");

    let (mut random, mut opened) = (fastrand::Rng::with_seed(4), 0);
    for _ in 0..300 {
        let mut forged = file.clone();
        // Most of the file is filters, so the ends, where the small fields are, get most of the changes.
        let reach = 1 + (random.f32().powi(6) * (file.len() - 17) as f32) as usize;
        let at = if random.bool() { 15 + reach } else { file.len() - reach };
        forged[at] ^= random.u8(1..);
        assert_eq!(code(&forged), "damaged_model");
        let checksum = crc32fast::hash(&forged[16..]);
        forged[12..16].copy_from_slice(&checksum.to_le_bytes());
        if let Ok(finder) = Detector::from_bytes(&forged)
            .and_then(|it| Finder::from_detector(it, LocateOptions::default(), None))
        {
            assert!(finder.find(&picture).unwrap().iter().all(|found| (0.0..=1.0).contains(&found.score)));
            opened += 1;
        }
    }
    assert!((30..290).contains(&opened), "{opened}");
}

/// Writes sheets, with their labels as COCO.
fn write_folder(folder: &Path, seeds: [u64; 2]) {
    std::fs::create_dir_all(folder).unwrap();
    let (mut images, mut annotations) = (Vec::new(), Vec::new());
    for seed in seeds {
        let (Sheet { picture, boxes }, name) = (sheet(6, 4, true, seed), format!("{seed}.png"));
        std::fs::write(folder.join(&name), picture.to_png()).unwrap();
        images.push(
            json!({ "id": seed, "file_name": name, "width": picture.width(), "height": picture.height() }),
        );
        for Example { bounds, label, .. } in boxes {
            let (at, category) = (bounds.unwrap(), 1 + usize::from(label == "rod"));
            let bbox = [at.x0, at.y0, at.width(), at.height()];
            annotations.push(json!({ "id": annotations.len() + 1, "image_id": seed, "category_id": category, "bbox": bbox }));
        }
    }
    let categories = json!([{ "id": 1, "name": "coin" }, { "id": 2, "name": "rod" }]);
    let labels = json!({ "images": images, "annotations": annotations, "categories": categories });
    std::fs::write(folder.join("labels.json"), labels.to_string()).unwrap();
}

fn folders() -> TempDir {
    let root = TempDir::new().unwrap();
    write_folder(&root.path().join("train"), [1, 2]);
    write_folder(&root.path().join("valid"), [3, 4]);
    root
}

fn run(root: &TempDir, words: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_likeness")).args(words.split(' ')).current_dir(root).output().unwrap()
}

fn document(root: &TempDir, words: &str) -> Value {
    let output = run(root, &format!("{words} --json"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn evaluate_guards_accuracy_from_one_example_and_from_labelled_images() {
    let (root, boxes) = (folders(), sheet(6, 4, true, 1).boxes);
    let example = |Example { bounds, label, .. }: &Example| {
        let Rect { x0, y0, x1, y1 } = bounds.unwrap();
        format!("--example train/1.png --box {x0},{y0},{x1},{y1} --label {label}")
    };
    for method in methods().map(|method| format!("{method:?}").to_lowercase()) {
        for (training, least) in [
            (format!("{} {}", example(&boxes[8]), example(&boxes[9])), 0.9),
            ("--learn-from train".into(), 0.97),
        ] {
            let report = document(&root, &format!("evaluate locate valid --method {method} {training}"));
            assert_eq!((&report["objects"], &report["labels"][1]["label"]), (&json!(48), &json!("rod")));
            assert!(
                report["ap50"].as_f64() > Some(least) && report["f1"].as_f64() > Some(least),
                "{training}: {report}"
            );
        }
    }
}

#[test]
fn a_saved_detector_gives_the_same_boxes_and_counts_without_its_images() {
    let root = folders();
    let learned = document(&root, "locate --method classic --learn-from train valid --min-score 0");
    document(&root, "locate --method classic --learn-from train --save-detector out/things");
    std::fs::remove_dir_all(root.path().join("train")).unwrap();
    assert_eq!(
        document(&root, "locate --detector out/things valid --min-score 0 --counts counts.csv"),
        learned
    );
    assert_eq!(learned["counts"], json!({ "coin": 32, "rod": 16 }));
    let table = std::fs::read_to_string(root.path().join("counts.csv")).unwrap().replace('\\', "/");
    assert_eq!(table, "file,coin,rod,total\nvalid/3.png,16,8,24\nvalid/4.png,16,8,24\ntotal,32,16,48\n");

    for (words, status, cause) in [
        ("locate --detector valid/3.png valid", 1, "valid/3.png: the file is not a detector"),
        ("locate --detector out/things valid --method paper", 1, "is for the classic method"),
        ("locate --detector out/things --example valid/3.png valid", 2, "cannot be used with"),
        ("locate --detector out/things valid --counts out/things", 1, "would be overwritten"),
        ("locate --learn-from valid valid --method paper", 1, "learns only from examples"),
        ("locate --learn-from out valid", 1, "no images were found in out"),
    ] {
        let Output { status: actual, stderr, .. } = run(&root, words);
        let said = String::from_utf8_lossy(&stderr);
        assert!(actual.code() == Some(status) && said.contains(cause), "{words}: {said}");
    }
}

#[test]
fn a_detector_for_other_weights_is_refused() {
    let Some(memory) = memory(Method::Learned) else { return };
    let (Sheet { picture, boxes }, mut finder) = (sheet(5, 4, false, 1), finder(Method::Learned));
    finder.add_labelled(&picture, &boxes).unwrap();
    let open = |file: &[u8], memory| {
        Finder::from_detector(Detector::from_bytes(file)?, LocateOptions::default(), memory)
    };
    let mut file = finder.detector().unwrap().to_bytes();
    assert_eq!(open(&file, Some(memory.clone())).unwrap().find(&picture), finder.find(&picture));
    assert_eq!(open(&file, None).err().unwrap().code(), "model_missing");
    // The weights' signature follows the header and the label.
    file[25..][..4 * 384].rotate_left(4);
    let checksum = crc32fast::hash(&file[16..]);
    file[12..16].copy_from_slice(&checksum.to_le_bytes());
    assert!(open(&file, Some(memory)).err().unwrap().to_string().contains("other weights"));
}
