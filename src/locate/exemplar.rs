//! All that is learned from one example.

use super::pose::Pose;
use super::pyramid::Pyramid;
use super::templates::Template;
use super::view::{Layout, View};
use crate::{Error, Picture, Rect, Result};

pub struct Exemplar {
    pub pose: Pose,
    pub image_size: f32,
    pub view: View,
    pub templates: Vec<Template>,
}

impl Exemplar {
    pub fn new(picture: &Picture, bounds: Rect) -> Result<Self> {
        let pyramid = Pyramid::new(picture);
        let pose = Pose::upright(bounds);
        let view = View::new(&pyramid, &pose, Layout::for_aspect(pose.width / pose.height));
        if view.orientations.strength().values.iter().all(|&strength| strength < 1.0) {
            return Err(Error::NothingToMatch(
                "the example's box is plain: it has no edges or texture to match".into(),
            ));
        }
        Ok(Self {
            pose,
            image_size: picture.bounds().area().sqrt(),
            view,
            templates: Template::variants(&pyramid, &pose),
        })
    }
}
