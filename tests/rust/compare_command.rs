//! `likeness compare`, `rank`, `matrix` and `recolour` as a script runs them.

use std::process::Command;

use likeness::Picture;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Black, grey and white images, and an empty file.
fn folder() -> TempDir {
    let root = TempDir::new().unwrap();
    for (name, level) in [("black.png", 0), ("grey.png", 119), ("white.png", 255)] {
        let picture = Picture::from_fn(6, 4, |_, _| [level, level, level, 255]);
        std::fs::write(root.path().join(name), picture.to_png()).unwrap();
    }
    std::fs::write(root.path().join("empty.jpg"), "").unwrap();
    root
}

/// The exit status, and the JSON that was printed, if any.
fn likeness(root: &TempDir, arguments: &str) -> (i32, Value) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_likeness"));
    let output = command.args(arguments.split(' ')).arg("--json").current_dir(root).output().unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap_or_default())
}

#[test]
fn the_status_tells_done_failed_misused_and_over_the_limit_apart() {
    let root = folder();
    let (status, result) = likeness(&root, "compare black.png white.png --fail-above 0.19");
    assert_eq!(
        (status, &result["distance"], &result["channels"][0]["flow"]),
        (3, &json!(0.2), &json!([[0, 31, 1.0]]))
    );
    for (arguments, expected) in [
        ("compare black.png white.png --fail-above 0.2", 0),
        ("compare black.png black.png --fail-above 0", 0),
        ("compare black.png empty.jpg", 1),
        ("compare black.png white.png --export bins --out bins.svg", 1),
        ("compare black.png white.png --bins 1", 2),
        ("compare black.png white.png --fail-above NaN", 2),
        ("rank black.png grey.png white.png --fail-above 0.15", 3),
        ("rank black.png grey.png empty.jpg --fail-above 0.15", 1),
        ("rank black.png white.png empty.jpg --fail-above 0.15", 3),
        ("matrix black.png grey.png empty.jpg --fail-above 0.15", 1),
        ("matrix black.png grey.png --fail-above 0.15", 0),
    ] {
        assert_eq!(likeness(&root, arguments).0, expected, "{arguments}");
    }
}

#[test]
fn a_ranking_keeps_the_input_order_and_its_table_is_sorted() {
    let root = folder();
    let (_, result) = likeness(&root, "rank black.png white.png empty.jpg grey.png --out ranks.csv");
    let images = result["images"].as_array().unwrap();
    let ranks: Value = images.iter().map(|image| json!([image["file"], image["rank"]])).collect();
    assert_eq!(ranks, json!([["white.png", 2], ["grey.png", 1]]));
    assert_eq!(result["skipped"][0]["file"], "empty.jpg");
    let table = std::fs::read_to_string(root.path().join("ranks.csv")).unwrap();
    assert!(table.lines().nth(1).unwrap().starts_with("1,grey.png,0.1"), "{table}");
    assert_eq!(likeness(&root, "matrix black.png white.png").1["distances"], json!([[0.0, 0.2], [0.2, 0.0]]));
}

#[test]
fn recolouring_writes_a_new_file_and_never_an_input() {
    let root = folder();
    let level =
        |name: &str| Picture::decode(&std::fs::read(root.path().join(name)).unwrap()).unwrap().pixel(0, 0)[0];
    assert_eq!(likeness(&root, "recolour grey.png white.png --out ./grey.png").0, 1);
    assert_eq!(likeness(&root, "compare grey.png white.png --export heat --out grey.png").0, 1);
    assert_eq!(likeness(&root, "recolour grey.png white.png --strength 0.5 --out half.png").0, 0);
    assert_eq!(level("grey.png"), 119);
    assert!(level("half.png").abs_diff(187) <= 2);
}

#[cfg(unix)]
#[test]
fn a_dangling_link_is_one_skipped_file_and_a_loop_is_none() {
    let root = folder();
    for (target, link) in
        [("nowhere", "gone.png"), ("nowhere", "gone.txt"), ("nowhere", ".lock"), (".", "again")]
    {
        std::os::unix::fs::symlink(target, root.path().join(link)).unwrap();
    }
    let (status, result) = likeness(&root, "rank black.png .");
    let skipped: Value = result["skipped"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| json!([file["file"], file["code"]]))
        .collect();
    assert_eq!((status, result["images"].as_array().unwrap().len()), (0, 3));
    assert_eq!(skipped, json!([["./empty.jpg", "damaged_image"], ["./gone.png", "io"]]));
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_any_image_is_read() {
    let root = folder();
    for class in ["one", "two"] {
        std::fs::create_dir_all(root.path().join("classes").join(class)).unwrap();
        std::fs::write(root.path().join("classes").join(class).join("empty.png"), "").unwrap();
    }
    let long = format!("new/{}.csv", "x".repeat(300));
    for start in
        ["rank black.png empty.jpg", "recolour empty.jpg black.png", "train images classes --method classic"]
    {
        for out in ["grey.png/under/result.csv", &long] {
            let mut command = Command::new(env!("CARGO_BIN_EXE_likeness"));
            let output =
                command.args(start.split(' ')).args(["--out", out]).current_dir(&root).output().unwrap();
            let message = String::from_utf8(output.stderr).unwrap();
            assert!(message.starts_with(&format!("likeness: cannot write {out}")), "{message}");
        }
    }
    assert_eq!(root.path().read_dir().unwrap().count(), 5);
}
