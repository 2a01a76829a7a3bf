//! How one class differs from another: the DField, averaged over pairs of their images.

use serde::Serialize;

use super::Description;
use crate::flow::{ChannelFlow, Profile, Traits, describe};
use crate::kernels::dot::add_scaled;
use crate::{Error, Result};

/// The mean is taken over every pair among at most this many images of each class.
const MOST_AVERAGED: usize = 200;

/// How class A turns into class B.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassDifference {
    /// A sentence such as "B is darker than A."
    pub summary: String,
    /// The flows between the classes' mean histograms, but for `field`, which is the mean DField.
    pub channels: [ChannelFlow; 5],
}

/// Compares two classes whose images were described by one recipe.
pub fn class_difference(a: &[Description], b: &[Description]) -> Result<ClassDifference> {
    let (Some(first), Some(_)) = (a.first(), b.first()) else {
        return Err(Error::InvalidInput("each class needs an image that can be read".into()));
    };
    a.iter().chain(b).try_for_each(|image| first.recipe.accept(image))?;
    let traits =
        [a, b].map(|images| Traits::mean(&images.iter().map(|image| &image.traits).collect::<Vec<_>>()));
    let [a, b] = [a, b].map(|images| {
        images
            .iter()
            .step_by(images.len().div_ceil(MOST_AVERAGED))
            .map(|image| &image.profile)
            .collect::<Vec<_>>()
    });
    let (mean_a, mean_b) = (mean(&a), mean(&b));
    let mut channels = mean_a.flows(&mean_b);
    channels.iter_mut().for_each(|channel| channel.field.fill(0.0));
    for flows in a.iter().flat_map(|from| b.iter().map(|to| from.flows(to))) {
        for (channel, flow) in channels.iter_mut().zip(flows) {
            add_scaled(&mut channel.field, 1.0 / (a.len() * b.len()) as f64, &flow.field);
        }
    }
    Ok(ClassDifference {
        summary: describe(traits.each_ref(), &mean_a.flows(&mean_b), mean_a.distance(&mean_b)),
        channels,
    })
}

fn mean(profiles: &[&Profile]) -> Profile {
    let mean_of = |channel: usize| {
        let mut sum = vec![0.0; profiles[0].histograms[channel].len()];
        profiles.iter().for_each(|profile| {
            add_scaled(&mut sum, 1.0 / profiles.len() as f64, &profile.histograms[channel])
        });
        sum
    };
    Profile { histograms: std::array::from_fn(mean_of) }
}
