//! Guesses from learned patches: the blobs that are like the object, and the poses that put its parts in place.

use super::{add_distinct, best_first};
use crate::kernels::lanes::larger;
use crate::locate::pose::Pose;
use crate::locate::proposals::exemplar::patches::{Home, Prototype, SimilarityMap};
use crate::locate::proposals::exemplar::peaks::peaks;
use crate::order::sort_by_number;
use crate::plane::Plane;
use crate::{Point, Rect};

/// Samples along a patch when outlines are traced, which makes boxes tighter than the grid.
const FINENESS: usize = 3;
const BLOBS_PER_LEVEL: usize = 6;
/// The object is cut into this many regions each way, and the parts of a region vote together.
const REGIONS: usize = 5;
const VOTED_POSES: usize = 10;

pub fn guess(prototype: &Prototype, similarity: &SimilarityMap) -> Vec<Pose> {
    let mut poses = Vec::new();
    let boxes = outlined(similarity).into_iter().map(|bounds| facing_its_parts(similarity, bounds));
    add_distinct(&mut poses, boxes, usize::MAX, 0.88);
    let mut voted = Vec::new();
    add_distinct(&mut voted, best_first(votes(prototype, similarity)), VOTED_POSES, 0.5);
    poses.extend(voted);
    poses
}

/// Boxes around the hottest blobs at several levels. Large blobs may be touching objects, so they are also cut.
fn outlined(similarity: &SimilarityMap) -> Vec<Rect> {
    let mut boxes = Vec::new();
    for (map, levels) in [(&similarity.relative, [0.6, 0.45, 0.75]), (&similarity.outline, [0.6, 0.4, 0.8])] {
        let at = |x: usize, y: usize| Point::new(x as f32 + 0.5, y as f32 + 0.5) * (1.0 / FINENESS as f32);
        let fine =
            Plane::from_fn(map.width * FINENESS, map.height * FINENESS, |x, y| map.interpolated(at(x, y)));
        for level in levels {
            for (rank, blob) in blobs(&fine, level).iter().take(BLOBS_PER_LEVEL).enumerate() {
                boxes.extend(Rect::around(blob.iter().copied()));
                if level == levels[0] && rank < 2 && blob.len() > 24 * FINENESS * FINENESS {
                    boxes.extend(cuts(blob));
                }
            }
        }
    }
    let to_image = |x: f32, y: f32| similarity.look.to_image(Point::new(x, y) * (1.0 / FINENESS as f32));
    let corners =
        |cells: Rect| Rect::around([to_image(cells.x0, cells.y0), to_image(cells.x1 + 1.0, cells.y1 + 1.0)]);
    boxes.into_iter().filter_map(corners).collect()
}

/// The cells of each connected region above `level`, those that rise most above it first.
fn blobs(map: &Plane, level: f32) -> Vec<Vec<Point>> {
    let mut unvisited = map.map(|&value| value > level);
    let mut found = Vec::new();
    for start in 0..map.values.len() {
        let (mut cells, mut frontier, mut rise) = (Vec::new(), vec![], 0.0);
        if unvisited.values[start] {
            frontier.push((start % map.width, start / map.width));
        }
        while let Some((x, y)) = frontier.pop() {
            if x < map.width && y < map.height && std::mem::take(&mut unvisited[(x, y)]) {
                cells.push(Point::new(x as f32, y as f32));
                rise += map[(x, y)] - level;
                frontier.extend([(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)]);
            }
        }
        if cells.len() >= 2 * FINENESS {
            found.push((rise, cells));
        }
    }
    sort_by_number(&mut found, |found| -found.0);
    found.into_iter().map(|(_, cells)| cells).collect()
}

/// The boxes of a blob's cells on either side of some upright and level lines.
fn cuts(blob: &[Point]) -> Vec<Rect> {
    let Some(whole) = Rect::around(blob.iter().copied()) else { return Vec::new() };
    let side = |keep: &dyn Fn(&Point) -> bool| Rect::around(blob.iter().copied().filter(keep));
    let cut_at = |share: f32| {
        let (x, y) = (whole.x0 + share * whole.width(), whole.y0 + share * whole.height());
        [side(&|p| p.x < x), side(&|p| p.x >= x), side(&|p| p.y < y), side(&|p| p.y >= y)]
    };
    [0.33, 0.5, 0.67].into_iter().flat_map(cut_at).flatten().collect()
}

