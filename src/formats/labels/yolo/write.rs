//! The folder that a trainer reads. It finds an image's labels by putting `labels` for the last `images` in its path,
//! or else beside it.

use std::collections::{BTreeSet, HashMap};

use super::ClassNames;
use super::classes::{class_list, without_keys, yaml_names};
use super::rows::Writer;
use crate::dataset::{Origin, Part};
use crate::formats::labels::json::to_json;
use crate::formats::labels::layout::{Layout, mirrored, side_folder};
use crate::formats::labels::names::{
    distinct, holds_images, outer_folders, relative_path, split_extension, split_folder, stems,
};
use crate::formats::labels::split::{Dealer, Side};
use crate::formats::labels::{Content, Entry, ExportOptions, Format};

/// Where an image's labels go, where a trainer then looks for the image, and the side that it is on.
struct Place {
    labels: String,
    image: String,
    side: Option<Side>,
}

pub fn write(layout: &Layout, options: &ExportOptions) -> Vec<Entry> {
    let writer = Writer::new(layout.dataset, options.format);
    let places = match options.split {
        Some(share) => split(layout, share, &options.present),
        None => as_they_lie(layout, options),
    };
    let mut entries = Vec::new();
    for (index, (image, place)) in layout.dataset.images.iter().zip(&places).enumerate() {
        entries.push(Entry::text(&*place.labels, writer.file(image)));
        if options.split.is_some() || options.with_images {
            entries.push(Entry { path: place.image.clone(), content: Content::Copy(index) });
        }
    }
    let name = |(id, class): (usize, Option<_>)| class.map_or(id.to_string(), |label: &str| label.into());
    let labels = writer.classes.by_id().into_iter().map(|class| class.map(|class| class.label));
    let names: Vec<String> = labels.enumerate().map(name).collect();
    entries.extend(legends(layout, options, &places, &names));
    entries
}

fn as_they_lie(layout: &Layout, options: &ExportOptions) -> Vec<Place> {
    let is_beside = |folder: &str| options.in_place && !folder.split('/').any(|part| part == "images");
    let standard = |folder: &str| if is_beside(folder) { folder.into() } else { mirrored(folder, "labels") };
    let place = |((labels, name), side): ((String, &&str), Option<Side>)| {
        let mut parts: Vec<&str> = split_extension(&labels).0.split('/').collect();
        if let Some(at) = parts[..parts.len() - 1].iter().rposition(|part| *part == "labels") {
            parts[at] = "images";
        }
        Place { image: parts.join("/") + split_extension(&relative_path(name)).1, labels, side }
    };
    let labels = layout.label_paths(Origin::Yolo, ".txt", standard);
    labels.into_iter().zip(&layout.names).zip(layout.sides()).map(place).collect()
}

/// Each image directly in the folder of its side, since another `images` in its path would mislead a trainer.
fn split(layout: &Layout, share: f64, present: &[String]) -> Vec<Place> {
    let mut sides = layout.sides();
    let (is_one_side, has_val) =
        (sides.windows(2).all(|pair| pair[0] == pair[1]), sides.contains(&Some(Side::Val)));
    for (side, (image, name)) in sides.iter_mut().zip(layout.images()) {
        // A lone folder called `test` is no split, and nor are images for training with none for validation.
        let is_certain =
            name.split(['/', '\\']).any(holds_images) || image.kept.parts(Part::Side).next().is_some();
        side.take_if(|side| (is_one_side && !is_certain) || (*side == Side::Train && !has_val));
    }
    let flat = |(name, side): (&&str, &Option<Side>)| {
        let name = relative_path(name);
        let mut parts: Vec<&str> = name.split('/').collect();
        if let Some((at, _)) = side_folder(&parts) {
            parts.remove(at);
        }
        parts.retain(|part| !holds_images(part));
        format!("{}/{}", side.map_or("_", Side::name), parts.join("_"))
    };
    let flat: Vec<String> = layout.names.iter().zip(&sides).map(flat).collect();
    let stems = stems(flat.iter().map(String::as_str));

    let key = |path: &str| split_folder(path).1.to_lowercase();
    let earlier = |path: &String| {
        Some((key(split_extension(path).0), side_folder(&path.split('/').collect::<Vec<_>>())?.1))
    };
    let earlier: HashMap<String, Side> = present.iter().filter_map(earlier).collect();
    let count = |wanted| {
        earlier
            .values()
            .copied()
            .chain(sides.iter().flatten().copied())
            .filter(|&side| side == wanted)
            .count()
    };
    let mut dealer = Dealer { share, train: count(Side::Train), val: count(Side::Val) };
    let deal = |((side, stem), flat): ((&Option<Side>, &String), &String)| {
        let had = || [stem, split_extension(flat).0].iter().find_map(|stem| earlier.get(&key(stem)).copied());
        side.or_else(had).unwrap_or_else(|| dealer.next_side())
    };
    let sides: Vec<Side> = sides.iter().zip(&stems).zip(&flat).map(deal).collect();
    let stems = distinct(
        stems.iter().zip(&sides).map(|(stem, side)| format!("{}/{}", side.name(), split_folder(stem).1)),
    );
    let place = |((stem, side), flat): ((String, Side), &String)| Place {
        labels: format!("labels/{stem}.txt"),
        image: format!("images/{stem}{}", split_extension(flat).1),
        side: Some(side),
    };
    stems.into_iter().zip(sides).zip(&flat).map(place).collect()
}

