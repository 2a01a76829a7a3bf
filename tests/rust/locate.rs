//! Locate through the public API, on scenes composed from the sample photos, whose true boxes are known.

use std::sync::{Arc, LazyLock};

use likeness::locate::{Detection, Example, Finder, LocateOptions, PatchMemory};
use likeness::nn::dinov2::Network;
use likeness::{Method, Picture, Point, Rect};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const CUP: Rect = Rect::new(75.0, 15.0, 482.0, 392.0);

pub fn sample(name: &str) -> Picture {
    let path = format!("{}/www/public/samples/{name}.jpg", env!("CARGO_MANIFEST_DIR"));
    Picture::decode(&std::fs::read(path).unwrap()).unwrap()
}

fn resized(picture: &Picture, width: usize, height: usize) -> Picture {
    picture.resample(picture.bounds(), width, height)
}

pub static NETWORK: LazyLock<Option<Arc<Network>>> = LazyLock::new(|| {
    crate::network::model_file()
        .map(|file| Arc::new(Network::from_bytes(&std::fs::read(file).unwrap()).unwrap()))
});

fn finder(memory: Option<Arc<PatchMemory>>, examples: &[(&Picture, Example)]) -> Finder {
    let mut finder = Finder::new(LocateOptions::default(), memory).unwrap();
    for (picture, example) in examples {
        finder.add_example(picture, example.clone()).unwrap();
    }
    finder
}

/// A `classic` finder, and a `learned` one where the model is at hand.
fn finders(examples: &[(&Picture, Example)]) -> Vec<Finder> {
    let learned = NETWORK.clone().map(|network| Some(Arc::new(PatchMemory::new(network, 0))));
    [None].into_iter().chain(learned).map(|memory| finder(memory, examples)).collect()
}

fn boxed(bounds: Rect) -> Example {
    Example { bounds: Some(bounds), ..Example::default() }
}

/// Where a copy goes: its centre, its width in pixels (negative to mirror it), and its turn in degrees.
type Place = ([f32; 2], f32, f32);

/// `ground` with copies of `object` over it, and the box of each copy's visible pixels.
fn compose(ground: &Picture, object: &Picture, places: &[Place]) -> (Picture, Vec<Rect>) {
    let copies: Vec<Picture> = places
        .iter()
        .map(|place| object.resample_by(object.bounds(), place.1.abs() / object.width() as f32))
        .collect();
    let mut covered = vec![Vec::new(); places.len()];
    let picture = Picture::from_fn(ground.width(), ground.height(), |x, y| {
        let at = Point::new(x as f32 + 0.5, y as f32 + 0.5);
        for ((&(centre, width, degrees), copy), covered) in places.iter().zip(&copies).zip(&mut covered) {
            let (Point { x: dx, y: dy }, (sine, cosine)) =
                (at - centre.into(), degrees.to_radians().sin_cos());
            let own = Point::new((dx * cosine + dy * sine) * width.signum(), dy * cosine - dx * sine)
                + copy.bounds().centre();
            if copy.bounds().contains(own) && copy.pixel(own.x as usize, own.y as usize)[3] > 127 {
                covered.push(at);
                let [red, green, blue, _] = copy.pixel(own.x as usize, own.y as usize);
                return [red, green, blue, 255];
            }
        }
        ground.pixel(x, y)
    });
    (picture, covered.into_iter().map(|points| Rect::around(points).unwrap()).collect())
}

/// A ring with a bar and a dot, on transparency.
fn logo([red, green, blue]: [u8; 3]) -> Picture {
    Picture::from_fn(120, 120, |x, y| {
        let (dx, dy) = (x as f32 - 59.5, y as f32 - 59.5);
        let ink = (46.0..60.0).contains(&dx.hypot(dy))
            || (dx - dy).abs() < 12.0 && dx.hypot(dy) < 50.0
            || (dx - 20.0).hypot(dy + 20.0) < 11.0;
        [red, green, blue, if ink { 255 } else { 0 }]
    })
}

fn face() -> Picture {
    let astronaut = sample("astronaut");
    astronaut.resample(
        Rect::new(0.28, 0.04, 0.62, 0.42).scaled(astronaut.width() as f32, astronaut.height() as f32),
        170,
        190,
    )
}

#[track_caller]
fn assert_finds(finder: &Finder, picture: &Picture, truth: &[Rect]) {
    let found = finder.find(picture).unwrap();
    let is_found = |bounds: &Rect| found.iter().any(|detection| detection.bounds.overlap(*bounds) > 0.55);
    assert!(
        found.len() == truth.len() && truth.iter().all(is_found),
        "{:?} wanted {truth:?}, got {found:#?}",
        finder.method()
    );
}

