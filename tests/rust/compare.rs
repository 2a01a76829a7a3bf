//! Compare and recolouring, through the library.

use likeness::flow::maps::{HeatMaps, spotlights};
use likeness::flow::{CompareOptions, Comparison, JointFlow, Lut, Selection, Space, Subject, compare};
use likeness::formats::comparison::Export;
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

#[test]
fn the_summary_names_the_change() {
    let cat = sample("cat");
    let cases = [
        (edited(&cat, |_, _, pixel| pixel), "the same"),
        (edited(&cat, |_, _, [r, g, b, a]| [r / 2, g / 2, b / 2, a]), "darker"),
        (edited(&cat, |_, _, [r, g, b, a]| [r, g, b.saturating_add(40), a]), "bluer"),
        (edited(&cat, |_, _, [_, g, _, a]| [g, g, g, a]), "less colourful"),
        (cat.fit(40).resample(cat.fit(40).bounds(), cat.width(), cat.height()), "less textured"),
    ];
    for (changed, words) in cases {
        let summary = compared(&cat, &changed).summary;
        assert!(summary.contains(words), "{summary}");
    }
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
fn recolouring_removes_nine_tenths_of_the_colour_distance() {
    let (cat, rocket) = (sample("cat"), whole(&sample("rocket")));
    let distance = |picture: &Picture| {
        JointFlow::new(&whole(picture), &rocket, Space::Lab, Metric::SqEuclidean, 3000).unwrap().distance
    };
    let lut = Lut::between(&whole(&cat), &rocket);
    assert!(distance(&lut.apply(&cat)) < 0.1 * distance(&cat));
    assert!(lut.weakened(0.0).unwrap().apply(&cat) == cat);
    assert!(Lut::between(&whole(&cat), &whole(&cat)).apply(&cat) == cat);
}

#[test]
fn recolouring_keeps_the_darkest_and_lightest_tones_apart() {
    for (from, to) in [("cat", "rocket"), ("rocket", "cat")] {
        let before = sample(from);
        let after = Lut::between(&whole(&before), &whole(&sample(to))).apply(&before);
        let level = |pixel: &[u8]| pixel[..3].iter().map(|&level| u32::from(level)).sum::<u32>();
        let mut tones: Vec<_> =
            before.rgba().chunks(4).map(level).zip(after.rgba().chunks(4).map(level)).collect();
        tones.sort_by_key(|(before, _)| *before);
        let share = tones.len() / 200;
        let became =
            |place: usize| tones[place * share..][..share].iter().map(|(_, after)| after).sum::<u32>();
        assert!([0, 50, 150, 199].map(became).is_sorted(), "{from} to {to}");
    }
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
