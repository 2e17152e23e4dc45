//! Compiles a [format](super::Declaration::format) to the pieces that the parser and the printer
//! step through. A malformed format is a mistake in a dialect, so it panics.

use super::{Declaration, Directive, Slot};

pub(crate) struct Template {
    pub pieces: Vec<Piece>,
    /// The attributes that the pieces write, which the dictionary therefore leaves out.
    pub written: Vec<&'static str>,
}

pub(crate) enum Piece {
    /// Spaces, which are printed but not required.
    Space(&'static str),
    /// A word or a punctuation mark.
    Token(&'static str),
    Operands(usize),
    Attribute {
        index: usize,
        full: bool,
    },
    Regions(usize),
    Successors(usize),
    Types(Group),
    Signature(Group, Group),
    Mixed {
        values: usize,
        numbers: usize,
    },
    Dictionary {
        keyword: bool,
    },
    Optional {
        anchor: Anchor,
        present: Vec<Piece>,
        absent: Vec<Piece>,
    },
    Custom(Directive, Vec<&'static str>),
}

/// Values whose types are written together.
#[derive(Clone, Copy)]
pub(crate) enum Group {
    Operands(usize),
    Results(usize),
    AllOperands,
    AllResults,
}

/// What decides whether an optional part is printed.
#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Values(Group),
    Attribute(usize),
    Region(usize),
}

impl Template {
    pub fn compile(declaration: &'static Declaration, format: &'static str) -> Self {
        let mut compiler = Compiler { declaration, rest: format, written: Vec::new() };
        let (pieces, _) = compiler.sequence();
        assert!(compiler.rest.is_empty(), "unbalanced braces in the format of `{}`", declaration.name);
        Self { pieces, written: compiler.written }
    }
}

struct Compiler {
    declaration: &'static Declaration,
    rest: &'static str,
    written: Vec<&'static str>,
}

impl Compiler {
    /// The pieces up to `|`, `}` or the end, and the anchor among them.
    fn sequence(&mut self) -> (Vec<Piece>, Option<Anchor>) {
        let (mut pieces, mut anchor) = (Vec::new(), None);
        while !self.rest.is_empty() && !self.rest.starts_with(['|', '}']) {
            let piece = if self.eat("{") {
                self.optional()
            } else if self.eat("$") {
                let (piece, own) = self.variable();
                anchor = if self.eat("^") { own } else { anchor.or(own) };
                piece
            } else if self.rest.starts_with(' ') {
                Piece::Space(self.take_while(|c| c == ' '))
            } else {
                self.eat("\\");
                let word = self.word();
                Piece::Token(if word.is_empty() {
                    self.take(if self.rest.starts_with("->") { 2 } else { 1 })
                } else {
                    word
                })
            };
            pieces.push(piece);
        }
        (pieces, anchor)
    }

    fn optional(&mut self) -> Piece {
        let (present, anchor) = self.sequence();
        let absent = if self.eat("|") { self.sequence().0 } else { Vec::new() };
        match anchor {
            Some(anchor) if self.eat("}") => Piece::Optional { anchor, present, absent },
            _ => panic!("an optional part of `{}` needs a variable and a `}}`", self.declaration.name),
        }
    }

    fn variable(&mut self) -> (Piece, Option<Anchor>) {
        let (name, declaration) = (self.word(), self.declaration);
        let directive = declaration.directives.iter().find(|directive| directive.name == name);
        if directive.is_some() || ["type", "signature", "mixed", "full"].contains(&name) {
            assert!(self.eat("("), "`${name}` needs arguments in `{}`", declaration.name);
            let names: Vec<_> = self.take_while(|c| c != ')').split(", ").filter(|name| !name.is_empty()).collect();
            self.eat(")");
            let anchors: Vec<_> = names.iter().map(|name| self.anchor(name)).collect();
            let piece = match (name, &anchors[..], directive) {
                (_, _, Some(&directive)) => Piece::Custom(directive, names),
                ("type", &[Some(Anchor::Values(group))], _) => Piece::Types(group),
                ("signature", &[Some(Anchor::Values(inputs)), Some(Anchor::Values(results))], _) => {
                    Piece::Signature(inputs, results)
                }
                ("full", &[Some(Anchor::Attribute(index))], _) => Piece::Attribute { index, full: true },
                ("mixed", &[Some(Anchor::Values(Group::Operands(values))), Some(Anchor::Attribute(numbers))], _) => {
                    Piece::Mixed { values, numbers }
                }
                _ => panic!("`${name}` has the wrong arguments in `{}`", declaration.name),
            };
            return (piece, anchors.first().copied().flatten());
        }
        let anchor = self.anchor(name);
        let successor = declaration.successors.iter().position(|field| field.name == name);
        let piece = match (name, anchor, successor) {
            ("attributes" | "keyword_attributes", ..) => Piece::Dictionary { keyword: name != "attributes" },
            (_, Some(Anchor::Values(Group::Operands(index))), _) => Piece::Operands(index),
            (_, Some(Anchor::Attribute(index)), _) => Piece::Attribute { index, full: false },
            (_, Some(Anchor::Region(index)), _) => Piece::Regions(index),
            (_, _, Some(index)) => Piece::Successors(index),
            _ => panic!("`{}` has no `{name}`", declaration.name),
        };
        (piece, anchor)
    }

    /// The field called `name`. An attribute that is mentioned counts as written.
    fn anchor(&mut self, name: &str) -> Option<Anchor> {
        Some(match (Slot::named(self.declaration, name), name) {
            (Some(Slot::Operands(index)), _) => Anchor::Values(Group::Operands(index)),
            (Some(Slot::Results(index)), _) => Anchor::Values(Group::Results(index)),
            (Some(Slot::Attribute(index)), _) => {
                self.written.push(self.declaration.attributes[index].key);
                Anchor::Attribute(index)
            }
            (None, "operands") => Anchor::Values(Group::AllOperands),
            (None, "results") => Anchor::Values(Group::AllResults),
            (None, _) => Anchor::Region(self.declaration.regions.iter().position(|field| field.name == name)?),
        })
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'static str {
        self.take_while(|c| c.is_ascii_alphanumeric() || c == '_')
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'static str {
        self.take(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()))
    }

    fn take(&mut self, length: usize) -> &'static str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }
}
