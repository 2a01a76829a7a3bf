//! The names of YOLO's classes, from a plain list or from `data.yaml`.

use std::collections::BTreeMap;

use yaml_rust2::parser::{Event, Parser};

use super::yolo::rows;
use crate::formats::text;
use crate::{Error, Result};

/// What a file says about the label files near it.
#[derive(Default)]
pub(super) struct Classes {
    pub names: Vec<String>,
    /// Whether keypoints follow each box. Without this, a long line is an outline.
    pub poses: bool,
}

impl Classes {
    /// Reads one name a line.
    pub fn from_list(bytes: &[u8]) -> Result<Self> {
        let names = rows(text(bytes)?).map(|(_, name)| name.into()).collect();
        Ok(Self { names, poses: false })
    }

    /// Reads `names`, as a list or as a map from ids.
    pub fn from_yaml(bytes: &[u8]) -> Result<Self> {
        let refuse = |why: &str| Error::InvalidInput(format!("not a YOLO data.yaml: {why}"));
        let mut fields = fields(text(bytes)?).map_err(|cause| refuse(&cause.to_string()))?;
        let names = fields.remove("names").and_then(Field::into_names);
        let names = names.ok_or_else(|| refuse("it has no `names` that are numbered from 0"))?;
        Ok(Self { names, poses: fields.contains_key("kpt_shape") })
    }
}

/// A list or a map at the top of the file, with its scalars as they are spelt: `0` and `no` are names too.
struct Field {
    is_map: bool,
    /// `None` stands for anything nested.
    scalars: Vec<Option<String>>,
}

impl Field {
    fn into_names(self) -> Option<Vec<String>> {
        let scalars: Vec<String> = self.scalars.into_iter().collect::<Option<_>>()?;
        if !self.is_map {
            return Some(scalars);
        }
        let pairs = scalars.as_chunks::<2>().0;
        let name =
            |id: usize| pairs.iter().find(|[key, _]| key.parse() == Ok(id)).map(|[_, name]| name.clone());
        (0..pairs.len()).map(name).collect()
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