/// The box as a pose, mirrored if the patches on its left belong on the example's right.
fn facing_its_parts(similarity: &SimilarityMap, bounds: Rect) -> Pose {
    let agreement = |patch: usize| {
        let centre = similarity.look.centre(patch);
        let heat = if bounds.contains(centre) { similarity.relative.values[patch].max(0.0) } else { 0.0 };
        heat * similarity.homes[patch].own.x * (centre.x - bounds.centre().x)
    };
    Pose { mirrored: (0..similarity.homes.len()).map(agreement).sum::<f32>() < 0.0, ..Pose::upright(bounds) }
}

/// Each region of the object votes for the centres that would put it on patches like its own, at every size.
fn votes(prototype: &Prototype, similarity: &SimilarityMap) -> Vec<(Pose, f32)> {
    let (look, regions) = (&similarity.look, regions(prototype, similarity));
    let spans = std::iter::successors(Some(2.5_f32), |span| Some(span * 1.25));
    let mut found = Vec::new();
    for span in spans.take_while(|span| span * span < look.patches.len() as f32) {
        for mirrored in [false, true] {
            let scale = span / similarity.span(&prototype.pose);
            let shape = Pose { mirrored, ..prototype.pose }.part(Rect::about(Point::default(), scale, scale));
            let mut tally = Plane::filled(look.columns, look.rows, 0.0);
            for (home, votes) in &regions {
                let offset = look.to_patches(shape.place(*home)) - look.to_patches(shape.centre);
                add_shifted(&mut tally, votes, offset.x.round() as isize, offset.y.round() as isize);
            }
            let floor = tally.values.iter().copied().fold(f32::MIN, larger) - 0.25;
            let centred =
                |(at, votes)| (Pose { centre: look.to_image(at + Point::new(0.5, 0.5)), ..shape }, votes);
            found.extend(peaks(&tally, floor).into_iter().map(centred));
        }
    }
    found
}

/// Each region's middle, and how much each patch is like it rather than like the rest of the object.
fn regions(prototype: &Prototype, similarity: &SimilarityMap) -> Vec<(Point, Plane)> {
    let middle = |at: f32| (((at + 0.5) * REGIONS as f32).floor() + 0.5) / REGIONS as f32 - 0.5;
    let mut members: Vec<(Point, Vec<usize>)> = Vec::new();
    for (part, home) in prototype.homes.iter().enumerate() {
        let region = Point::new(middle(home.x), middle(home.y));
        match members.iter_mut().find(|(other, _)| *other == region) {
            Some((_, parts)) => parts.push(part),
            None => members.push((region, vec![part])),
        }
    }
    let votes = |parts: &[usize]| {
        let share = parts.len() as f32 / prototype.homes.len() as f32;
        let vote = |(patch, home): (usize, &Home)| {
            let cosine = parts.iter().map(|&part| similarity.cosines[(part, patch)]).fold(0.0, larger);
            share * (2.0 * cosine - home.cosine)
        };
        Plane::new(
            similarity.look.columns,
            similarity.look.rows,
            similarity.homes.iter().enumerate().map(vote).collect(),
        )
    };
    members.into_iter().map(|(region, parts)| (region, votes(&parts))).collect()
}

/// Adds to each cell of `tally` the cell of `votes` that is `dx`, `dy` from it.
fn add_shifted(tally: &mut Plane, votes: &Plane, dx: isize, dy: isize) {
    for y in 0..tally.height {
        let Some(source) = y.checked_add_signed(dy).filter(|&source| source < votes.height) else { continue };
        let (cells, votes) = (tally.row_mut(y).iter_mut(), votes.row(source).iter());
        cells
            .skip((-dx).max(0) as usize)
            .zip(votes.skip(dx.max(0) as usize))
            .for_each(|(cell, vote)| *cell += vote);
    }
}
