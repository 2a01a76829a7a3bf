//! Writes `src/classify/strangers.bin`: the mean `learned` statistics of the photos under each folder.
//!
//!     cargo run --release --example strangers OUT MODEL FOLDER...

use anyhow::{Context, Result};
use likeness::Network;
use likeness::classify::Recipe;
use walkdir::WalkDir;

const MOST_PHOTOS: usize = 40;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let ([out, model], folders) = arguments.split_first_chunk().context("give OUT MODEL FOLDER...")?;
    let (network, mut file) = (Network::from_bytes(&std::fs::read(model)?)?, Vec::new());
    for folder in folders {
        let files = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
        let described = files.filter_map(|entry| {
            Recipe::Learned.describe_file(&std::fs::read(entry.path()).ok()?, Some(&network)).ok()
        });
        let statistics =
            |description| serde_json::from_value(serde_json::to_value(description)?["statistics"].take());
        let rows: Vec<Vec<f32>> = described.take(MOST_PHOTOS).map(statistics).collect::<Result<_, _>>()?;
        for column in 0..rows.first().with_context(|| format!("{folder} has no photos"))?.len() {
            let mean = rows.iter().map(|row| row[column]).sum::<f32>() / rows.len() as f32;
            // The upper half of the number, rounded.
            file.extend(&(mean.to_bits() + 0x8000).to_le_bytes()[2..]);
        }
    }
    Ok(std::fs::write(out, file)?)
}
