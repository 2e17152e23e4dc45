//! Lessons: Markdown with programs to open and exercises to check. `docs/lessons.md` gives the format.
//!
//! A lesson may come from anyone, so it is read into a tree that can hold only text, a closed set of
//! tags and links to the web. Nothing in it is ever markup.

mod answer;
mod course;
mod goal;
mod judge;
mod markdown;

use serde::{Deserialize, Serialize};

pub use self::course::{TITLES, built_in};
pub use self::goal::{Check, Goal, Listing, Relation};
pub use self::markdown::{MAX_BYTES, MAX_DEPTH};
use crate::examples::Program;

/// A lesson, ready to be shown.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Lesson {
    /// Its first heading.
    pub title: String,
    /// All that follows the title.
    pub nodes: Vec<Node>,
}

/// A piece of a lesson.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Node {
    /// Plain text.
    Text(String),
    /// An element without attributes.
    Element(Tag, Vec<Node>),
    /// A link, whose address starts with `http://` or `https://`.
    Link(String, Vec<Node>),
    /// A block of code that is only for reading.
    Code(String),
    /// A program to open in the editor.
    Example(Program),
    /// A program to change.
    Exercise(Exercise),
}

/// A task that the page can check.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Exercise {
    /// What the student starts from.
    pub starter: Program,
    /// What must all hold.
    pub goals: Vec<Goal>,
    /// One way to meet them.
    pub solution: Option<Program>,
}

macro_rules! tags {
    ($($tag:ident $name:literal),*) => {
        /// The elements that a lesson may hold. `Br` and `Hr` have no children.
        #[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
        pub enum Tag {
            $(#[doc = concat!("`<", $name, ">`")] $tag),*
        }

        impl Tag {
            /// Its name in HTML.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$tag => $name),*
                }
            }
        }
    };
}

tags! {
    P "p", H3 "h3", H4 "h4", Ul "ul", Ol "ol", Li "li", Em "em", Strong "strong", Code "code", Br "br", Hr "hr",
    Blockquote "blockquote", Table "table", Thead "thead", Tbody "tbody", Tr "tr", Th "th", Td "td"
}
