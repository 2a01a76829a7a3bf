//! Prompts to outlines.
//!
//! A box is read in a crop that shows its object large. Clicks are first read in an overview of the image; if the
//! object found there is small, they are read again with its box, in the crop that the box would get.

use std::borrow::Borrow;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::{Deserialize, Serialize};

use super::choice::{blended, confine, likeliest, tidy};
use super::crop::Crop;
use super::{Outline, Prompt};
use crate::nn::sam2::{Embedding, Prediction, Segmenter};
use crate::order::sort_by_number;
use crate::{Error, Picture, Point, Rect, Result};

/// The encoded pixels that are remembered: an overview and nine small crops at least, in 42 MB.
const REMEMBERED_PIXELS: usize = 1_650_000;
/// A second reading is worth its time if it is this many times closer.
const CLOSER: f32 = 1.5;
/// The network was trained on eight clicks at most, and gains nothing from very many more.
const MOST_CLICKS: usize = 256;

/// How clicks are read. Boxes need none of this.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OutlineOptions {
    /// The part of the image that the user sees. Clicks are first read at that scale. By default, all of it.
    pub view: Option<Rect>,
    /// Leaves out the closer look at small objects, so that nothing but the overview is encoded.
    pub quick: bool,
}

/// The answer to a prompt.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outlined {
    /// The prompt's box, within the image and grown to hold the clicks on the object, or else the outline's bounds.
    #[serde(rename = "box")]
    pub bounds: Rect,
    /// Empty if nothing was found.
    pub outline: Outline,
    /// The number of pixels that it covers.
    pub area: usize,
}

/// Outlines objects in one picture, which it owns or borrows. It remembers the crops that it encoded last, and
/// threads may share it. An answer depends on nothing but the picture, the prompt and the options.
pub struct Outliner<P> {
    segmenter: Arc<Segmenter>,
    picture: P,
    /// Least recently used first.
    recent: Mutex<Vec<(Crop, Arc<OnceLock<Embedding>>)>>,
}

impl<P: Borrow<Picture>> Outliner<P> {
    /// Encodes nothing yet.
    pub fn new(segmenter: Arc<Segmenter>, picture: P) -> Self {
        Self { segmenter, picture, recent: Mutex::default() }
    }

    /// The picture that it was given.
    pub fn picture(&self) -> &Picture {
        self.picture.borrow()
    }

    /// Encodes the overview now, so that clicks need not wait for it.
    pub fn prepare(&self, options: &OutlineOptions) -> Result<()> {
        self.with_embedding(self.overview(options)?, |_| ());
        Ok(())
    }

    /// The answers to some prompts, in their order. If any prompt is bad, no work is done.
    pub fn outline_all(&self, prompts: &[Prompt], options: &OutlineOptions) -> Result<Vec<Outlined>> {
        let mut answers = vec![None; prompts.len()];
        for index in self.batches(prompts, options)?.concat() {
            answers[index] = Some(self.outline(&prompts[index], options)?);
        }
        Ok(answers.into_iter().flatten().collect())
    }

    /// The prompts' indices, in batches that each need about one crop encoded. Give each thread whole batches.
    pub fn batches(&self, prompts: &[Prompt], options: &OutlineOptions) -> Result<Vec<Vec<usize>>> {
        let planned = |(index, prompt)| Ok((index, self.plan(prompt, options)?));
        let mut plans: Vec<_> = prompts.iter().enumerate().map(planned).collect::<Result<_>>()?;
        for edge in 0..4 {
            sort_by_number(&mut plans, |(_, (_, crop))| <[f64; 4]>::from(crop.region)[edge]);
        }
        let batches = plans.chunk_by(|(_, a), (_, b)| a.0.is_some() && b.0.is_some() && a.1 == b.1);
        Ok(batches.map(|batch| batch.iter().map(|&(index, _)| index).collect()).collect())
    }

