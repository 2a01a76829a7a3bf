//! One example against one image: guess, look closer, refine.

use super::evidence::{Evidence, Weights};
use super::model::Exemplar;
use super::patches::SimilarityMap;
use super::scene::Scene;
use super::sources::gradients::Responses;
use super::sources::{add_distinct, patches};
use crate::Rect;
use crate::locate::pose::Pose;
use crate::order::sort_by_number;

/// Poses from the templates that a lone example gets to try.
pub const GUESSES: usize = 40;
/// An object fewer patches across than this is worth a closer look.
const LEAST_SPAN: f32 = 6.0;
/// The most guesses tried in a crowded image, after the first ones.
const MOST_EXTRA_GUESSES: usize = 600;
/// How far one side of a box is moved to try another shape, as a share of the box.
const NUDGE: f32 = 0.13;

/// The kind of part whose guess led to a candidate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Gradients,
    Colours,
    Keypoints,
    Patches,
}

/// How a candidate came from that guess.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Guessed,
    Settled,
    Nudged,
}

/// A pose that has been judged.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub pose: Pose,
    /// The pose's box, within the image.
    pub bounds: Rect,
    pub origin: Origin,
    pub stage: Stage,
    pub evidence: Evidence,
    /// In log odds.
    pub score: f32,
    /// Where the parts would rather be.
    settled: Pose,
}

/// The candidates for one example in one image.
pub struct Search<'a> {
    pub exemplar: &'a Exemplar,
    /// One for each of the scene's looks.
    pub similarities: Vec<SimilarityMap>,
    pub candidates: Vec<Candidate>,
}

