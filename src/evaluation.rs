//! How well detections match the true boxes.
//!
//! Average precision is COCO's, as pycocotools computes it with no limit on the boxes in an image: detections take
//! true boxes greedily, best first, and precision is read at 101 levels of recall.

use serde::Serialize;

use crate::Rect;
use crate::order::sort_by_number;

/// A box with its label.
#[derive(Clone, Copy, Debug)]
pub struct Labelled<'a> {
    /// In the image's pixels.
    pub bounds: Rect,
    /// What it is called.
    pub label: &'a str,
}

/// One image's true boxes, and what was found in it.
#[derive(Clone, Debug, Default)]
pub struct Trial<'a> {
    /// Every object in the image.
    pub truth: Vec<Labelled<'a>>,
    /// Each with its score. Weak ones count towards average precision.
    pub found: Vec<(Labelled<'a>, f64)>,
}

/// Figures in 0..1, for one label or for all.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// How many true boxes there are.
    pub objects: usize,
    /// How many detections reach the threshold.
    pub found: usize,
    /// Average precision at an IoU of 0.5.
    pub ap50: f64,
    /// Its mean over IoUs from 0.5 to 0.95.
    pub ap: f64,
    /// The share of the detections from the threshold on that are right, at an IoU of 0.5.
    pub precision: f64,
    /// The share of the objects that those find.
    pub recall: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
    /// The summed error of each image's count, as a share of all objects. It can pass 1.
    pub count_error: f64,
}

/// What [`evaluate`] measures.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// Average precisions are means over the labels that have objects.
    #[serde(flatten)]
    pub all: Figures,
    /// Each label that is true or was found, in alphabetical order.
    pub labels: Vec<LabelFigures>,
}

/// The figures of one label.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LabelFigures {
    /// Its name.
    pub label: String,
    /// How well it was found.
    #[serde(flatten)]
    pub figures: Figures,
}

/// Scores the detections of some images. A detection counts as found from `threshold` on.
pub fn evaluate(trials: &[Trial], threshold: f64) -> Evaluation {
    let boxes =
        trials.iter().flat_map(|trial| trial.truth.iter().chain(trial.found.iter().map(|(found, _)| found)));
    let names: std::collections::BTreeSet<&str> = boxes.map(|labelled| labelled.label).collect();
    let (mut labels, mut right) = (Vec::new(), 0);
    for label in names {
        let verdicts: Vec<_> =
            (0..10).map(|step| verdicts(trials, label, 0.5 + 0.05 * step as f32)).collect();
        let own_right =
            verdicts[0].iter().filter(|&&(score, is_right)| is_right && score >= threshold).count();
        let counted = counted(trials, threshold, own_right, &|other| other == label);
        let precisions: Vec<f64> =
            verdicts.iter().map(|verdicts| average_precision(verdicts, counted.objects)).collect();
        let figures = Figures { ap50: precisions[0], ap: precisions.iter().sum::<f64>() / 10.0, ..counted };
        labels.push(LabelFigures { label: label.into(), figures });
        right += own_right;
    }
    let present = || labels.iter().map(|label| &label.figures).filter(|figures| figures.objects > 0);
    let mean =
        |figure: fn(&Figures) -> f64| present().map(figure).sum::<f64>() / present().count().max(1) as f64;
    let all = Figures {
        ap50: mean(|own| own.ap50),
        ap: mean(|own| own.ap),
        ..counted(trials, threshold, right, &|_| true)
    };
    Evaluation { all, labels }
}

/// The figures at the threshold, for the labels that `includes` admits, of which `right` detections are right.
fn counted(trials: &[Trial], threshold: f64, right: usize, includes: &dyn Fn(&str) -> bool) -> Figures {
    let (mut objects, mut found, mut miscounted) = (0, 0, 0);
    for trial in trials {
        let there = trial.truth.iter().filter(|object| includes(object.label)).count();
        let seen =
            trial.found.iter().filter(|(found, score)| *score >= threshold && includes(found.label)).count();
        (objects, found, miscounted) = (objects + there, found + seen, miscounted + there.abs_diff(seen));
    }
    let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
    Figures {
        objects,
        found,
        precision: share(right, found),
        recall: share(right, objects),
        f1: share(2 * right, found + objects),
        count_error: share(miscounted, objects),
        ..Figures::default()
    }
}

