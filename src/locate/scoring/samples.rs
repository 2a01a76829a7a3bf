//! What the head learns from: the training boxes, and the proposals in wholly labelled images.
//!
//! A model is too sure of the images that it was fitted to. So each image's proposals come from a model that was
//! fitted without it, and are as good or as bad as those of a new image will be.

use super::cues::{Company, Cues};
use super::gallery::Gallery;
use crate::Rect;
use crate::locate::embedding::Embedding;
use crate::locate::proposals::dense::{Dense, SPAN, Views};
use crate::locate::proposals::{Proposal, propose};
use crate::locate::pyramid::Pyramid;
use crate::locate::training::{Object, TrainingSet, size};

const FOLDS: usize = 3;
/// Proposals compared at once, which bounds the memory.
pub const BATCH: usize = 256;
/// The most training boxes that a proposal is compared with.
pub const MOST_BOXES: usize = 256;

/// A training box.
pub struct Boxed<'a> {
    pub image: usize,
    pub object: &'a Object,
    pub embedding: Embedding,
}

/// A proposal in a wholly labelled image.
pub struct Judged<'a> {
    pub proposal: Proposal,
    pub cues: Cues,
    /// The training box that it overlaps most, and their IoU.
    pub nearest: Option<(&'a Object, f32)>,
}

/// The positive boxes in their varied order, and then the negative ones, as far as they lie in a view.
pub fn boxes<'a>(set: &'a TrainingSet, views: &Views) -> Vec<Boxed<'a>> {
    let negatives = set.images.iter().enumerate().flat_map(|(index, image)| {
        image.objects.iter().filter(|object| object.negative).map(move |object| (index, object))
    });
    let picks: Vec<_> =
        set.varied().into_iter().take(4 * MOST_BOXES).chain(negatives.take(MOST_BOXES)).collect();
    let mut described: Vec<Option<Boxed>> = picks.iter().map(|_| None).collect();
    for (index, image) in set.images.iter().enumerate() {
        let pyramid = Pyramid::new(&image.picture);
        for (&(_, object), slot) in picks.iter().zip(&mut described).filter(|((owner, _), _)| *owner == index)
        {
            let holding = views.of(index).filter(|features| features.core.contains(object.bounds.centre()));
            let misfit = |patch: f32| libm::logf(size(object.bounds) / (SPAN * patch)).abs();
            *slot = holding.min_by(|a, b| misfit(a.map.patch().x).total_cmp(&misfit(b.map.patch().x))).map(
                |features| {
                    let embedding = Embedding::new(&pyramid, &features.map, object.bounds, image.scale());
                    Boxed { image: index, object, embedding }
                },
            );
        }
    }
    described.into_iter().flatten().collect()
}

/// The positive boxes that proposals are compared with.
pub fn positives<'a, 'b>(boxes: &'a [Boxed<'b>], includes: &dyn Fn(usize) -> bool) -> Vec<&'a Boxed<'b>> {
    boxes.iter().filter(|boxed| !boxed.object.negative && includes(boxed.image)).take(MOST_BOXES).collect()
}

pub fn gallery_of(boxes: &[&Boxed]) -> Gallery {
    Gallery::new(&boxes.iter().map(|boxed| &boxed.embedding).collect::<Vec<_>>())
}

/// The cues of an image's proposals.
pub fn cues_of(proposals: &[Proposal], image: Rect, dense: &Dense, positives: &Gallery) -> Vec<Cues> {
    let company = Company::new(proposals, image, dense.context());
    let of_one = |(batch, proposals): (usize, &[Proposal])| {
        let compared =
            positives.compare(&proposals.iter().map(|proposal| &proposal.embedding).collect::<Vec<_>>());
        (0..proposals.len()).map(|at| company.cues(batch * BATCH + at, compared.row(at))).collect::<Vec<_>>()
    };
    proposals.chunks(BATCH).enumerate().flat_map(of_one).collect()
}

/// The proposals in the wholly labelled images. `dense` was fitted to them all, and serves where nothing else can.
pub fn judged<'a>(set: &'a TrainingSet, views: &Views, boxes: &[Boxed], dense: &Dense) -> Vec<Judged<'a>> {
    let is_searched = |&index: &usize| set.images[index].whole && views.of(index).next().is_some();
    let whole: Vec<usize> = (0..set.images.len()).filter(is_searched).collect();
    let mut judged = Vec::new();
    for fold in 0..FOLDS.min(whole.len()) {
        let held_out: Vec<usize> = whole.iter().copied().skip(fold).step_by(FOLDS).collect();
        let others = Dense::fit(set, views, dense.context()[0] > 0.0, &|index| !held_out.contains(&index));
        let positives =
            gallery_of(&positives(boxes, &|index| others.is_none() || !held_out.contains(&index)));
        let dense = others.as_ref().unwrap_or(dense);
        for &index in &held_out {
            let image = &set.images[index];
            let proposals =
                propose(dense, &Pyramid::new(&image.picture), image.scale(), views.of(index), &[]);
            let cues = cues_of(&proposals, image.picture.bounds(), dense, &positives);
            judged.extend(proposals.into_iter().zip(cues).map(|(proposal, cues)| {
                let overlaps =
                    image.positives().map(|object| (object, object.bounds.overlap(proposal.bounds)));
                Judged { nearest: overlaps.max_by(|a, b| a.1.total_cmp(&b.1)), proposal, cues }
            }));
        }
    }
    judged
}