    /// The answer to one prompt.
    pub fn outline(&self, prompt: &Prompt, options: &OutlineOptions) -> Result<Outlined> {
        let (image, (bounds, crop)) = (self.picture().bounds(), self.plan(prompt, options)?);
        let mut reading = match bounds {
            Some(bounds) => {
                let prompt = Prompt { bounds: Some(bounds), ..prompt.clone() };
                let mut reading = blended(self.read(crop, &prompt), bounds);
                confine(&mut reading, bounds);
                reading
            }
            None => self.read_clicks(crop, prompt, options.quick),
        };
        tidy(&mut reading, prompt);
        let outline = reading.outline_within(bounds.unwrap_or(image));
        let clicks = || Rect::around(prompt.points.iter().map(|click| click.at));
        Ok(Outlined {
            bounds: bounds.or(outline.bounds()).or_else(clicks).unwrap_or_default(),
            area: outline.mask(self.picture().width(), self.picture().height()).area(),
            outline,
        })
    }

    /// Checks a prompt, and gives its box, if it has one, and the crop to read it in first.
    fn plan(&self, prompt: &Prompt, options: &OutlineOptions) -> Result<(Option<Rect>, Crop)> {
        let image = self.picture().bounds();
        let holds = |rect: Rect, at: Point| {
            (rect.x0..=rect.x1).contains(&at.x) && (rect.y0..=rect.y1).contains(&at.y)
        };
        if prompt.points.len() > MOST_CLICKS {
            return Err(Error::TooLarge(format!("a prompt may have {MOST_CLICKS} points at most")));
        }
        if let Some(Point { x, y }) = prompt.points.iter().map(|click| click.at).find(|&at| !holds(image, at))
        {
            let message = format!("the point {x},{y} is outside the {} x {} image", image.x1, image.y1);
            return Err(Error::InvalidInput(message));
        }
        let on_object = Rect::around(prompt.points.iter().filter(|click| click.inside).map(|click| click.at));
        if let Some(bounds) = prompt.bounds {
            let bounds = on_object.into_iter().fold(bounds.clipped_to(image)?, Rect::union);
            return Ok((Some(bounds), Crop::around(bounds, image)));
        }
        if on_object.is_none() {
            return Err(Error::InvalidInput("a prompt needs a box, or a point inside the object".into()));
        }
        let overview = self.overview(options)?;
        let sees_all = prompt.points.iter().all(|click| holds(overview.region, click.at));
        Ok((None, if sees_all { overview } else { Crop::overview(image, image) }))
    }

    fn overview(&self, options: &OutlineOptions) -> Result<Crop> {
        let image = self.picture().bounds();
        Ok(Crop::overview(options.view.unwrap_or(image).clipped_to(image)?, image))
    }

    fn read_clicks(&self, overview: Crop, prompt: &Prompt, quick: bool) -> Prediction {
        let mut first = likeliest(self.read(overview, prompt), prompt);
        tidy(&mut first, prompt);
        let Some(found) = first.bounds().filter(|_| !quick) else { return first };
        let clicks = Rect::around(prompt.points.iter().map(|click| click.at));
        let crop = Crop::around(clicks.into_iter().fold(found, Rect::union), self.picture().bounds());
        if crop.zoom() < CLOSER * overview.zoom() {
            return first;
        }
        // Seen closer, clicks alone would often be taken to mean a part of the object.
        blended(self.read(crop, &Prompt { bounds: Some(found), ..prompt.clone() }), found)
    }

    fn read(&self, crop: Crop, prompt: &Prompt) -> [Prediction; 4] {
        self.with_embedding(crop, |embedding| self.segmenter.decode(embedding, prompt, crop.region))
    }

    fn with_embedding<T>(&self, crop: Crop, work: impl FnOnce(&Embedding) -> T) -> T {
        let slot = {
            let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
            let known = recent.iter().position(|(known, _)| *known == crop);
            let slot = known.map(|index| recent.remove(index).1).unwrap_or_default();
            recent.push((crop, slot.clone()));
            let pixels = |(crop, _): &(Crop, _)| crop.size[0] * crop.size[1];
            while recent.iter().map(pixels).sum::<usize>() > REMEMBERED_PIXELS {
                // An overview takes as long to encode as a dozen small crops, so it outlasts them.
                let older = &recent[..recent.len() - 1];
                let small = older.iter().position(|entry| pixels(entry) < REMEMBERED_PIXELS / 6);
                recent.remove(small.unwrap_or(0));
            }
            slot
        };
        work(slot.get_or_init(|| self.segmenter.encode(self.picture(), crop.region, crop.size)))
    }
}
