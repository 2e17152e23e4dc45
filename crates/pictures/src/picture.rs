//! What a picture is made of. Whoever only shows pictures needs nothing but this file.

use serde::{Deserialize, Serialize};

/// The CSS for the [class](Role::class) of each role. Its colours follow the page's theme, where there is one.
pub const STYLE: &str = include_str!("style.css");

/// What a picture shows.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Kind {
    /// The blocks of a function, and the ways between them.
    ControlFlow,
    /// The operations of a function, and the values that pass between them.
    Dataflow,
    /// The iterations of a loop nest, with their order and their dependences.
    Iterations,
}

/// Something that a picture can be drawn of.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Subject {
    /// The index of a function or of an outermost loop.
    pub operation: u32,
    /// What to call it in a list.
    pub label: String,
}

/// A drawing, in pixels from its top left corner.
#[derive(Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
pub struct Picture {
    /// What it shows.
    pub title: String,
    /// How to read it, and what was left out.
    pub caption: String,
    /// Its width.
    pub width: f32,
    /// Its height.
    pub height: f32,
    /// Its shapes, from the back to the front.
    pub shapes: Vec<Shape>,
}

/// One SVG element.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Shape {
    /// Its geometry.
    pub form: Form,
    /// What it stands for, which decides how it looks.
    pub role: Role,
    /// The index of the operation that it belongs to.
    pub operation: Option<u32>,
    /// Its tooltip.
    pub hint: Option<String>,
}

/// The geometry of a shape. The fields mean what SVG's attributes do.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Form {
    Rectangle { x: f32, y: f32, width: f32, height: f32, radius: f32 },
    Circle { x: f32, y: f32, radius: f32 },
    Path { data: String, has_arrow: bool },
    Text { x: f32, y: f32, text: String, anchor: Anchor },
}

/// Which part of a text lies at its `x`.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

impl Anchor {
    /// The value of SVG's `text-anchor`.
    pub fn name(self) -> &'static str {
        ["start", "middle", "end"][self as usize]
    }
}

/// What a shape stands for.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Role {
    /// A block or an operation.
    Node,
    /// Where control is decided, or values meet.
    Junction,
    /// An argument.
    Argument,
    /// A constant.
    Constant,
    /// The ground behind what is in one region or one slice.
    Region,
    /// Text of the program.
    Code,
    /// The name of a block or of a panel.
    Heading,
    /// A remark, or the label of an edge or an axis.
    Label,
    /// The way that control or a value goes.
    Edge,
    /// The way back to the start of a loop.
    BackEdge,
    /// An iteration, in one of [`Role::SHADES`] from the first to the last.
    Point(u8),
    /// The place of an iteration in the order.
    Number,
    /// The way from an iteration to the next, in one of [`Role::SHADES`].
    Order(u8),
    /// The same, where the next is far away.
    Jump,
    /// Iterations that one operation does at once.
    Capsule,
    /// A read of what was written.
    Flow,
    /// A write over what was read.
    Anti,
    /// A write over what was written.
    Output,
}

impl Role {
    /// How many colours there are between the first iteration and the last.
    pub const SHADES: u8 = 8;

    /// Its classes in [`STYLE`], with spaces between them.
    pub fn class(self) -> &'static str {
        macro_rules! shaded {
            ($class:literal, $shade:expr) => {
                shaded!($class, $shade, 0 1 2 3 4 5 6 7)
            };
            ($class:literal, $shade:expr, $($step:literal)*) => {
                [$(concat!($class, " pic-shade-", $step)),*][usize::from($shade.min(Self::SHADES - 1))]
            };
        }
        match self {
            Self::Node => "pic-node",
            Self::Junction => "pic-junction",
            Self::Argument => "pic-argument",
            Self::Constant => "pic-constant",
            Self::Region => "pic-region",
            Self::Code => "pic-text",
            Self::Heading => "pic-text pic-heading",
            Self::Label => "pic-text pic-label",
            Self::Edge => "pic-line",
            Self::BackEdge => "pic-line pic-back",
            Self::Point(shade) => shaded!("pic-point", shade),
            Self::Number => "pic-text pic-number",
            Self::Order(shade) => shaded!("pic-order", shade),
            Self::Jump => "pic-line pic-jump",
            Self::Capsule => "pic-capsule",
            Self::Flow => "pic-line pic-flow",
            Self::Anti => "pic-line pic-anti",
            Self::Output => "pic-line pic-output",
        }
    }
}
