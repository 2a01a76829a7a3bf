//! `project.json`: all the work of a labelling job.
//!
//! The page saves it in a ZIP archive, with photos under [`PHOTO_FOLDER`].

use serde::{Deserialize, Serialize};

use super::from_json;
use crate::dataset::Kept;
use crate::outline::Outline;
pub use crate::outline::Scale;
pub use crate::review::{Decision, Mark, Photo as ProjectImage};
use crate::review::{Label, Labels, Review};
use crate::{Error, Method, Rect, Result};

/// The name of the project within its archive.
pub const PROJECT_FILE: &str = "project.json";
/// The folder of the archive that holds photos.
pub const PHOTO_FOLDER: &str = "photos";

const FORMAT: &str = "likeness-project";
/// Version 2 only adds fields that may be absent, so version 1 reads as it is.
const VERSION: u32 = 2;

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
    /// What imported files said of each of the labels, if any did.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<ProjectClass>,
    /// The names of imported labels that the user has deleted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deleted: Vec<String>,
    /// What imported files said of the data set as a whole.
    #[serde(default, skip_serializing_if = "Kept::is_empty")]
    pub kept: Kept,
    /// The real length of a pixel, once the user has measured it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<Scale>,
}

/// What imported files said of a label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProjectClass {
    /// The names that they gave it.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Its id and the like.
    #[serde(default, skip_serializing_if = "Kept::is_empty")]
    pub kept: Kept,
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
    /// What in the box is the object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<Outline>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

impl Project {
    /// A job as a project, in which a class is a label's place. The boxes of deleted labels stay only as removed ones.
    pub fn new(review: &Review, method: Method, scale: Option<Scale>) -> Self {
        let labels = review.labels();
        let renumber = |mark: &mut Mark| {
            let place = labels.place(mark.class);
            mark.class = place.unwrap_or(labels.list.len());
            place.is_some()
        };
        let image = |photo: &ProjectImage| {
            let mut image = ProjectImage { pass: None, ..photo.clone() };
            image.found.iter_mut().for_each(|found| found.retain_mut(renumber));
            image.decided.iter_mut().for_each(|decision| decision.removed |= !renumber(&mut decision.mark));
            image
        };
        let examples = review.examples().into_iter().filter_map(|example| {
            Some(ProjectExample {
                file: example.file.into(),
                bounds: example.bounds,
                class: labels.place(example.class)?,
                negative: example.negative,
                outline: example.outline.cloned(),
            })
        });
        let class = |label: &Label| ProjectClass { aliases: label.aliases.clone(), kept: label.kept.clone() };
        let is_imported = labels.list.iter().any(|label| !label.aliases.is_empty());
        Self {
            method,
            threshold: review.threshold(),
            labels: labels.list.iter().map(|label| label.name.clone()).collect(),
            examples: examples.collect(),
            images: review.photos().map(image).collect(),
            classes: if is_imported { labels.list.iter().map(class).collect() } else { Vec::new() },
            deleted: labels.deleted.clone(),
            kept: labels.kept.clone(),
            scale,
        }
    }

    /// The job that this project holds.
    pub fn into_review(self) -> Review {
        let mut classes = self.classes.into_iter();
        let label = |(id, name)| {
            let ProjectClass { aliases, kept } = classes.next().unwrap_or_default();
            Label { id, name, aliases, kept, merged: Vec::new() }
        };
        let list = self.labels.into_iter().enumerate().map(label).collect();
        let mut review = Review::new(Labels { list, deleted: self.deleted, kept: self.kept }, self.threshold);
        self.images.into_iter().for_each(|image| review.restore(image));
        review
    }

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
            let standing = image.decided.iter().filter(|decision| !decision.removed);
            let mut marks = standing.map(|decision| &decision.mark).chain(image.found.iter().flatten());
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
