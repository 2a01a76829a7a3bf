//! What can be turned off.

/// The parts of the method that the paper's Table 1 turns off.
#[derive(Clone, Copy, Debug)]
pub struct Switches {
    pub segments: bool,
    pub keypoints: bool,
    pub prior: bool,
}
