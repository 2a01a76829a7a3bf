//! The images and boxes that a finder has been given, in an order that does not depend on the caller's.

use super::Example;
use super::backdrop::{on_backdrop, visible};
use crate::order::{sort_by, sort_by_number};
use crate::outline::Outline;
use crate::{Error, Picture, Point, Rect, Result};

/// The most pixels kept, of 4 bytes each. Past this the set is a fair sample of what it was given.
const MOST_PIXELS: usize = 64_000_000;
/// An image past this many pixels is halved, as long as its smallest object stays [`AMPLE_SIZE`] across.
const LARGE_IMAGE: usize = 2_000_000;
const AMPLE_SIZE: f32 = 64.0;

/// A box that the user has ruled on.
#[derive(Clone)]
pub struct Object {
    pub bounds: Rect,
    pub label: String,
    pub negative: bool,
    pub outline: Option<Outline>,
    /// Its place among all the boxes that were given.
    pub number: usize,
}

impl Object {
    /// The same object with every point moved.
    pub fn moved(&self, to: &dyn Fn(Point) -> Point) -> Self {
        let Rect { x0, y0, x1, y1 } = self.bounds;
        let polygons = |outline: &Outline| Outline {
            polygons: outline.polygons.iter().map(|ring| ring.iter().copied().map(to).collect()).collect(),
        };
        Self {
            bounds: Rect::around([to(Point::new(x0, y0)), to(Point::new(x1, y1))]).expect("there are two"),
            outline: self.outline.as_ref().map(polygons),
            ..self.clone()
        }
    }

    /// A point's place in the box, from -½ to ½ along each side.
    pub fn own(&self, point: Point) -> Point {
        let offset = point - self.bounds.centre();
        Point::new(offset.x / self.bounds.width(), offset.y / self.bounds.height())
    }

    /// How likely a point is to be on the object. Without an outline, the box's corners are mostly ground.
    pub fn covers(&self, point: Point) -> f32 {
        let Some(outline) = &self.outline else {
            let Point { x, y } = self.own(point);
            return (1.25 - 4.0 * (x * x + y * y)).clamp(0.0, 1.0) * f32::from(self.bounds.contains(point));
        };
        let encloses = |ring: &Vec<Point>| {
            let crosses = |(a, b): &(&Point, &Point)| {
                (a.y > point.y) != (b.y > point.y)
                    && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
            };
            ring.iter().zip(ring.iter().cycle().skip(1)).filter(crosses).count() % 2 == 1
        };
        f32::from(outline.polygons.iter().any(encloses))
    }
}

/// The side of a square of a box's area.
pub fn size(bounds: Rect) -> f32 {
    bounds.area().sqrt()
}

/// An opaque picture with its boxes, which are in its own pixels.
pub struct TrainingImage {
    pub picture: Picture,
    pub objects: Vec<Object>,
    /// Whether whatever has no box is background.
    pub whole: bool,
    /// How many times the user's image was halved.
    pub halvings: i32,
    /// The user's image, in the pixels of the picture.
    pub frame: Rect,
    /// A checksum of the picture.
    key: u32,
}

impl TrainingImage {
    /// Numbers the boxes from `first`. Fails if one is not in the picture, or holds nothing visible.
    pub fn new(picture: &Picture, examples: &[Example], whole: bool, first: usize) -> Result<Self> {
        let object = |(example, number): (&Example, usize)| {
            let bounds = example.bounds.unwrap_or(picture.bounds()).clipped_to(picture.bounds())?;
            Ok(Object {
                bounds: visible(picture, bounds).ok_or(Error::NoVisiblePixels)?.intersection(bounds),
                label: example.label.clone(),
                negative: example.negative,
                number,
                outline: example.outline.clone().filter(|outline| outline.bounds().is_some()),
            })
        };
        let objects: Vec<Object> = examples.iter().zip(first..).map(object).collect::<Result<_>>()?;
        let smallest = objects.iter().map(|object| size(object.bounds)).reduce(f32::min).unwrap_or(0.0);
        let is_wasteful = |halvings: &i32| {
            (picture.width() * picture.height()) >> (2 * halvings) > LARGE_IMAGE
                && smallest >= AMPLE_SIZE * (2 << halvings) as f32
        };
        let halvings = (0..).take_while(is_wasteful).count() as i32;
        let scale = 1.0 / (1 << halvings) as f32;
        let mut kept =
            if halvings == 0 { picture.clone() } else { picture.resample_by(picture.bounds(), scale) };
        let (mut frame, mut corner) = (kept.bounds(), Point::default());
        if !kept.is_opaque() {
            // A cut-out gets a backdrop on every side, so that its whole outline is an edge.
            let margin = (0.4 * smallest * scale).min(500.0).ceil();
            corner = Point::new(margin, margin);
            kept = on_backdrop(&kept, Rect::new(-margin, -margin, frame.x1 + margin, frame.y1 + margin));
            frame = Rect::new(margin, margin, frame.x1 + margin, frame.y1 + margin);
        }
        let objects = objects.iter().map(|object| object.moved(&|point| point * scale + corner)).collect();
        let key = crc32fast::hash(kept.rgba()) ^ kept.width() as u32;
        Ok(Self { picture: kept, objects, whole, halvings, frame, key })
    }

