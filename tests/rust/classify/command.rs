//! `likeness train`, `evaluate` and `predict` as a script runs them.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::texture;

/// Two classes of five among the litter of real folders, and three new files.
fn folder() -> TempDir {
    let root = TempDir::new().unwrap();
    let write = |path: &str, bytes: &[u8]| {
        fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        fs::write(root.path().join(path), bytes).unwrap();
    };
    for (class, name) in ["fine", "coarse é"].into_iter().enumerate() {
        (0..5).for_each(|seed| write(&format!("set/{name}/{seed}.png"), &texture(class, seed).to_png()));
        write(&format!("new/{class}.png"), &texture(class, 9).to_png());
    }
    for litter in
        ["set/.cache/a.png", "set/notes.txt", "set/fine/._0.png", "set/fine/empty.jpg", "new/bad.png"]
    {
        write(litter, b"");
    }
    write("new/pairs.csv", b"a,b\n0.png,../set/fine/1.png\n0.png,1.png\n0.png,bad.png\n");
    root
}

/// The JSON that was printed, or else the message.
fn likeness(root: &TempDir, arguments: &str) -> Result<Value, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_likeness"));
    let output = command.args(arguments.split(' ')).arg("--json").current_dir(root).output().unwrap();
    if output.status.success() {
        Ok(serde_json::from_slice(&output.stdout).unwrap())
    } else {
        Err(String::from_utf8(output.stderr).unwrap())
    }
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

#[test]
fn a_trained_model_labels_and_sorts_images_and_judges_pairs() {
    let root = folder();
    let trained = likeness(&root, "train images set --method classic --out m").unwrap();
    assert_eq!(column(&trained["classes"], "images"), json!([5, 5]));
    assert_eq!(column(&trained["skipped"], "file"), json!(["set/fine/empty.jpg"]));
    likeness(&root, "train images set --method classic --out one --threads 1").unwrap();
    assert!(fs::read(root.path().join("m")).unwrap() == fs::read(root.path().join("one")).unwrap());

    let result =
        likeness(&root, "predict m new --out new.csv --sort-into sorted --unsure-below 0.5").unwrap();
    assert_eq!(column(&result["predictions"], "label"), json!(["fine", "coarse é"]));
    assert!(root.path().join("sorted/coarse é/1.png").is_file());
    assert!(fs::read_to_string(root.path().join("new.csv")).unwrap().contains("\nnew/0.png,fine,0."));

    let result = likeness(&root, "predict m --pairs new/pairs.csv").unwrap();
    assert_eq!(column(&result["predictions"], "label"), json!(["same", "different"]));
    assert_eq!(column(&result["predictions"], "b"), json!(["../set/fine/1.png", "1.png"]));
    assert_eq!(column(&result["skipped"], "file"), json!(["bad.png"]));
}

#[test]
fn validation_points_at_a_misfiled_image() {
    let root = folder();
    fs::copy(root.path().join("new/1.png"), root.path().join("set/fine/stray.png")).unwrap();
    let result = likeness(&root, "evaluate images set --method classic").unwrap();
    let surest = result["mistakes"][0]["images"][0].as_u64().unwrap() as usize;
    assert_eq!(result["files"][surest], "set/fine/stray.png");
}

#[test]
fn a_split_is_no_pair_of_classes_and_is_validated_on() {
    let root = folder();
    let path = |name: &str| root.path().join(name);
    for folder in ["split/test/fine", "split/test/coarse é"] {
        fs::create_dir_all(path(folder)).unwrap();
    }
    for (from, to) in
        [("set", "train"), ("new/0.png", "test/fine/0.png"), ("new/1.png", "test/coarse é/1.png")]
    {
        fs::rename(path(from), path("split").join(to)).unwrap();
    }
    let trained = likeness(&root, "train images split --method classic --out m").unwrap();
    assert_eq!(
        trained["classes"],
        json!([{ "label": "coarse é", "images": 5 }, { "label": "fine", "images": 5 }])
    );
    let result = likeness(&root, "evaluate images split --method classic").unwrap();
    assert_eq!((&result["protocol"], &result["confusion"]), (&json!("split"), &json!([[1, 0], [0, 1]])));
    let result = likeness(&root, "evaluate images split --method classic --protocol folds").unwrap();
    assert_eq!(result["confusion"], json!([[5, 0], [0, 5]]));
}

#[test]
fn a_model_is_added_to_and_a_copy_in_two_classes_is_named() {
    let root = folder();
    likeness(&root, "train images set --method classic --out m").unwrap();
    fs::create_dir_all(root.path().join("more/broad")).unwrap();
    (0..3).for_each(|seed| {
        fs::write(root.path().join(format!("more/broad/{seed}.png")), texture(2, seed).to_png()).unwrap()
    });
    likeness(&root, "train images more --from m --out better").unwrap();
    let result = likeness(&root, "predict better new more/broad/0.png").unwrap();
    assert_eq!(column(&result["predictions"], "label"), json!(["fine", "coarse é", "broad"]));

    fs::copy(root.path().join("set/fine/1.png"), root.path().join("set/coarse é/copy.png")).unwrap();
    let trained = likeness(&root, "train images set --method classic --out m").unwrap();
    assert_eq!(trained["conflicts"], json!([["set/coarse é/copy.png", "set/fine/1.png"]]));
}

#[test]
fn each_refusal_names_its_cause() {
    let root = folder();
    let refused = |arguments: &str, cause: &str| {
        let message = likeness(&root, arguments).unwrap_err();
        assert!(message.contains(cause), "{arguments}: {message}");
    };
    likeness(&root, "train pairs set --method paper --out m").unwrap();
    refused("predict m new", "--pairs");
    refused("predict new/0.png new", "not a model");
    refused("predict m new --sort-into set", "new or empty");
    refused("predict m --pairs new/pairs.csv --out new/pairs.csv", "overwritten");
    refused("train images set --out set/fine/0.png", "overwritten");
    refused("train images new --out m", "two or more classes");
    refused("evaluate pairs set --method classic --protocol leave-one-out", "paper method");
    fs::create_dir(root.path().join("set/void")).unwrap();
    refused("train images set --method classic --out m", "\"void\" has no images");
    fs::copy(root.path().join("new/0.png"), root.path().join("set/void/0.png")).unwrap();
    refused("train images set --method classic --out m", "\"void\" has 1");
}
