//! The transport solver. Its tables cross as flat typed arrays.

use wasm_bindgen::prelude::*;

use crate::Result;
use crate::transport::{Cost, Distribution, Problem, solve};

/// Rows of numbers, which need not be of one length: the solver says so if they are not.
#[wasm_bindgen]
pub struct Table(Vec<Vec<f64>>);

#[wasm_bindgen]
impl Table {
    #[wasm_bindgen(constructor)]
    pub fn new(values: &js_sys::Float64Array, lengths: &[u32]) -> Self {
        // A large matrix is copied row by row, so that it is never in wasm memory twice.
        const COPIED_WHOLE: u32 = 1 << 20;
        let whole = (values.length() <= COPIED_WHOLE).then(|| values.to_vec());
        let mut end = 0;
        let row = |length: &u32| {
            let start = end;
            end += length;
            whole.as_ref().map_or_else(
                || values.subarray(start, end).to_vec(),
                |whole| whole[start as usize..end as usize].to_vec(),
            )
        };
        Self(lengths.iter().map(row).collect())
    }
}

#[wasm_bindgen(getter_with_clone)]
pub struct FlatSolution {
    pub cost: f64,
    /// Source, target and mass of each move in turn.
    pub plan: Vec<f64>,
    pub source: Vec<f64>,
    pub target: Vec<f64>,
    pub field: Option<Vec<f64>>,
}

#[wasm_bindgen]
pub fn transport(
    source_points: Table,
    source_mass: Vec<f64>,
    target_points: Table,
    target_mass: Vec<f64>,
    metric: Option<String>,
    cost: Option<Table>,
) -> Result<FlatSolution> {
    let solution = solve(&Problem {
        source: Distribution { points: source_points.0, mass: source_mass },
        target: Distribution { points: target_points.0, mass: target_mass },
        cost: Cost::stated(metric.as_deref(), cost.map(|table| table.0))?,
    })?;
    Ok(FlatSolution {
        cost: solution.cost,
        plan: solution
            .plan
            .iter()
            .flat_map(|entry| [entry.from as f64, entry.to as f64, entry.mass])
            .collect(),
        source: solution.potentials.source,
        target: solution.potentials.target,
        field: solution.field.map(|field| field.concat()),
    })
}
