//! A labelling job. Its records cross as JSON text, which is also how the browser stores them.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use crate::dataset::Dataset;
use crate::formats::project::{Project, Scale};
use crate::review::{self, Arrival, Edit, Filter, Finding, Photo, Review, State};
use crate::{Error, Method, Rect, Result};

const NOTHING: &str = "null";

fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_slice(json.as_bytes()).map_err(|cause| Error::InvalidInput(cause.to_string()))
}

fn print(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a job is plain data")
}

/// A method of [`Review`], with its arguments.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Call {
    Admit(Vec<Arrival>),
    Apply(Edit, Option<u32>),
    Dataset(Vec<String>),
    Doubts(Vec<Arrival>),
    Gallery(Filter),
    Import(Dataset, Option<u32>),
    Labels,
    LeastCertain(State, Option<usize>, usize, usize),
    Note(Vec<Finding>),
    Overview,
    PlanExport(bool),
    Redo,
    RefuseExample(String, Rect),
    Remove(String),
    SetThreshold(f64),
    TakeChanged,
    Training,
    Undo,
    Unsearched(u32),
    View(String),
}

/// What is known of a photo's file.
#[derive(Serialize)]
struct Facts<'a> {
    file: &'a str,
    bytes: u64,
    size: Option<[u32; 2]>,
    digest: Option<&'a str>,
    problem: Option<&'a str>,
}

impl<'a> Facts<'a> {
    fn of(Photo { file, bytes, size, digest, problem, .. }: &'a Photo) -> Self {
        Self { file, bytes: *bytes, size: *size, digest: digest.as_deref(), problem: problem.as_deref() }
    }
}

#[wasm_bindgen(js_name = Review)]
pub struct JsReview(Review);

#[wasm_bindgen(js_class = Review)]
impl JsReview {
    #[wasm_bindgen(constructor)]
    pub fn new(labels: &str, threshold: f64) -> Result<Self> {
        Ok(Self(Review::new(parse(labels)?, threshold)))
    }

    pub fn call(&mut self, call: &str) -> Result<String> {
        let review = &mut self.0;
        Ok(match parse(call)? {
            Call::Admit(arrivals) => print(&review.admit(arrivals)),
            Call::Apply(edit, group) => print(&review.apply(edit, group)?),
            Call::Dataset(files) => print(&review.dataset(files.iter().map(String::as_str))),
            Call::Doubts(arrivals) => print(&review.doubts(&arrivals)),
            Call::Gallery(filter) => print(&review.gallery(filter)),
            Call::Import(dataset, group) => print(&review.import(dataset, group)?),
            Call::Labels => print(review.labels()),
            Call::LeastCertain(state, class, skip, count) => {
                print(&review.least_certain(state, class, skip, count))
            }
            Call::Note(findings) => {
                findings.into_iter().for_each(|finding| review.note(finding));
                NOTHING.into()
            }
            Call::Overview => print(&review.overview()),
            Call::PlanExport(reviewed_only) => print(&review.plan_export(reviewed_only)),
            Call::Redo => print(&review.redo()),
            Call::RefuseExample(file, bounds) => {
                review.refuse_example(file, bounds);
                NOTHING.into()
            }
            Call::Remove(file) => {
                review.remove(&file);
                NOTHING.into()
            }
            Call::SetThreshold(threshold) => {
                review.set_threshold(threshold);
                NOTHING.into()
            }
            Call::TakeChanged => print(&Vec::from_iter(review.take_changed().into_iter().map(Facts::of))),
            Call::Training => print(&review.training()),
            Call::Undo => print(&review.undo()),
            Call::Unsearched(pass) => print(&review.unsearched(pass)),
            Call::View(file) => print(&review.view(&file)),
        })
    }

    pub fn record(&self, file: &str) -> Option<String> {
        self.0.photo(file).map(print)
    }

    pub fn restore(&mut self, record: &str) -> Result<()> {
        self.0.restore(parse(record)?);
        Ok(())
    }

    #[wasm_bindgen(js_name = toProject)]
    pub fn to_project(&self, settings: &str) -> Result<String> {
        let (method, scale): (Method, Option<Scale>) = parse(settings)?;
        Ok(Project::new(&self.0, method, scale).to_json())
    }
}

/// A project's settings and labels, and then the record of each photo.
#[wasm_bindgen(js_name = projectRecords)]
pub fn project_records(bytes: &[u8]) -> Result<Vec<String>> {
    let project = Project::from_json(bytes)?;
    let (method, scale) = (project.method, project.scale.clone());
    let has_searched = project.images.iter().any(|image| image.found.is_some());
    let review = project.into_review();
    let head = print(&(method, scale, has_searched, review.threshold(), review.labels()));
    Ok([head].into_iter().chain(review.photos().map(print)).collect())
}

#[wasm_bindgen]
pub fn digest(bytes: &[u8]) -> String {
    review::digest(bytes)
}
