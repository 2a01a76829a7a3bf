//! `likeness convert`, and the files that it and `locate --export` leave on disk.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Output};

use likeness::Picture;
use serde_json::{Value, json};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

const ROW: &str = "7 0.5 0.5 0.2 0.2\n";
const LOCATE: &str = "locate --method classic --example mark.png --box 20,20,60,60";

struct Folder(TempDir);

fn photo() -> Vec<u8> {
    let is_ink =
        |x: usize, y: usize| x.abs_diff(40).max(y.abs_diff(40)) < 18 && (x / 6 + y / 9).is_multiple_of(2);
    Picture::from_fn(100, 80, |x, y| if is_ink(x, y) { [160, 20, 30, 255] } else { [230, 230, 220, 255] })
        .to_png()
}

impl Folder {
    /// A path that ends in `.png` gets a photo, and any other a YOLO row.
    fn of(paths: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for path in paths.split(' ').chain(["mark.png"]) {
            folder.write(path, if path.ends_with(".png") { photo() } else { ROW.into() });
        }
        folder
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    fn text(&self, path: &str) -> String {
        std::fs::read_to_string(self.0.path().join(path)).unwrap()
    }

    /// The files under a folder, without hidden ones.
    fn files(&self, under: &str) -> BTreeMap<String, Vec<u8>> {
        let top = self.0.path().join(under);
        let paths = walkdir::WalkDir::new(&top).into_iter().map(|entry| entry.unwrap().into_path());
        let name = |path: &std::path::Path| path.strip_prefix(&top).unwrap().display().to_string();
        let files = paths.filter(|path| path.is_file() && !name(path).starts_with('.'));
        files.map(|path| (name(&path), std::fs::read(path).unwrap())).collect()
    }

    fn names(&self, under: &str) -> String {
        self.files(under).into_keys().collect::<Vec<_>>().join(" ")
    }

    fn attempt(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_likeness"));
        command.args(arguments.split(' ')).arg("--json").current_dir(self.0.path()).output().unwrap()
    }

    fn run(&self, arguments: &str) -> Value {
        let output = self.attempt(arguments);
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Checks that a command fails for this cause, and changes nothing.
    fn refuses(&self, arguments: &str, cause: &str) {
        let (before, output) = (self.files(""), self.attempt(arguments));
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains(cause), "{arguments}: {said}");
        assert!(self.files("") == before, "{arguments}");
    }
}

#[test]
fn a_folder_comes_back_and_every_image_is_accounted_for() {
    let folder = Folder::of(
        "set/images/train/a.png set/labels/train/a.txt set/images/val/a.png set/images/val/new.png set/labels/val/gone.txt",
    );
    folder.write("set/labels/val/a.txt", "");
    folder.write("set/images/val/broken.jpg", "");
    let report = folder.run("convert set --export yolo --out out");
    assert_eq!(
        [&report["from"], &report["images"], &report["boxes"]],
        [&json!("yolo"), &json!(2), &json!(1)]
    );
    assert_eq!(report["unlabelled"], json!(["set/images/val/new.png"]));
    assert_eq!(
        [0, 1].map(|at| &report["skipped"][at]["file"]),
        ["set/images/val/broken.jpg", "set/labels/val/gone.txt"]
    );
    assert_eq!(folder.names("out"), "classes.txt data.yaml labels/train/a.txt labels/val/a.txt");
    assert_eq!(folder.text("out/labels/train/a.txt"), ROW);
    assert!(folder.text("out/data.yaml").starts_with("train: images/train\nval: images/val\n"));

    folder.run("convert set --export yolo --out out --unlabelled --with-images");
    assert_eq!(folder.names("out/images"), "train/a.png val/a.png val/new.png");
}

#[test]
fn archives_are_read_with_their_folders() {
    let folder = Folder::of("x.txt");
    for (start, slash) in [("", "\\"), ("./", "/"), ("/", "/"), ("set/", "/")] {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        zip.add_directory("/", SimpleFileOptions::default()).unwrap();
        for (path, bytes) in
            [("images/x/a.png", photo()), ("labels/x/a.txt", ROW.into()), ("__MACOSX/a.png", vec![])]
        {
            zip.start_file(format!("{start}{}", path.replace('/', slash)), SimpleFileOptions::default())
                .unwrap();
            zip.write_all(&bytes).unwrap();
        }
        folder.write("set.ZIP", zip.finish().unwrap().into_inner());
        assert_eq!(folder.run("convert set.ZIP --export yolo --with-images --out out")["skipped"], json!([]));
        assert_eq!(folder.names("out"), "classes.txt data.yaml images/x/a.png labels/x/a.txt", "{start}");
    }
    folder.write("deflate64.zip", include_bytes!("../fixtures/awkward/deflate64.zip"));
    folder.write("labels/dogs/coins.bmp.txt", ROW);
    let report = folder.run("convert deflate64.zip --labels labels --export crops --out crops");
    assert_eq!((folder.names("crops"), &report["skipped"]), ("7/dogs/coins-1.png".into(), &json!([])));
    assert_eq!(folder.run("convert deflate64.zip --unlabelled --export csv --out all.csv")["images"], 6);
    folder.write("cut.zip", &include_bytes!("../fixtures/awkward/deflate64.zip")[..999]);
    folder.refuses("convert cut.zip --export csv --out x.csv", "damaged or cut short");
}

#[test]
fn an_export_into_its_source_can_be_repeated_after_an_edit() {
    let folder = Folder::of("set/a.png set/a.txt");
    for row in [ROW, "2 0.2 0.5 0.2 0.2\n"] {
        folder.write("set/a.txt", row);
        let report = folder.run("convert set --export coco --out set/labels.json");
        assert_eq!([&report["labels"], &report["skipped"]], [&json!([row[..1]]), &json!([])]);
    }
    assert_eq!(folder.run("convert set --labels set/labels.json --export csv --out x.csv")["from"], "coco");
    std::fs::remove_file(folder.0.path().join("set/a.txt")).unwrap();
    assert_eq!(folder.run("convert set --export yolo --out set")["from"], "coco");
}

#[test]
fn a_search_puts_its_labels_where_trainers_look() {
    let cases = [
        ("images", "yolo --out .", "labels/a.txt"),
        ("JPEGImages", "voc --out .", "Annotations/a.xml"),
        ("set/images", "yolo --out set", "set/labels/a.txt"),
        ("set/images", "yolo --out set/images/..", "set/labels/a.txt"),
        ("set/train/images", "yolo --out .", "set/train/labels/a.txt"),
        ("photos", "yolo --out .", "photos/a.txt"),
        ("photos", "yolo --out out", "out/labels/photos/a.txt"),
    ];
    for (images, export, expected) in cases {
        let folder = Folder::of(&format!("{images}/a.png"));
        folder.run(&format!("{LOCATE} {images} --export {export}"));
        assert!(!folder.text(expected).is_empty(), "{images} {export}");
    }
}

#[test]
fn the_users_labels_are_replaced_only_when_asked() {
    let folder = Folder::of("images/a.png images/b.png labels/b.txt mine.json");
    let search = format!("{LOCATE} images --export yolo --out .");
    folder.refuses(&search, "labels/b.txt");
    folder.refuses(&format!("{LOCATE} images --export coco --out mine.json"), "--overwrite");
    folder.run(&format!("{search} --overwrite"));
    folder.run(&format!("{search} --label other --min-score 0"));
    assert_eq!(folder.text("classes.txt"), "other\n");
    folder.write("labels/a.txt", "");
    folder.refuses(&search, "labels/a.txt");

    let folder = Folder::of("set/a.png set/a.txt");
    folder.run("convert set --export yolo --split 0 --out out");
    folder.refuses(&format!("{LOCATE} out/images --export yolo --out out"), "labels/train/a.txt");
}

#[test]
fn a_second_split_leaves_each_image_on_its_one_side() {
    for out in ["out", "."] {
        let folder = Folder::of("images/2.png images/3.png images/4.png images/5.png");
        let split = || {
            folder.run(&format!("{LOCATE} images --export yolo --split 0.4 --out {out}"));
            folder.names(&format!("{out}/labels"))
        };
        assert_eq!(split(), "train/2.txt train/4.txt val/3.txt val/5.txt");
        folder.write("images/1.png", photo());
        assert_eq!(split(), "train/1.txt train/2.txt train/4.txt val/3.txt val/5.txt");
    }
}

#[test]
fn shards_that_run_at_once_fill_one_folder_again_and_again() {
    let folder = Folder::of("images/1.png images/2.png images/3.png images/4.png");
    for label in ["first", "second"] {
        let shard =
            |at: u8| folder.run(&format!("{LOCATE} --label {label} images/{at}.png --export yolo --out ."));
        std::thread::scope(|scope| (1..=4).for_each(|at| drop(scope.spawn(move || shard(at)))));
        assert_eq!(folder.names("labels"), "1.txt 2.txt 3.txt 4.txt");
        assert_eq!(folder.text("classes.txt"), format!("{label}\n"));
    }
}

#[test]
fn what_cannot_be_converted_says_why() {
    let folder = Folder::of("bare/a.png notes/a.txt set/a.png set/a.txt");
    folder.refuses("convert bare --export coco --out x.json", "no labels could be read in bare");
    folder.refuses("convert notes --export coco --out x.json", "no images were found in notes");
    folder.refuses("convert missing --export coco --out x.json", "missing");
    folder.refuses("convert set --export coco --out set", "is not a file");
    folder.refuses("convert set --export coco --out set/a.png --overwrite", "is an input");
    folder.refuses("convert set --export voc --split 0.2 --out out", "for yolo only");
}
