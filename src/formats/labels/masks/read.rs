//! Masks to objects. In a mask by class, each piece is an object.

use std::collections::BTreeMap;

use super::png::{COLOUR, Values, decode};
use super::{VOID, standard_colour};
use crate::dataset::{Origin, Part, Record};
use crate::formats::labels::LabelFile;
use crate::formats::labels::detect::MaskPath;
use crate::formats::labels::sheet::{Reading, Shape, Sheet, Units, not_labels};
use crate::formats::labels::yolo::rows;
use crate::outline::{Mask, Outline, Run};
use crate::plane::Plane;
use crate::{Error, Result};

/// More classes than any data set has in one image: such a file is a photo, or a mask that was smoothed.
const MAX_CLASSES: usize = 128;

/// The names of masks' classes, by value, with their colours if they have any.
#[derive(Default)]
pub struct Legend(BTreeMap<u32, (String, Option<[u8; 3]>)>);

impl Legend {
    /// Reads CVAT's lines of `name:r,g,b:parts:actions`, or Roboflow's of `value, name`.
    pub fn read(text: &str) -> Self {
        let mut legend = Self::default();
        for (_, row) in rows(text).filter(|(_, row)| !row.starts_with("# label:")) {
            if let [_, _, colour, name] = row.rsplitn(4, ':').collect::<Vec<_>>()[..] {
                let colour: Option<Vec<u8>> = colour.split(',').map(|it| it.trim().parse().ok()).collect();
                let value = legend.0.len() as u32;
                let colour = colour.and_then(|it| it.try_into().ok()).unwrap_or(standard_colour(value));
                legend.0.insert(value, (name.trim().into(), Some(colour)));
            } else if let Some((Ok(value), name)) =
                row.split_once(',').map(|(value, name)| (value.trim().parse::<u16>(), name))
            {
                legend.0.insert(value.into(), (name.trim().into(), None));
            }
        }
        legend
    }

    /// The value that the legend has for a pixel's. Colours count before numbers, since tools reorder palettes.
    fn value_of(&self, value: u32, palette: &[[u8; 3]]) -> u32 {
        let [_, red, green, blue] = value.to_be_bytes();
        let colour = match palette.get(value as usize) {
            Some(&colour) => colour,
            None if value >= COLOUR => [red, green, blue],
            None if self.0.contains_key(&value) => return value,
            None => [blue; 3],
        };
        let has_it = |class: &(String, Option<[u8; 3]>)| class.1 == Some(colour);
        let found = self.0.iter().find(|(_, class)| has_it(class)).map(|(&value, _)| value);
        found.filter(|_| !self.0.get(&value).is_some_and(has_it)).unwrap_or(value)
    }
}

/// An image's mask by class, by instance, or both.
pub struct Pair<'a>([Option<LabelFile<'a>>; 2]);

impl<'a> Pair<'a> {
    pub fn path(&self) -> &'a str {
        self.0.iter().flatten().next().map_or("", |file| file.path)
    }
}

pub fn pair<'a>(files: &[LabelFile<'a>]) -> Vec<Pair<'a>> {
    let mut pairs: BTreeMap<String, Vec<Pair>> = BTreeMap::new();
    for &file in files {
        let mask = MaskPath::new(file.path);
        let (namesakes, side) = (pairs.entry(mask.image).or_default(), usize::from(mask.by_instance));
        if namesakes.last().is_none_or(|pair| pair.0[side].is_some()) {
            namesakes.push(Pair([None; 2]));
        }
        namesakes.last_mut().expect("there is one").0[side] = Some(file);
    }
    pairs.into_values().flatten().collect()
}

/// Reads the masks of one import.
#[derive(Default)]
pub struct Reader {
    /// The classes that were met and that no legend names.
    unnamed: Legend,
}

