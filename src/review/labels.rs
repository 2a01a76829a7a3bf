//! A job's labels. Boxes name theirs by an id that never changes, so no change to the list touches a box.

use serde::{Deserialize, Serialize};

use crate::dataset::Kept;
use crate::{Error, Result};

/// A class of objects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Label {
    /// What boxes call it.
    pub id: usize,
    /// What people and exports call it.
    pub name: String,
    /// The ids of labels that were merged into this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub merged: Vec<usize>,
    /// The names that imported files gave it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// What those files said of it besides.
    #[serde(default, skip_serializing_if = "Kept::is_empty")]
    pub kept: Kept,
}

/// The labels in their order, and what imported files said of the data set as a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    /// A box whose class is not here went with its label.
    pub list: Vec<Label>,
    /// The names of imported labels that the user has deleted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deleted: Vec<String>,
    /// Licences, layout and the like.
    #[serde(default, skip_serializing_if = "Kept::is_empty")]
    pub kept: Kept,
}

impl Labels {
    /// The place in the list of the label that a box of this class now has.
    pub fn place(&self, class: usize) -> Option<usize> {
        // Until the list is changed, an id is a place.
        if self.list.get(class).is_some_and(|label| label.id == class) {
            return Some(class);
        }
        self.list.iter().position(|label| label.id == class || label.merged.contains(&class))
    }

    /// The label that a box of this class now has.
    pub fn of(&self, class: usize) -> Option<&Label> {
        self.place(class).map(|place| &self.list[place])
    }

    pub(super) fn require(&self, class: usize) -> Result<usize> {
        self.place(class).ok_or_else(|| Error::InvalidInput(format!("there is no label with the id {class}")))
    }

    /// The place of the label that a file means by this name.
    pub(super) fn called(&self, name: &str) -> Option<usize> {
        let was_called = |label: &Label| label.aliases.iter().any(|alias| alias == name);
        self.named(name).or_else(|| self.list.iter().position(was_called))
    }

    fn named(&self, name: &str) -> Option<usize> {
        self.list.iter().position(|label| label.name == name)
    }

    /// "object", or the first of "object 2", "object 3" and so on that is free.
    pub(super) fn free_name(&self) -> String {
        let name = |number| if number == 1 { "object".into() } else { format!("object {number}") };
        (1..).map(name).find(|name| self.named(name).is_none()).expect("the list ends")
    }

    pub(super) fn rename(&mut self, class: usize, typed: &str) -> Result<()> {
        let place = self.require(class)?;
        let name = typed.replace(char::is_control, " ").trim().to_string();
        if name.is_empty() {
            return Err(Error::InvalidInput("a label needs a name".into()));
        }
        if self.named(&name).is_some_and(|other| other != place) {
            return Err(Error::InvalidInput(format!("there is already a label called {name}")));
        }
        self.list[place].name = name;
        Ok(())
    }

    pub(super) fn delete(&mut self, class: usize) -> Result<()> {
        let label = self.list.remove(self.require(class)?);
        self.deleted.extend(label.aliases);
        Ok(())
    }

    pub(super) fn merge(&mut self, class: usize, into: usize) -> Result<()> {
        let (place, heir) = (self.require(class)?, self.require(into)?);
        if place != heir {
            let Label { id, merged, aliases, .. } = self.list.remove(place);
            let heir = &mut self.list[heir - usize::from(heir > place)];
            heir.merged.extend(merged.into_iter().chain([id]));
            heir.aliases.extend(aliases);
        }
        Ok(())
    }

    /// The order is there to number the classes, so the numbers that they were imported with give way to it.
    pub(super) fn reorder(&mut self, class: usize, to: usize) -> Result<()> {
        let from = self.require(class)?;
        let to = to.min(self.list.len() - 1);
        if from != to {
            let label = self.list.remove(from);
            self.list.insert(to, label);
            self.list.iter_mut().for_each(|label| label.kept.forget_id());
        }
        Ok(())
    }
}
