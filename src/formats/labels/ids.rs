//! Ids for an export. What came with one keeps it, unless something earlier has it too.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};
use std::ops::Range;

use super::Dataset;
use super::json::Json;
use crate::dataset::{Origin, Part, Record};

/// Ids are numbers in the specifications, and strings in some tools. `7`, `7.0` and `"7"` are one id.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Id {
    Number(i64),
    /// As JSON.
    Other(Box<str>),
}

impl Id {
    pub fn of(json: Json) -> Option<Self> {
        let digits = json.0.trim_matches('"');
        let number = digits.strip_suffix(".0").unwrap_or(digits).parse();
        (!json.is_null()).then(|| number.map_or_else(|_| Self::Other(json.0.into()), Self::Number))
    }

    pub fn number(&self) -> Option<i64> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }
}

impl Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Other(json) => json.fmt(out),
        }
    }
}

/// The ids that were wanted, and for the rest the free numbers from `first` on.
fn assign(mut wanted: Vec<Option<Id>>, first: i64) -> Vec<Id> {
    let mut taken = HashSet::with_capacity(wanted.iter().flatten().count());
    for id in &mut wanted {
        id.take_if(|id| !taken.insert(id.clone()));
    }
    let mut free = (first..).map(Id::Number).filter(|id| !taken.contains(id));
    wanted.into_iter().filter_map(|id| id.or_else(|| free.next())).collect()
}

/// Ids for images or objects. New ones follow the greatest, so that none takes the id of one that was deleted.
pub(super) fn numbered(wanted: Vec<Option<Id>>, first: i64) -> Vec<Id> {
    // Past this, JavaScript would confuse an id with the next.
    let is_safe = |number: &i64| *number < 1 << 52;
    let greatest = wanted.iter().flatten().filter_map(Id::number).filter(is_safe).max();
    assign(wanted, greatest.map_or(first, |greatest| first.max(greatest + 1)))
}

/// A class as a file lists it. A file may list one label twice.
pub(super) struct Class<'a> {
    pub label: &'a str,
    pub id: Id,
    pub record: Option<&'a Record>,
}

/// The classes of an export. An id holds in the format that gave it; other labels take the free ids in order.
pub(super) struct Classes<'a> {
    pub list: Vec<Class<'a>>,
    places: HashMap<&'a str, Range<usize>>,
}

impl<'a> Classes<'a> {
    /// Where several files gave a label an id, that of `file` counts, or else the first.
    pub fn new(dataset: &'a Dataset, format: Origin, file: Option<&str>) -> Self {
        let (mut slots, mut places) = (Vec::new(), HashMap::new());
        for label in &dataset.labels {
            let kept = dataset.classes.get(label).into_iter().flat_map(|kept| &kept.0);
            let mut records: Vec<&Record> = kept.filter(|record| record.format == format).collect();
            if let Some(&chosen) =
                records.iter().find(|record| Some(&*record.file) == file).or(records.first())
            {
                records.retain(|record| record.file == chosen.file);
                if chosen.part == Part::Unnumbered {
                    records.drain(..records.len() - 1);
                }
            }
            let start = slots.len();
            slots
                .extend((0..records.len().max(1)).map(|place| (label.as_str(), records.get(place).copied())));
            places.insert(label.as_str(), start..slots.len());
        }
        let wanted =
            |&(_, record): &(&str, Option<&Record>)| match record.filter(|it| it.part == Part::Class)? {
                record if format == Origin::Coco => Id::of(Json(&record.text).object().get("id")),
                record => Some(Id::Number(record.place.into())),
            };
        let first = matches!(format, Origin::Coco | Origin::Masks).into();
        let ids = assign(slots.iter().map(wanted).collect(), first);
        let list =
            slots.into_iter().zip(ids).map(|((label, record), id)| Class { label, id, record }).collect();
        Self { list, places }
    }

    /// The place in the list of an object's class, given its label and the class id that it came with.
    pub fn place(&self, label: &str, had: Option<&Id>) -> usize {
        let places = &self.places[label];
        places.clone().find(|&place| Some(&self.list[place].id) == had).unwrap_or(places.end - 1)
    }

    /// The classes from id 0 to the greatest, for the formats whose ids are places in a list.
    pub fn by_id(&self) -> Vec<Option<&Class<'a>>> {
        let mut list = Vec::new();
        for class in &self.list {
            let id = class.id.number().unwrap_or(0).clamp(0, MAX_CLASS_ID.into()) as usize;
            list.resize(list.len().max(id + 1), None);
            list[id] = Some(class);
        }
        list
    }
}

/// Lists of names have a line for each id up to the greatest.
pub(super) const MAX_CLASS_ID: u32 = 999_999;
