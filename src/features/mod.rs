//! What the tools measure in an image: colour, texture, edges, keypoints and learned patches.
pub mod gradients;
