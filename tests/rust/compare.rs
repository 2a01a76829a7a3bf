//! Compare and recolouring, through the library.

use likeness::flow::maps::{HeatMaps, spotlights};
use likeness::flow::{CompareOptions, Comparison, JointFlow, Lut, Selection, Space, Subject, compare};
use likeness::formats::comparison::{Export, recoloured};
use likeness::raster::Stored;
use likeness::transport::{Cost, Distribution, Metric, Problem, solve};
use likeness::{Error, Picture, Rect};

const EVERYTHING: CompareOptions = CompareOptions {
    bins: 32,
    joint: Some(Space::LabTexture),
    joint_metric: Metric::SqEuclidean,
    joint_bins: 300,
    tiles: Some(4),
};

fn sample(name: &str) -> Picture {
    let path = format!("{}/www/public/samples/{name}.jpg", env!("CARGO_MANIFEST_DIR"));
    Picture::decode(&std::fs::read(path).unwrap()).unwrap()
}

fn whole(picture: &Picture) -> Subject {
    Subject::new(picture, Selection::default()).unwrap()
}

fn compared(a: &Picture, b: &Picture) -> Comparison {
    compare(&whole(a), &whole(b), &EVERYTHING).unwrap()
}

fn edited(picture: &Picture, edit: impl Fn(usize, usize, [u8; 4]) -> [u8; 4]) -> Picture {
    Picture::from_fn(picture.width(), picture.height(), |x, y| edit(x, y, picture.pixel(x, y)))
}

fn flat(width: usize, height: usize, grey: u8) -> Picture {
    Picture::from_fn(width, height, |_, _| [grey, grey, grey, 255])
}

#[test]
fn flows_conserve_mass_and_cost_what_the_simplex_finds() {
    let comparison = compared(&sample("cat"), &sample("rocket"));
    let mut mean = 0.0;
    for flow in &comparison.channels {
        let (mut a, mut b) = (flow.a.clone(), flow.b.clone());
        assert!((a.iter().sum::<f64>() - 1.0).abs() < 1e-12);
        for entry in &flow.flow {
            a[entry.from] -= entry.mass;
            b[entry.to] -= entry.mass;
        }
        assert!(a.iter().chain(&b).all(|left| left.abs() < 1e-12));
        let gaps = flow.centres.iter().map(|from| flow.centres.iter().map(|to| (to - from).abs()).collect());
        let [source, target] =
            [&flow.a, &flow.b].map(|mass| Distribution { points: Vec::new(), mass: mass.clone() });
        let optimum = solve(&Problem { source, target, cost: Cost::Matrix(gaps.collect()) }).unwrap().cost;
        assert!((flow.distance - optimum).abs() < 1e-9);
        mean += optimum / (flow.centres[31] - flow.centres[0]) / 5.0;
    }
    assert!((comparison.distance - mean).abs() < 1e-12);
}

/// The changes that the summary names, without their degrees.
fn words(a: &Picture, b: &Picture) -> Vec<String> {
    let summary = compare(&whole(a), &whole(b), &CompareOptions::default()).unwrap().summary;
    let list =
        summary.strip_prefix("B is ").and_then(|rest| rest.strip_suffix(" than A.")).unwrap_or_default();
    let list = list.replace(" and ", ", ").replace("slightly ", "").replace("much ", "");
    list.split(", ").filter(|word| !word.is_empty()).map(String::from).collect()
}

fn luma_of(pixel: &[u8]) -> f32 {
    0.299 * f32::from(pixel[0]) + 0.587 * f32::from(pixel[1]) + 0.114 * f32::from(pixel[2])
}

