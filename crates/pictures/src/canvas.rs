//! Putting shapes on a picture, which grows to hold them.

use terrace_ir::prelude::*;

use crate::picture::{Anchor, Form, Picture, Role, Shape};

/// The width of one character.
pub const CHARACTER: f32 = 7.3;
/// The height of a line of text.
pub const LINE: f32 = 17.0;
/// The room around everything.
pub const MARGIN: f32 = 16.0;

pub type Point = (f32, f32);

pub fn text_width(text: &str) -> f32 {
    text.chars().count() as f32 * CHARACTER
}

#[derive(Clone, Copy)]
pub struct Bounds {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Bounds {
    pub fn at((x, y): Point) -> Self {
        Self { left: x, top: y, right: x, bottom: y }
    }

    pub fn grown(self, across: f32, down: f32) -> Self {
        Self { left: self.left - across, top: self.top - down, right: self.right + across, bottom: self.bottom + down }
    }

    pub fn union(self, other: Self) -> Self {
        let (left, top) = (self.left.min(other.left), self.top.min(other.top));
        Self { left, top, right: self.right.max(other.right), bottom: self.bottom.max(other.bottom) }
    }

    pub fn contains(self, (x, y): Point) -> bool {
        (self.left..=self.right).contains(&x) && (self.top..=self.bottom).contains(&y)
    }
}

/// The data of an SVG path.
pub struct Path(String);

impl Path {
    pub fn from(start: Point) -> Self {
        Self(String::new()).then('M', &[start])
    }

    /// Adds a command: `L` for a line, and `Q` or `C` for a curve.
    pub fn then(mut self, command: char, points: &[Point]) -> Self {
        self.0.push(command);
        points.iter().for_each(|(x, y)| self.0 += &format!(" {x:.1} {y:.1}"));
        self
    }
}

impl Picture {
    pub(crate) fn rectangle(&mut self, role: Role, bounds: Bounds, radius: f32) -> &mut Shape {
        let Bounds { left: x, top: y, right, bottom } = bounds;
        self.reach((right, bottom));
        self.add(role, Form::Rectangle { x, y, width: right - x, height: bottom - y, radius })
    }

    pub(crate) fn circle(&mut self, role: Role, (x, y): Point, radius: f32) -> &mut Shape {
        self.reach((x + radius, y + radius));
        self.add(role, Form::Circle { x, y, radius })
    }

    pub(crate) fn path(&mut self, role: Role, path: Path, has_arrow: bool) -> &mut Shape {
        self.add(role, Form::Path { data: path.0, has_arrow })
    }

    /// Text whose middle is at the height `y`.
    pub(crate) fn text(&mut self, role: Role, (x, y): Point, anchor: Anchor, text: &str) -> &mut Shape {
        self.reach((x + text_width(text) * [1.0, 0.5, 0.0][anchor as usize], y + LINE / 2.0));
        self.add(role, Form::Text { x, y: y + 4.0, text: text.into(), anchor })
    }

    /// Makes room up to a point.
    pub(crate) fn reach(&mut self, (x, y): Point) {
        (self.width, self.height) = (self.width.max((x + MARGIN).ceil()), self.height.max((y + MARGIN).ceil()));
    }

    /// Adds a sentence to the caption.
    pub(crate) fn explain(&mut self, sentence: &str) {
        self.caption.extend([if self.caption.is_empty() { "" } else { " " }, sentence]);
    }

    fn add(&mut self, role: Role, form: Form) -> &mut Shape {
        self.shapes.push_mut(Shape { form, role, operation: None, hint: None })
    }
}

impl Shape {
    pub(crate) fn belongs_to(&mut self, op: Option<Operation>, hint: Option<String>) {
        (self.operation, self.hint) = (op.map(|op| op.index() as u32), hint);
    }
}