#[test]
fn a_white_logo_on_transparency_is_found_at_three_sizes_and_not_in_noise_or_a_blank() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise = Picture::from_fn(400, 300, |_, _| [random.u8(..), random.u8(..), random.u8(..), 255]);
    let logo = logo([255; 3]);
    let places = [([110.0, 110.0], 160.0, 0.0), ([480.0, 90.0], 100.0, 0.0), ([420.0, 330.0], 56.0, 0.0)];
    let (scene, truth) = compose(&resized(&sample("rocket"), 640, 427), &logo, &places);
    for finder in finders(&[(&logo, Example::default())]) {
        assert_finds(&finder, &scene, &truth);
        assert_finds(&finder, &noise, &[]);
        assert_finds(&finder, &Picture::from_fn(400, 300, |_, _| [255; 4]), &[]);
    }
}

#[test]
fn an_object_is_found_from_a_quarter_to_four_times_its_size_mirrored_and_tilted() {
    let ground = resized(&sample("grass"), 900, 900);
    let (example, bounds) = compose(&sample("brick"), &face(), &[([200.0, 200.0], 170.0, 0.0)]);
    for finder in finders(&[(&example, boxed(bounds[0]))]) {
        for place in
            [([700.0, 200.0], 43.0, 0.0), ([420.0, 480.0], 680.0, 0.0), ([200.0, 650.0], -200.0, 14.0)]
        {
            let (scene, truth) = compose(&ground, &face(), &[place]);
            assert_finds(&finder, &scene, &truth);
        }
    }
}

#[test]
fn a_textured_object_is_found_at_any_rotation() {
    for finder in finders(&[(&face(), Example::default())]) {
        for (width, degrees) in [(150.0, 45.0), (120.0, 100.0), (-160.0, 180.0), (200.0, 290.0)] {
            let (scene, truth) = compose(&sample("rocket"), &face(), &[([180.0, 200.0], width, degrees)]);
            assert_finds(&finder, &scene, &truth);
        }
    }
}

#[test]
fn a_sixty_pixel_object_is_found_in_a_large_photo_and_a_panorama() {
    for finder in finders(&[(&face(), Example::default())]) {
        for (width, height) in [(4000, 3000), (6000, 700)] {
            let (scene, truth) =
                compose(&resized(&sample("rocket"), width, height), &face(), &[([3100.0, 500.0], 58.0, 0.0)]);
            assert_finds(&finder, &scene, &truth);
        }
    }
}

#[test]
fn every_one_of_many_touching_copies_gets_its_own_box() {
    let places: Vec<Place> =
        (0..48).map(|i| ([60.0 + 72.0 * (i % 8) as f32, 60.0 + 72.0 * (i / 8) as f32], 70.0, 0.0)).collect();
    let logo = logo([200, 40, 30]);
    let (scene, truth) = compose(&Picture::from_fn(640, 480, |_, _| [225, 225, 215, 255]), &logo, &places);
    for finder in finders(&[(&logo, Example::default())]) {
        assert_finds(&finder, &scene, &truth);
    }
}

#[test]
fn labels_are_told_apart_in_one_pass() {
    let (coffee, face) = (sample("coffee"), face());
    let (scene, cups) = compose(
        &resized(&sample("gravel"), 640, 480),
        &coffee.resample(CUP, 407, 377),
        &[([170.0, 300.0], 220.0, 0.0)],
    );
    let (scene, faces) = compose(&scene, &face, &[([480.0, 130.0], 140.0, 0.0)]);
    let named = |label: &str, bounds| Example { label: label.into(), ..boxed(bounds) };
    for finder in finders(&[(&coffee, named("cup", CUP)), (&face, named("face", face.bounds()))]) {
        assert_finds(&finder, &scene, &[cups[0], faces[0]]);
        for Detection { bounds, label, .. } in finder.find(&scene).unwrap() {
            assert_eq!(label, if bounds.overlap(cups[0]) > 0.5 { "cup" } else { "face" });
        }
    }
}

#[test]
fn a_negative_example_removes_its_look_alike_and_nothing_else() {
    let (red, blue) = (logo([200, 40, 30]), logo([30, 60, 200]));
    let (scene, reds) = compose(
        &Picture::from_fn(500, 300, |_, _| [225, 225, 215, 255]),
        &red,
        &[([120.0, 150.0], 110.0, 0.0)],
    );
    let (scene, blues) = compose(&scene, &blue, &[([370.0, 140.0], 110.0, 0.0)]);
    let wanted = (&scene, boxed(reds[0]));
    for finder in finders(std::slice::from_ref(&wanted)) {
        assert_finds(&finder, &scene, &[reds[0], blues[0]]);
    }
    for finder in finders(&[wanted, (&scene, Example { negative: true, ..boxed(blues[0]) })]) {
        assert_finds(&finder, &scene, &reds);
    }
}

