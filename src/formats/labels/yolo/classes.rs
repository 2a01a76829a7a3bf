//! The names of YOLO's classes, from a plain list or from `data.yaml`.

use std::collections::BTreeMap;

use yaml_rust2::parser::{Event, Parser};

use super::rows;
use crate::Result;
use crate::dataset::{Origin, Part, Record};
use crate::formats::labels::ids::MAX_CLASS_ID;
use crate::formats::labels::json::to_json;
use crate::formats::labels::sheet::{Reading, not_labels};

/// What a file says about the label files near it.
#[derive(Default)]
pub struct ClassNames {
    pub names: BTreeMap<u32, String>,
    /// How many numbers follow each box as its keypoints.
    pub keypoint_numbers: Option<usize>,
}

impl ClassNames {
    /// Reads one name a line.
    pub fn from_list(text: &str) -> Result<Self> {
        Ok(Self {
            names: (0..).zip(rows(text).map(|(_, name)| name.into())).collect(),
            keypoint_numbers: None,
        })
    }

    /// Reads `names`, as a list or as a map from ids.
    pub fn from_yaml(text: &str) -> Result<Self> {
        let refuse = |why: &str| not_labels("a YOLO data.yaml", why);
        let mut fields = fields(text).map_err(|cause| refuse(&cause.to_string()))?;
        let names = fields.remove("names").and_then(Field::into_names);
        let names = names.ok_or_else(|| refuse("it has no `names`, as a list or by their ids"))?;
        let count = |scalar: Option<String>| scalar?.parse::<u16>().ok().map(usize::from);
        let shape = fields.remove("kpt_shape").map(|shape| shape.scalars.into_iter().take(2).map(count));
        Ok(Self { names, keypoint_numbers: shape.and_then(Iterator::product) })
    }

    /// Its classes, and the file itself if it has a `path`.
    pub fn reading(&self, path: &str, text: &str) -> Reading {
        let class = |(&id, name): (&u32, &String)| {
            (name.clone(), Record::new(Origin::Yolo, Part::Class, id as usize, "").in_file(path))
        };
        let kept = (!path.is_empty()).then(|| Record::new(Origin::Yolo, Part::File, 0, text).in_file(path));
        Reading { classes: self.names.iter().map(class).collect(), kept, ..Reading::default() }
    }

    /// Whether these are the names, by id.
    pub(super) fn are(&self, names: &[String]) -> bool {
        self.names.iter().map(|(&id, name)| (id as usize, name)).eq(names.iter().enumerate())
    }
}

/// `classes.txt`, the class list of labelImg and Darknet.
pub fn class_list(names: &[String]) -> String {
    names.iter().map(|name| format!("{name}\n")).collect()
}

/// The lines of a `data.yaml` that name the classes.
pub(super) fn yaml_names(names: &[String]) -> String {
    // A JSON string is a YAML string, and the quotes keep `0` or `no` from becoming another type.
    let lines = names.iter().enumerate().map(|(id, name)| format!("  {id}: {}\n", to_json(name)));
    format!(
        "nc: {}\nnames:{}\n{}",
        names.len(),
        if names.is_empty() { " []" } else { "" },
        lines.collect::<String>()
    )
}

/// A YAML file without some of the keys at its top, or nothing if it is not written a key to a line.
pub(super) fn without_keys(yaml: &str, keys: &[&str]) -> String {
    let (mut rest, mut is_dropped) = (String::new(), false);
    for line in yaml.lines().filter(|line| !matches!(line.trim_end(), "---" | "...")) {
        if line.starts_with(|first: char| first.is_alphabetic() || "\"'_".contains(first)) {
            is_dropped = line
                .split_once(':')
                .is_none_or(|(key, _)| keys.contains(&key.trim_matches(['"', '\'', ' '])));
        }
        if !is_dropped {
            rest.extend([line, "\n"]);
        }
    }
    if fields(&rest).is_ok_and(|left| !left.contains_key("names")) { rest } else { String::new() }
}

/// A list or a map at the top of the file, with its scalars as they are spelt: `0` and `no` are names too.
struct Field {
    is_map: bool,
    /// `None` stands for anything nested.
    scalars: Vec<Option<String>>,
}

impl Field {
    /// A class with an empty name is called by its id.
    fn into_names(self) -> Option<BTreeMap<u32, String>> {
        let scalars: Vec<String> = self.scalars.into_iter().collect::<Option<_>>()?;
        let named = |id: u32, name: &str| {
            (id, if name.trim().is_empty() { id.to_string() } else { name.trim().into() })
        };
        if !self.is_map {
            return Some((0..).zip(&scalars).map(|(id, name)| named(id, name)).collect());
        }
        let pair =
            |[id, name]: &[String; 2]| Some(named(id.parse().ok().filter(|&id| id <= MAX_CLASS_ID)?, name));
        scalars.as_chunks().0.iter().map(pair).collect()
    }
}

/// Works from events rather than a tree, so that aliases are never expanded.
fn fields(yaml: &str) -> Result<BTreeMap<String, Field>, yaml_rust2::ScanError> {
    let mut parser = Parser::new_from_str(yaml);
    let (mut fields, mut key, mut depth) = (BTreeMap::<String, Field>::new(), String::new(), 0);
    loop {
        let (event, _) = parser.next_token()?;
        let is_map = matches!(event, Event::MappingStart(..));
        match event {
            Event::DocumentEnd | Event::StreamEnd => return Ok(fields),
            Event::Scalar(scalar, ..) if depth == 1 => key = scalar,
            Event::MappingEnd | Event::SequenceEnd => depth -= 1,
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                depth += 1;
                if depth == 2 {
                    fields.insert(key.clone(), Field { is_map, scalars: Vec::new() });
                } else if let Some(field) = fields.get_mut(&key) {
                    field.scalars.push(None);
                }
            }
            event => {
                if let Some(field) = fields.get_mut(&key) {
                    field.scalars.push(if let Event::Scalar(scalar, ..) = event {
                        Some(scalar)
                    } else {
                        None
                    });
                }
            }
        }
    }
}
