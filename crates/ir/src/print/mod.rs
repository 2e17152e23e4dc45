//! Writes MLIR text, as upstream does to the byte.
//!
//! [`print()`] is the way in. [`Printer`] is what a dialect's hand-written syntax is given; its
//! methods chain.

mod aliases;
mod attributes;
mod names;
mod operation;
mod resources;
mod template;
mod types;

use std::fmt::{Display, Write};
use std::ops::Deref;

use self::aliases::Aliases;
use self::names::Names;
pub use self::operation::RegionStyle;
use crate::parse::is_word_byte;
use crate::{Attribute, Context, HashMap, Identifier, Ir, Operation, Type, Value};

/// How to print. The default is what `mlir-opt` does with no flags.
#[derive(Clone, Default, Debug)]
pub struct PrintOptions {
    /// Use the generic form throughout. It is the only one that is safe for invalid IR.
    pub generic: bool,
    /// Print locations.
    pub debug_info: bool,
    /// Use no aliases, and number values from the printed operation.
    pub local_scope: bool,
    /// Print `{...}` for every region.
    pub skip_regions: bool,
    /// Leave out the contents of elements attributes with more elements than this.
    pub elide_elements_over: Option<usize>,
    /// Leave out resources whose text is longer than this.
    pub elide_resources_over: Option<usize>,
}

/// The text of `op`, after the aliases that it uses.
pub fn print(ir: &Ir, op: Operation, options: &PrintOptions) -> String {
    let mut p = Printer::new(ir, options);
    p.names = Names::new(ir, op, options.generic);
    p.operation(op);
    p.finish()
}

/// Text, and what its lines and names stand for.
pub struct Mapped {
    /// The text.
    pub text: String,
    /// The innermost operation that each line is a part of. An alias's definition has none.
    pub lines: Vec<Option<Operation>>,
    names: Names,
}

impl Mapped {
    /// What the text calls a value.
    pub fn name(&self, value: Value) -> String {
        let mut name = String::new();
        self.names.write(&mut name, value, true);
        name
    }
}

/// Like [`print()`], with the way back from the text to the IR.
pub fn print_mapped(ir: &Ir, op: Operation, options: &PrintOptions) -> Mapped {
    let mut p = Printer::new(ir, options);
    (p.names, p.owner, p.owners) = (Names::new(ir, op, options.generic), Some(op), Some(vec![Some(op)]));
    p.operation(op);
    let (names, owners) = (std::mem::take(&mut p.names), p.owners.take().unwrap_or_default());
    let text = p.finish();
    let mut lines = vec![None; text.lines().take_while(|line| line.starts_with(['#', '!'])).count()];
    lines.extend(owners);
    lines.resize(text.lines().count(), None);
    Mapped { text, lines, names }
}

/// What `write` prints, with no aliases.
pub(crate) fn standalone(
    ctx: &Context,
    write: impl for<'p, 'a, 'c> FnOnce(&'p mut Printer<'a, 'c>) -> &'p mut Printer<'a, 'c>,
) -> String {
    let (ir, options) = (Ir::new(ctx), PrintOptions { local_scope: true, ..PrintOptions::default() });
    std::mem::take(&mut write(&mut Printer::new(&ir, &options)).out)
}

/// Text being written. It dereferences to the IR.
pub struct Printer<'a, 'c> {
    /// The IR. Borrowing through this field leaves the printer free to write.
    pub ir: &'a Ir<'c>,
    options: &'a PrintOptions,
    out: String,
    indent: usize,
    default_dialect: &'static str,
    /// The operation that a new line would belong to, and those of the lines so far if they are wanted.
    owner: Option<Operation>,
    owners: Option<Vec<Option<Operation>>>,
    names: Names,
    aliases: Aliases,
    /// The text of each type that has no alias in it, and of each float.
    type_texts: HashMap<Type, Box<str>>,
    float_texts: HashMap<Attribute, String>,
    distinct: HashMap<u32, usize>,
    /// The key of each `dense_resource`, in order.
    resources: Vec<Identifier>,
}

impl<'a, 'c> Printer<'a, 'c> {
    fn new(ir: &'a Ir<'c>, options: &'a PrintOptions) -> Self {
        Self {
            ir,
            options,
            out: String::new(),
            indent: 0,
            default_dialect: "builtin",
            owner: None,
            owners: None,
            names: Names::default(),
            aliases: Aliases::default(),
            type_texts: HashMap::default(),
            float_texts: HashMap::default(),
            distinct: HashMap::default(),
            resources: Vec::new(),
        }
    }

    /// Writes text as it is.
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    /// Writes text if a condition holds.
    #[inline]
    pub fn text_if(&mut self, condition: bool, text: &str) -> &mut Self {
        if condition { self.text(text) } else { self }
    }

    /// Writes anything that can be displayed.
    pub fn display(&mut self, value: impl Display) -> &mut Self {
        _ = write!(self.out, "{value}");
        self
    }

    /// Writes an integer.
    #[inline]
    pub fn integer(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(value))
    }

    /// Writes items with commas between them.
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, value) in items.into_iter().enumerate() {
            item(self.text_if(index > 0, ", "), value);
        }
        self
    }

    /// Starts a line, indented as the current operation is.
    #[inline]
    pub fn newline(&mut self) -> &mut Self {
        self.out.push('\n');
        if let Some(owners) = &mut self.owners {
            owners.push(self.owner);
        }
        self.out.extend(std::iter::repeat_n("  ", self.indent));
        self
    }

    /// Writes a string literal.
    pub fn string(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.text("\"");
        for &byte in bytes.as_ref() {
            match byte {
                b'\\' => self.out.push_str("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte.into()),
                _ => _ = self.text("\\").hex(&[byte]),
            }
        }
        self.text("\"")
    }

    /// Writes a name, in quotes unless it is one word.
    pub fn name(&mut self, name: &str) -> &mut Self {
        let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && name.bytes().all(is_word_byte);
        if is_word { self.text(name) } else { self.string(name) }
    }

    /// Writes `@name`.
    pub fn symbol_name(&mut self, name: &str) -> &mut Self {
        self.text("@").name(name)
    }

    fn hex(&mut self, bytes: &[u8]) -> &mut Self {
        let digit = |nibble: u8| char::from(b"0123456789ABCDEF"[nibble as usize]);
        self.out.extend(bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]));
        self
    }
}

impl<'c> Deref for Printer<'_, 'c> {
    type Target = Ir<'c>;

    #[inline]
    fn deref(&self) -> &Ir<'c> {
        self.ir
    }
}
