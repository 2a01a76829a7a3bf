//! `likeness outline` and `likeness measure`.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::{SEGMENTER, drawn, ring};

/// The exit status, and standard output or else standard error. The folder holds `discs.png`.
fn run(folder: &Path, arguments: &str) -> (i32, String) {
    std::fs::write(
        folder.join("discs.png"),
        drawn(100, 60, &[&ring(25, 30, 0, 15), &ring(70, 30, 0, 10)]).to_png(),
    )
    .unwrap();
    let output =
        Command::new(env!("CARGO_BIN_EXE_likeness")).current_dir(folder).args(arguments.split(' ')).output();
    let output = output.unwrap();
    let said = if output.status.success() { output.stdout } else { output.stderr };
    (output.status.code().unwrap(), String::from_utf8(said).unwrap())
}

#[test]
fn each_box_and_point_gets_an_outline_in_order_on_any_number_of_threads() {
    let (Some(_), folder) = (&*SEGMENTER, tempfile::tempdir().unwrap()) else { return };
    let arguments = "outline discs.png --box 60,20,81,41 --box -4,15,41,46 --point 70,30 --json --threads";
    let (status, json) = run(folder.path(), &format!("{arguments} 1"));
    assert_eq!(run(folder.path(), &format!("{arguments} 3")), (status, json.clone()));
    let outlines = serde_json::from_str::<Value>(&json).unwrap()["outlines"].take();
    assert_eq!(outlines[1]["box"], serde_json::json!([0.0, 15.0, 41.0, 46.0]));
    for (found, area) in outlines.as_array().unwrap().iter().zip([317.0, 709.0, 317.0]) {
        assert!((found["area"].as_f64().unwrap() / area - 1.0).abs() < 0.1, "{found}");
    }
}

#[test]
fn mistakes_are_named() {
    let (Some(_), folder) = (&*SEGMENTER, tempfile::tempdir().unwrap()) else { return };
    for (flags, status, cause) in [
        ("--measure", 2, "--box"),
        ("--point 5", 2, "two numbers"),
        ("--point 5,5 --point 9,9 --exclude 7,7", 2, "just one"),
        ("--point 5,5 --scale 10mm", 2, "240px=10mm"),
        ("--box 200,0,210,9", 1, "outside the 100 x 60 image"),
        ("--point 5,5 --outline-model discs.png", 1, "discs.png: the model file does not hold"),
    ] {
        let said = run(folder.path(), &format!("outline discs.png {flags}"));
        assert!(said.0 == status && said.1.contains(cause), "{flags}: {said:?}");
    }
}

#[test]
fn a_labelled_folder_is_measured_again_into_the_same_table() {
    let (Some(_), folder) = (&*SEGMENTER, tempfile::tempdir().unwrap()) else { return };
    let labels = serde_json::json!({
        "images": [{"id": 1, "file_name": "discs.png", "width": 100, "height": 60}],
        "categories": [{"id": 1, "name": "seed"}],
        "annotations": [
            {"id": 1, "image_id": 1, "category_id": 1, "bbox": [0, 0, 8, 4], "segmentation": [[0, 0, 8, 0, 8, 4, 0, 4]]},
            {"id": 2, "image_id": 1, "category_id": 1, "bbox": [60, 20, 21, 21]},
        ],
    });
    std::fs::write(folder.path().join("labels.json"), labels.to_string()).unwrap();
    for _ in 0..2 {
        assert_eq!(run(folder.path(), "measure . --scale 2px=1mm --out sizes.csv").0, 0);
        let table = std::fs::read_to_string(folder.path().join("sizes.csv")).unwrap();
        let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|line| line.split(',').collect()).collect();
        assert_eq!((rows.len(), &rows[0][1..8]), (2, &["1", "seed", "mm", "8", "10", "4", "2"][..]));
        assert!((rows[1][4].parse::<f64>().unwrap() / (317.0 / 4.0) - 1.0).abs() < 0.1, "{table}");
    }
    let (status, said) = run(folder.path(), "measure . --out labels.json");
    assert!(status == 1 && said.contains("is an input"), "{said}");
}
