//! Every example against one image: the boxes for each label, less those that a negative example explains better.

use super::evidence::Weights;
use super::exemplar::Exemplar;
use super::learned::PatchMemory;
use super::pose::Pose;
use super::scene::Scene;
use super::search::{Candidate, GUESSES, Origin, Search};
use super::vote::vote;
use super::{Example, Explanation, steps};
use crate::order::sort_by_number;
use crate::{Picture, Rect};

/// The summed log odds at which a box scores ½. See `docs/methods/locate.md`.
const FOUND_CLASSIC: f32 = 0.1;
const FOUND_LEARNED: f32 = -0.9;
/// Closer looks that the first example may ask for. Each other one may add one.
const CLOSER_LOOKS: usize = 2;

/// A box, with what backs it.
pub struct Find {
    pub bounds: Rect,
    /// In 0..1.
    pub score: f32,
    /// The index of the example that it is most like.
    pub example: usize,
    pub leader: Candidate,
}

pub struct Sweep<'a> {
    examples: &'a [(Example, Exemplar)],
    scene: Scene<'a>,
    /// One for each example. Those of negative examples try only the poses that others found.
    pub searches: Vec<Search<'a>>,
}

impl<'a> Sweep<'a> {
    /// Searches an opaque picture.
    pub fn new(
        examples: &'a [(Example, Exemplar)],
        picture: &'a Picture,
        memory: Option<&'a PatchMemory>,
    ) -> Self {
        let positives = || examples.iter().filter(|(example, _)| !example.negative);
        let image_size = picture.bounds().area().sqrt();
        let smallest = positives()
            .map(|(_, exemplar)| exemplar.templates.smallest(image_size))
            .fold(image_size, f32::min);
        let mut scene = Scene::new(picture, smallest, memory);

        let mut searches: Vec<Option<Search>> = Vec::new();
        for (example, exemplar) in examples {
            // Examples of one label cover for each other, so each needs fewer guesses.
            let peers = positives().filter(|(other, _)| other.label == example.label).count();
            let guesses = (GUESSES / peers.max(1)).max(GUESSES / 2);
            let looks = if searches.iter().flatten().next().is_none() { CLOSER_LOOKS } else { 1 };
            searches.push((!example.negative).then(|| Search::run(exemplar, &mut scene, guesses, looks)));
        }
        let or_idle = |(search, (_, exemplar)): (Option<_>, &'a (_, _))| {
            search.unwrap_or_else(|| Search::new(exemplar, &scene))
        };
        let searches = searches.into_iter().zip(examples).map(or_idle).collect();
        Self { examples, scene, searches }
    }

    /// The boxes of every label, best first.
    pub fn finds(&mut self) -> Vec<Find> {
        let mut labels: Vec<&str> = Vec::new();
        for (example, _) in self.examples.iter().filter(|(example, _)| !example.negative) {
            labels.extend(Some(example.label.as_str()).filter(|label| !labels.contains(label)));
        }
        let mut finds: Vec<Find> = labels.iter().flat_map(|label| self.finds_of(label)).collect();
        for find in finds.iter_mut().filter(|find| find.score > 0.1) {
            let label = &self.examples[find.example].0.label;
            // A negative example that names no label in use counts against them all.
            let opposes = |other: &Example| {
                other.negative && (other.label == *label || !labels.contains(&other.label.as_str()))
            };
            let rivals = (0..self.examples.len()).filter(|&index| opposes(&self.examples[index].0));
            let rival = rivals.map(|index| self.best_account(index, find.bounds)).fold(f32::MIN, f32::max);
            find.score *= logistic(find.leader.score - rival);
        }
        sort_by_number(&mut finds, |find| -find.score);
        finds
    }

    pub fn explain(mut self) -> Explanation {
        let finds = self.finds();
        let example = finds.first().map_or(0, |best| best.example);
        let steps = self.searches.get(example).map(|search| steps::narrate(search, &self.scene, &finds));
        Explanation { example, steps: steps.unwrap_or_default() }
    }

    fn finds_of(&self, label: &str) -> Vec<Find> {
        let is_member =
            |&index: &usize| !self.examples[index].0.negative && self.examples[index].0.label == label;
        let members: Vec<usize> = (0..self.examples.len()).filter(is_member).collect();
        let (sources, candidates): (Vec<usize>, Vec<&Candidate>) = members
            .iter()
            .flat_map(|&index| {
                self.searches[index].candidates.iter().map(move |candidate| (index, candidate))
            })
            .unzip();
        let found = match self.searches[members[0]].weights() {
            Weights::Classic => FOUND_CLASSIC,
            Weights::Learned => FOUND_LEARNED,
        };
        // More examples give clutter more chances too, so their odds are averaged.
        let found = found + libm::logf(members.len() as f32);
        let finds = vote(&candidates).into_iter().map(|winner| Find {
            bounds: winner.bounds.intersection(self.scene.bounds()),
            // Halving the log odds keeps clear matches apart from each other.
            score: logistic((winner.score - found) / 2.0),
            example: sources[winner.leader],
            leader: *candidates[winner.leader],
        });
        finds.collect()
    }

    /// The best score that an example gets in a box, facing either way.
    fn best_account(&mut self, example: usize, bounds: Rect) -> f32 {
        let search = &mut self.searches[example];
        search.candidates.clear();
        let facings = [false, true].map(|mirrored| Pose { mirrored, ..Pose::upright(bounds) });
        search.try_poses(&self.scene, facings, Origin::Gradients);
        search.settle(&self.scene, 0, 1);
        search.candidates.iter().map(|candidate| candidate.score).fold(f32::MIN, f32::max)
    }
}

fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-log_odds))
}
