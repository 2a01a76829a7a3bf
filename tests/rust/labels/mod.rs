//! Label formats: exact numbers, round trips, and files as other tools and people write them.

mod outlines;
mod placing;
mod properties;
mod trip;

use likeness::Rect;
use likeness::formats::labels::*;
use likeness::formats::project::Project;
use serde_json::{Value, json};

const AWKWARD: [&str; 4] = ["R&D <a>, \"é\"", "=1+1", "0", "no"];
/// The formats that hold a box as a box.
const BOX_FORMATS: [Format; 8] = [
    Format::Coco,
    Format::CocoFolder,
    Format::Yolo,
    Format::Voc,
    Format::Cvat,
    Format::Labelme,
    Format::LabelStudio,
    Format::Csv,
];

fn image(file: &str, boxes: &[(&str, [f32; 4])]) -> LabelledImage {
    let annotation = |&(label, edges): &(&str, [f32; 4])| Annotation {
        bounds: Rect::from(edges),
        label: label.into(),
        ..Default::default()
    };
    LabelledImage {
        file: file.into(),
        width: 100,
        height: 50,
        detections: boxes.iter().map(annotation).collect(),
        ..Default::default()
    }
}

fn splitting(share: f64) -> ExportOptions {
    let mut options = ExportOptions::new(Format::Yolo);
    options.split = Some(share);
    options
}

fn exported(dataset: &Dataset, format: Format) -> Vec<(String, Vec<u8>)> {
    let bytes = |entry: Entry| match entry.content {
        Content::Text(text) => (entry.path, text.into()),
        Content::Bytes(bytes) => (entry.path, bytes),
        other => panic!("{other:?} needs pixels"),
    };
    dataset.clone().export(ExportOptions::new(format)).unwrap().into_iter().map(bytes).collect()
}

fn texts(dataset: &Dataset, format: Format) -> Vec<(String, String)> {
    exported(dataset, format)
        .into_iter()
        .map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap()))
        .collect()
}

/// One file of an export.
fn text(dataset: &Dataset, format: Format, path: &str) -> String {
    let files = texts(dataset, format);
    files.iter().find(|file| file.0 == path).unwrap_or_else(|| panic!("no {path} in {files:?}")).1.clone()
}

/// The first file of an export.
fn json_of(dataset: &Dataset, format: Format) -> Value {
    serde_json::from_slice(&exported(dataset, format)[0].1).unwrap()
}

/// What files give with nothing left out, after a stay in a project file.
fn whole(files: &[(impl AsRef<str>, impl AsRef<[u8]>)], images: &[&str]) -> Dataset {
    let imported = read(files, images);
    assert_eq!(imported.skipped, []);
    stored(&imported.dataset)
}

fn stored(dataset: &Dataset) -> Dataset {
    serde_json::from_str(&serde_json::to_string(dataset).unwrap()).unwrap()
}

/// Moves a box as review does, with its outline.
fn shift(object: &mut Annotation, right: f32, down: f32) {
    let Rect { x0, y0, x1, y1 } = object.bounds;
    let moved = Rect::new(x0 + right, y0 + down, x1 + right, y1 + down);
    object.outline = object.outline.as_ref().map(|outline| outline.refitted(object.bounds, moved));
    object.bounds = moved;
}

fn rename(dataset: &mut Dataset, from: &str, to: &str) {
    let objects = dataset.images.iter_mut().flat_map(|image| &mut image.detections).map(|it| &mut it.label);
    objects.chain(&mut dataset.labels).filter(|label| *label == from).for_each(|label| *label = to.into());
    if let Some(kept) = dataset.classes.remove(from) {
        dataset.classes.insert(to.into(), kept);
    }
}

fn read(files: &[(impl AsRef<str>, impl AsRef<[u8]>)], images: &[&str]) -> Imported {
    let files: Vec<_> =
        files.iter().map(|(path, bytes)| LabelFile { path: path.as_ref(), bytes: bytes.as_ref() }).collect();
    import(&files, &images.iter().map(|file| image(file, &[])).collect::<Vec<_>>())
}

