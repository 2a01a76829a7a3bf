//! JSON that is read one level at a time and otherwise stays text, so that what is not changed is written as it came.

use std::borrow::Cow;
use std::fmt::{self, Display};

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

/// The text of one value. What is missing reads as `null`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Json<'a>(pub &'a str);

impl<'a> Json<'a> {
    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    /// Tools write flags as `true`, `1` or `"True"`.
    pub fn is_true(self) -> bool {
        self.0.trim_matches('"').eq_ignore_ascii_case("true") || self.number() == Some(1.0)
    }

    /// Some tools write numbers in quotes.
    pub fn number(self) -> Option<f64> {
        finite(self.0.trim_matches('"'))
    }

    /// A string, or a number as it is spelt.
    pub fn text(self) -> Option<Cow<'a, str>> {
        match self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(plain) if !plain.contains('\\') => Some(plain.into()),
            Some(_) => serde_json::from_str::<String>(self.0).ok().map(Cow::from),
            None => self.number().map(|_| self.0.into()),
        }
    }

    /// Empty if this is no list.
    pub fn list(self) -> Vec<Self> {
        if !self.0.starts_with('[') { Vec::new() } else { Self::parse_list(self.0).unwrap_or_default() }
    }

    pub fn parse_list(text: &'a str) -> serde_json::Result<Vec<Self>> {
        Ok(serde_json::from_str::<Vec<&RawValue>>(text)?.into_iter().map(|item| Self(item.get())).collect())
    }

    /// A flat list of nothing but numbers.
    pub fn numbers(self) -> Option<Vec<f64>> {
        let items = self.0.strip_prefix('[')?.strip_suffix(']')?;
        items.split_terminator(',').map(|item| Json(item.trim()).number()).collect()
    }

    /// Empty if this is no object.
    pub fn object(self) -> Object<'a> {
        if self.0.starts_with('{') { Object::parse(self.0).unwrap_or_default() } else { Object::default() }
    }

    /// Without the spaces between its parts.
    pub fn compact(self) -> String {
        let mut compact = String::with_capacity(self.0.len());
        for (piece, is_string) in pieces(self.0) {
            match is_string {
                true => compact.push_str(piece),
                false => compact.extend(piece.split_ascii_whitespace()),
            }
        }
        compact
    }

    /// With a line for each part, as Python's `indent=2` gives.
    pub fn indented(self) -> String {
        let (mut text, mut depth) = (String::new(), 0);
        let new_line = |text: &mut String, depth: usize| *text += &format!("\n{:1$}", "", 2 * depth);
        for (piece, is_string) in pieces(&self.compact()) {
            if is_string {
                text += piece;
                continue;
            }
            for (at, character) in piece.char_indices() {
                if matches!(character, ']' | '}') && !text.ends_with(['[', '{']) {
                    depth -= 1;
                    new_line(&mut text, depth);
                }
                text.push(character);
                match character {
                    '[' | '{' if !piece[at + 1..].starts_with([']', '}']) => {
                        depth += 1;
                        new_line(&mut text, depth);
                    }
                    ',' => new_line(&mut text, depth),
                    ':' => text.push(' '),
                    _ => {}
                }
            }
        }
        text
    }
}

/// JSON's strings, and what lies between them.
fn pieces(mut rest: &str) -> impl Iterator<Item = (&str, bool)> {
    std::iter::from_fn(move || {
        let bytes = rest.as_bytes();
        let (is_string, mut end) = (*bytes.first()? == b'"', 1);
        while end < bytes.len() && bytes[end] != b'"' {
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        let piece;
        (piece, rest) = rest.split_at((end + usize::from(is_string)).min(bytes.len()));
        Some((piece, is_string))
    })
}

pub(super) fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// An object's keys, with their quotes, and its values, in their order.
#[derive(Clone, Debug, Default)]
pub(super) struct Object<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Object<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    fn place(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|(quoted, _)| quoted[1..quoted.len() - 1] == *key)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, key: &str) -> bool {
        self.place(key).is_some()
    }

    pub fn get(&self, key: &str) -> Json<'_> {
        Json(self.place(key).map_or("null", |place| &self.0[place].1))
    }

    pub fn entries(&self) -> impl Iterator<Item = (Cow<'_, str>, Json<'_>)> {
        self.0.iter().map(|(key, value)| (Json(key).text().unwrap_or_default(), Json(value)))
    }

    /// Sets a key to a value that is JSON already.
    pub fn put(&mut self, key: &str, json: impl Into<Cow<'a, str>>) {
        match self.place(key) {
            Some(place) => self.0[place].1 = json.into(),
            None => self.0.push((to_json(key).into(), json.into())),
        }
    }

    pub fn set(&mut self, key: &str, value: impl Serialize) {
        self.put(key, to_json(&value));
    }

    /// Leaves the spelling of a name that already says this.
    pub fn set_name(&mut self, key: &str, name: &str) {
        if self.get(key).text().is_none_or(|old| old.trim() != name) {
            self.set(key, name);
        }
    }

    /// Corrects a size that is there, and is not the 0 of a tool that did not know it.
    pub fn correct_size(&mut self, key: &str, size: usize) {
        if self.get(key).number().is_some_and(|old| old > 0.0 && old != size as f64) {
            self.set(key, size);
        }
    }

    pub fn remove(&mut self, key: &str) {
        if let Some(place) = self.place(key) {
            self.0.remove(place);
        }
    }

    pub fn compact(&self) -> String {
        Json(&self.to_string()).compact()
    }
}

impl Display for Object<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("{")?;
        for (place, (key, value)) in self.0.iter().enumerate() {
            [if place == 0 { "" } else { "," }, key, ":", value]
                .iter()
                .try_for_each(|part| out.write_str(part))?;
        }
        out.write_str("}")
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries;
        impl<'de> Visitor<'de> for Entries {
            type Value = Object<'de>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("an object or a list")
            }

            fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
                let mut entries = Vec::with_capacity(8);
                while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
                    entries.push((key.get().into(), value.get().into()));
                }
                Ok(Object(entries))
            }
        }
        deserializer.deserialize_map(Entries)
    }
}

pub(super) fn to_json(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("labels are plain data")
}

/// A list of values that are JSON already.
pub(super) fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut list = String::from("[");
    for item in items {
        list += if list.len() > 1 { "," } else { "" };
        list += item.as_ref();
    }
    list + "]"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spacing_changes_and_nothing_else() {
        let text = r#"{ "a b": [1.50, "x \" ]\\", {}, [ ]], "é": {"id": 12345678901234567890} }"#;
        let compact = r#"{"a b":[1.50,"x \" ]\\",{},[]],"é":{"id":12345678901234567890}}"#;
        assert_eq!(Json(text).compact(), compact);
        assert_eq!(Json(compact).object().to_string(), compact);
        let value: serde_json::Value = serde_json::from_str(text).unwrap();
        assert_eq!(Json(&value.to_string()).indented(), format!("{value:#}"));
    }
}
