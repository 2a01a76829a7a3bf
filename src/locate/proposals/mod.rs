//! Where objects might be.
//!
//! There are two sources, and each gives scored boxes. `dense` answers for every label at once, wherever objects are
//! near the training boxes' sizes. `exemplar` searches for a few boxes one by one, at any size and in finer detail,
//! which suits one large object and the same object seen again. Boxes of the two that agree become one [`Proposal`].

pub mod dense;
pub mod exemplar;

use std::borrow::Borrow;

use self::dense::{Dense, Features, SPAN};
use super::embedding::Embedding;
use super::pyramid::Pyramid;
use super::suppression::{BoxIndex, suppress};
use super::training::size;
use crate::Rect;
use crate::order::sort_by_number;

/// Boxes of one window, or of two levels, with more IoU than this are one proposal.
const SAME_PROPOSAL: f32 = 0.5;
/// A window gives this many proposals for each that is likely, and [`WEAK_PROPOSALS`] more.
const FOR_EACH_LIKELY: usize = 3;
const WEAK_PROPOSALS: usize = 20;
const LIKELY: f32 = 0.25;

/// What one source says of an object.
#[derive(Clone, Copy, Debug)]
pub struct Opinion {
    pub bounds: Rect,
    /// In 0..1.
    pub score: f32,
}

/// A place where either source, or both, would put a box.
#[derive(Clone)]
pub struct Proposal {
    /// The dense source's box, if it has one.
    pub bounds: Rect,
    pub dense: Option<Opinion>,
    pub exemplar: Option<Opinion>,
    /// The summed scores of the cells that agree with the dense box, and of all those that it suppressed.
    pub support: [f32; 2],
    /// The patches across the box, at the level that it was measured on.
    pub span: f32,
    pub embedding: Embedding,
}

/// The proposals of a picture whose pixels are each `scale` of the user's, given what the exemplars found in it.
pub fn propose<F: Borrow<Features>>(
    dense: &Dense,
    pyramid: &Pyramid,
    scale: f32,
    windows: impl Iterator<Item = F>,
    of_exemplars: &[Opinion],
) -> Vec<Proposal> {
    let (mut found, mut alone): (Vec<Proposal>, Vec<Option<Proposal>>) =
        (Vec::new(), vec![None; of_exemplars.len()]);
    for features in windows {
        let Features { core, map, .. } = features.borrow();
        let describe = |bounds: Rect| Proposal {
            bounds,
            dense: None,
            exemplar: None,
            support: [0.0; 2],
            span: size(bounds) / map.patch().x,
            embedding: Embedding::new(pyramid, map, bounds, scale),
        };
        let mut cells = dense.evidence(features.borrow(), scale).decode(map);
        cells.iter_mut().for_each(|(bounds, _)| *bounds = bounds.intersection(pyramid.full.bounds()));
        let mut votes = suppress(&cells, SAME_PROPOSAL);
        // A box on the edge of two cores may fall outside both by its two windows' accounts.
        let reach = Rect::about(core.centre(), core.width() + map.patch().x, core.height() + map.patch().y);
        votes.retain(|vote| reach.contains(vote.bounds.centre()));
        let likely = votes.iter().filter(|vote| cells[vote.winner].1 > LIKELY).count();
        found.extend(votes.iter().take(FOR_EACH_LIKELY * likely + WEAK_PROPOSALS).map(|vote| Proposal {
            dense: Some(Opinion { bounds: vote.bounds, score: cells[vote.winner].1 }),
            support: [vote.support, vote.suppressed],
            ..describe(vote.bounds)
        }));
        for (&opinion, described) in of_exemplars.iter().zip(&mut alone) {
            let misfit = |span: f32| libm::logf(span / SPAN).abs();
            let is_better =
                |known: &Proposal| misfit(size(opinion.bounds) / map.patch().x) < misfit(known.span);
            if core.contains(opinion.bounds.centre()) && described.as_ref().is_none_or(is_better) {
                *described = Some(Proposal { exemplar: Some(opinion), ..describe(opinion.bounds) });
            }
        }
    }
    joined(across_levels(found), alone.into_iter().flatten().collect())
}

fn across_levels(found: Vec<Proposal>) -> Vec<Proposal> {
    let scored: Vec<_> =
        found.iter().filter_map(|proposal| proposal.dense).map(|own| (own.bounds, own.score)).collect();
    let mut found: Vec<Option<Proposal>> = found.into_iter().map(Some).collect();
    let merged = suppress(&scored, SAME_PROPOSAL).into_iter().filter_map(|vote| {
        let (winner, score) = (found[vote.winner].take()?, scored[vote.winner].1);
        let support = winner.support.map(|support| support + 2.0 * (vote.support - score));
        Some(Proposal {
            bounds: vote.bounds,
            dense: Some(Opinion { bounds: vote.bounds, score }),
            support,
            ..winner
        })
    });
    merged.collect()
}

/// Gives each of the exemplars' boxes, best first, to the dense proposal that backs it most.
fn joined(mut proposals: Vec<Proposal>, mut of_exemplars: Vec<Proposal>) -> Vec<Proposal> {
    let index = BoxIndex::new(&proposals.iter().map(|proposal| proposal.bounds).collect::<Vec<_>>());
    sort_by_number(&mut of_exemplars, |proposal| -proposal.exemplar.map_or(0.0, |own| own.score));
    for own in of_exemplars {
        let iou = |other: usize| proposals[other].bounds.overlap(own.bounds);
        let backing = |&other: &usize| iou(other) * proposals[other].dense.map_or(0.0, |dense| dense.score);
        let free = index.meeting(own.bounds).into_iter().filter(|&other| proposals[other].exemplar.is_none());
        match free.filter(|&other| iou(other) > 0.45).max_by(|a, b| backing(a).total_cmp(&backing(b))) {
            Some(partner) => proposals[partner].exemplar = own.exemplar,
            None => proposals.push(own),
        }
    }
    proposals
}
