//! `project.json`: all the work of a labelling job.
//!
//! The page saves it in a ZIP archive, with photos under [`PHOTO_FOLDER`].

use serde::{Deserialize, Serialize};

use super::from_json;
use crate::{Error, Method, Rect, Result};

/// The name of the project within its archive.
pub const PROJECT_FILE: &str = "project.json";
/// The folder of the archive that holds photos.
pub const PHOTO_FOLDER: &str = "photos";

const FORMAT: &str = "likeness-project";
const VERSION: u32 = 1;

/// Settings, photos, search results and the user's decisions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Project {
    /// How to search.
    pub method: Method,
    /// The least score of a box that counts as found.
    pub threshold: f64,
    /// The classes, in the order of their ids.
    pub labels: Vec<String>,
    /// The decisions that a search learns from.
    pub examples: Vec<ProjectExample>,
    /// Every photo, whether or not the archive holds it.
    pub images: Vec<ProjectImage>,
}

/// A box on one of the project's photos.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProjectExample {
    /// The photo's [`ProjectImage::file`].
    pub file: String,
    /// Where the object is.
    #[serde(rename = "box")]
    pub bounds: Rect,
    /// Its place in [`Project::labels`].
    pub class: usize,
    /// Whether it shows what not to find.
    pub negative: bool,
}

/// One photo and its boxes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProjectImage {
    /// Its path, which is unique in the project.
    pub file: String,
    /// The file's length, by which it is known again after its folder is renamed.
    pub bytes: u64,
    /// Its upright width and height, once it has been opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<[u32; 2]>,
    /// Why it could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// What the last search found, weak candidates included. Absent if it was never searched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<Vec<Mark>>,
    /// What the user drew, accepted or rejected. No search changes these.
    pub decided: Vec<Decision>,
    /// Whether the user has finished with the photo.
    pub done: bool,
}

/// A box of some class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// In pixels of the full-size, upright image.
    #[serde(rename = "box")]
    pub bounds: Rect,
    /// Its place in [`Project::labels`].
    pub class: usize,
    /// Absent for a box that a person drew.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
}

/// The user's word on one box.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// The box as it now stands.
    #[serde(flatten)]
    pub mark: Mark,
    /// Whether the box is wrong.
    pub rejected: bool,
    /// Where the suggestion was before the user moved it, so that it is not suggested again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Rect>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

impl Project {
    /// Reads and checks a `project.json`.
    pub fn from_json(bytes: &[u8]) -> Result<Self> {
        let Header { format, version } = from_json(bytes, "a Likeness project")?;
        if format != FORMAT {
            return Err(Error::InvalidInput(format!("not a Likeness project: its format is \"{format}\"")));
        }
        if version > VERSION {
            return Err(Error::NewerVersion(format!(
                "the project has version {version}, and this release reads up to {VERSION}; update Likeness"
            )));
        }
        let project: Self = from_json(bytes, "a whole Likeness project")?;
        project.check()?;
        Ok(project)
    }

    /// The project as a `project.json`.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct File<'a> {
            #[serde(flatten)]
            header: Header,
            #[serde(flatten)]
            project: &'a Project,
        }
        let header = Header { format: FORMAT.into(), version: VERSION };
        serde_json::to_string(&File { header, project: self }).expect("a project is plain data")
    }

    /// Where the archive holds the photo called `file`.
    pub fn photo_path(file: &str) -> String {
        format!("{PHOTO_FOLDER}/{file}")
    }

    fn check(&self) -> Result<()> {
        let refuse = |why: String| Err(Error::InvalidInput(format!("the project is damaged: {why}")));
        if !(0.0..=1.0).contains(&self.threshold) {
            return refuse(format!("its threshold, {}, is not from 0 to 1", self.threshold));
        }
        let is_sound = |bounds: Rect, class: usize| {
            class < self.labels.len() && <[f64; 4]>::from(bounds).iter().all(|edge| edge.is_finite())
        };
        let mut files = std::collections::BTreeSet::new();
        for image in &self.images {
            if !files.insert(&image.file) {
                return refuse(format!("it lists {} twice", image.file));
            }
            let mut marks =
                image.decided.iter().map(|decision| &decision.mark).chain(image.found.iter().flatten());
            if !marks.all(|mark| is_sound(mark.bounds, mark.class)) {
                return refuse(format!("a box in {} has no class or no place", image.file));
            }
        }
        match self.examples.iter().find(|it| !files.contains(&it.file) || !is_sound(it.bounds, it.class)) {
            Some(example) => refuse(format!("the example in {} has no photo, class or place", example.file)),
            None => Ok(()),
        }
    }
}
