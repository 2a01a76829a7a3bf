//! A data set from another tool comes back as it was, but for what was edited.

use super::*;

pub const COCO: &str = include_str!("samples/coco.json");
const VOC: &str = include_str!("samples/voc.xml");
const CVAT: &str = include_str!("samples/cvat.xml");
const LABELME: &str = include_str!("samples/labelme.json");
const TASKS: &str = include_str!("samples/label-studio.json");

/// Each has, on `a.jpg`, a cat and then a dog: a box of 20 x 10 about 50, 25, turned by a right angle.
pub const SAMPLES: [(Format, &str, &str); 5] = [
    (Format::Coco, "instances.json", COCO),
    (Format::Voc, "a.xml", VOC),
    (Format::Cvat, "annotations.xml", CVAT),
    (Format::Labelme, "a.json", LABELME),
    (Format::LabelStudio, "tasks.json", TASKS),
];
pub const PHOTOS: [&str; 2] = ["a.jpg", "b.jpg"];
const ROW: &str = "0.5 0.5 0.2 0.2";

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn paths(entries: &[Entry]) -> Vec<&str> {
    entries.iter().map(|entry| &*entry.path).collect()
}

#[test]
fn what_was_not_edited_is_written_as_it_came() {
    for (format, path, source) in SAMPLES {
        let dataset = whole(&[(path, source)], &PHOTOS);
        assert_eq!(Format::of(&dataset.kept), Some(format));
        let back = &texts(&dataset, format)[0].1;
        match format {
            Format::Coco | Format::LabelStudio => {
                assert_eq!(*back, source.replace([' ', '\n'], "").replace("CCBY", "CC BY ") + "\n")
            }
            _ => assert_eq!(back, source),
        }
    }
}

#[test]
fn in_coco_only_what_was_edited_differs() {
    let mut dataset = whole(&[("instances.json", COCO)], &PHOTOS);
    dataset.labels.insert(0, "new".into());
    rename(&mut dataset, "dog", "wolf");
    let [a, b] = &mut dataset.images[..] else { panic!("two images") };
    shift(&mut a.detections[0], 1.0, 0.0);
    shift(&mut b.detections[0], 1.0, 0.0);
    a.detections[1].label = "cat".into();
    a.detections.remove(2);
    b.detections.extend(image("", &[("new", [0.0, 0.0, 10.0, 20.0])]).detections);

    let (mut expected, back) = (parsed(COCO), json_of(&dataset, Format::Coco));
    let objects = &mut expected["annotations"];
    objects[0]["bbox"] = json!([11.12, 5.0, 20.0, 30.5]);
    objects[0]["segmentation"] = json!([[11.12, 5.0, 31.12, 5.0, 21.0, 35.5]]);
    assert!((back["annotations"][0]["area"].as_f64().unwrap() - 305.0).abs() < 10.0);
    objects[0]["area"] = back["annotations"][0]["area"].clone();
    (objects[1]["bbox"], objects[1]["area"]) = (json!([2.0, 2.0, 2.0, 3.0]), json!(6.0));
    objects[1]["segmentation"]["counts"] = json!([102, 3, 47, 3, 4845]);
    objects[2]["category_id"] = json!(17);
    objects[3] = json!({"id": 32, "image_id": 90071992547409931_u64, "category_id": 1, "bbox": [0.0, 0.0, 10.0, 20.0],
        "area": 200.0, "iscrowd": 0, "segmentation": [], "score": 1.0});
    expected["categories"][1]["name"] = json!("wolf");
    expected["categories"].as_array_mut().unwrap().push(json!({"id": 1, "name": "new", "supercategory": ""}));
    assert_eq!(back, expected);
}

#[test]
fn a_moved_voc_box_keeps_its_flags_and_parts() {
    let mut dataset = whole(&[("a.xml", VOC)], &PHOTOS);
    shift(&mut dataset.images[0].detections[0], 0.5, 0.0);
    rename(&mut dataset, "dog", "<wolf>");
    let expected =
        VOC.replace(">11.5<", ">12<").replacen("<xmax>30<", "<xmax>31<", 1).replace("dog", "&lt;wolf&gt;");
    assert_eq!(text(&dataset, Format::Voc, "a.xml"), expected);
}

