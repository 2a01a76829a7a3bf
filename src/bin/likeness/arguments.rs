//! Values that several commands take.

/// A number from 0 to 1.
pub fn share<T: std::str::FromStr + Copy + Into<f64>>(text: &str) -> Result<T, &'static str> {
    let number = text.parse().ok().filter(|&number: &T| (0.0..=1.0).contains(&number.into()));
    number.ok_or("it must be a number from 0 to 1")
}
