//! The example seen one way round, and the rounds that match it to an image.

use super::frame::Frame;
use super::hypotheses::{Hypothesis, Pairing};
use super::parts::Parts;
use super::placement::{self, Placement, Pose, Vote};
use super::prior;
use super::relaxation::{Matching, Probabilities};
use crate::assignment::Costs;
use crate::explanation::Ellipse;
use crate::{Point, Rect};

/// Further rounds only harden the first guess, right or wrong.
const ROUNDS: usize = 4;
/// The segments' share of the vote. They say less than keypoints, whose descriptors are far richer.
const SEGMENTS_SAY: f32 = 0.2;
/// How far off the logarithm of the scale may be that a keypoint gives, and a segment, which breaks anywhere.
const SCALE_SPREADS: [f32; 2] = [0.25, 0.5];
/// These two are the paper's.
const FIRST_LAMBDA: f32 = 0.1;
const LAMBDA_GROWTH: f32 = 1.2;
/// A match agrees with a box that it would overlap by this much, as detections are scored.
const AGREEING_IOU: f32 = 0.5;
/// If this share of the features agree, the image holds the very same object, and their median is exact.
const SAME_OBJECT_SHARE: f32 = 0.33;

pub struct View {
    pub parts: Parts,
    pub frame: Frame,
    /// The example's box, in working pixels.
    shape: Rect,
    ellipse: Ellipse,
    /// How much each feature's vote counts. With both kinds, they sum to 1.
    says: Vec<f32>,
}

/// The state after a matching step.
pub struct Round {
    pub matching: Matching,
    pub placements: Vec<Placement>,
    pub bounds: Rect,
    pub ellipse: Option<Ellipse>,
}

impl View {
    pub fn new(parts: Parts, shape: Rect, frame: Frame) -> Self {
        let saliences = parts.sizes.iter().zip(&parts.strengths).map(|(length, strength)| length * strength);
        let (total, keypoints) = (saliences.clone().sum::<f32>(), parts.descriptors.len());
        let segments = saliences.map(|salience| SEGMENTS_SAY * salience / total);
        let says =
            segments.chain(std::iter::repeat_n((1.0 - SEGMENTS_SAY) / keypoints as f32, keypoints)).collect();
        Self { ellipse: prior::learn(&parts.centres), parts, frame, shape, says }
    }

    /// Every round that placed the object, in an image whose bounds are `whole`.
    pub fn relax(
        &self,
        image: &Parts,
        whole: Rect,
        uses_prior: bool,
        mut observe: impl FnMut(&Costs),
    ) -> Vec<Round> {
        let hypotheses =
            Pairing { example: &self.parts, shape: self.shape, image, bounds: whole }.hypotheses();
        let mut q = Probabilities::new(hypotheses, image.centres.len());
        let (mut rounds, mut lambda) = (Vec::new(), FIRST_LAMBDA);
        loop {
            let placements = placement::tally(&self.votes(&q), self.shape, whole);
            let Some(bounds) = placement::consensus(&placements) else { return rounds };
            let matching = q.best_matching(&mut observe);
            let ellipse = uses_prior.then(|| prior::place(self.ellipse, self.shape, bounds));
            rounds.push(Round { matching: matching.clone(), placements, bounds, ellipse });
            if rounds.len() == ROUNDS {
                return rounds;
            }
            let weight = |&centre| ellipse.map_or(1.0, |ellipse| prior::weight(&ellipse, lambda, centre));
            let weights: Vec<f32> = image.centres.iter().map(weight).collect();
            let neighbours = [&self.parts.neighbours[..], &image.neighbours];
            q.update(&matching, neighbours, self.shape.area().sqrt(), |a| weights[a]);
            lambda *= LAMBDA_GROWTH;
        }
    }

    fn votes(&self, q: &Probabilities) -> Vec<Vote> {
        let of_row = |(alpha, row): (usize, &Vec<Hypothesis>)| {
            let (spread, say) = (SCALE_SPREADS[usize::from(self.parts.is_segment(alpha))], self.says[alpha]);
            row.iter()
                .map(|it| Vote { pose: it.pose, spread, weight: say * it.probability })
                .collect::<Vec<_>>()
        };
        q.rows.iter().enumerate().flat_map(of_row).collect()
    }

    /// Gives the last round its box, and returns the share of the example's features that agree with it.
    pub fn settle(&self, last: &mut Round, bounds: Rect, whole: Rect) -> f32 {
        last.bounds = bounds;
        let poses: Vec<Pose> = self.agreeing(last).map(|(_, hypothesis)| hypothesis.pose).collect();
        let share = poses.len() as f32 / self.parts.centres.len() as f32;
        if share >= SAME_OBJECT_SHARE {
            let median = |of: fn(&Pose) -> f32| {
                let mut values: Vec<f32> = poses.iter().map(of).collect();
                *values.select_nth_unstable_by(poses.len() / 2, f32::total_cmp).1
            };
            let centre = Point::new(median(|pose| pose.centre.x), median(|pose| pose.centre.y));
            last.bounds = self.placed(Pose { centre, scale: median(|pose| pose.scale) }).intersection(whole);
        }
        share
    }

    fn placed(&self, Pose { centre, scale }: Pose) -> Rect {
        let size = self.shape.grown(libm::expf(scale));
        Rect::about(centre, size.width(), size.height())
    }

    /// The example's features whose matches agree with the round's box, with those matches.
    pub fn agreeing(&self, round: &Round) -> impl Iterator<Item = (usize, Hypothesis)> {
        let matched = round.matching.iter().enumerate().filter_map(|(alpha, label)| Some((alpha, (*label)?)));
        matched.filter(|(_, hypothesis)| self.placed(hypothesis.pose).overlap(round.bounds) > AGREEING_IOU)
    }
}