/// The score of each detection of a label, best first, and whether it took a true box.
fn verdicts(trials: &[Trial], label: &str, least_iou: f32) -> Vec<(f64, bool)> {
    let mut verdicts = Vec::new();
    for Trial { truth, found } in trials {
        let mut free: Vec<Rect> =
            truth.iter().filter(|object| object.label == label).map(|object| object.bounds).collect();
        let mut found: Vec<_> = found.iter().filter(|(found, _)| found.label == label).collect();
        sort_by_number(&mut found, |(_, score)| -score);
        for (Labelled { bounds, .. }, score) in found {
            let ious = free.iter().map(|object| object.overlap(*bounds)).enumerate();
            let taken = ious.filter(|&(_, iou)| iou >= least_iou).max_by(|a, b| a.1.total_cmp(&b.1));
            verdicts.push((*score, taken.map(|(index, _)| free.remove(index)).is_some()));
        }
    }
    sort_by_number(&mut verdicts, |(score, _)| -score);
    verdicts
}

fn average_precision(verdicts: &[(f64, bool)], objects: usize) -> f64 {
    let ranks = verdicts.iter().zip(1_u32..).filter(|((_, is_right), _)| *is_right);
    let mut precisions: Vec<f64> =
        ranks.zip(1_u32..).map(|((_, rank), hits)| f64::from(hits) / f64::from(rank)).collect();
    for hit in (1..precisions.len()).rev() {
        precisions[hit - 1] = precisions[hit - 1].max(precisions[hit]);
    }
    let recalls: Vec<f64> = (1..=precisions.len()).map(|hits| hits as f64 / objects as f64).collect();
    let at = |level: u32| precisions.get(recalls.partition_point(|&recall| recall < f64::from(level) * 0.01));
    (0..=100).filter_map(at).sum::<f64>() / 101.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Six images of boxes in a row, found with slips, misses, repeats and wrong labels.
    fn trials() -> Vec<Trial<'static>> {
        let labelled = |x: usize, label: usize| Labelled {
            bounds: Rect::new(x as f32, 0.0, x as f32 + 37.0, 20.0),
            label: ["a", "b"][label % 2],
        };
        let trial = |image: usize| Trial {
            truth: (0..2 * image).map(|k| labelled(30 * k, k / 2)).collect(),
            found: (0..11)
                .map(|k| {
                    (
                        labelled(30 * (k % 9) + (k * k + image) % 16, (k + k / 7) / 2),
                        ((7 * k + 13 * image) % 20) as f64 / 20.0,
                    )
                })
                .collect(),
        };
        (0..6).map(trial).collect()
    }

    #[test]
    fn average_precision_is_that_of_pycocotools() {
        // From `COCOeval` 2.0.11 on the same boxes.
        let all = evaluate(&trials(), 0.5).all;
        assert!((all.ap50 - 0.3671453959).abs() < 1e-9 && (all.ap - 0.1737867811).abs() < 1e-9, "{all:?}");
    }

    #[test]
    fn counts_are_judged_image_by_image_from_the_threshold_on() {
        let at = |x: f32| Labelled { bounds: Rect::new(x, 0.0, x + 10.0, 10.0), label: "a" };
        let missed = Trial { truth: vec![at(0.0), at(20.0)], found: vec![(at(0.0), 0.9), (at(20.0), 0.4)] };
        let all = evaluate(&[missed, Trial { truth: vec![], found: vec![(at(0.0), 0.5)] }], 0.5).all;
        assert_eq!((all.precision, all.recall, all.f1, all.count_error), (0.5, 0.5, 0.5, 1.0));
    }
}