/// `data.yaml`, the lists of classes and the lists of images: those that came, with today's names, or else new ones.
fn legends(layout: &Layout, options: &ExportOptions, places: &[Place], names: &[String]) -> Vec<Entry> {
    let is_laid_anew = options.split.is_some();
    let mut entries = if is_laid_anew { Vec::new() } else { layout.kept_lists(Origin::Yolo) };
    let stale: &[&str] = if options.format == Format::Yolo { &[] } else { &["kpt_shape", "flip_idx"] };
    let (mut has_yaml, mut has_any, mut rest) = (false, false, String::new());
    for record in layout.dataset.kept.all(Origin::Yolo, Part::File) {
        let is_yaml = matches!(&*split_extension(&record.file).1.to_lowercase(), ".yaml" | ".yml");
        if is_yaml {
            rest = without_keys(
                &record.text,
                &[&["path", "train", "val", "test", "download", "nc", "names"], stale].concat(),
            );
        }
        // A list that came with labels of another format knows nothing of this layout.
        let is_its = !is_laid_anew && layout.dataset.kept.get(Origin::Yolo, Part::Root).is_some();
        let Some(path) = layout.place_of(&record.file).filter(|_| is_its) else { continue };
        let read =
            if is_yaml { ClassNames::from_yaml(&record.text) } else { ClassNames::from_list(&record.text) };
        let text = match read {
            Ok(read) if read.are(names) && (stale.is_empty() || read.keypoint_numbers.is_none()) => {
                record.text.to_string()
            }
            _ if is_yaml => {
                without_keys(&record.text, &[&["nc", "names"], stale].concat()) + &yaml_names(names)
            }
            _ => class_list(names),
        };
        entries.push(Entry::text(path, text));
        (has_yaml, has_any) = (has_yaml || is_yaml, true);
    }
    if !has_yaml {
        let sides = sides_in_yaml(layout, places, &options.present, &mut entries);
        entries.push(Entry::text("data.yaml", sides + &rest + &yaml_names(names)));
    }
    entries.extend((!has_any).then(|| Entry::text("classes.txt", class_list(names))));
    entries
}

/// The lines that say where each side's images are: in folders if those tell the sides apart, or else in lists.
fn sides_in_yaml(layout: &Layout, places: &[Place], present: &[String], entries: &mut Vec<Entry>) -> String {
    let earlier =
        present.iter().map(|path| (path, side_folder(&path.split('/').collect::<Vec<_>>()).map(|it| it.1)));
    let mut folders: [BTreeSet<String>; 3] = Default::default();
    for (image, side) in places.iter().map(|place| (&place.image, place.side)).chain(earlier) {
        let parts: Vec<&str> = image.split('/').collect();
        let images = parts[..parts.len() - 1].iter().rposition(|part| *part == "images");
        let end = images.max(side_folder(&parts).map(|(at, _)| at)).map_or(parts.len() - 1, |at| at + 1);
        folders[side.unwrap_or(Side::Train) as usize]
            .insert(parts[..end].iter().map(|part| format!("{part}/")).collect());
    }
    // A trainer goes through a folder's subfolders.
    let lies_in = |folder: &str, others: &BTreeSet<String>, whole: bool| {
        outer_folders(folder)
            .filter(|outer| whole || outer.len() < folder.len())
            .any(|outer| others.contains(outer))
    };
    let is_mixed = |side: usize| {
        folders[side]
            .iter()
            .any(|folder| (0..3).any(|other| other != side && lies_in(folder, &folders[other], true)))
    };
    let mut sources: [Vec<String>; 3] = Default::default();
    if (0..3).any(is_mixed) {
        let lines: Vec<String> = places.iter().map(|place| format!("./{}", place.image)).collect();
        for (side, list) in layout.lists(&lines) {
            let has = |path: &String| entries.iter().any(|entry| entry.path == *path);
            let mut paths = ["", ".ultralytics"].map(|more| format!("{}{more}.txt", side.name())).into_iter();
            let path = paths.find(|path| !has(path)).unwrap_or_default();
            sources[side as usize].push(path.clone());
            entries.push(Entry::text(path, list));
        }
    } else {
        for (sources, folders) in sources.iter_mut().zip(&folders) {
            let outermost = folders.iter().filter(|folder| !lies_in(folder, folders, false));
            sources.extend(outermost.map(|folder| folder.strip_suffix('/').unwrap_or(".").to_string()));
        }
    }
    // A trainer needs both of the first two.
    let any = sources.iter().find(|it| !it.is_empty()).cloned().unwrap_or(vec!["images".into()]);
    sources[..2].iter_mut().filter(|it| it.is_empty()).for_each(|it| it.clone_from(&any));
    let line = |(side, sources): (Side, Vec<String>)| match &sources[..] {
        [] => String::new(),
        [plain] if plain.split('/').all(|part| part == "images" || Side::of_word(part).is_some()) => {
            format!("{}: {plain}\n", side.name())
        }
        [only] => format!("{}: {}\n", side.name(), to_json(only)),
        several => format!("{}: {}\n", side.name(), to_json(several)),
    };
    Side::ALL.into_iter().zip(sources).map(line).collect()
}
