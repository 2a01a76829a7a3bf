//! XML as a tree that keeps its spacing, comments and escapes, so that what is not changed is written as it came.

use std::borrow::Cow;
use std::fmt::{self, Display};

use quick_xml::escape::{escape, unescape};
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::json::finite;

/// Far deeper than any label file, and shallow enough for the stack.
const MAX_DEPTH: usize = 64;
/// Stands where [`Element::take`] took children out.
const GAP: &str = "gap";

/// An element, or a whole document, which has no name.
#[derive(Clone, Debug)]
pub(super) struct Element<'a> {
    tag: BytesStart<'a>,
    /// `None` for `<tag/>`.
    nodes: Option<Vec<Node<'a>>>,
}

#[derive(Clone, Debug)]
enum Node<'a> {
    Element(Element<'a>),
    /// Anything else, as it is written.
    Text(Cow<'a, str>),
}

impl<'a> Element<'a> {
    pub fn new(name: &'a str) -> Self {
        Self { tag: BytesStart::new(name), nodes: None }
    }

    pub fn document(text: &'a str) -> Result<Self, String> {
        let mut reader = Reader::from_str(text);
        reader.config_mut().allow_dangling_amp = true;
        let (mut current, mut outer) = (Self::new(""), Vec::new());
        loop {
            let start = reader.buffer_position() as usize;
            let node = match reader.read_event().map_err(|cause| cause.to_string())? {
                Event::Start(_) if outer.len() == MAX_DEPTH => return Err("it is nested too deeply".into()),
                Event::Start(tag) => {
                    outer.push(std::mem::replace(&mut current, Self { tag, nodes: Some(Vec::new()) }));
                    continue;
                }
                Event::End(_) => {
                    Node::Element(std::mem::replace(&mut current, outer.pop().ok_or("a stray end tag")?))
                }
                Event::Empty(tag) => Node::Element(Self { tag, nodes: None }),
                Event::Eof if outer.is_empty() => return Ok(current),
                Event::Eof => return Err("it is cut short".into()),
                _ => {
                    Node::Text(text.get(start..reader.buffer_position() as usize).unwrap_or_default().into())
                }
            };
            current.nodes().push(node);
        }
    }

    /// One element that Likeness wrote or kept.
    pub fn kept(text: &'a str) -> Self {
        match Self::document(text).ok().and_then(|document| document.nodes?.pop()) {
            Some(Node::Element(element)) => element,
            _ => Self::new("damaged"),
        }
    }

    fn nodes(&mut self) -> &mut Vec<Node<'a>> {
        self.nodes.get_or_insert_default()
    }

    pub fn name(&self) -> &str {
        self.tag.name().into_inner()
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.nodes
            .iter()
            .flatten()
            .filter_map(|node| if let Node::Element(child) = node { Some(child) } else { None })
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children().find(|child| child.name() == name)
    }

    pub fn child_mut(&mut self, name: &str) -> Option<&mut Self> {
        self.children_mut().find(|child| child.name() == name)
    }

    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let nodes = self.nodes.iter_mut().flatten();
        nodes.filter_map(|node| if let Node::Element(child) = node { Some(child) } else { None })
    }

    /// Its own text, trimmed.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for node in self.nodes.iter().flatten() {
            let Node::Text(raw) = node else { continue };
            match raw.strip_prefix("<![CDATA[") {
                Some(data) => text += data.strip_suffix("]]>").unwrap_or(data),
                None if raw.starts_with('<') => {}
                None => text += &unescape(raw).unwrap_or(Cow::Borrowed(raw)),
            }
        }
        if text.trim().len() == text.len() { text } else { text.trim().into() }
    }

    /// A child's text, if it has any.
    pub fn field(&self, name: &str) -> Option<String> {
        self.child(name).map(Self::text).filter(|text| !text.is_empty())
    }

    pub fn field_number(&self, name: &str) -> Option<f64> {
        finite(&self.field(name)?)
    }

    pub fn set_text(&mut self, text: &str) {
        self.nodes = Some(vec![Node::Text(escaped(text).into())]);
    }

    /// Sets a child's text, and adds the child if need be.
    pub fn set_field(&mut self, name: &'a str, value: impl Display) {
        let text = value.to_string();
        match self.child_mut(name) {
            Some(child) if child.text() == text => {}
            Some(child) => child.set_text(&text),
            None => {
                self.push(Self { nodes: Some(vec![Node::Text(escaped(&text).into())]), ..Self::new(name) })
            }
        }
    }

    pub fn attribute(&self, key: &str) -> Option<Cow<'_, str>> {
        let found = self.tag.try_get_attribute(key).ok()??;
        Some(found.normalized_value(XmlVersion::Implicit1_0).unwrap_or(found.value))
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        finite(&self.attribute(key)?)
    }

    pub fn set_attribute(&mut self, key: &str, value: impl Display) {
        let value = value.to_string();
        if self.attribute(key).is_none_or(|old| old.trim() != value) {
            let name = self.name().to_string();
            self.retag(&name, &[], Some((key, &value)));
        }
    }

    /// Gives it another name, drops some attributes and sets one.
    pub fn retag(&mut self, name: &str, dropped: &[&str], mut set: Option<(&str, &str)>) {
        let mut tag = name.to_string();
        let mut push =
            |key: &str, value: &str| tag += &format!(" {key}=\"{}\"", value.replace('"', "&quot;"));
        for Attribute { key, value } in self.tag.attributes().flatten() {
            let key = key.into_inner();
            match set.take_if(|(name, _)| *name == key) {
                Some((_, value)) => push(key, &escaped(value)),
                None if dropped.contains(&key) => {}
                None => push(key, &value),
            }
        }
        if let Some((key, value)) = set {
            push(key, &escaped(value));
        }
        self.tag = BytesStart::from_content(tag, name.len());
    }

    /// Adds a last child, indented as the first one is.
    pub fn push(&mut self, child: Self) {
        let indent = self.nodes().first().filter(|node| node.is_space()).cloned();
        let end = self.nodes().len() - usize::from(self.nodes().last().is_some_and(Node::is_space));
        self.nodes().splice(end..end, indent.into_iter().chain([Node::Element(child)]));
    }

    /// Takes out the chosen children, and marks the place of the first for [`Self::fill`].
    pub fn take(&mut self, is_chosen: impl Fn(&Self) -> bool) -> Vec<Self> {
        let (mut taken, mut left) = (Vec::new(), Vec::new());
        for node in self.nodes.iter_mut().flat_map(std::mem::take) {
            match node {
                Node::Element(child) if is_chosen(&child) => {
                    match taken.is_empty() {
                        true => left.push(Node::Element(Self::new(GAP))),
                        false => drop(left.pop_if(|node| node.is_space())),
                    }
                    taken.push(child);
                }
                node => left.push(node),
            }
        }
        self.nodes = self.nodes.as_ref().map(|_| left);
        taken
    }

    /// Puts elements that are XML already where children were taken out, or else at the end.
    pub fn fill(&mut self, children: Vec<String>) {
        if self.child(GAP).is_none() {
            if children.is_empty() {
                return;
            }
            self.push(Self::new(GAP));
        }
        let nodes = self.nodes();
        let is_gap = |node: &Node| matches!(node, Node::Element(child) if child.name() == GAP);
        let gap = nodes.iter().position(is_gap).expect("a gap was found or made");
        let start = gap - usize::from(gap > 0 && nodes[gap - 1].is_space());
        let indent = nodes[start..gap].to_vec();
        let indented = |child: String| indent.iter().cloned().chain([Node::Text(child.into())]);
        nodes.splice(start..=gap, children.into_iter().flat_map(indented));
    }
}

