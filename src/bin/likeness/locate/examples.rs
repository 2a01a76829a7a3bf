//! `--example`, `--negative`, `--box` and `--label`, whose order on the command line says what goes with what.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use likeness::Rect;
use likeness::locate::Example;

/// Each image, with the examples in it.
pub struct Examples(pub Vec<(PathBuf, Vec<Example>)>);

#[derive(Args)]
struct Flags {
    /// An image that shows the object; may be repeated
    #[arg(long, value_name = "IMAGE", required_unless_present_any = ["project", "learn_from", "detector"])]
    example: Vec<PathBuf>,
    /// An image of a look-alike that should not be found; may be repeated
    #[arg(long, value_name = "IMAGE")]
    negative: Vec<PathBuf>,
    /// Where the object is in the image named before; may be repeated [default: all that is visible]
    #[arg(long = "box", value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true)]
    bounds: Vec<Rect>,
    /// What to call the object in the image named before [default: object]
    #[arg(long, value_name = "NAME")]
    label: Vec<String>,
}

impl Args for Examples {
    fn augment_args(command: Command) -> Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Flags::augment_args_for_update(command)
    }
}

impl FromArgMatches for Examples {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let misuse = |message: &str| Err(clap::Error::raw(ErrorKind::ArgumentConflict, message));
        let flags = Flags::from_arg_matches(matches)?;
        let places = |id| matches.indices_of(id).into_iter().flatten();
        let positives = places("example").zip(flags.example).map(|(place, path)| (place, path, false));
        let negatives = places("negative").zip(flags.negative).map(|(place, path)| (place, path, true));
        let mut images: Vec<_> = positives.chain(negatives).collect();
        images.sort();
        // With one image the order is free; with several, a flag before them all would be a guess.
        let owner = |place: usize| images.iter().rposition(|image| image.0 < place || images.len() == 1);
        if places("bounds").chain(places("label")).any(|place| owner(place).is_none()) {
            return misuse("give each --box and --label after its --example or --negative");
        }
        let mut examples = Vec::new();
        for (index, (_, path, negative)) in images.iter().enumerate() {
            let owned = |place: usize| owner(place) == Some(index);
            let mut labels = places("label").zip(&flags.label).filter(|&(place, _)| owned(place));
            let label = labels.next().map_or(Example::default().label, |(_, label)| label.clone());
            if labels.next().is_some() {
                return misuse("an --example takes one --label; name the image again for another");
            }
            let boxes = places("bounds").zip(&flags.bounds).filter(|&(place, _)| owned(place));
            let mut boxes: Vec<_> = boxes.map(|(_, &bounds)| Some(bounds)).collect();
            boxes.resize(boxes.len().max(1), None);
            let example =
                |bounds| Example { bounds, label: label.clone(), negative: *negative, outline: None };
            examples.push((path.clone(), boxes.into_iter().map(example).collect()));
        }
        Ok(Self(examples))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
