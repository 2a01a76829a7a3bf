//! Runs one engine on its own for the benchmarks, natively or in wasm.
//!
//! Usage: `probe JOB FILE...`. It writes the best CPU time in seconds, the peak memory and the result, all as `f64`s.

use likeness::assignment::Costs;
use likeness::features::channels::{Channel, Channels};
use likeness::features::sift::{Sift, SiftOptions};
use likeness::flow::half_discs::{DEFAULT_RADIUS, disc_centres, half_discs};
use likeness::flow::{CompareOptions, Descriptor, Subject, compare};
use likeness::nn::sam2::{Prompt, Segmenter};
use likeness::superfeatures::{Model, Switches};
use likeness::{Network, Picture, Result};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen::prelude::*;

/// Work whose input is ready, and whose result is numbers.
#[cfg_attr(target_arch = "wasm32", wasm_bindgen)]
pub struct Job {
    work: Box<dyn Fn() -> Vec<f64>>,
    /// Numbers that come before the result, and are not timed.
    #[cfg_attr(target_arch = "wasm32", expect(dead_code))]
    preamble: Vec<f64>,
}

#[cfg_attr(target_arch = "wasm32", wasm_bindgen)]
impl Job {
    /// `second` is the weights for a network's job, the example for `assignment`, and the other image for `compare`.
    pub fn prepare(name: &str, image: Vec<u8>, second: &[u8]) -> Result<Self> {
        let job = |work| Ok(Self { work, preamble: Vec::new() });
        match name {
            "decode" => job(Box::new(move || checksum(&Picture::decode(&image).expect("it opens").fit(512)))),
            "decode-reduced" => job(Box::new(move || {
                checksum(&Picture::decode_reduced(&image, 512 * 384).expect("it opens").picture.fit(512))
            })),
            "compare" => job(comparison([image, second.to_vec()])),
            "sift" => job(sift(Picture::decode(&image)?)),
            "patches" => job(patches(Picture::decode(&image)?, Network::from_bytes(second)?)),
            "encode" | "click" => {
                job(segment(name, Picture::decode(&image)?, Segmenter::from_bytes(second)?))
            }
            "half-discs" => Ok(disc_fields(Channels::of(&Picture::decode(&image)?))),
            "assignment" => assignment(&Picture::decode(&image)?, &Picture::decode(second)?),
            _ => Err(likeness::Error::InvalidInput(format!("there is no job {name}"))),
        }
    }

    pub fn run(&self) -> Vec<f64> {
        (self.work)()
    }
}

fn checksum(picture: &Picture) -> Vec<f64> {
    vec![crc32fast::hash(picture.rgba()).into()]
}

fn comparison(files: [Vec<u8>; 2]) -> Box<dyn Fn() -> Vec<f64>> {
    Box::new(move || {
        let [a, b] = files.each_ref().map(|file| Subject::decode(file).expect("it opens"));
        vec![compare(&a, &b, &CompareOptions::default()).expect("the defaults are valid").distance]
    })
}

/// For each keypoint, its position and its descriptor, four bytes to a number.
fn sift(picture: Picture) -> Box<dyn Fn() -> Vec<f64>> {
    Box::new(move || {
        let sift = Sift::new(&picture, SiftOptions { budget: 2000, ..SiftOptions::default() });
        let mut numbers = Vec::new();
        for (keypoint, descriptor) in sift.keypoints.iter().zip(&sift.descriptors) {
            numbers.extend([keypoint.position.x, keypoint.position.y].map(f64::from));
            numbers
                .extend(descriptor.as_chunks().0.iter().map(|&bytes| f64::from(u32::from_le_bytes(bytes))));
        }
        numbers
    })
}

fn patches(picture: Picture, network: Network) -> Box<dyn Fn() -> Vec<f64>> {
    Box::new(move || {
        network.patches(&picture).tokens.as_flattened().iter().map(|&value| value.into()).collect()
    })
}

/// Encodes the picture at its own size, or decodes a click on its centre to four masks' logits.
fn segment(job: &str, picture: Picture, segmenter: Segmenter) -> Box<dyn Fn() -> Vec<f64>> {
    let (whole, size) = (picture.bounds(), [picture.width(), picture.height()]);
    if job == "encode" {
        return Box::new(move || vec![segmenter.encode(&picture, whole, size).region().area().into()]);
    }
    let embedding = segmenter.encode(&picture, whole, size);
    Box::new(move || {
        let masks = segmenter.decode(&embedding, &Prompt::click(whole.centre()), whole);
        masks.iter().flat_map(|mask| &mask.logits.values).map(|&logit| logit.into()).collect()
    })
}

/// The preamble is the number of discs, the image's size, each disc's centre and normal, and the channels scaled
/// to 0..1. The result is each disc's DField.
fn disc_fields(channels: Channels) -> Job {
    let centres = disc_centres(&channels, DEFAULT_RADIUS);
    let mut preamble =
        [centres.len(), channels.alpha.height, channels.alpha.width].map(|count| count as f32).to_vec();
    preamble.extend(centres.iter().flat_map(|at| [at.x as f32, at.y as f32, at.normal.x, at.normal.y]));
    for channel in Channel::ALL {
        preamble.extend(channels[channel].values.iter().map(|&value| channel.position(value)));
    }
    let work = move || {
        let mut fields = Vec::new();
        for disc in half_discs(&channels, &centres, DEFAULT_RADIUS) {
            disc.append(Descriptor::Dfield, &mut fields);
        }
        fields.into_iter().map(f64::from).collect()
    };
    Job { work: Box::new(work), preamble: preamble.into_iter().map(f64::from).collect() }
}

/// The preamble is the number of rounds, rows and columns, and the matrices. The result is each row's column, or -1.
fn assignment(picture: &Picture, example: &Picture) -> Result<Job> {
    let model = Model::new(
        example,
        example.bounds().grown(0.7),
        Switches { segments: true, keypoints: true, prior: true },
    )?;
    let problems = model.assignment_problems(picture);
    let matrices: Vec<_> = problems.iter().map(|costs| costs.to_dense(0.0)).collect();
    let shape = [matrices.len(), matrices[0].height, matrices[0].width].map(|count| count as f64);
    let preamble = shape.into_iter().chain(matrices.into_iter().flat_map(|matrix| matrix.values)).collect();
    let solve =
        |costs: &Costs| costs.assign_or_pay(0.0).into_iter().map(|column| column.map_or(-1.0, |j| j as f64));
    Ok(Job { work: Box::new(move || problems.iter().flat_map(solve).collect()), preamble })
}

/// Known on Linux only.
#[cfg(not(target_arch = "wasm32"))]
fn peak_bytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0)
}

/// In wasm, the page calls `Job` itself.
#[cfg(target_arch = "wasm32")]
fn main() {}

#[cfg(not(target_arch = "wasm32"))]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, name, image, rest @ ..] = &arguments[..] else { return Err("usage: probe JOB FILE...".into()) };
    let second = rest.first().map(std::fs::read).transpose()?.unwrap_or_default();
    let job = Job::prepare(name, std::fs::read(image)?, &second)?;
    let timed = |_| {
        let start = cpu_time::ThreadTime::now();
        std::hint::black_box(job.run());
        start.elapsed().as_secs_f64()
    };
    let best = (0..10).map(timed).fold(f64::MAX, f64::min);
    let numbers = [&[best, peak_bytes().unwrap_or(f64::NAN)][..], &job.preamble, &job.run()].concat();
    Ok(std::io::Write::write_all(&mut std::io::stdout(), bytemuck::cast_slice(&numbers))?)
}
