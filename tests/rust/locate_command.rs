//! `likeness locate` as a script runs it.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use likeness::{Picture, Rect};
use serde_json::Value;
use tempfile::TempDir;

/// A ringed cross, 80 pixels wide, with its corner at `left`, 20.
fn scene(left: usize) -> Vec<u8> {
    let colour = |x: usize, y: usize| {
        let (dx, dy) = (x as f32 - left as f32 - 40.0, y as f32 - 60.0);
        let radius = dx.hypot(dy);
        let ink = radius < 40.0 && (radius > 32.0 || dx.abs().min(dy.abs()) < 5.0);
        if ink { [160, 20, 30, 255] } else { [230, 230, 220, 255] }
    };
    Picture::from_fn(240, 140, colour).to_png()
}

fn folder() -> TempDir {
    let root = TempDir::new().unwrap();
    let files = [
        ("mark.png", scene(20)),
        ("in/a/1.png", scene(100)),
        ("in/b/1.PNG", scene(140)),
        ("in/empty.jpg", vec![]),
        ("in/._x.jpg", vec![0]),
        ("in/notes.txt", vec![0]),
    ];
    for (path, bytes) in files {
        let path = root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    root
}

fn run(root: &Path, arguments: &str, input: &str) -> Output {
    let mut child = Command::new(env!("CARGO_BIN_EXE_likeness"))
        .args(
            "locate --method classic --example mark.png --box 20,20,100,100"
                .split(' ')
                .chain(arguments.split(' ')),
        )
        .current_dir(root)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

fn documents(output: &Output) -> Vec<Value> {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

#[test]
fn a_folder_is_searched_and_its_bad_file_is_named_but_never_exported() {
    let root = folder();
    let output =
        run(root.path(), "--label mark in --json --export yolo --out out --draw drawn --root in", "");
    let [report] = &documents(&output)[..] else { panic!("one document") };
    let best = &report["images"][1]["detections"][0];
    let found: Rect = serde_json::from_value(best["box"].clone()).unwrap();
    assert!(Rect::new(140.0, 20.0, 220.0, 100.0).contains(found.centre()), "{report}");
    assert_eq!(best["label"], "mark");
    assert_eq!(report["skipped"].as_array().unwrap().len(), 1);
    assert!(String::from_utf8_lossy(&output.stderr).contains("empty.jpg"));

    let exists = |path| root.path().join(path).exists();
    assert!(exists("out/labels/a/1.txt") && exists("out/labels/b/1.txt") && !exists("out/labels/empty.txt"));
    let drawn = Picture::decode(&std::fs::read(root.path().join("drawn/b/1.PNG.jpg")).unwrap()).unwrap();
    let [red, green, ..] = drawn.pixel(found.x0.round() as usize + 6, found.y1.round() as usize - 1);
    assert!(green > red.saturating_add(60), "the box is drawn");
}

#[test]
fn shards_from_standard_input_give_the_whole() {
    let root = folder();
    let whole = documents(&run(root.path(), "in/a/1.png in/b/1.PNG --json --threads 2", "")).remove(0);
    for (index, file) in ["in/a/1.png", "in/b/1.PNG"].iter().enumerate() {
        let flags = "- --jsonl --threads 1 --export voc --out out";
        let lines = documents(&run(root.path(), flags, &format!("{file}\r\nin/empty.jpg\n")));
        assert_eq!(lines[0]["detections"], whole["images"][index]["detections"]);
        assert_eq!([&lines[0]["method"], &lines[1]["file"]], ["classic", "in/empty.jpg"]);
    }
    assert!(
        ["a", "b"].iter().all(|shard| root.path().join(format!("out/Annotations/in/{shard}/1.xml")).exists())
    );
}

#[test]
fn each_box_and_label_goes_with_the_image_before_it() {
    let root = folder();
    let flags = "--label first --example in/b/1.PNG --label second --box 140,20,220,100 in/a --json --export yolo --out out";
    documents(&run(root.path(), flags, ""));
    assert_eq!(std::fs::read_to_string(root.path().join("out/classes.txt")).unwrap(), "first\nsecond\n");
    let refused = run(root.path(), "--negative in/a/1.png --box 300,0,400,9 in/a", "");
    assert!(String::from_utf8_lossy(&refused.stderr).contains("in/a/1.png: the box 300,0,400,9 is outside"));
}

#[test]
fn inputs_are_never_overwritten_and_failures_have_their_statuses() {
    let root = folder();
    std::fs::write(root.path().join("photo.jpg"), scene(60)).unwrap();
    let cases = [
        ("photo.jpg --draw .", 1),
        ("in --export coco --out ./in/../mark.png", 1),
        ("in --export coco --out in", 1),
        ("in/empty.jpg", 1),
        ("in --export coco", 2),
        ("in --min-score 2", 2),
        ("in --label a --label b", 2),
    ];
    for (arguments, status) in cases {
        assert_eq!(run(root.path(), arguments, "").status.code(), Some(status), "{arguments}");
    }
    assert_eq!(std::fs::read(root.path().join("photo.jpg")).unwrap(), scene(60));
    assert_eq!(std::fs::read(root.path().join("mark.png")).unwrap(), scene(20));
}
