//! The solver, checked by duality: a feasible plan and feasible potentials of equal value are both optimal.

use likeness::formats::problem;
use likeness::transport::{Cost, Distribution, Metric, Move, Problem, Solution, solve};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn shares(mass: &[f64]) -> Vec<f64> {
    mass.iter().map(|part| part / mass.iter().sum::<f64>()).collect()
}

/// Solves, and proves the answer optimal to within `tolerance`.
fn proven(problem: &Problem, tolerance: f64) -> Solution {
    let solution = solve(problem).unwrap();
    let (mut supply, mut demand) = (shares(&problem.source.mass), shares(&problem.target.mass));
    let (u, v) = (&solution.potentials.source, &solution.potentials.target);
    let dual: f64 =
        supply.iter().zip(u).chain(demand.iter().zip(v)).map(|(mass, potential)| mass * potential).sum();
    let mut primal = 0.0;
    for &Move { from, to, mass } in &solution.plan {
        assert!(mass > 0.0);
        supply[from] -= mass;
        demand[to] -= mass;
        primal += mass * problem.cost(from, to);
    }
    assert!(supply.iter().chain(&demand).all(|left| left.abs() < 1e-12), "mass is not conserved");
    assert!(solution.plan.len() < supply.len() + demand.len(), "the plan is not sparse");
    for (from, u) in u.iter().enumerate() {
        assert!(
            v.iter().enumerate().all(|(to, v)| u + v <= problem.cost(from, to) + tolerance),
            "row {from}"
        );
    }
    assert!((primal - dual).abs() <= tolerance, "the plan costs {primal}, but the bound is {dual}");
    assert!((primal - solution.cost).abs() <= tolerance);
    solution
}

fn matrix(source: &[f64], target: &[f64], rows: Vec<Vec<f64>>) -> Problem {
    let [source, target] =
        [source, target].map(|mass| Distribution { points: Vec::new(), mass: mass.into() });
    Problem { source, target, cost: Cost::Matrix(rows) }
}

/// Few distinct values make repeated points, empty bins and ties; many make a general problem.
fn random_side(random: &mut fastrand::Rng, bins: usize, dimension: usize, values: u32) -> Distribution {
    let point =
        |_| (0..dimension).map(|_| 7.3 * f64::from(random.u32(..values)) / f64::from(values)).collect();
    let points = (0..bins).map(point).collect();
    let uniform = random.u8(..3) == 0;
    let mass = (0..bins).map(|bin| if uniform || bin == 0 { 1.0 } else { f64::from(random.u32(..values)) });
    Distribution { points, mass: mass.collect() }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn plans_between_points_are_optimal(
        seed: u64,
        sources in 1..150_usize,
        targets in 1..150_usize,
        square: bool,
        dimension in prop::sample::select(&[1_usize, 2, 3, 5, 7, 12]),
        values in prop::sample::select(&[1_u32, 2, 5, 1_000_000]),
        metric in prop::sample::select(&[Metric::Euclidean, Metric::SqEuclidean]),
    ) {
        let mut random = fastrand::Rng::with_seed(seed);
        let bins = [sources, if square { sources } else { targets }];
        let [source, target] = bins.map(|bins| random_side(&mut random, bins, dimension, values));
        proven(&Problem { source, target, cost: Cost::Metric(metric) }, 1e-9);
    }

    /// The far points make all other costs too alike for `f32`.
    #[test]
    fn plans_with_outliers_are_optimal(seed: u64, dimension in 2..12_usize, as_matrix: bool) {
        let mut random = fastrand::Rng::with_seed(seed);
        let [mut source, target] = [90, 70].map(|bins| random_side(&mut random, bins, dimension, 1_000_000));
        source.points[0][0] = 3e4;
        let problem = Problem { source, target, cost: Cost::Metric(Metric::SqEuclidean) };
        let rows = (0..90).map(|from| (0..70).map(|to| problem.cost(from, to)).collect()).collect();
        proven(&if as_matrix { matrix(&problem.source.mass, &problem.target.mass, rows) } else { problem }, 1e-4);
    }

    #[test]
    fn plans_for_matrices_are_optimal(
        seed: u64,
        sources in 1..60_usize,
        targets in 1..60_usize,
        values in prop::sample::select(&[1_u32, 3, 1_000_000]),
    ) {
        let mut random = fastrand::Rng::with_seed(seed);
        let [source, target] = [sources, targets].map(|bins| random_side(&mut random, bins, 0, values).mass);
        let rows = random_side(&mut random, sources, targets, values).points;
        let with_negatives = rows.iter().map(|row| row.iter().map(|cost| cost - 3.0).collect()).collect();
        proven(&matrix(&source, &target, with_negatives), 1e-9);
    }

    /// Blocks of equal mass on both sides, but only on paper: their floating-point sums differ.
    #[test]
    fn huge_costs_act_as_forbidden_moves(
        seed: u64,
        blocks in 2..6_usize,
        huge in prop::sample::select(&[1e9, 1e16, 1e32, 1e300, f64::INFINITY]),
    ) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (source, target) = ([0.1, 0.2, 0.4, 0.3].repeat(blocks), [0.3, 0.6, 0.1].repeat(blocks));
        let ordinary = random_side(&mut random, source.len(), target.len(), 1000).points;
        let with = |barrier: f64| {
            let row = |from: usize| (0..target.len()).map(|to| if from / 4 == to / 3 { 10.0 + ordinary[from][to] } else { barrier }).collect();
            matrix(&source, &target, (0..source.len()).map(row).collect())
        };
        let (expected, found) = (proven(&with(1000.0), 1e-9), proven(&with(huge), 1e-8));
        prop_assert!((found.cost - expected.cost).abs() < 1e-9, "{} against {}", found.cost, expected.cost);
    }
}