/// Each box as its file, label and edges to a hundredth.
fn boxes(dataset: &Dataset) -> Vec<(&str, &str, [f64; 4])> {
    let images = dataset.images.iter();
    images
        .flat_map(|image| image.detections.iter().map(|it| (&*image.file, &*it.label, it.bounds.into())))
        .collect()
}

fn one_box() -> Dataset {
    let labels = ["plate", "0", "1"].map(String::from).into();
    Dataset {
        labels,
        images: vec![image("a.jpg", &[("1", [0.0, 0.0, 10.0, 20.0])]), image("none.jpg", &[])],
        ..Default::default()
    }
}

fn awkward() -> Dataset {
    let images = vec![
        image("a/001.jpg", &[(AWKWARD[0], [0.0, 0.0, 10.0, 20.0]), (AWKWARD[1], [90.0, 1.0, 100.0, 50.0])]),
        image("b/001.jpg", &[(AWKWARD[3], [5.0, 5.0, 6.0, 6.0])]),
        image("a/001.png", &[(AWKWARD[1], [7.0, 8.0, 30.0, 40.0])]),
        image("<img onerror=x>.png", &[(AWKWARD[0], [1.0, 2.0, 3.0, 4.0])]),
        image("empty.v2.jpg", &[]),
    ];
    Dataset { labels: AWKWARD.map(String::from).into(), images, ..Default::default() }
}

#[test]
fn each_format_keeps_its_own_convention() {
    let coco: Value = serde_json::from_str(&texts(&one_box(), Format::Coco)[0].1).unwrap();
    let expected = json!([{"id": 1, "image_id": 1, "category_id": 3, "bbox": [0.0, 0.0, 10.0, 20.0],
        "area": 200.0, "iscrowd": 0, "segmentation": [], "score": 1.0}]);
    assert_eq!(coco["annotations"], expected);
    assert_eq!(coco["images"][1]["file_name"], "none.jpg");

    let yolo = texts(&one_box(), Format::Yolo);
    assert_eq!(yolo[0], ("labels/a.txt".into(), "2 0.05 0.2 0.1 0.4\n".into()));
    assert_eq!(yolo[1], ("labels/none.txt".into(), String::new()));
    assert!(yolo[2].1.ends_with("names:\n  0: \"plate\"\n  1: \"0\"\n  2: \"1\"\n"));

    let voc: String = texts(&one_box(), Format::Voc)[0].1.split_whitespace().collect();
    assert!(voc.contains("<xmin>1</xmin><ymin>1</ymin><xmax>10</xmax><ymax>20</ymax>"), "{voc}");

    let table =
        "file,width,height,label,score,x0,y0,x1,y1\na.jpg,100,50,1,,0,0,10,20\nnone.jpg,100,50,,,,,,\n";
    assert_eq!(texts(&one_box(), Format::Csv)[0].1, table);

    let tasks: Value = serde_json::from_str(&texts(&one_box(), Format::LabelStudio)[0].1).unwrap();
    let expected =
        json!({"x": 0.0, "y": 0.0, "width": 10.0, "height": 40.0, "rotation": 0, "rectanglelabels": ["1"]});
    assert_eq!(tasks[0]["predictions"][0]["result"][0]["value"], expected);
}

#[test]
fn awkward_names_and_labels_come_back_whole() {
    let dataset = awkward();
    let files: Vec<&str> = dataset.images.iter().map(|image| &*image.file).collect();
    for format in BOX_FORMATS {
        let back = read(&texts(&dataset, format), &files);
        assert_eq!(back.skipped, [], "{format:?}");
        assert_eq!(boxes(&back.dataset), boxes(&dataset), "{format:?}");
        let lists_classes = !matches!(format, Format::Csv | Format::Labelme | Format::LabelStudio);
        assert!(!lists_classes || back.dataset.labels == AWKWARD, "{format:?}");
        assert_eq!(back.dataset.images.len(), files.len(), "{format:?}");
    }
    assert!(texts(&dataset, Format::Csv)[0].1.contains(",'=1+1,"));
}