#[test]
fn a_word_names_only_what_changed() {
    let photos =
        ["astronaut", "cat", "coffee", "rocket", "scene-1", "scene-5", "scene-8", "grass", "brick", "coins"];
    let mut wrong = Vec::new();
    for name in photos {
        let photo = sample(name);
        let coloured = photo.rgba().chunks(4).any(|pixel| pixel[0].abs_diff(pixel[2]) > 30);
        let graded = |grade: &dyn Fn(f32, f32, usize) -> f32| {
            edited(&photo, |_, _, pixel| {
                let luma = luma_of(&pixel);
                std::array::from_fn(|part| {
                    if part < 3 { grade(pixel[part].into(), luma, part).round() as u8 } else { 255 }
                })
            })
        };
        let mean = photo.rgba().chunks(4).map(luma_of).sum::<f32>() / photo.bounds().area();
        let small = photo.resample_by(photo.bounds(), 0.2);
        let blurred = small.resample(small.bounds(), photo.width(), photo.height());
        let if_coloured = |word| if coloured { word } else { "" };
        for (edit, changed, word) in [
            ("black and white", graded(&|_, luma, _| luma), if_coloured("less colourful")),
            ("faded", graded(&|level, luma, _| 0.4 * level + 0.6 * luma), if_coloured("less colourful")),
            ("dimmed", graded(&|level, _, _| 0.6 * level), "darker"),
            ("brightened", graded(&|level, _, _| 1.25 * level), "lighter"),
            ("lifted", graded(&|level, _, _| level + 30.0), "lighter"),
            ("gamma", graded(&|level, _, _| 255.0 * (level / 255.0).powf(0.6)), "lighter"),
            ("blue cast", graded(&|level, _, part| level + [0.0, 0.0, 20.0][part]), "bluer"),
            ("flattened", graded(&|level, _, _| mean + 0.6 * (level - mean)), "lower in contrast"),
            ("halved", photo.resample_by(photo.bounds(), 0.5), ""),
            ("doubled", photo.resample_by(photo.bounds(), 2.0), ""),
            ("blurred and halved", blurred.resample_by(blurred.bounds(), 0.5), "less textured"),
            ("blurred", blurred.clone(), "less textured"),
        ] {
            // A photo with little colour or contrast may have too little to lose.
            let (said, may_be_silent) = (words(&photo, &changed), matches!(edit, "faded" | "flattened"));
            if said.join(", ") != word && !(may_be_silent && said.is_empty()) {
                wrong.push((name, edit, said));
            }
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn colours_under_transparency_or_a_mask_do_not_count() {
    let large = sample("coffee").resample(sample("coffee").bounds(), 900, 600);
    let in_patch = |x: usize, y: usize| (300..600).contains(&x) && (150..300).contains(&y);
    let patched = |patch: [u8; 4]| edited(&large, |x, y, pixel| if in_patch(x, y) { patch } else { pixel });
    assert_eq!(compared(&patched([255, 0, 0, 0]), &patched([0, 0, 255, 0])).distance, 0.0);

    let (red, blue) = (patched([255, 0, 0, 255]), patched([0, 0, 255, 255]));
    assert!(compared(&red, &blue).distance > 0.005);
    for (marked, clear) in
        [([255; 4], [0, 0, 0, 255]), ([1, 1, 1, 255], [0, 0, 0, 255]), ([0, 0, 0, 255], [0; 4])]
    {
        let mask = Picture::from_fn(300, 200, |x, y| if in_patch(3 * x, 3 * y) { marked } else { clear });
        let [a, b] = [&red, &blue]
            .map(|picture| Subject::new(picture, Selection { bounds: None, mask: Some(&mask) }).unwrap());
        assert_eq!(compare(&a, &b, &EVERYTHING).unwrap().distance, 0.0);
    }
    let misfit = Subject::new(&red, Selection { bounds: None, mask: Some(&flat(200, 300, 0)) });
    assert!(misfit.unwrap_err().to_string().contains("the mask is 200 x 300"));
}

#[test]
fn a_box_is_the_same_as_a_cropped_image() {
    let cat = sample("cat");
    let boxed = |bounds| Subject::new(&cat, Selection { bounds: Some(bounds), mask: None });
    let cropped = whole(&Picture::from_fn(100, 60, |x, y| cat.pixel(x + 20, y + 30)));
    assert_eq!(
        compare(&boxed(Rect::new(20.0, 30.0, 120.0, 90.0)).unwrap(), &cropped, &EVERYTHING).unwrap().distance,
        0.0
    );
    assert_eq!(boxed(Rect::new(900.0, 0.0, 950.0, 10.0)).unwrap_err().code(), "invalid_box");
}

#[test]
fn any_visible_pixel_gives_numbers_and_figures() {
    let speck =
        |alpha| Picture::from_fn(2000, 1500, |x, y| [255, 0, 0, if (x, y) == (7, 9) { alpha } else { 0 }]);
    assert_eq!(Subject::new(&speck(0), Selection::default()).unwrap_err(), Error::NoVisiblePixels);
    let grey = whole(&flat(1, 1, 128));
    for picture in [flat(1, 1, 128), flat(1, 500, 0), flat(64, 64, 255), speck(1)] {
        let subject = whole(&picture);
        let comparison = compare(&subject, &grey, &EVERYTHING).unwrap();
        assert!((0.0..1.0).contains(&comparison.distance) && comparison.joint.unwrap().distance.is_finite());
        assert!(!Lut::between(&subject, &grey).to_cube().contains("NaN"));
        for figure in [Export::Channels, Export::Colours, Export::Heat, Export::Tiles] {
            let write = |format| figure.write(&subject, &grey, &EVERYTHING, format).unwrap();
            let svg = String::from_utf8(write("svg")).unwrap();
            assert!(svg.lines().all(|line| line.starts_with("<image") || !line.contains("NaN")));
            assert!(Picture::decode(&write("png")).unwrap().width() > 1000);
        }
    }
}

#[test]
fn swatches_heat_and_tiles_point_at_what_changed() {
    let with_corner = |colour| {
        Picture::from_fn(80, 80, |x, y| if x < 40 && y < 20 { colour } else { [128, 128, 128, 255] })
    };
    let [a, b] = [[60, 140, 60, 255], [130, 100, 50, 255]].map(|colour| whole(&with_corner(colour)));
    let comparison = compare(&a, &b, &CompareOptions { joint: Some(Space::Lab), ..EVERYTHING }).unwrap();
    let joint = comparison.joint.unwrap();
    let [swatch] = &joint.swatches[..] else { panic!("{:?}", joint.swatches) };
    assert_eq!(
        (swatch.share, swatch.from, swatch.text.as_str()),
        (0.125, [60, 140, 60], "green became brown")
    );
    for (heat, veil) in HeatMaps::of_moves([&a, &b], &joint).pictures.iter().zip(spotlights(&joint, swatch)) {
        assert!(heat.pixel(5, 5)[0] > 200 && heat.pixel(70, 70)[0] < 60);
        assert!(veil.pixel(5, 5)[3] == 0 && veil.pixel(70, 70)[3] > 200);
    }
    let tiles = comparison.tiles.unwrap().rows;
    assert!(tiles[0][0].unwrap() > 0.03 && tiles[3][3] == Some(0.0));
}

#[test]
fn under_plain_distance_an_edit_moves_only_the_edited_colours() {
    let [a, b] = ["astronaut", "retouched"].map(|name| whole(&sample(name)));
    let largest = &JointFlow::new(&a, &b, Space::Lab, Metric::Euclidean, 1000).unwrap().swatches[0];
    assert!(largest.from[0] / 2 > largest.from[2] && largest.text.ends_with("blue"), "{}", largest.text);
}

#[test]
fn recolouring_removes_most_of_the_colour_distance() {
    let (cat, rocket) = (sample("cat"), whole(&sample("rocket")));
    let distance = |picture: &Picture| {
        JointFlow::new(&whole(picture), &rocket, Space::Lab, Metric::SqEuclidean, 3000).unwrap().distance
    };
    let lut = Lut::between(&whole(&cat), &rocket);
    assert!(distance(&lut.apply(&cat)) < 0.15 * distance(&cat));
    assert!(lut.weakened(0.0).unwrap().apply(&cat) == cat);
    assert!(Lut::between(&whole(&cat), &whole(&cat)).apply(&cat) == cat);
}

fn lightness(picture: &Picture) -> Vec<f32> {
    likeness::features::channels::Channels::of(picture)[likeness::flow::Channel::L].values.clone()
}

#[test]
fn in_recolouring_lighter_stays_lighter() {
    for (from, to) in
        [("rocket", "astronaut"), ("astronaut", "rocket"), ("cat", "rocket"), ("coffee", "grass")]
    {
        let before = sample(from);
        let after = Lut::between(&whole(&before), &whole(&sample(to))).apply(&before);
        let tones: Vec<(f32, f32)> = lightness(&before).into_iter().zip(lightness(&after)).collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let [(a, new_a), (b, new_b)] = [(); 2].map(|()| tones[random.usize(..tones.len())]);
            assert!(
                b - a < 6.0 || new_b - new_a > 0.2 * (b - a) - 1.0,
                "{from}: {a} and {b} to {new_a} and {new_b}"
            );
        }
    }
}

#[test]
fn a_recoloured_sky_has_no_blotches() {
    // The bend of the colour from one patch of sky to the next, which a smooth gradient has little of.
    let blotchiness = |picture: &Picture| {
        let sky = picture.resample(Rect::new(130.0, 10.0, 280.0, 250.0), 15, 24);
        let tint = |x, y| f32::from(sky.pixel(x, y)[0]) - f32::from(sky.pixel(x, y)[2]);
        let bend = |(x, y): (usize, usize)| (tint(x, y - 1) + tint(x, y + 1) - 2.0 * tint(x, y)).abs();
        (0..7).flat_map(|x| (1..23).map(move |y| (x, y))).map(bend).fold(0.0, f32::max)
    };
    let rocket = sample("rocket");
    for other in ["astronaut", "coffee"] {
        let after = Lut::between(&whole(&rocket), &whole(&sample(other))).apply(&rocket);
        assert!(
            blotchiness(&after) < 3.0 * blotchiness(&rocket),
            "{other}: {} {}",
            blotchiness(&after),
            blotchiness(&rocket)
        );
    }
}

#[test]
fn the_cube_of_a_wide_gamut_photo_gives_the_saved_image() {
    let file =
        std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rust/images/awkward/display-p3-cicp.png"))
            .unwrap();
    let (a, b) = (Subject::decode(&file).unwrap(), whole(&sample("rocket")));
    let save = |format| {
        recoloured([&a, &b], Stored::read(&file, usize::MAX).unwrap(), 1.0, format, usize::MAX).unwrap()
    };
    let cube = String::from_utf8(save("cube")).unwrap();
    let table: Vec<f32> =
        cube.lines().skip(2).flat_map(|row| row.split(' ')).map(|value| value.parse().unwrap()).collect();
    // As an editor does it: to the samples as they are stored, which keep their colour space.
    let samples = |file: &[u8]| image::load_from_memory(file).unwrap().to_rgb8().into_raw();
    let look_up = |pixel: &[u8], part: usize| {
        let corner = |corner: usize| {
            let (node, weight) = (0..3).rev().fold((0, 1.0), |(node, weight), axis| {
                let (place, far) = (f32::from(pixel[axis]) * 31.999 / 255.0, corner >> axis & 1);
                (33 * node + place as usize + far, weight * (1.0 - far as f32 - place.fract()).abs())
            });
            255.0 * weight * table[3 * node + part]
        };
        (0..8).map(corner).sum::<f32>()
    };
    let (stored, saved) = (samples(&file), save("png"));
    let graded = stored.chunks(3).flat_map(|pixel| [0, 1, 2].map(|part| look_up(pixel, part)));
    let error: f32 = graded.zip(samples(&saved)).map(|(own, saved)| (own - f32::from(saved)).abs()).sum();
    assert!(error < 1.5 * stored.len() as f32, "{error}");
    let distance =
        |a: &Subject| JointFlow::new(a, &b, Space::Lab, Metric::SqEuclidean, 1000).unwrap().distance;
    assert!(distance(&Subject::decode(&saved).unwrap()) < 0.25 * distance(&a));
    assert!(Stored::read(&saved, 1).unwrap().take_space().is_some());
}

#[test]
fn a_stretched_gradient_has_no_bands() {
    let ramp = |first: usize, levels: usize| {
        Picture::from_fn(512, 32, |x, _| flat(1, 1, (first + x * levels / 512) as u8).pixel(0, 0))
    };
    let narrow = ramp(100, 48);
    let stretched = Lut::between(&whole(&narrow), &whole(&ramp(30, 192))).apply(&narrow);
    let greens: std::collections::BTreeSet<u8> = stretched.rgba().chunks(4).map(|pixel| pixel[1]).collect();
    let span = greens.last().unwrap() - greens.first().unwrap();
    assert!(span > 150 && greens.len() > usize::from(span) * 9 / 10, "{} levels over {span}", greens.len());
}

#[test]
fn the_cube_file_lists_the_table_with_red_changing_fastest() {
    let lut = Lut::between(&whole(&sample("cat")), &whole(&sample("coffee")));
    let cube = lut.to_cube();
    let rows: Vec<&str> = cube.lines().skip_while(|line| *line != "LUT_3D_SIZE 33").skip(1).collect();
    assert_eq!(rows.len(), 33 * 33 * 33);
    let listed = rows[20 + 33 * 12 + 33 * 33 * 8].split(' ').map(|value| value.parse::<f32>().unwrap());
    assert!(
        listed
            .zip(lut.map([20.0 / 32.0, 12.0 / 32.0, 8.0 / 32.0]))
            .all(|(listed, mapped)| (listed - mapped).abs() < 1e-4)
    );
}