impl<'a> Search<'a> {
    /// A search with nothing tried yet.
    pub fn new(exemplar: &'a Exemplar, scene: &Scene) -> Self {
        let sight = |(prototype, _): &'a _| {
            scene.looks.iter().map(|look| SimilarityMap::new(prototype, look.clone()))
        };
        Self {
            exemplar,
            similarities: exemplar.learned.iter().flat_map(sight).collect(),
            candidates: Vec::new(),
        }
    }

    /// Runs every stage, with `guesses` from the templates and up to `looks` closer looks.
    pub fn run(exemplar: &'a Exemplar, scene: &mut Scene, guesses: usize, looks: usize) -> Self {
        let mut search = Self::new(exemplar, scene);
        let image_size = scene.bounds().area().sqrt();
        let responses = exemplar.templates.respond(&scene.levels, image_size);
        search.try_poses(scene, responses.promising(guesses), Origin::Gradients);
        let mut coloured = Vec::new();
        let smallest = exemplar.templates.smallest(image_size);
        add_distinct(
            &mut coloured,
            exemplar.colours.guess(scene.pyramid, &exemplar.appearance.figure, smallest),
            guesses / 2,
            0.8,
        );
        search.try_poses(scene, coloured, Origin::Colours);
        let agreements = exemplar.constellation.agreements(&scene.keypoints);
        search.try_poses(scene, agreements.into_iter().map(|agreement| agreement.pose), Origin::Keypoints);
        for index in 0..search.similarities.len() {
            search.try_patches(scene, index);
        }
        for _ in 0..looks {
            search.look_closer(scene);
        }
        search.settle(scene, 0, guesses / 4);
        search.exhaust(scene, &responses);
        search.nudge(scene);
        search
    }

    pub fn weights(&self) -> Weights {
        if self.exemplar.learned.is_some() { Weights::Learned } else { Weights::Classic }
    }

    pub fn try_poses(&mut self, scene: &Scene, poses: impl IntoIterator<Item = Pose>, origin: Origin) {
        poses.into_iter().for_each(|pose| self.try_pose(scene, pose, origin, Stage::Guessed));
    }

    /// Judges a pose, if it is mostly in the image.
    fn try_pose(&mut self, scene: &Scene, pose: Pose, origin: Origin, stage: Stage) {
        let bounds = pose.bounds().intersection(scene.bounds());
        if pose.size() >= 4.0 && bounds.area() > 0.4 * pose.bounds().area() {
            let (evidence, settled) = self.exemplar.appearance.judge(scene.pyramid, &pose);
            self.candidates.push(
                self.scored(scene, Candidate { pose, bounds, origin, stage, evidence, score: 0.0, settled }),
            );
        }
    }

    /// Tries where the best `count` candidates from `first` on would settle.
    pub fn settle(&mut self, scene: &Scene, first: usize, count: usize) {
        let best: Vec<Candidate> =
            ranked(&self.candidates[first..]).into_iter().take(count).copied().collect();
        best.iter()
            .for_each(|candidate| self.try_pose(scene, candidate.settled, candidate.origin, Stage::Settled));
    }

    /// The candidate with the patches' cues from the closest look at it, and its score.
    fn scored(&self, scene: &Scene, mut candidate: Candidate) -> Candidate {
        if let (Some((prototype, silhouette)), Some(similarity)) =
            (&self.exemplar.learned, self.closest(scene, &candidate.pose))
        {
            silhouette.measure(prototype, similarity, &candidate.pose, &mut candidate.evidence);
        }
        Candidate { score: candidate.evidence.score(self.weights()), ..candidate }
    }

    fn closest(&self, scene: &Scene, pose: &Pose) -> Option<&SimilarityMap> {
        let needed = pose.bounds().grown(1.2).intersection(scene.bounds());
        let covering = self.similarities.iter().filter(|similarity| similarity.covers(needed));
        covering.max_by(|a, b| a.span(pose).total_cmp(&b.span(pose)))
    }

    fn try_patches(&mut self, scene: &Scene, similarity: usize) {
        if let Some((prototype, _)) = &self.exemplar.learned {
            self.try_poses(scene, patches::guess(prototype, &self.similarities[similarity]), Origin::Patches);
        }
    }

    /// Runs the network again around the most promising candidate that it has seen too coarsely, if there is one.
    fn look_closer(&mut self, scene: &mut Scene) {
        let Some((prototype, _)) = &self.exemplar.learned else { return };
        // An object too small for the patches to notice can still stand out by its gradients.
        let promise =
            |candidate: &Candidate| candidate.score.max(candidate.evidence.score(Weights::Classic) - 2.0);
        let found: Vec<Rect> = self.leaders(0.0).iter().map(|leader| leader.bounds).collect();
        let is_coarse = |pose: &Pose| {
            self.closest(scene, pose).is_some_and(|similarity| similarity.span(pose) < LEAST_SPAN)
        };
        let is_piece = |bounds: Rect| {
            found.iter().any(|whole| whole.area() > 4.0 * bounds.area() && whole.contains(bounds.centre()))
        };
        let open =
            self.candidates.iter().filter(|c| promise(c) > -3.5 && is_coarse(&c.pose) && !is_piece(c.bounds));
        let Some(target) = open.max_by(|a, b| promise(a).total_cmp(&promise(b))) else { return };
        let Some(look) = scene.look_closer(&target.pose) else { return };
        self.similarities.push(SimilarityMap::new(prototype, look.clone()));
        self.candidates = self.candidates.iter().map(|&candidate| self.scored(scene, candidate)).collect();
        self.try_patches(scene, self.similarities.len() - 1);
    }

    /// Where several objects were found there may be many, so weaker guesses are tried until they stop paying.
    /// Crowds near the example's size are left to the dense source.
    fn exhaust(&mut self, scene: &Scene, responses: &Responses) {
        const BATCH: usize = 16;
        // Most images hold one object or none, and never need the responses sorted.
        let mut guesses = std::iter::once_with(|| responses.strongest()).flatten();
        let mut found = self.leaders(0.0);
        let mut known = 1;
        if found.first().is_none_or(|best| best.pose.size() > 0.6 * self.exemplar.appearance.pose.size()) {
            return;
        }
        for _ in 0..MOST_EXTRA_GUESSES / BATCH {
            if found.len() <= known {
                break;
            }
            known = found.len();
            let unclaimed = guesses
                .by_ref()
                .filter(|pose| !found.iter().any(|leader| suppresses(leader.bounds, pose.bounds())));
            let (mut batch, first) = (Vec::new(), self.candidates.len());
            add_distinct(&mut batch, unclaimed, BATCH, 0.5);
            self.try_poses(scene, batch, Origin::Gradients);
            self.settle(scene, first, BATCH);
            found = self.leaders(0.0);
        }
    }

    /// Moves each side of the leading boxes in and out, which finds shapes that no part asks for.
    fn nudge(&mut self, scene: &Scene) {
        let leaders = self.leaders(f32::MIN);
        for (_, leader) in
            leaders.iter().enumerate().take(3).filter(|(rank, leader)| *rank == 0 || leader.score > -1.5)
        {
            for k in 0..8 {
                let mut edges = [-0.5, -0.5, 0.5, 0.5];
                edges[k / 2] += if k % 2 == 0 { NUDGE } else { -NUDGE };
                self.try_pose(scene, leader.pose.part(edges.into()), leader.origin, Stage::Nudged);
            }
        }
    }

    /// The best candidate in each place, of those above `floor`, best first.
    fn leaders(&self, floor: f32) -> Vec<Candidate> {
        let mut leaders: Vec<Candidate> = Vec::new();
        for candidate in ranked(&self.candidates).into_iter().take_while(|candidate| candidate.score > floor)
        {
            if !leaders.iter().any(|leader| suppresses(leader.bounds, candidate.bounds)) {
                leaders.push(*candidate);
            }
        }
        leaders
    }
}

pub fn ranked(candidates: &[Candidate]) -> Vec<&Candidate> {
    let mut ranked: Vec<&Candidate> = candidates.iter().collect();
    sort_by_number(&mut ranked, |candidate| -candidate.score);
    ranked
}

/// Whether two boxes cannot both be objects: they overlap much, or one is nearly inside the other.
pub fn suppresses(a: Rect, b: Rect) -> bool {
    a.overlap(b) >= 0.3 || a.intersection(b).area() >= 0.8 * a.area().min(b.area())
}