#[test]
fn an_example_with_nothing_to_match_is_refused_with_its_cause() {
    let (grey, clear) = (
        Picture::from_fn(80, 80, |_, _| [128, 128, 128, 255]),
        Picture::from_fn(80, 80, |_, _| [9, 9, 9, 0]),
    );
    let coffee = sample("coffee");
    for method in [Method::Paper, Method::Classic] {
        let mut finder =
            Finder::new(LocateOptions { method: Some(method), ..LocateOptions::default() }, None).unwrap();
        let mut code = |picture, example| finder.add_example(picture, example).unwrap_err().code();
        assert_eq!(code(&grey, Example::default()), "nothing_to_match");
        assert_eq!(code(&clear, Example::default()), "no_visible_pixels");
        assert_eq!(code(&coffee, boxed(Rect::new(200.0, 200.0, 201.0, 201.0))), "nothing_to_match");
        assert_eq!(code(&coffee, boxed(Rect::new(5.0, 5.0, 5.0, 50.0))), "invalid_box");
        assert_eq!(code(&coffee, boxed(Rect::new(900.0, 5.0, 950.0, 50.0))), "invalid_box");
    }
    let learned = LocateOptions { method: Some(Method::Learned), ..LocateOptions::default() };
    assert_eq!(Finder::new(learned, None).err().unwrap().code(), "model_missing");
}

#[test]
fn nothing_is_found_in_tiny_thin_or_flat_images() {
    for finder in finders(&[(&sample("coffee"), boxed(CUP))]) {
        for (width, height) in [(1, 1), (1, 500), (500, 1), (3, 3), (300, 200)] {
            let flat = Picture::from_fn(width, height, |_, _| [150, 70, 30, 255]);
            assert_finds(&finder, &flat, &[]);
            assert!(!finder.explain(&flat).unwrap().steps.is_empty());
            let invisible = Picture::from_fn(flat.width(), flat.height(), |_, _| [90, 20, 20, 0]);
            assert_eq!(finder.find(&invisible).unwrap_err().code(), "no_visible_pixels");
        }
    }
}

#[test]
fn a_sliver_of_a_box_is_an_example_like_any_other() {
    let coffee = sample("coffee");
    for sliver in [Rect::new(200.0, 0.0, 204.0, 400.0), Rect::new(0.0, 396.0, 600.0, 400.0)] {
        for finder in finders(&[(&coffee, boxed(sliver))]) {
            assert_finds(&finder, &Picture::from_fn(300, 200, |_, _| [255; 4]), &[]);
        }
    }
}

#[test]
fn remembered_patches_give_the_same_result() {
    let Some(network) = NETWORK.clone() else { return };
    let (coffee, scene) = (sample("coffee"), sample("scene-1"));
    let finder = finder(Some(Arc::new(PatchMemory::new(network, 1 << 24))), &[(&coffee, boxed(CUP))]);
    let first = finder.find(&scene).unwrap();
    assert!(!first.is_empty());
    assert_eq!(finder.find(&scene).unwrap(), first);
}

#[test]
fn the_explanation_ends_in_the_best_box_and_says_why_it_won() {
    let (scene, truth) = compose(&sample("rocket"), &face(), &[([150.0, 200.0], 150.0, 0.0)]);
    for finder in finders(&[(&face(), Example::default())]) {
        let steps = finder.explain(&scene).unwrap().steps;
        let [.., relaxed, leader, result] = &steps[..] else { panic!("too few steps") };
        assert_eq!(result.boxes[0], finder.find(&scene).unwrap()[0].bounds);
        assert!(leader.caption.contains("because"), "{}", leader.caption);
        let shift = truth[0].centre() - face().bounds().centre() * (150.0 / 170.0);
        let true_matches = relaxed
            .matches
            .iter()
            .filter(|found| (found.from * (150.0 / 170.0) + shift - found.to).length() < 8.0);
        assert!(2 * true_matches.count() > relaxed.matches.len());
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_box_and_image_give_sorted_boxes_inside_the_image(
        (x, y) in (0.0_f32..500.0, 0.0_f32..380.0),
        (across, down) in (1.0_f32..9.0, 1.0_f32..9.0),
        (width, height) in (1_usize..200, 1_usize..200),
        learned in proptest::bool::weighted(0.25),
    ) {
        let (coffee, image) = (sample("coffee"), resized(&sample("cat"), width, height));
        let memory = NETWORK.clone().filter(|_| learned).map(|network| Arc::new(PatchMemory::new(network, 0)));
        let mut finder = Finder::new(LocateOptions { min_score: Some(0.0), ..LocateOptions::default() }, memory).unwrap();
        prop_assume!(finder.add_example(&coffee, boxed(Rect::new(x, y, x + across.exp2(), y + down.exp2()))).is_ok());
        let found = finder.find(&image).unwrap();
        prop_assert!(found.is_sorted_by(|a, b| a.score >= b.score));
        for Detection { bounds, score, .. } in found {
            prop_assert!((0.0..=1.0).contains(&score) && bounds.area() > 0.0 && bounds.intersection(image.bounds()) == bounds);
        }
    }
}
