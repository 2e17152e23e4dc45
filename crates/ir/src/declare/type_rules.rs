//! How the types of an operation's parts follow from each other. One set of rules tells the parser
//! the types that the text leaves out, tells the builder the result types, and is checked by the verifier.

use super::{Arity, Declaration, Traits};
use crate::{Context, Ir, Operation, OperationState, Result, SmallVec, Type, Types, smallvec};

/// A relation between the types of named operands, results and typed attributes.
#[derive(Clone, Copy)]
pub enum TypeRule {
    /// These all have one type.
    Same(&'static [&'static str]),
    /// The type of the first is this function of the type of the second.
    Derived(&'static str, &'static str, fn(&Context, Type) -> Option<Type>),
}

/// A declared field that has a type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Slot {
    Operands(usize),
    Results(usize),
    Attribute(usize),
}

/// A rule between two fields, with their names resolved.
pub(crate) struct Link {
    target: Slot,
    source: Slot,
    /// How the target follows from the source; `None` if they are equal, which works both ways.
    derive: Option<fn(&Context, Type) -> Option<Type>>,
}

/// The type of each field, as far as it is known. A group has one type here, its first.
pub(crate) struct TypeSlots {
    declaration: &'static Declaration,
    types: SmallVec<[Option<Type>; 12]>,
}

impl Slot {
    pub fn named(declaration: &Declaration, name: &str) -> Option<Self> {
        let operands = declaration.operands.iter().position(|field| field.name == name).map(Self::Operands);
        let results = || declaration.results.iter().position(|field| field.name == name).map(Self::Results);
        let attribute = || declaration.attributes.iter().position(|field| field.name == name).map(Self::Attribute);
        operands.or_else(results).or_else(attribute)
    }

    fn name(self, declaration: &Declaration) -> &'static str {
        match self {
            Self::Operands(index) => declaration.operands[index].name,
            Self::Results(index) => declaration.results[index].name,
            Self::Attribute(index) => declaration.attributes[index].name,
        }
    }

    /// The first of this field's types in `op` that passes `test`.
    #[inline]
    fn find(self, ir: &Ir, op: Operation, test: impl Fn(&Type) -> bool) -> Option<Type> {
        match self {
            Self::Operands(index) => op.operand_group(ir, index).iter().map(|value| value.ty(ir)).find(test),
            Self::Results(index) => op.result_group(ir, index).map(|value| value.ty(ir)).find(test),
            Self::Attribute(index) => op.properties(ir)[index]?.ty(ir).filter(test),
        }
    }
}

impl Link {
    pub fn resolve(declaration: &Declaration) -> Vec<Self> {
        let slot = |name: &str| {
            Slot::named(declaration, name).unwrap_or_else(|| panic!("`{}` has no `{name}`", declaration.name))
        };
        let mut links = Vec::new();
        let chain = |slots: Vec<Slot>| {
            (1..slots.len()).map(move |index| Link { target: slots[index], source: slots[0], derive: None })
        };
        if declaration.traits.contains(Traits::SAME_TYPE) {
            let (operands, results) = (0..declaration.operands.len(), 0..declaration.results.len());
            links.extend(chain(operands.map(Slot::Operands).chain(results.map(Slot::Results)).collect()));
        }
        for rule in declaration.types {
            match *rule {
                TypeRule::Same(names) => links.extend(chain(names.iter().map(|name| slot(name)).collect())),
                TypeRule::Derived(target, source, derive) => {
                    links.push(Link { target: slot(target), source: slot(source), derive: Some(derive) });
                }
            }
        }
        links
    }

    #[inline]
    pub fn verify(&self, ir: &Ir, op: Operation) -> Result {
        let Some(given) = self.source.find(ir, op, |_| true) else { return Ok(()) };
        let expected = self.derive.map_or(Some(given), |derive| derive(ir, given));
        let Some(found) = self.target.find(ir, op, |&ty| Some(ty) != expected) else { return Ok(()) };
        let declaration = op.declaration(ir);
        let (target, source) = (self.target.name(declaration), self.source.name(declaration));
        let (given, found) = (given.display(ir), found.display(ir));
        Err(op.error(
            ir,
            match expected.map(|ty| ty.display(ir)) {
                Some(expected) => {
                    format!("has a `{source}` of type `{given}`, so its `{target}` must be `{expected}`, not `{found}`")
                }
                None => format!("cannot have a `{source}` of type `{given}` with a `{target}` of type `{found}`"),
            },
        ))
    }
}

impl TypeSlots {
    /// Starts from the types that constraints and attributes settle.
    #[inline]
    pub fn new(ctx: &Context, state: &OperationState) -> Self {
        let declaration = state.info.declaration;
        let mut types = smallvec![];
        for field in declaration.operands.iter().chain(declaration.results) {
            SmallVec::push(&mut types, field.constraint.only);
        }
        for attribute in &state.properties {
            SmallVec::push(&mut types, attribute.and_then(|attribute| attribute.ty(ctx)));
        }
        Self { declaration, types }
    }

    #[inline]
    pub fn slot(&mut self, slot: Slot) -> &mut Option<Type> {
        let (operands, results) = (self.declaration.operands.len(), self.declaration.results.len());
        &mut self.types[match slot {
            Slot::Operands(index) => index,
            Slot::Results(index) => operands + index,
            Slot::Attribute(index) => operands + results + index,
        }]
    }

    /// Applies the rules until none adds a type.
    #[inline]
    pub fn solve(&mut self, ctx: &Context, links: &[Link]) {
        let mut progress = true;
        while std::mem::take(&mut progress) {
            for link in links {
                let (unknown, ty) = match (*self.slot(link.target), *self.slot(link.source), link.derive) {
                    (None, Some(source), derive) => {
                        (link.target, derive.map_or(Some(source), |derive| derive(ctx, source)))
                    }
                    (Some(target), None, None) => (link.source, Some(target)),
                    _ => continue,
                };
                *self.slot(unknown) = ty;
                progress |= ty.is_some();
            }
        }
    }

    /// The type of each group of operands and then of results, if all are known.
    #[inline]
    pub fn of_values(&self) -> Option<impl Iterator<Item = Type>> {
        let types = &self.types[..self.declaration.operands.len() + self.declaration.results.len()];
        (!types.contains(&None)).then(|| types.iter().flatten().copied())
    }

    /// The result types, if every result is a single value of known type.
    #[inline]
    pub fn results(&mut self) -> Option<Types> {
        let fields = self.declaration.results.iter().enumerate();
        fields.map(|(index, field)| self.slot(Slot::Results(index)).filter(|_| field.arity == Arity::One)).collect()
    }
}

impl OperationState<'_> {
    /// The result types that the operands and attributes imply.
    pub fn infer_result_types(&self, ir: &Ir) -> Option<Types> {
        if let Some(infer) = self.info.declaration.infer {
            return infer(ir, self);
        }
        let mut slots = TypeSlots::new(ir, self);
        for group in 0..self.info.declaration.operands.len() {
            *slots.slot(Slot::Operands(group)) = self.operand_group(group).first().map(|value| value.ty(ir));
        }
        slots.solve(ir, &self.info.links);
        slots.results()
    }

    /// The operands of a declared group, as far as they have been added.
    pub fn operand_group(&self, group: usize) -> &[crate::Value] {
        let range = match self.segments.get(group) {
            Some(&size) => {
                let start = self.segments[..group].iter().sum::<u32>() as usize;
                start..start + size as usize
            }
            None => super::group_range(self.info.declaration.operands, group, self.operands.len()),
        };
        self.operands.get(range).unwrap_or_default()
    }
}
