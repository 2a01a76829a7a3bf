//! Labels find their own image, or none.

use super::*;

/// A COCO file with a box on each name, whose left edge is the name's place.
fn naming(names: &[&str]) -> String {
    let images = names.iter().enumerate().map(|(id, name)| json!({"id": id, "file_name": name}));
    let objects =
        (0..names.len()).map(|id| json!({"image_id": id, "category_id": 1, "bbox": [id % 90, 0, 5, 5]}));
    json!({"images": Value::from_iter(images), "annotations": Value::from_iter(objects), "categories": [{"id": 1, "name": "cup"}]}).to_string()
}

/// The image that one label file's one box lands on. It is YOLO's if no name is written in it.
fn place(file: &str, name: &str, images: &[&str]) -> Result<String, String> {
    let text = if name.is_empty() { "0 0.5 0.5 0.1 0.1".into() } else { naming(&[name]) };
    let back = read(&[(file, text)], images);
    back.dataset.images.first().map(|image| image.file.clone()).ok_or_else(|| back.skipped[0].message.clone())
}

#[test]
fn labels_find_their_image_in_another_layout() {
    let cases: [(&str, &str, &[&str]); 17] = [
        ("x.json", "/data/upload/1/3f2a9c1b-a.jpg", &["2/a.jpg"]),
        ("x.json", "/data/upload/1/3f2a9c1b-caf%C3%A9_1.jpg", &["set/caf\u{e9} (1).jpg"]),
        ("x.json", "/data/upload/1/3f2a9c1b-a.jpg", &["set/3f2a9c1b-a.jpg", "set/a.jpg"]),
        ("x.json", "/data/local-files/?d=cats/my%20a.jpg", &["set/cats/my a.jpg", "set/dogs/my a.jpg"]),
        ("x.json", "images\\1/3f2a9c1b-a.jpg", &["a.jpg"]),
        ("x.json", "s3://bucket/b/a.jpg?signature=x/y.z", &["b/a.jpg", "c/a.jpg"]),
        ("x.json", "100%25.jpg", &["100%25.jpg", "100%.jpg"]),
        ("labels/3f2a9c1b__a.txt", "", &["photos/a.jpg"]),
        ("set/x.json", "old name/a.jpg", &["set/images/a.jpg"]),
        ("x.json", "old/train/a.jpg", &["new/train/a.jpg", "new/val/a.jpg"]),
        ("x.json", "A.jpg", &["A.jpg", "a.jpg"]),
        ("set/annotations/instances_val2017.json", "1.jpg", &["set/val2017/1.jpg", "set/train2017/1.jpg"]),
        ("set/val.json", "1.jpg", &["set/train/1.jpg"]),
        ("set/val_labels/1.txt", "", &["set/val_images/1.jpg", "set/train_images/1.jpg"]),
        ("set/video2/gt/1.txt", "", &["set/video2/img1/1.jpg", "set/video1/img1/1.jpg"]),
        ("set/labels/1.txt", "", &["set/images/1.jpg", "set/masks/1.png"]),
        ("set/yolo/1.txt", "", &["set/raw/1.jpg"]),
    ];
    for (file, name, images) in cases {
        assert_eq!(place(file, name, images).as_deref(), Ok(images[0]), "{file} {name}");
    }
}

#[test]
fn labels_for_a_namesake_in_another_folder_are_not_placed() {
    let cases: [(&str, &str, &[&str]); 10] = [
        ("x.json", "video2/001.jpg", &["video1/001.jpg"]),
        ("video1/x.json", "video2/001.jpg", &["video1/001.jpg"]),
        ("x.json", "/home/me/video2/left/001.jpg", &["video1/left/001.jpg"]),
        ("set/x.json", "dogs/001.jpg", &["set/cats/001.jpg"]),
        ("set/video2.json", "001.jpg", &["set/video1/001.jpg"]),
        ("video2/001.txt", "", &["video1/001.jpg"]),
        ("set/labels/dogs/001.txt", "", &["set/images/cats/001.jpg"]),
        ("set/val/labels/001.txt", "", &["set/train/images/001.jpg"]),
        ("set/dogs/001.txt", "", &["set/cats/001.jpg", "set/dogs/002.jpg"]),
        ("video3/001.txt", "", &["video1/001.jpg", "video2/001.jpg"]),
    ];
    for (file, name, images) in cases {
        assert!(
            place(file, name, images).is_err_and(|why| why.contains("for another folder")),
            "{file} {name}"
        );
    }
    let back =
        read(&[("x.json", naming(&["/x/dogs/1.jpg", "/x/cats/2.jpg"]))], &["cats/1.jpg", "cats/2.jpg"]);
    assert_eq!((boxes(&back.dataset).len(), &*back.skipped[0].file), (1, "/x/dogs/1.jpg"));
}

#[test]
fn thousands_of_namesakes_each_get_their_own() {
    let [names, files] = ["/elsewhere", "set"]
        .map(|top| (0..8000).map(|at| format!("{top}/{at}/001.jpg")).collect::<Vec<_>>());
    let [names, files] = [&names, &files].map(|all| all.iter().map(String::as_str).collect::<Vec<_>>());
    let dataset = whole(&[("x.json", naming(&names))], &files);
    assert!(boxes(&dataset).iter().map(|it| it.2[0]).eq((0..8000).map(|at| f64::from(at % 90))));
}

#[test]
fn of_two_formats_that_agree_the_richer_counts() {
    let files = |row: &str| [("labels/a.txt", row.to_string()), ("x.json", naming(&["a.jpg"]))];
    assert_eq!(Format::of(&whole(&files("0 0.025 0.05 0.05 0.1"), &["a.jpg"]).kept), Some(Format::Coco));
    let back = read(&files("0 0.5 0.05 0.05 0.1"), &["a.jpg"]);
    assert_eq!(back.dataset.images, []);
    assert!(back.skipped[0].message.contains("x.json and labels/a.txt give it different labels"));
}

#[test]
fn cocos_other_tasks_give_way_to_its_instances() {
    let moved = naming(&["b.jpg", "c.jpg", "a.jpg"]);
    let bare = r#"{"images": [{"id": 1, "file_name": "a.jpg"}], "categories": []}"#;
    let files =
        [("image_info.json", bare), ("person_keypoints_val.json", &moved), ("z.json", &naming(&["a.jpg"]))];
    let back = read(&files, &["a.jpg"]);
    assert_eq!(boxes(&back.dataset), [("a.jpg", "cup", [0.0, 0.0, 5.0, 5.0])]);
    assert!(back.skipped[2].message.contains("person_keypoints_val.json gives way"));
}

#[test]
fn cvats_subsets_tell_namesakes_apart() {
    let image = |subset: &str| {
        format!(
            r#"<image name="1.jpg" subset="{subset}"><box label="{subset}" xtl="1" ytl="1" xbr="5" ybr="5"/></image>"#
        )
    };
    let file = format!("<annotations>{}{}</annotations>", image("Night"), image("Day"));
    let dataset =
        whole(&[("set/annotations.xml", file)], &["set/images/Day/1.jpg", "set/images/Night/1.jpg"]);
    assert_eq!(boxes(&dataset).iter().map(|it| it.1).collect::<Vec<_>>(), ["Day", "Night"]);
}

#[test]
fn masks_are_told_from_photos() {
    let paths = ["images/a.png", "masks/a.png", "b.jpg", "b_mask.png", "masks/n95.png", "a.TXT", "movie.mp4"];
    assert_eq!(find_labels(&paths), [false, true, false, true, false, true, false]);
}
