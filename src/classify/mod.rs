//! Sorting images into classes, and telling whether two are of one class (sections 2.3, 2.4 and 3 of the paper).
//!
//! 1. A [`Recipe`] reduces each image to a [`Description`]. This is most of the work, and shells run it in parallel.
//! 2. A [`Collection`] holds the labelled descriptions. [`Model::train`] learns from it, and [`evaluate`] says how
//!    well that works on images that were held out.
//! 3. [`Model::read`] reduces a new description to a [`Reading`], to be judged alone or in any number of pairs.
//! 4. [`Model::corrected`] adds images to a model, without those that it first learned from.
//!
//! ```
//! use likeness::classify::{Collection, Model, TrainOptions, UNSURE_BELOW};
//! use likeness::{Method, Picture};
//!
//! let options = TrainOptions { method: Method::Classic, ..TrainOptions::default() };
//! let stripes = |gap: usize, upright: bool| {
//!     let shade = |at: usize| if at / gap % 2 == 0 { [0, 0, 0, 255] } else { [255; 4] };
//!     options.recipe().describe(&Picture::from_fn(64, 64, |x, y| shade(if upright { x } else { y })), None)
//! };
//! let class = |upright| (4..9).map(|gap| stripes(gap, upright)).collect::<Result<_, _>>();
//! let images = Collection::new(vec![("level".into(), class(false)?), ("upright".into(), class(true)?)])?;
//! let model = Model::train(&images, options)?;
//! assert_eq!(model.judge(&model.read(&stripes(10, true)?)?, UNSURE_BELOW)?.label, "upright");
//! # Ok::<(), likeness::Error>(())
//! ```

mod appearance;
mod collection;
mod correction;
mod description;
mod difference;
mod edges;
mod exposure;
mod familiarity;
mod folders;
mod model;
mod near_copies;
mod options;
mod pairs;
mod validation;
mod words;

pub use collection::{Collection, MOST_CLASSES, MOST_IMAGES};
pub use description::{Description, Recipe};
pub use difference::{ClassDifference, class_difference};
pub use folders::{Placement, place_in_classes};
pub use model::{Model, Reading, UNSURE_BELOW, Verdict};
pub use options::{Kind, Learner, TrainOptions};
pub use validation::{Evaluation, Mistake, Protocol, evaluate, evaluate_on};
pub use words::{Patch, Spot, Word};
