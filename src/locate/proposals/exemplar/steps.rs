//! A search retold as steps, to show why a box won.

use super::evidence::parts::Placement;
use super::scene::Scene;
use super::search::{Origin, Search, Stage, ranked, suppresses};
use super::voting::Find;
use crate::explanation::{Ellipse, Heat, Match, Step};

/// The most boxes that one step shows.
const BOXES: usize = 12;

pub fn narrate(search: &Search, scene: &Scene, finds: &[Find]) -> Vec<Step> {
    let mut steps = vec![guesses(
        search,
        Origin::Gradients,
        "Outlines",
        "The example's edges, slid over every size and both mirror images, fit best here.",
    )];
    steps.push(guesses(
        search,
        Origin::Colours,
        "Colours",
        "The example's colours, at about its size, fit best here.",
    ));
    steps.extend(keypoints(search, scene));
    steps.extend(search.similarities.first().map(|similarity| Step {
        heat: Some(Heat {
            width: similarity.heat.width,
            height: similarity.heat.height,
            values: similarity.heat.map(|heat| heat.clamp(0.0, 1.0)).values,
        }),
        ..guesses(
            search,
            Origin::Patches,
            "Learned patches",
            "The brighter a patch, the more it is like the object and unlike its surround.",
        )
    }));
    if let Some(best) = finds.first() {
        let rounds = search.exemplar.appearance.rounds(scene.pyramid, &best.leader.pose);
        steps.extend(
            rounds.iter().enumerate().map(|(number, placements)| round(search, best, number, placements)),
        );
    }
    steps.extend(finds.first().map(|best| leader(search, best, finds)));
    steps
}

fn guesses(search: &Search, origin: Origin, title: &str, caption: &str) -> Step {
    let guesses = ranked(&search.candidates)
        .into_iter()
        .filter(|candidate| (candidate.origin, candidate.stage) == (origin, Stage::Guessed));
    let boxes = guesses.take(BOXES).map(|candidate| candidate.bounds).collect();
    Step { title: title.into(), caption: caption.into(), boxes, ..Step::default() }
}

fn keypoints(search: &Search, scene: &Scene) -> Option<Step> {
    let best = search.exemplar.constellation.agreements(&scene.keypoints).into_iter().next()?;
    let caption = format!("{} keypoints agree on one position, size and rotation.", best.matches.len());
    let matches = best.matches.iter().map(|&(own, to)| Match {
        from: search.exemplar.in_example(own),
        to,
        strength: 1.0,
    });
    Some(Step { matches: matches.collect(), ..guesses(search, Origin::Keypoints, "Keypoints", &caption) })
}

fn round(search: &Search, best: &Find, number: usize, placements: &[Placement]) -> Step {
    let pose = best.leader.pose;
    let strongest = placements.iter().map(|placement| placement.support).fold(f32::MIN_POSITIVE, f32::max);
    let matches = placements.iter().map(|placement| Match {
        from: search.exemplar.in_example(placement.home),
        to: pose.place(placement.home + placement.shift),
        strength: placement.support / strongest,
    });
    let (title, caption) = match number {
        0 => ("Parts".into(), "In the leading box, each part of the example looks for its best place alone."),
        _ => (
            format!("Round {number}"),
            "Each part takes on its neighbours' beliefs, so those that agree gain and strays fall in line.",
        ),
    };
    Step {
        title,
        caption: caption.into(),
        matches: matches.filter(|found| found.strength > 0.35).collect(),
        ellipse: Some(Ellipse {
            centre: pose.centre,
            radii: [pose.width / 2.0, pose.height / 2.0],
            angle: pose.angle,
        }),
        ..Step::default()
    }
}

fn leader(search: &Search, best: &Find, finds: &[Find]) -> Step {
    let mut caption = format!("The search for this one example gives its best box {:.2}.", best.score);
    let rival = ranked(&search.candidates).into_iter().find(|other| {
        !finds.iter().any(|find| is_shown(find, best) && suppresses(find.bounds, other.bounds))
    });
    if let Some(rival) = rival {
        let advantages = best.leader.evidence.advantages(&rival.evidence, search.weights());
        let reasons: Vec<String> =
            advantages.iter().take(3).map(|(reason, lead)| format!("{reason} (+{lead:.1})")).collect();
        if !reasons.is_empty() {
            caption +=
                &format!(" It leads the best box that lost, in log odds, because {}.", reasons.join("; "));
        }
    }
    let boxes = finds.iter().filter(|find| is_shown(find, best)).map(|find| find.bounds).collect();
    Step { title: "Best fit".into(), caption, boxes, ..Step::default() }
}

fn is_shown(find: &Find, best: &Find) -> bool {
    find.score >= best.score.min(0.5)
}