#[test]
fn a_split_pairs_each_image_with_its_labels() {
    let mut dataset = awkward();
    dataset.images[1].file = "set/images/001.jpg".into();
    let entries = dataset.export(splitting(0.2)).unwrap();
    let copies: Vec<&str> =
        entries.iter().map(|entry| &*entry.path).filter(|path| path.starts_with("images/")).collect();
    assert_eq!(copies.len(), 5);
    assert_eq!(copies.iter().filter(|path| path.starts_with("images/val/")).count(), 1);
    for copy in copies {
        // The rule by which trainers find an image's labels.
        let (before, after) = copy.rsplit_once("images/").unwrap();
        let labels = format!("{before}labels/{}.txt", after.rsplit_once('.').unwrap().0);
        assert_eq!(entries.iter().filter(|entry| entry.path == labels).count(), 1, "{copy}");
    }
}

#[test]
fn files_as_other_tools_write_them_give_the_same_box() {
    let voc = "\u{feff}<?xml version=\"1.0\"?>\r\n<annotation verified=\"yes\"><filename>old name.jpg</filename>\
        <object><name> cup </name><part><name>ear</name></part><bndbox><ymin>1</ymin><xmin> 0 </xmin>\
        <xmax>10.0</xmax><ymax>20</ymax></bndbox></object><size><width>0</width><height>0</height></size></annotation>";
    let coco = r#"{"images": [{"id": "7", "file_name": "C:\\data\\A.JPG", "width": 200, "height": 100}],
        "categories": [{"id": 0, "name": "cup"}], "annotations": [{"image_id": 7, "category_id": 0.0, "bbox": [0, 0, 20, 40]}]}"#;
    let create_ml = r#"[{"image": "a.jpg", "annotations": [{"label": "cup", "coordinates": {"x": 5, "y": 10, "width": 10, "height": 20}}]}]"#;
    let short_tasks = r#"[{"image": "/data/upload/7/0a1b2c3d-a.jpg", "label": [{"x": 0, "y": 0, "width": 10, "height": 40,
        "rectanglelabels": ["cup"], "original_width": 100, "original_height": 50}]}]"#;
    let cases: [&[(&str, &str)]; 15] = [
        &[("_annotations.createml.json", create_ml)],
        &[("project-7.json", short_tasks)],
        &[("_annotations.txt", "a.jpg 0,0,10,20,1"), ("_classes.txt", "mug\ncup")],
        &[(
            "_annotations.csv",
            "filename,width,height,class,xmin,ymin,xmax,ymax\n\na.jpg,100,50,cup,0,0,10,20\n",
        )],
        &[("_annotations.csv", "a.jpg,0,0,10,20,cup\n")],
        &[(
            "a.CSV",
            "\u{feff}My boxes\r\n;;\r\nLabel;File;X0;Y0;X1;Y1\r\ncup ; a.jpg;0,0;0;10,00;20\r\n;;;;;\r\n",
        )],
        &[(
            "a.csv",
            "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name,image_width,image_height\ncup,0,0,20,40,a.jpg,200,100",
        )],
        &[("classes.txt", "cup"), ("a.txt", "0 0,05 0,2 0,1 0,4")],
        &[("classes.txt", "cup"), ("a.txt", "0, 0.05, 0.2, 0.1, 0.4")],
        &[("Annotations/a.XML", voc)],
        &[("instances.json", coco)],
        &[
            ("obj.names", "cup\r\n\r\n"),
            ("a.txt", "\u{feff}\r\n0\t0.05  0.2 0.1 0.4 0.93\r\n"),
            ("notes.txt", "Buy milk"),
        ],
        &[("data.yaml", "names: [mug, cup] # two"), ("train/labels/a.txt", "1 0 0 0.1 0 0.1 0.4 0.05 0.3")],
        &[("data.yaml", "kpt_shape: [1, 2]\nnames:\n  0: cup"), ("a.txt", "0 0.05 0.2 0.1 0.4 0.9 0.9")],
        &[("x/classes.txt", "mug"), ("y/classes.txt", "cup"), ("y/a.txt", "0.0 5e-2 .2 0.1 0.4")],
    ];
    for files in cases {
        let back = read(files, &["photos/a.jpg"]);
        assert_eq!(back.skipped, [], "{files:?}");
        assert_eq!(boxes(&back.dataset), [("photos/a.jpg", "cup", [0.0, 0.0, 10.0, 20.0])], "{files:?}");
    }
}

