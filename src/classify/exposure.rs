//! The brightness of deep images, where it tells the classes apart.
//!
//! An image that declares no scale is stretched over its own span, so that a camera's gain cannot change its class. But
//! classes may differ in just that, as dim and bright cells do. So the peak of each span is kept, and counts if the
//! training images show beyond doubt that it should.

use serde::{Deserialize, Serialize};

/// The least ratio of the variances between and within classes (Fisher's F) that is no accident.
const LEAST_F: f64 = 20.0;
/// Within a class, peaks are taken to vary by at least a fifth of a stop.
const LEAST_VARIANCE: f64 = 0.2 * 0.2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exposure {
    /// Each class's mean peak, in stops.
    means: Vec<f64>,
    variance: f64,
    /// No class is made less likely than this, beside the best. A few images cannot give certainty.
    floor: f64,
}

impl Exposure {
    /// Takes each image's class and its peak in stops.
    pub fn fit(images: &[(usize, f64)], classes: usize) -> Option<Self> {
        let mean_of = |wanted: &dyn Fn(usize) -> bool| {
            let peaks = || images.iter().filter(|(class, _)| wanted(*class)).map(|(_, peak)| peak);
            peaks().sum::<f64>() / peaks().count() as f64
        };
        let (means, overall): (Vec<f64>, _) =
            ((0..classes).map(|class| mean_of(&|own| own == class)).collect(), mean_of(&|_| true));
        let (mut between, mut within) = (0.0, 0.0);
        for &(class, peak) in images {
            between += (means[class] - overall) * (means[class] - overall);
            within += (peak - means[class]) * (peak - means[class]);
        }
        let variance = (within / (images.len() - classes) as f64).max(LEAST_VARIANCE);
        let tells = between > within && between / (classes - 1) as f64 > LEAST_F * variance;
        tells.then(|| Self { means, variance, floor: 1.0 / (images.len() + 1) as f64 })
    }

    /// Multiplies each class's probability by the likelihood of `peak`.
    pub fn weigh(&self, probabilities: &mut [f64], peak: f64) {
        let surprise = |mean: &f64| (peak - mean) * (peak - mean) / (2.0 * self.variance);
        let least = self.means.iter().map(surprise).fold(f64::MAX, f64::min);
        for (probability, mean) in probabilities.iter_mut().zip(&self.means) {
            *probability *= libm::exp(least - surprise(mean)).max(self.floor);
        }
        let total: f64 = probabilities.iter().sum();
        probabilities.iter_mut().for_each(|probability| *probability /= total);
    }

    pub fn is_sound(&self, classes: usize) -> bool {
        self.means.len() == classes
            && self.means.iter().all(|mean| mean.abs() < 1e3)
            && self.variance >= LEAST_VARIANCE
            && (1e-9..=1.0).contains(&self.floor)
    }
}