fn read(json: &str) -> Problem {
    problem::read(json.as_bytes()).unwrap()
}

#[test]
fn points_on_a_line_get_the_monotone_plan() {
    for points in
        ["[0, 1, 2]", "[[0], [1], [2]]", "[[0, 5], [1, 5], [2, 5]]", "[[0, 0.1], [1, 0.2], [2, 0.3]]"]
    {
        let problem = read(&format!(
            r#"{{"source": {{"points": {points}, "mass": [1, 1, 0]}},
                "target": {{"points": {points}, "mass": [0, 1, 1]}}, "metric": "euclidean"}}"#
        ));
        let solution = proven(&problem, 1e-12);
        assert_eq!(solution.plan, [(0, 1, 0.5).into(), (1, 2, 0.5).into()], "{points}");
        assert_eq!(solution.field.unwrap().iter().map(|shift| shift[0]).collect::<Vec<_>>(), [0.5, 0.5, 0.0]);
    }
}

#[test]
fn masses_of_different_precision_and_count_balance() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut side =
        |mass: Vec<f64>| Distribution { points: random_side(&mut random, mass.len(), 2, 1000).points, mass };
    for (source, target) in
        [(vec![f64::from(0.2_f32); 5], vec![0.2; 5]), (vec![0.2; 5], vec![1.0 / 960.0; 960])]
    {
        proven(
            &Problem { source: side(source), target: side(target), cost: Cost::Metric(Metric::Euclidean) },
            1e-9,
        );
    }
}

#[test]
fn a_far_outlier_does_not_blur_the_rest() {
    let mut random = fastrand::Rng::with_seed(5);
    let [source, target] =
        [(); 2].map(|()| Distribution { mass: vec![1.0; 80], ..random_side(&mut random, 80, 2, 1000) });
    let mut problem = Problem { source, target, cost: Cost::Metric(Metric::SqEuclidean) };
    let without = proven(&problem, 1e-9).cost;
    for side in [&mut problem.source, &mut problem.target] {
        side.points.push(vec![1e9, -1e9]);
        side.mass.push(1.0);
    }
    assert!((solve(&problem).unwrap().cost * 81.0 / 80.0 - without).abs() < 1e-9);
}

#[test]
fn where_a_huge_move_is_forced_the_others_are_still_the_cheapest() {
    let rows = vec![vec![1e32; 3], vec![1e32, 2.0, 1.0], vec![1e32, 1.0, 2.0]];
    let plan = solve(&matrix(&[1.0; 3], &[1.0; 3], rows)).unwrap().plan;
    assert_eq!(plan.iter().map(|entry| entry.to).collect::<Vec<_>>(), [0, 2, 1]);
}

#[test]
fn the_scale_of_masses_and_points_does_not_change_the_plan() {
    let pairs = |length: f64, weight: f64| {
        let mut random = fastrand::Rng::with_seed(9);
        let [source, target] = [40, 50].map(|bins| {
            let Distribution { points, mass } = random_side(&mut random, bins, 3, 1_000_000);
            let points =
                points.iter().map(|point| point.iter().map(|value| value * length).collect()).collect();
            Distribution { points, mass: mass.iter().map(|mass| mass * weight).collect() }
        });
        let plan = solve(&Problem { source, target, cost: Cost::Metric(Metric::SqEuclidean) }).unwrap().plan;
        plan.iter().map(|entry| (entry.from, entry.to)).collect::<Vec<_>>()
    };
    assert_eq!(pairs(1e90, 1e302), pairs(1.0, 1.0));
    assert_eq!(pairs(1e-90, 1e-300), pairs(1.0, 1.0));
}

#[test]
fn errors_name_the_field() {
    let good = r#"{"points": [[0, 0], [1, 1]], "mass": [1, 1]}"#;
    let cases = [
        (r#"{"points": [[0, 0]], "mass": [0]}"#, "", "target.mass sums to 0"),
        (r#"{"points": [], "mass": []}"#, "", "target.mass"),
        (r#"{"points": [[0, 0], [1, 1]], "mass": [1, -1]}"#, "", "target.mass[1]"),
        (r#"{"points": [[0, 0]], "mass": [NaN]}"#, "", "target.mass[0]"),
        (r#"{"points": [[0, null]], "mass": [1]}"#, "", "target.points[0][1]"),
        (r#"{"points": [[0, 0, 0]], "mass": [1]}"#, "", "target.points[0] has 3"),
        (r#"{"points": [[0, 0]], "mass": [1, 1]}"#, "", "target.points has 1"),
        (good, r#", "metric": "cityblock""#, "metric"),
        (good, r#", "cost": [[1, 2], [3]]"#, "cost[1] has 1"),
        (good, r#", "cost": [[1, null], [3, null]]"#, "cost forbids"),
    ];
    for (target, rest, expected) in cases {
        let json = format!("\u{feff}{{\"source\": {good}, \"target\": {target}{rest}}}");
        let error = problem::read(json.as_bytes()).and_then(|problem| solve(&problem)).unwrap_err();
        assert!(error.code() == "invalid_input" && error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn too_many_bins_are_refused() {
    let side = Distribution { points: vec![vec![0.0; 2]; 100_001], mass: vec![1.0; 100_001] };
    let problem = Problem { source: side.clone(), target: side, cost: Cost::Metric(Metric::Euclidean) };
    assert_eq!(solve(&problem).unwrap_err().code(), "too_large");
}