impl Node<'_> {
    fn is_space(&self) -> bool {
        matches!(self, Self::Text(text) if text.trim().is_empty())
    }
}

/// XML cannot hold most control characters, even escaped.
pub(super) fn escaped(text: &str) -> String {
    escape(text.replace(|character: char| character.is_control() && character != '\n', "_")).into()
}

impl Display for Element<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let tag = |out: &mut fmt::Formatter, parts: [&str; 3]| match self.tag.is_empty() {
            true => Ok(()),
            false => parts.iter().try_for_each(|part| out.write_str(part)),
        };
        let Some(nodes) = &self.nodes else { return tag(out, ["<", &self.tag, "/>"]) };
        tag(out, ["<", &self.tag, ">"])?;
        for node in nodes {
            match node {
                Node::Element(child) => child.fmt(out)?,
                Node::Text(text) => out.write_str(text)?,
            }
        }
        tag(out, ["</", self.name(), ">"])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_taken_out_and_put_back_leaves_the_same_text() {
        let text = "<?xml version='1.0'?>\r\n<a k='v'>\r\n\t<!-- c --><n>R&amp;D <![CDATA[<b>]]></n>\r\n\t<o/>\r\n\t<o></o>\r\n\t<z />\r\n</a>";
        let mut document = Element::document(text).unwrap();
        let root = document.child_mut("a").unwrap();
        assert_eq!(root.field("n").unwrap(), "R&D <b>");
        let taken = root.take(|child| child.name() == "o");
        root.fill(taken.iter().map(Element::to_string).collect());
        assert_eq!(document.to_string(), text);
    }
}
