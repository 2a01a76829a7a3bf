//! The training images as feature maps: windows around their boxes, and turned copies of some boxes.

use std::f32::consts::FRAC_PI_2;

use super::levels::{Features, SPAN, Scales, Window};
use super::templates::Template;
use crate::features::map::PatchMemory;
use crate::locate::pose::Pose;
use crate::locate::pyramid::Pyramid;
use crate::locate::training::{Object, TrainingImage, TrainingSet, size};
use crate::nn::dinov2::PATCH;
use crate::order::sort_by_number;
use crate::{Picture, Point};

/// Patches along a window of a training image, and in its margin.
const WINDOW: usize = 52;
const WINDOW_MARGIN: usize = 2;
/// The most patches measured, of about 800 bytes each. Windows with boxes go first.
const MOST_PATCHES: usize = 120_000;
/// The quarter turns of a box's copies, and their sizes relative to [`SPAN`].
const COPIES: [(f32, f32); 3] = [(1.0, 1.0), (2.0, 0.62), (3.0, 1.3)];
const MOST_COPIES: usize = 18;
/// Patches along a copy.
const COPY: usize = 9;

/// A feature map of part of a training image, with the boxes in it.
pub struct View {
    /// The index of its training image.
    pub image: usize,
    pub features: Features,
    pub objects: Vec<Object>,
    /// Whether whatever has no box is background.
    pub whole: bool,
    /// Whether it is a turned copy, in pixels of its own.
    pub is_copy: bool,
}

/// All that the dense detector learns from.
pub struct Views {
    pub scales: Scales,
    pub views: Vec<View>,
    /// Each with the index of its training image.
    pub templates: Vec<(usize, Template)>,
}

impl Views {
    pub fn new(set: &TrainingSet, memory: Option<&PatchMemory>) -> Self {
        let (scales, picks) = (Scales::of(set), set.varied());
        let windows = chosen_windows(set, &scales);
        let turns = |count: usize| (0..count).flat_map(|turn| picks.iter().map(move |&pick| (turn, pick)));
        let (mut views, mut templates) = (Vec::new(), Vec::new());
        for (index, image) in set.images.iter().enumerate() {
            let pyramid = Pyramid::new(&image.picture);
            for &(_, window) in windows.iter().filter(|(owner, _)| *owner == index) {
                let is_near = |object: &&Object| object.bounds.intersection(window.region).area() > 0.0;
                views.push(View {
                    image: index,
                    features: Features::new(&pyramid, window, memory),
                    objects: image.objects.iter().filter(is_near).cloned().collect(),
                    whole: image.whole,
                    is_copy: false,
                });
            }
            let chosen = |count, most| turns(count).take(most).filter(move |(_, (owner, _))| *owner == index);
            for (turn, (_, object)) in chosen(COPIES.len(), MOST_COPIES) {
                views.push(copy(&pyramid, image, index, object, COPIES[turn], memory));
            }
            for (variant, (_, object)) in chosen(Template::VARIANTS, Template::MOST) {
                let level = scales.level_for(size(object.bounds) * image.scale()).halved(image.halvings);
                templates.push((index, Template::new(&pyramid, object.bounds, level.patch(), variant)));
            }
        }
        Self { scales, views, templates }
    }

    /// The windows of one training image.
    pub fn of(&self, image: usize) -> impl Iterator<Item = &Features> {
        self.views.iter().filter(move |view| view.image == image && !view.is_copy).map(|view| &view.features)
    }
}

/// The windows that hold a box at its own level, and then the rest of the wholly labelled images.
fn chosen_windows(set: &TrainingSet, scales: &Scales) -> Vec<(usize, Window)> {
    let mut ranked = Vec::new();
    for (index, image) in set.images.iter().enumerate() {
        let own_level = |object: &Object| scales.level_for(size(object.bounds) * image.scale());
        let mut levels = scales.levels(image.picture.bounds().scaled(image.scale(), image.scale()));
        for level in image.objects.iter().map(own_level) {
            levels.extend((!levels.contains(&level)).then_some(level));
        }
        let mut counts = [0_u32; 2];
        for level in levels {
            for window in level.halved(image.halvings).windows(image.picture.bounds(), WINDOW, WINDOW_MARGIN)
            {
                let holds = |object: &Object| {
                    own_level(object) == level && window.core.contains(object.bounds.centre())
                };
                let is_empty = !image.objects.iter().any(holds);
                if image.whole || !is_empty {
                    // Images take turns, and a window with boxes is worth four without.
                    counts[usize::from(is_empty)] += if is_empty { 4 } else { 1 };
                    ranked.push((counts[usize::from(is_empty)], (index, window)));
                }
            }
        }
    }
    sort_by_number(&mut ranked, |&(rank, _)| rank);
    let mut patches = 0;
    let fits = |(_, window): &(usize, Window)| {
        patches += window.columns * window.rows;
        patches <= MOST_PATCHES
    };
    ranked.into_iter().map(|(_, window)| window).take_while(fits).collect()
}

/// A box and its surround, turned and resized.
fn copy(
    pyramid: &Pyramid,
    image: &TrainingImage,
    index: usize,
    object: &Object,
    (quarters, relative_size): (f32, f32),
    memory: Option<&PatchMemory>,
) -> View {
    let side = size(object.bounds) * COPY as f32 / (SPAN * relative_size);
    let pose =
        Pose { width: side, height: side, angle: quarters * FRAC_PI_2, ..Pose::upright(object.bounds) };
    let picture = Picture { pixels: pyramid.render(&pose, COPY * PATCH, COPY * PATCH) };
    let (to_own, region) = (pose.to_own(), picture.bounds());
    let placed = |point: Point| region.centre() + to_own(point) * region.width();
    let near = image.objects.iter().filter(|other| other.bounds.intersection(pose.bounds()).area() > 0.0);
    let window = Window { region, core: region, columns: COPY, rows: COPY };
    View {
        image: index,
        features: Features::new(&Pyramid::new(&picture), window, memory),
        objects: near.map(|other| other.moved(&placed)).collect(),
        whole: image.whole,
        is_copy: true,
    }
}