impl Reader {
    pub fn read(&mut self, pair: &Pair, legend: Option<&Legend>) -> Result<Reading> {
        let [mut classes, mut instances] = [None, None];
        for (values, file) in [&mut classes, &mut instances].into_iter().zip(pair.0) {
            *values = file.map(|file| decode(file.bytes)).transpose()?;
        }
        // Sixteen bits are for counting objects.
        if instances.is_none() && legend.is_none() {
            instances = classes.take_if(|mask| mask.is_deep);
        }
        let sizes: Vec<_> =
            classes.iter().chain(&instances).map(|it| (it.values.width, it.values.height)).collect();
        let (width, height) = sizes[0];
        if sizes.iter().any(|size| *size != sizes[0]) {
            return Err(Error::InvalidInput("its masks by class and by instance differ in size".into()));
        }
        let units = Units::pixels(Some(width as f64), Some(height as f64));
        let mut sheet = Sheet::of_file(Origin::Masks, &MaskPath::new(pair.path()).path, None, units);
        let mut add = |label: Option<String>, outline: Outline| {
            if let Some((label, shape)) = label.zip(Shape::outlined(outline)) {
                sheet.add(&label, shape, None, 0, "");
            }
        };
        if let Some(Values { values, palette, .. }) = &instances {
            let [red, green, blue] = standard_colour(VOID);
            let void = if palette.is_empty() { u32::from_be_bytes([1, red, green, blue]) } else { VOID };
            for (_, mask) in regions(values).filter(|&(value, _)| value != void) {
                let label = match &classes {
                    Some(classes) => self.label(commonest(&mask, &classes.values), classes, legend),
                    None => Some("object".into()),
                };
                add(label, mask.outline());
            }
        } else if let Some(classes) = &classes {
            let regions: Vec<(u32, Mask)> = regions(&classes.values).collect();
            if regions.len() > MAX_CLASSES && legend.is_none() {
                let why = format!(
                    "it has {} values; put masks by instance in a folder called instances",
                    regions.len()
                );
                return Err(not_labels("a mask by class", why));
            }
            for (value, mask) in regions {
                let label = self.label(value, classes, legend);
                mask.outline()
                    .polygons
                    .into_iter()
                    .for_each(|it| add(label.clone(), Outline { polygons: vec![it] }));
            }
        }
        sheet.keep(Part::Image, pair.0[0].filter(|_| classes.is_some()).map_or("", |file| file.path), 0, "");
        Ok(Reading { sheets: vec![sheet], ..Reading::default() })
    }

    /// Without a name, a class is called by its value or its colour. The background has no label.
    fn label(&mut self, value: u32, mask: &Values, legend: Option<&Legend>) -> Option<String> {
        let value = legend.map_or(value, |legend| legend.value_of(value, &mask.palette));
        let [_, red, green, blue] = value.to_be_bytes();
        let unnamed = || match value {
            COLOUR.. => (format!("#{red:02x}{green:02x}{blue:02x}"), Some([red, green, blue])),
            _ => (value.to_string(), mask.palette.get(value as usize).copied()),
        };
        let named = legend.and_then(|legend| legend.0.get(&value));
        (value != 0)
            .then(|| named.unwrap_or_else(|| self.unnamed.0.entry(value).or_insert_with(unnamed)).0.clone())
    }

    pub fn classes<'a>(&'a self, legends: impl Iterator<Item = &'a Legend>) -> Reading {
        let class = |(&value, (name, colour)): (&u32, &(String, Option<[u8; 3]>))| {
            let part = if value < COLOUR { Part::Class } else { Part::Unnumbered };
            let colour = colour.map(|[red, green, blue]| format!("{red},{green},{blue}")).unwrap_or_default();
            (name.clone(), Record::new(Origin::Masks, part, value as usize, colour))
        };
        let mut all: BTreeMap<&u32, _> = BTreeMap::new();
        all.extend([&self.unnamed].into_iter().chain(legends).flat_map(|legend| legend.0.range(1..)));
        Reading { classes: all.into_iter().map(class).collect(), ..Reading::default() }
    }
}

/// The pixels of each value but 0.
fn regions(values: &Plane<u32>) -> impl Iterator<Item = (u32, Mask)> {
    let mut runs: BTreeMap<u32, Vec<Run>> = BTreeMap::new();
    // Row by row, as the values lie in memory, with the top of the run that is open in each column.
    let mut tops = vec![0; values.width];
    for y in 1..=values.height {
        for (x, top) in tops.iter_mut().enumerate() {
            let value = values[(x, y - 1)];
            if y == values.height || values[(x, y)] != value {
                if value != 0 {
                    runs.entry(value).or_default().push(Run { x: x as u32, top: *top, bottom: y as u32 });
                }
                *top = y as u32;
            }
        }
    }
    runs.into_iter().map(|(value, runs)| (value, Mask::from_runs(runs)))
}

fn commonest(mask: &Mask, values: &Plane<u32>) -> u32 {
    let mut counts = BTreeMap::new();
    mask.pixels().for_each(|(x, y)| *counts.entry(values[(x as usize, y as usize)]).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(value, _)| value)
}
