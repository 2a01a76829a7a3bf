//! Transport problems as JSON.

use std::fmt;

use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserializer, SeqAccess, Visitor};

use crate::transport::{Cost, Distribution, Problem};
use crate::{Error, Result};

/// The largest file that is read.
pub const MAX_BYTES: usize = 1 << 29;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with source and target")]
struct Statement {
    source: Side,
    target: Side,
    #[serde(alias = "Metric", alias = "METRIC")]
    metric: Option<String>,
    /// JSON has no infinity, so `null` forbids a move.
    cost: Option<Vec<Vec<Option<f64>>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with mass, and points unless there is a cost matrix")]
struct Side {
    points: Option<Vec<Coordinates>>,
    mass: Vec<f64>,
}

/// Reads `{"source": {"points", "mass"}, "target": {...}, "metric"}`, or masses alone with a `"cost"` matrix.
pub fn read(bytes: &[u8]) -> Result<Problem> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::TooLarge(format!("the problem is past the limit of {} MiB", MAX_BYTES >> 20)));
    }
    let mut json = serde_json::Deserializer::from_str(super::text(bytes)?);
    let invalid = |cause: &dyn fmt::Display| Error::InvalidInput(format!("not a transport problem: {cause}"));
    let Statement { source, target, metric, cost } =
        serde_path_to_error::deserialize(&mut json).map_err(|cause| invalid(&cause))?;
    json.end().map_err(|cause| invalid(&cause))?;
    let [source, target] = [source, target].map(|Side { points, mass }| Distribution {
        points: points.into_iter().flatten().map(|point| point.0).collect(),
        mass,
    });
    let forbid = |row: Vec<Option<f64>>| row.into_iter().map(|cost| cost.unwrap_or(f64::INFINITY)).collect();
    let cost = Cost::stated(metric.as_deref(), cost.map(|rows| rows.into_iter().map(forbid).collect()))?;
    Ok(Problem { source, target, cost })
}

/// A point. On a line it may be written as a plain number.
struct Coordinates(Vec<f64>);

impl<'de> Deserialize<'de> for Coordinates {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Coordinates {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number or a list of numbers")
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self, E> {
        Ok(Self(vec![value]))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self, E> {
        Ok(Self(vec![value as f64]))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self, E> {
        Ok(Self(vec![value as f64]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, values: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(values)).map(Self)
    }
}
