//! What the tools measure in an image: colour, texture, edges, keypoints and learned patches.
pub mod channels;
pub mod edges;
pub mod gradients;
pub mod histogram;
pub mod joint;
pub mod lab;
pub mod local;
pub mod map;
pub mod segments;
pub mod sift;
pub mod texture;
