//! A labelling job: its labels, the user's decisions with their history, and what a search learns from.
//!
//! A search owns a photo's `found` boxes and the user owns its `decided` ones, so neither undoes the other. What is
//! shown, counted and exported is worked out from the two, in one place.
//!
//! ```
//! use likeness::Rect;
//! use likeness::review::{Arrival, Edit, Review};
//!
//! let mut review = Review::default();
//! review.admit(vec![Arrival { path: "a.jpg".into(), bytes: 1000, digest: None }]);
//! let cup = Rect::new(10.0, 10.0, 50.0, 40.0);
//! review.apply(Edit::Draw { file: "a.jpg".into(), bounds: cup, class: None, outline: None }, None)?;
//! assert_eq!(review.overview().labels[0].count, 1);
//! review.undo();
//! assert!(review.overview().labels.is_empty());
//! # Ok::<(), likeness::Error>(())
//! ```

mod arrivals;
mod edit;
mod examples;
mod exchange;
mod gallery;
mod history;
mod job;
mod labels;
mod nearby;
mod overview;
mod photo;
mod quality;
mod shown;

pub use arrivals::{Arrival, Doubts, digest};
pub use edit::{Edit, Outcome, Target};
pub use examples::{ChosenExample, Training};
pub use exchange::ExportPlan;
pub use gallery::{Filter, Order};
pub use history::Travel;
pub use job::{Finding, Review};
pub use labels::{Label, Labels};
pub use overview::{LabelCount, Overview};
pub use photo::{Decision, Listing, Mark, Photo};
pub use quality::Quality;
pub use shown::{PhotoView, Shown, State, Status};
