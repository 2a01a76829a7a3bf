//! Adding images to a trained model, without those that it first learned from.
//!
//! A model keeps the statistics of its training images, since its kernel is measured against them. With their classes,
//! those are a training set again.

use std::collections::BTreeSet;

use super::model::{Example, Model};
use super::{Collection, MOST_CLASSES};
use crate::kernels::dot::squared_distance;
use crate::learn::argmax;
use crate::{Error, Result};

/// A squared distance this small, where that between images is about 1, is only rounding.
const SAME_IMAGE: f32 = 1e-9;

impl Model {
    /// A model that knows `images` as well as all that this one does. An image that it knew takes its new class.
    ///
    /// `renamed` gives some of its classes another name, which merges them if it is in use, or none, which removes them.
    pub fn corrected(&self, images: &Collection, renamed: &[(String, Option<String>)]) -> Result<Self> {
        self.check_corrigible()?;
        if let Some((name, _)) = renamed.iter().find(|(name, _)| !self.classes().contains(name)) {
            return Err(Error::InvalidInput(format!("the model has no class \"{name}\" to rename")));
        }
        let names: Vec<Option<&String>> = self
            .classes()
            .iter()
            .map(|name| {
                renamed.iter().find(|(old, _)| old == name).map_or(Some(name), |(_, new)| new.as_ref())
            })
            .collect();
        let classes: BTreeSet<&String> = names.iter().flatten().copied().chain(&images.classes).collect();
        let classes: Vec<String> = classes.into_iter().cloned().collect();
        let index = |name: &String| classes.partition_point(|other| other < name);

        let members = images.members();
        members.iter().try_for_each(|member| self.options().recipe().accept(member.description))?;
        // The new come first, so that they are kept where not all can be.
        let mut examples = Example::of_all(&members, self.options(), self.vocabulary.as_ref());
        examples.iter_mut().for_each(|example| example.class = index(&images.classes[example.class]));
        let new: Vec<Vec<f32>> =
            examples.iter().map(|example| self.classifier.scaled(&example.features)).collect();
        for (at, kept) in self.classifier.examples().rows().enumerate() {
            let features = self.classifier.unscaled(kept);
            // Version 1 did not store the classes, but a model is seldom wrong about its own examples.
            let known = self.memory.examples.get(at).copied();
            let (class, peak) =
                known.unwrap_or_else(|| (argmax(&self.classifier.probabilities(&features)), None));
            if let Some(name) =
                names[class].filter(|_| new.iter().all(|own| squared_distance(own, kept) > SAME_IMAGE))
            {
                examples.push(Example { features, class: index(name), peak, fold: at / names.len() % 5 });
            }
        }

        let size = |class| examples.iter().filter(|example| example.class == class).count();
        let sizes: Vec<(&str, usize)> =
            classes.iter().map(String::as_str).zip((0..=MOST_CLASSES).map(size)).collect();
        Collection::check_sizes(sizes.iter().copied())?;
        super::collection::require(sizes, 2, "training")?;
        Ok(Self::of_examples(classes, examples, self.options(), self.vocabulary.clone()).with_familiarity())
    }

    /// Fails if the model keeps too little to be added to.
    pub fn check_corrigible(&self) -> Result<()> {
        let refusal = "a paper model of pairs cannot be added to; train a new one from all its folders";
        if self.options().has_pair_samples() { Err(Error::InvalidInput(refusal.into())) } else { Ok(()) }
    }
}