#[test]
fn a_turned_box_shows_its_bounds_and_stays_turned() {
    for (format, path, source) in SAMPLES {
        let mut dataset = whole(&[(path, source)], &PHOTOS);
        assert_eq!(boxes(&dataset)[1], ("a.jpg", "dog", [45.0, 15.0, 55.0, 35.0]), "{format:?}");
        shift(&mut dataset.images[0].detections[1], 3.0, 0.0);
        for target in [format, Format::Coco, Format::Cvat, Format::LabelStudio] {
            let files = texts(&dataset, target);
            let angles =
                [r#""rotation":90"#, r#"rotation="90""#, "<value>90</value>", r#""direction": 1.570796"#];
            assert!(angles.iter().any(|angle| files[0].1.contains(angle)), "{format:?} as {target:?}");
            let back = whole(&files, &PHOTOS);
            assert_eq!(boxes(&back)[1].2, [48.0, 15.0, 58.0, 35.0], "{format:?} as {target:?}");
            assert_eq!(back.images[0].detections[1].outline, dataset.images[0].detections[1].outline);
        }
    }
}

#[test]
fn attributes_cross_to_the_formats_that_have_them() {
    let from_voc = json_of(&whole(&[("a.xml", VOC)], &PHOTOS), Format::Coco);
    assert_eq!(
        from_voc["annotations"][0]["attributes"],
        json!({"truncated": true, "difficult": true, "pose": "Left"})
    );
    let mut dataset = whole(&[("instances.json", COCO)], &PHOTOS);
    for format in [Format::Voc, Format::Labelme, Format::Cvat] {
        dataset = whole(&texts(&dataset, format), &PHOTOS);
    }
    let objects = &json_of(&dataset, Format::Coco)["annotations"];
    assert_eq!(objects[0]["attributes"], json!({"occluded": true, "colour": "red"}));
    assert_eq!(objects[3]["iscrowd"], 1);
}

#[test]
fn a_deleted_region_takes_its_text_and_relations_along() {
    let mut dataset = whole(&[("tasks.json", TASKS)], &PHOTOS);
    dataset.images[0].detections.remove(0);
    let regions = &parsed(TASKS)[0]["annotations"][0]["result"];
    assert_eq!(
        json_of(&dataset, Format::LabelStudio)[0]["annotations"][0]["result"],
        json!([regions[2], regions[4]])
    );
}

#[test]
fn a_task_that_nobody_has_labelled_waits_for_its_labels() {
    let mut tasks = parsed(TASKS);
    tasks
        .as_array_mut()
        .unwrap()
        .insert(0, json!({"id": 60, "data": {"image": "/data/upload/1/00ff00ff-b.jpg"}, "annotations": []}));
    let mut dataset = whole(&[("tasks.json", tasks.to_string())], &PHOTOS);
    assert_eq!((dataset.images.len(), json_of(&dataset, Format::LabelStudio)), (1, tasks.clone()));
    dataset.images.push(image("b.jpg", &[("cat", [0.0, 0.0, 10.0, 20.0])]));
    let back = json_of(&dataset, Format::LabelStudio);
    assert_eq!([&back[0]["id"], &back[0]["data"], &back[1]], [&tasks[0]["id"], &tasks[0]["data"], &tasks[1]]);
    assert_eq!(back[0]["predictions"][0]["result"][0]["value"]["height"], 40.0);
}

#[test]
fn a_point_is_named_and_kept() {
    let source = LABELME.replace("circle", "point");
    let back = read(&[("a.json", &source)], &PHOTOS);
    assert!(back.skipped[0].message.starts_with("shape 3 is a point"), "{:?}", back.skipped);
    assert_eq!(text(&back.dataset, Format::Labelme, "a.json"), source);
}

#[test]
fn labels_of_a_resized_image_are_written_for_its_size() {
    let source =
        COCO.replace(r#""width": 100, "height": 50, "date"#, r#""width": 200, "height": 100, "date"#);
    let back = json_of(&whole(&[("instances.json", source)], &PHOTOS), Format::Coco);
    assert_eq!(back["images"][1]["width"], 100);
    assert_eq!(back["annotations"][0]["bbox"], json!([5.06, 2.5, 10.0, 15.25]));
    assert_eq!(back["annotations"][0]["keypoints"], json!([7.5, 5, 2]));
}

#[test]
fn yolo_ids_stay_until_they_are_given_up() {
    let rows = format!("7 {ROW}\n2 0.123456789 0.5 0.20 0.2\n");
    let mut dataset = whole(&[("labels/a.txt", &rows)], &["images/a.jpg"]);
    dataset.labels.insert(0, "leftover".into());
    rename(&mut dataset, "7", "cup");
    assert_eq!(text(&dataset, Format::Yolo, "labels/a.txt"), rows);
    assert_eq!(text(&dataset, Format::Yolo, "classes.txt"), "leftover\n1\n2\n3\n4\n5\n6\ncup\n");
    dataset.classes.values_mut().for_each(Kept::forget_id);
    assert_eq!(
        text(&dataset, Format::Yolo, "labels/a.txt"),
        rows.replacen("\n2", "\n1", 1).replacen('7', "2", 1)
    );
}

#[test]
fn a_data_yaml_keeps_all_but_its_names() {
    let yaml = "# ours\ntrain: ../train/images\nval: ../valid/images\nnames: ['cup', 'mug']\nnc: 2\nroboflow:\n  version: 3\n";
    let row = format!("1 {ROW}\n");
    let files =
        [("z/set/train/labels/a.txt", &*row), ("z/set/valid/labels/a.txt", ""), ("z/set/data.yaml", yaml)];
    let mut dataset = whole(&files, &["z/set/train/images/a.jpg", "z/set/valid/images/a.jpg"]);
    assert_eq!(
        texts(&dataset, Format::Yolo),
        files.map(|(path, text)| (path[6..].to_string(), text.to_string()))
    );
    dataset.labels.insert(0, "leftover".into());
    assert_eq!(text(&dataset, Format::Yolo, "train/labels/a.txt"), row);
    let names = "nc: 3\nnames:\n  0: \"cup\"\n  1: \"mug\"\n  2: \"leftover\"\n";
    assert_eq!(
        text(&dataset, Format::Yolo, "data.yaml"),
        yaml.replace("names: ['cup', 'mug']\nnc: 2\n", "") + names
    );
}

#[test]
fn ids_that_collide_in_a_second_import_are_told_apart() {
    let mut dataset = whole(&[("one.json", COCO)], &PHOTOS);
    let other = COCO.replace(".jpg", "2.jpg").replace("dog", "fox");
    let second = whole(&[("two.json", other)], &["a2.jpg", "b2.jpg"]);
    dataset.kept.absorb(second.kept);
    second
        .classes
        .into_iter()
        .for_each(|(label, kept)| dataset.classes.entry(label).or_default().absorb(kept));
    dataset.images.extend(second.images);
    let files = texts(&dataset, Format::Coco);
    assert_eq!(boxes(&whole(&files, &["a.jpg", "b.jpg", "a2.jpg", "b2.jpg"])), boxes(&dataset));
    let ids = |list: &str| {
        parsed(&files[0].1)[list]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["id"].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(ids("annotations"), [31, 8, 9, 10, 32, 33, 34, 35]);
    assert_eq!(ids("categories"), [17, 3, 1, 5]);
}

#[test]
fn roboflows_files_go_back_to_their_folders() {
    let file = |x: u8| {
        json!({"categories": [{"id": 0, "name": "cup", "supercategory": "none"}, {"id": 1, "name": "cup", "supercategory": "cup"}],
            "images": [{"id": 0, "file_name": "a.jpg"}], "annotations": [{"id": 0, "image_id": 0, "category_id": 1, "bbox": [x, 0, 9, 9]}]})
    };
    let files = [
        ("set/train/_annotations.coco.json", file(1).to_string()),
        ("set/valid/_annotations.coco.json", file(2).to_string()),
    ];
    let dataset = whole(&files, &["set/train/a.jpg", "set/valid/a.jpg"]);
    assert_eq!(Format::of(&dataset.kept), Some(Format::CocoFolder));
    assert_eq!(
        texts(&dataset, Format::CocoFolder),
        files.map(|(path, text)| (path[4..].to_string(), text + "\n"))
    );
    assert_eq!(
        json_of(&dataset, Format::Coco)["images"],
        json!([{"id": 0, "file_name": "train/a.jpg"}, {"id": 1, "file_name": "valid/a.jpg"}])
    );
    assert!(
        text(&dataset, Format::Yolo, "data.yaml")
            .starts_with("train: images/train\nval: images/valid\nnc: 1\n")
    );
}

#[test]
fn new_labels_go_where_trainers_look() {
    let cases: [(&[&str], Format, &[&str]); 7] = [
        (&["set/images/a.jpg"], Format::Yolo, &["labels/a.txt"]),
        (&["images/a.jpg"], Format::Yolo, &["labels/a.txt"]),
        (&["set/images/a.jpg", "set/b.jpg"], Format::Yolo, &["labels/a.txt", "labels/b.txt"]),
        (
            &["z/set/images/train/a.jpg", "z/set/images/val/a.jpg"],
            Format::Yolo,
            &["labels/train/a.txt", "labels/val/a.txt"],
        ),
        (
            &["set/train/images/a.jpg", "set/val/images/a.jpg"],
            Format::YoloSeg,
            &["train/labels/a.txt", "val/labels/a.txt"],
        ),
        (&["set/JPEGImages/a.jpg"], Format::Voc, &["Annotations/a.xml"]),
        (&["photos/x/a.jpg"], Format::Labelme, &["x/a.json"]),
    ];
    for (files, format, expected) in cases {
        let dataset =
            Dataset { images: files.iter().map(|file| image(file, &[])).collect(), ..Default::default() };
        assert_eq!(paths(&dataset.export(ExportOptions::new(format)).unwrap())[..expected.len()], *expected);
    }
}

#[test]
fn a_split_in_lists_survives_and_crosses_formats() {
    let xml = "<annotation><filename>x</filename></annotation>";
    let files = [
        ("v/Annotations/a.xml", xml),
        ("v/Annotations/b.xml", xml),
        ("v/ImageSets/Main/train.txt", "b\n"),
        ("v/ImageSets/Main/val.txt", "a\n"),
    ];
    let mut dataset = whole(&files, &["v/JPEGImages/a.jpg", "v/JPEGImages/b.jpg"]);
    assert_eq!(text(&dataset, Format::Yolo, "val.txt"), "./images/a.jpg\n");
    assert!(
        text(&dataset, Format::Yolo, "data.yaml").starts_with("train: \"train.txt\"\nval: \"val.txt\"\n")
    );
    assert_eq!(
        paths(&dataset.clone().export(splitting(0.5)).unwrap())[..3],
        ["labels/val/a.txt", "images/val/a.jpg", "labels/train/b.txt"]
    );
    dataset.images.push(image("v/JPEGImages/c.jpg", &[]));
    assert_eq!(text(&dataset, Format::Voc, "ImageSets/Main/train.txt"), "b\nc\n");
    assert_eq!(text(&dataset, Format::Voc, "ImageSets/Main/val.txt"), "a\n");
}

#[test]
fn an_image_keeps_its_side_when_more_are_added() {
    let split = |count: usize| {
        let mut files = vec!["set/images/val/v.jpg".to_string(), "set/images/train/t.jpg".into()];
        files.extend((0..count).map(|number| format!("set/new/{number}.jpg")));
        let dataset =
            Dataset { images: files.iter().map(|file| image(file, &[])).collect(), ..Default::default() };
        let entries = dataset.export(splitting(0.2)).unwrap().into_iter();
        entries.map(|entry| entry.path).filter(|path| path.starts_with("images/")).collect::<Vec<_>>()
    };
    let all = split(28);
    assert_eq!(all[..2], ["images/val/v.jpg", "images/train/t.jpg"]);
    assert_eq!(all.iter().filter(|path| path.contains("/val/")).count(), 6);
    (0..28).for_each(|count| assert_eq!(split(count), all[..count + 2]));
}

#[test]
fn an_empty_file_is_an_image_of_nothing_and_no_file_is_no_word() {
    let dataset = whole(&[("a.txt", "")], &PHOTOS);
    assert_eq!(
        dataset.images.iter().map(|image| (&*image.file, image.detections.len())).collect::<Vec<_>>(),
        [("a.jpg", 0)]
    );
}

#[test]
fn a_trackers_row_is_its_box() {
    for id in [0, 1, 3] {
        let dataset = whole(&[("a.txt", format!("0 {ROW} 0.91 {id}"))], &PHOTOS);
        assert_eq!(boxes(&dataset), [("a.jpg", "0", [40.0, 20.0, 60.0, 30.0])]);
        assert_eq!(text(&dataset, Format::Yolo, "a.txt"), format!("0 {ROW}\n"));
        let object = &json_of(&dataset, Format::Coco)["annotations"][0];
        assert_eq!([&object["score"], &object["attributes"]["track_id"]], [&json!(0.91), &json!(id)]);
    }
    let among_polygons =
        whole(&[("a.txt", "0 0.5 0.5 0.2 0.2 0.9 1"), ("b.txt", "0 0 0 1 0 1 1 0 1")], &PHOTOS);
    assert_eq!(boxes(&among_polygons)[0].2, [20.0, 10.0, 90.0, 50.0]);
}

#[test]
fn new_rows_are_like_those_that_came() {
    for (old, moved, new) in [
        ("0 0.5 0.5 0.2 0.2 0.45 0.55 2", "0 0.6 0.5 0.2 0.2 0.45 0.55 2", "0 0.1 0.2 0.1 0.2 0 0 0"),
        ("0 0.1 0.1 0.3 0.1 0.2 0.4", "0 0.2 0.1 0.4 0.1 0.3 0.4", "0 0.05 0.1 0.15 0.1 0.15 0.3 0.05 0.3"),
    ] {
        let mut dataset = whole(&[("a.txt", old)], &PHOTOS);
        shift(&mut dataset.images[0].detections[0], 10.0, 0.0);
        dataset.images[0].detections.extend(image("", &[("0", [5.0, 5.0, 15.0, 15.0])]).detections);
        assert_eq!(text(&dataset, Format::Yolo, "a.txt"), format!("{moved}\n{new}\n"));
    }
}

#[test]
fn a_bad_row_is_named_and_the_rest_is_read() {
    let table = "file,label,x0,y0,x1,y1\na.jpg,cup,1,1,9,9\na.jpg,cup,1,1,n/a,9\n";
    let cases = [
        ("a.txt", format!("0 {ROW}\n0 0.5 oops\n1 {ROW}"), 2, "line 2 is not a YOLO label"),
        (
            "x.json",
            COCO.replace(r#""bbox": [90, -4, 30, 10], "#, ""),
            3,
            "annotation 4, with the id 10, has no bbox",
        ),
        (
            "x.json",
            COCO.replace(r#""category_id": 17"#, r#""category_id": 18"#),
            3,
            "the category_id 18, which is not",
        ),
        ("a.xml", VOC.replace(">11.5<", "><"), 1, "object 1 has no name, or no bndbox"),
        ("x.xml", CVAT.replace("xtl=", "x="), 3, "shape 4 of a.jpg"),
        ("a.json", LABELME.replacen("\"label\": \"dog\",", "", 1), 2, "shape 2 has no label"),
        ("x.json", TASKS.replace("\"x\": 55, ", ""), 1, "task 1, region 3"),
        ("x.csv", table.into(), 1, "line 3 has \"n/a\""),
    ];
    for (path, source, left, fault) in cases {
        let back = read(&[(path, source)], &PHOTOS);
        assert_eq!(boxes(&back.dataset).len(), left, "{fault}");
        assert!(
            matches!(&back.skipped[..], [only] if only.file == path && only.message.contains(fault)),
            "{:?}",
            back.skipped
        );
    }
}

#[test]
fn a_cvat_video_is_read_as_its_frames() {
    let video = r#"<annotations><track id="4" label="car"><box frame="1" outside="0" xtl="1" ytl="2" xbr="3" ybr="4"/>
        <box frame="2" outside="1" xtl="1" ytl="2" xbr="3" ybr="4"/></track></annotations>"#;
    let dataset =
        whole(&[("annotations.xml", video)], &["images/frame_000001.PNG", "images/frame_000002.PNG"]);
    assert_eq!(boxes(&dataset), [("images/frame_000001.PNG", "car", [1.0, 2.0, 3.0, 4.0])]);
    assert_eq!(json_of(&dataset, Format::Coco)["annotations"][0]["attributes"], json!({"track_id": 4}));
}

#[test]
fn what_a_release_stored_still_gives_its_file() {
    let stored = r#"{"classes": {"cup": [{"format": "yolo", "part": "class", "place": 7}]},
        "kept": [{"format": "yolo", "part": "root", "file": "set/", "place": 0}],
        "images": [{"file": "set/a.jpg", "width": 100, "height": 50,
            "kept": [{"format": "yolo", "part": "image", "file": "set/a.txt", "place": 0}],
            "detections": [{"box": [10, 5, 30, 20], "label": "cup", "outline": [[10, 5, 30, 5, 20, 20]], "kept": [
                {"format": "yolo", "part": "object", "place": 1, "text": "7 .1 .1 .3 .1 .2 .4", "read": [[10, 5, 30, 20], 3035362930]}]}]}]}"#;
    assert_eq!(text(&serde_json::from_str(stored).unwrap(), Format::Yolo, "a.txt"), "7 .1 .1 .3 .1 .2 .4\n");
}
