//! Every exemplar against one image, and the boxes for each label.

use super::evidence::Weights;
use super::model::Exemplar;
use super::patches::PatchMemory;
use super::scene::Scene;
use super::search::{Candidate, GUESSES, Search};
use super::steps;
use super::voting::{Find, vote};
use crate::explanation::Explanation;
use crate::learn::logistic;
use crate::locate::proposals::Opinion;
use crate::locate::pyramid::Pyramid;
use crate::order::sort_by_number;

/// The summed log odds at which a box scores ½. See `docs/methods/locate.md`.
const FOUND_CLASSIC: f32 = 0.1;
const FOUND_LEARNED: f32 = -0.9;
/// Closer looks that the first exemplar may ask for. Each other one may add one.
const CLOSER_LOOKS: usize = 2;

pub struct Searches<'a> {
    scene: Scene<'a>,
    /// One for each exemplar.
    searches: Vec<Search<'a>>,
    /// The boxes of every label, best first.
    finds: Vec<Find>,
}

impl<'a> Searches<'a> {
    pub fn new(exemplars: &'a [Exemplar], pyramid: &'a Pyramid<'a>, memory: Option<&'a PatchMemory>) -> Self {
        let image_size = pyramid.full.bounds().area().sqrt();
        let smallest =
            exemplars.iter().map(|own| own.templates.smallest(image_size)).fold(image_size, f32::min);
        let mut scene = Scene::new(pyramid, smallest, memory);
        let peers = |of: usize| {
            (0..exemplars.len()).filter(move |&other| exemplars[other].label == exemplars[of].label)
        };
        let search = |(index, exemplar)| {
            // Exemplars of one label cover for each other, so each needs fewer guesses.
            let guesses = (GUESSES / peers(index).count()).max(GUESSES / 2);
            Search::run(exemplar, &mut scene, guesses, if index == 0 { CLOSER_LOOKS } else { 1 })
        };
        let searches = exemplars.iter().enumerate().map(search).collect();
        let mut all = Self { scene, searches, finds: Vec::new() };
        for first in (0..exemplars.len()).filter(|&index| peers(index).next() == Some(index)) {
            all.finds.extend(all.finds_of(&peers(first).collect::<Vec<_>>()));
        }
        sort_by_number(&mut all.finds, |find| -find.score);
        all
    }

    pub fn opinions(&self) -> Vec<Opinion> {
        self.finds.iter().map(|find| Opinion { bounds: find.bounds, score: find.score }).collect()
    }

    /// The steps of the search that gave the best box.
    pub fn explain(&self) -> Explanation {
        let search = &self.searches[self.finds.first().map_or(0, |best| best.search)];
        Explanation {
            example: search.exemplar.number,
            steps: steps::narrate(search, &self.scene, &self.finds),
        }
    }

    fn finds_of(&self, members: &[usize]) -> Vec<Find> {
        let of_member =
            |&index: &usize| self.searches[index].candidates.iter().map(move |candidate| (index, candidate));
        let (sources, candidates): (Vec<usize>, Vec<&Candidate>) = members.iter().flat_map(of_member).unzip();
        let found = match self.searches[members[0]].weights() {
            Weights::Classic => FOUND_CLASSIC,
            Weights::Learned => FOUND_LEARNED,
        };
        // More exemplars give clutter more chances too, so their odds are averaged.
        let found = found + libm::logf(members.len() as f32);
        let finds = vote(&candidates).into_iter().map(|winner| Find {
            bounds: winner.bounds.intersection(self.scene.bounds()),
            // Halving the log odds keeps clear matches apart from each other.
            score: logistic((winner.score - found) / 2.0),
            search: sources[winner.leader],
            leader: *candidates[winner.leader],
        });
        finds.collect()
    }
}
