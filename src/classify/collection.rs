//! Labelled images, and their division into folds.

use std::collections::BTreeMap;

use super::Description;
use crate::learn::interleave;
use crate::order::sort_by;
use crate::{Error, Result};

/// The most images that one model learns from.
pub const MOST_IMAGES: usize = 20_000;
/// The most classes that it tells apart.
pub const MOST_CLASSES: usize = 200;

/// Images with their classes. Neither their order nor copies within a class change what is learned.
#[derive(Clone, Debug)]
pub struct Collection {
    pub(super) classes: Vec<String>,
    /// By class, and then by fingerprint.
    images: Vec<(usize, usize, Description)>,
    /// How many copies were left out.
    pub(super) duplicates: usize,
}

/// One image of a collection.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub class: usize,
    /// Its place among all the images as they were given, class after class.
    pub place: usize,
    pub description: &'a Description,
}

impl Collection {
    /// Takes each class's name and images. A class needs two that differ.
    pub fn new(classes: Vec<(String, Vec<Description>)>) -> Result<Self> {
        Self::check_sizes(classes.iter().map(|(name, images)| (name.as_str(), images.len())))?;
        let collection = Self::extra(classes)?;
        require(collection.sizes(), 2, "training")?;
        Ok(collection)
    }

    /// Images to test a model on, or to add to it. Any number of each class will do.
    pub fn extra(mut classes: Vec<(String, Vec<Description>)>) -> Result<Self> {
        sizes_by_name(classes.iter().map(|(name, images)| (name.as_str(), images.len())))?;
        classes.retain(|(_, images)| !images.is_empty());
        let mut names: Vec<String> = classes.iter().map(|(name, _)| name.clone()).collect();
        sort_by(&mut names, String::cmp);
        let labelled = classes.into_iter().flat_map(|(name, images)| {
            let class = names.partition_point(|other| *other < name);
            images.into_iter().map(move |image| (class, image))
        });
        let mut images: Vec<_> =
            labelled.enumerate().map(|(place, (class, image))| (class, place, image)).collect();
        let given = images.len();
        sort_by(&mut images, |a, b| (a.0, a.2.fingerprint).cmp(&(b.0, b.2.fingerprint)));
        images.dedup_by_key(|(class, _, image)| (*class, image.fingerprint));
        Ok(Self { classes: names, duplicates: given - images.len(), images })
    }

    /// Refuses classes by their names and sizes alone. Call it before the images are read.
    pub fn check_sizes<'a>(classes: impl IntoIterator<Item = (&'a str, usize)>) -> Result<()> {
        let sizes = sizes_by_name(classes)?;
        if let Some((name, _)) = sizes.iter().find(|(_, size)| **size == 0) {
            Err(Error::InvalidInput(format!("the class \"{name}\" has no images that can be read")))
        } else if sizes.len() < 2 {
            let found = sizes.keys().next().map_or("are none".into(), |name| format!("is only \"{name}\""));
            Err(Error::InvalidInput(format!("training needs two or more classes, and there {found}")))
        } else {
            Ok(())
        }
    }

    /// Each class's name and how many different images it has, by name.
    pub fn sizes(&self) -> impl Iterator<Item = (&str, usize)> {
        let runs = self.images.chunk_by(|first, second| first.0 == second.0);
        self.classes.iter().map(String::as_str).zip(runs.map(<[_]>::len))
    }

    /// How many copies of images within a class were left out.
    pub fn duplicates(&self) -> usize {
        self.duplicates
    }

    /// For each image that is in more than one class, the places of its copies among the images as they were given.
    pub fn conflicts(&self) -> Vec<Vec<usize>> {
        let mut members = self.members();
        sort_by(&mut members, |a, b| a.description.fingerprint.cmp(&b.description.fingerprint));
        let copies = members.chunk_by(|a, b| a.description.fingerprint == b.description.fingerprint);
        copies
            .filter(|copies| copies.len() > 1)
            .map(|copies| copies.iter().map(|copy| copy.place).collect())
            .collect()
    }

    pub(super) fn members(&self) -> Vec<Member<'_>> {
        self.images
            .iter()
            .map(|(class, place, description)| Member { class: *class, place: *place, description })
            .collect()
    }
}

/// Refuses a name that is empty or repeated, and classes past the limits.
fn sizes_by_name<'a>(
    classes: impl IntoIterator<Item = (&'a str, usize)>,
) -> Result<BTreeMap<&'a str, usize>> {
    let mut sizes = BTreeMap::new();
    for (name, size) in classes {
        if name.trim().is_empty() || sizes.insert(name, size).is_some() {
            return Err(Error::InvalidInput(format!("each class needs a name of its own, not \"{name}\"")));
        }
    }
    let (classes, images) = (sizes.len(), sizes.values().sum::<usize>());
    if classes > MOST_CLASSES || images > MOST_IMAGES {
        return Err(Error::TooLarge(format!(
            "{images} images in {classes} classes are past the limit of {MOST_IMAGES} in {MOST_CLASSES}"
        )));
    }
    Ok(sizes)
}

/// Fails if a class has too few different images for `purpose`.
pub(super) fn require<'a>(
    sizes: impl IntoIterator<Item = (&'a str, usize)>,
    least: usize,
    purpose: &str,
) -> Result<()> {
    sizes.into_iter().find(|(_, size)| *size < least).map_or(Ok(()), |(name, size)| {
        Err(Error::InvalidInput(format!(
            "{purpose} needs {least} different images in each class, and \"{name}\" has {size}"
        )))
    })
}

/// Deals each class's members round `count` folds. An image that is in two classes gets one fold.
pub(super) fn deal(members: &[Member], count: usize) -> Vec<usize> {
    let mut folds = BTreeMap::new();
    let fold_of = |member: &Member| {
        let next = folds.len() % count;
        *folds.entry(member.description.fingerprint).or_insert(next)
    };
    members.iter().map(fold_of).collect()
}

/// The places of at most `most` members, taken from the classes in turn.
pub(super) fn balanced(members: &[Member], most: usize) -> Vec<usize> {
    interleave(&members.iter().map(|member| member.class).collect::<Vec<_>>())
        .into_iter()
        .take(most)
        .collect()
}