    /// The user's pixels along one of the picture's.
    pub fn scale(&self) -> f32 {
        (1 << self.halvings) as f32
    }

    /// Where a point of the picture is in the user's image.
    pub fn to_original(&self, point: Point) -> Point {
        (point - Point::new(self.frame.x0, self.frame.y0)) * self.scale()
    }

    pub fn positives(&self) -> impl Iterator<Item = &Object> {
        self.objects.iter().filter(|object| !object.negative)
    }

    fn pixels(&self) -> usize {
        self.picture.width() * self.picture.height()
    }
}

/// An object, and the index of its image.
pub type Pick<'a> = (usize, &'a Object);

/// Training images, by their checksums.
#[derive(Default)]
pub struct TrainingSet {
    pub images: Vec<TrainingImage>,
}

impl TrainingSet {
    /// Adds an image, or its boxes to those of the same image.
    pub fn add(&mut self, mut image: TrainingImage) {
        let place = self.images.partition_point(|other| other.key < image.key);
        if self.images.get(place).is_some_and(|other| other.picture == image.picture) {
            let known = self.images.remove(place);
            image.whole |= known.whole;
            image.objects.extend(known.objects);
        }
        let rank = |object: &Object| {
            let Rect { x0, y0, x1, y1 } = object.bounds;
            // Scattered, so that the first few are not all in one corner.
            (crc32fast::hash([x0, y0, x1, y1].map(f32::to_le_bytes).as_flattened()), object.negative)
        };
        sort_by(&mut image.objects, |a, b| (rank(a), &a.label).cmp(&(rank(b), &b.label)));
        image.objects.dedup_by(|a, b| (a.bounds, a.negative, &a.label) == (b.bounds, b.negative, &b.label));
        self.images.insert(place, image);
        self.keep_within_budget();
    }

    /// Drops the images with the highest checksums, but never a label's last.
    fn keep_within_budget(&mut self) {
        while self.images.iter().map(TrainingImage::pixels).sum::<usize>() > MOST_PIXELS {
            let is_spare = |&index: &usize| {
                let earlier = || self.images[..index].iter().flat_map(TrainingImage::positives);
                self.images[index]
                    .positives()
                    .all(|object| earlier().any(|other| other.label == object.label))
            };
            let Some(spare) = (1..self.images.len()).rev().find(is_spare) else { return };
            self.images.remove(spare);
        }
    }

    /// The labels of the positive boxes, sorted.
    pub fn labels(&self) -> Vec<String> {
        let mut labels: Vec<String> = Vec::new();
        for object in self.images.iter().flat_map(TrainingImage::positives) {
            if let Err(place) = labels.binary_search(&object.label) {
                labels.insert(place, object.label.clone());
            }
        }
        labels
    }

    /// The positive boxes, with labels taking turns and, within a label, images. So any first few are varied.
    pub fn varied(&self) -> Vec<Pick<'_>> {
        let mut turns = Vec::new();
        for label in self.labels() {
            let mut of_label = Vec::new();
            for (index, image) in self.images.iter().enumerate() {
                let objects = image.positives().filter(|object| object.label == label);
                of_label.extend(objects.map(|object| (index, object)).zip(0_u32..));
            }
            sort_by_number(&mut of_label, |&(_, turn)| turn);
            turns.extend(of_label.into_iter().map(|(pick, _)| pick).zip(0_u32..));
        }
        sort_by_number(&mut turns, |&(_, turn)| turn);
        turns.into_iter().map(|(pick, _)| pick).collect()
    }

    /// The sizes of a label's boxes in the user's pixels, rising.
    pub fn sizes(&self, label: &str) -> Vec<f32> {
        let mut sizes = Vec::new();
        for image in &self.images {
            let objects = image.positives().filter(|object| object.label == label);
            sizes.extend(objects.map(|object| size(object.bounds) * image.scale()));
        }
        sort_by_number(&mut sizes, |&size| size);
        sizes
    }
}
