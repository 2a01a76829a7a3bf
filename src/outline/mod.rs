//! The exact shapes of objects.

mod polygons;

pub use polygons::Outline;