#[test]
fn a_photo_at_the_top_is_told_from_its_namesake_in_a_subfolder() {
    let files = [("labels/1.txt", "0 0.5 0.5 0.1 0.1"), ("labels/x/1.txt", "1 0.5 0.5 0.1 0.1")];
    let back = read(&files, &["set/1.jpg", "set/x/1.jpg"]);
    let placed: Vec<_> = boxes(&back.dataset).into_iter().map(|(file, label, _)| (file, label)).collect();
    assert_eq!(placed, [("set/1.jpg", "0"), ("set/x/1.jpg", "1")]);
}

#[test]
fn accents_match_however_they_are_stored() {
    let back = read(&[("caf\u{e9}.txt", "0 0.5 0.5 0.1 0.1")], &["Cafe\u{301}.jpg"]);
    assert_eq!(boxes(&back.dataset).len(), 1);
}

#[test]
fn what_cannot_be_placed_is_reported_and_never_guessed() {
    let line = "0 0.5 0.5 0.1 0.1";
    let turned = "<annotation><size><width>50</width><height>100</height></size></annotation>";
    let cases: [(&[(&str, &str)], &str); 7] = [
        (&[("1.txt", line)], "fit both a/1.jpg and b/1.jpg"),
        (&[("3.txt", line)], "no image of this name"),
        (&[("x/2.txt", line), ("y/2.txt", "0 0.2 0.5 0.1 0.1")], "one set at a time"),
        (&[("2.txt", "0 50 25 10 10")], "line 1 has a box outside 0..1"),
        (&[("2.txt", "\n4 0.5 0.5 0.1 0.1"), ("classes.txt", "cup")], "line 2 has class 4"),
        (&[("2.xml", turned)], "for a 50 x 100 image"),
        (&[("labels.json", "{\"images\": [")], "not COCO, labelme or Label Studio labels: EOF"),
    ];
    for (files, cause) in cases {
        let back = read(files, &["a/1.jpg", "b/1.jpg", "2.jpg"]);
        assert_eq!(back.dataset.images, []);
        assert!(back.skipped[0].message.contains(cause), "{:?}", back.skipped);
    }
}

const PROJECT: &str = r#"{"format":"likeness-project","version":1,"method":"classic","threshold":0.5,"labels":["cup"],"examples":[{"file":"a.jpg","box":[1.0,2.0,3.0,4.0],"class":0,"negative":false}],"images":[{"file":"a.jpg","bytes":9,"size":[100,50],"found":[{"box":[1.0,2.0,3.5,4.0],"class":0,"score":0.7}],"decided":[{"box":[1.0,2.0,3.0,4.0],"class":0,"rejected":false}],"done":true}]}"#;

#[test]
fn a_project_is_read_whole_or_refused() {
    assert_eq!(Project::from_json(PROJECT.as_bytes()).unwrap().to_json(), PROJECT.replace(":1,", ":2,"));
    let code = |from, to| Project::from_json(PROJECT.replace(from, to).as_bytes()).unwrap_err().code();
    assert_eq!(code("\"version\":1", "\"version\":3"), "newer_version");
    assert_eq!(code("[\"cup\"]", "[]"), "invalid_input");
    assert_eq!(code("3.5", "1e99"), "invalid_input");
    assert_eq!(code("true}]}", "true}"), "invalid_input");
}
