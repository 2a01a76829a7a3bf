//! `likeness outline`: the exact shapes of objects, from boxes and points.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::error::ErrorKind;
use likeness::outline::{Click, Measurement, OutlineOptions, Outlined, Outliner, Prompt, Scale, measure};
use likeness::{Picture, Point, Rect};
use rayon::prelude::*;
use serde::Serialize;

use crate::batch;
use crate::output::Output;
use crate::weights::OutlineWeights;

const EXAMPLES: &str = "Results come in the order of the boxes, and then of the points.

Examples:
  likeness outline parts.jpg --box 10,20,90,70 --box 120,15,160,80 --json
  likeness outline parts.jpg --point 50,45 --exclude 80,30 --measure --scale 240px=10mm";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("objects").required(true).multiple(true))]
pub struct Arguments {
    image: PathBuf,
    /// A tight box round an object
    #[arg(long = "box", value_name = "X0,Y0,X1,Y1", group = "objects", allow_hyphen_values = true)]
    boxes: Vec<Rect>,
    /// A point on an object
    #[arg(long = "point", value_name = "X,Y", group = "objects", value_parser = point)]
    points: Vec<Point>,
    /// With one object: another point on it
    #[arg(long, value_name = "X,Y", value_parser = point)]
    include: Vec<Point>,
    /// With one object: a point that is not on it
    #[arg(long, value_name = "X,Y", value_parser = point)]
    exclude: Vec<Point>,
    /// Also give each object's size, angle, centre and colour
    #[arg(long)]
    measure: bool,
    /// A line of known length, such as 240px=10mm, for measuring in real units
    #[arg(long, value_name = "SCALE")]
    scale: Option<Scale>,
    #[command(flatten)]
    weights: OutlineWeights,
}

fn point(text: &str) -> Result<Point> {
    let read = |(x, y): (&str, &str)| Some(Point::new(x.trim().parse().ok()?, y.trim().parse().ok()?));
    text.trim_matches(['[', ']', ' ']).split_once(',').and_then(read).context("a point is two numbers, x,y")
}

impl Arguments {
    fn prompts(&self) -> Vec<Prompt> {
        let boxes = self.boxes.iter().map(|&bounds| Prompt::boxed(bounds));
        let mut prompts: Vec<Prompt> = boxes.chain(self.points.iter().map(|&at| Prompt::click(at))).collect();
        for (points, inside) in [(&self.include, true), (&self.exclude, false)] {
            if !points.is_empty() && prompts.len() > 1 {
                let message = "--include and --exclude need just one --box or --point to belong to\n";
                clap::Error::raw(ErrorKind::ArgumentConflict, message).exit();
            }
            prompts[0].points.extend(points.iter().map(|&at| Click { at, inside }));
        }
        prompts
    }
}

#[derive(Serialize)]
struct Report {
    outlines: Vec<Object>,
}

#[derive(Serialize)]
struct Object {
    #[serde(flatten)]
    outlined: Outlined,
    #[serde(skip_serializing_if = "Option::is_none")]
    measurement: Option<Measurement>,
}

/// The answer to each prompt, worked out on all cores.
pub fn outline_all(outliner: &Outliner<&Picture>, prompts: &[Prompt]) -> likeness::Result<Vec<Outlined>> {
    let options = OutlineOptions::default();
    let batches = outliner.batches(prompts, &options)?;
    let answer = |&index: &usize| Ok((index, outliner.outline(&prompts[index], &options)?));
    let answers = batches.par_iter().with_max_len(1).flat_map_iter(|batch| batch.iter().map(answer));
    let mut answers: Vec<_> = answers.collect::<likeness::Result<_>>()?;
    answers.sort_by_key(|&(index, _)| index);
    Ok(answers.into_iter().map(|(_, outlined)| outlined).collect())
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let prompts = arguments.prompts();
    let picture = batch::open(&arguments.image)?;
    let scale = arguments.scale.or(arguments.measure.then(Scale::default));
    let mut outlines = Vec::new();
    for outlined in outline_all(&Outliner::new(arguments.weights.require()?, &picture), &prompts)? {
        let measurement = scale.as_ref().map(|scale| measure(&picture, &outlined.outline, scale));
        outlines.push(Object { measurement: measurement.transpose()?.flatten(), outlined });
    }
    output.report(&Report { outlines }, |report| report.outlines.iter().map(line).collect())
}

fn line(Object { outlined, measurement }: &Object) -> String {
    let Rect { x0, y0, x1, y1 } = outlined.bounds;
    let found = match (measurement, outlined.outline.polygons.len()) {
        (_, 0) => "nothing found".into(),
        (Some(Measurement { area, perimeter, length, width, angle, unit, .. }), _) => {
            format!(
                "area {area} {unit}², perimeter {perimeter} {unit}, {length} x {width} {unit} at {angle:.0}°"
            )
        }
        (None, 1) => format!("{} pixels", outlined.area),
        (None, pieces) => format!("{} pixels in {pieces} pieces", outlined.area),
    };
    format!("{x0:.0},{y0:.0},{x1:.0},{y1:.0}: {found}\n")
}
