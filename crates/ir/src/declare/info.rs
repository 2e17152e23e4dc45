//! A declaration as one context uses it: with names resolved to positions and its format compiled.

use std::borrow::Borrow;

use super::template::Template;
use super::type_rules::Link;
use super::{Arity, Declaration, Traits, UNREGISTERED};
use crate::{Attribute, Context, HashMap, Ir, Operation};

/// The name of the attribute that gives the size of each group of operands.
const SEGMENT_SIZES: &str = "operandSegmentSizes";

/// One kind of operation in one context.
pub struct OperationInfo {
    /// What its dialect says about it, which is nothing if it is unregistered.
    pub declaration: &'static Declaration,
    name: Box<str>,
    /// One entry for each property: the declared attributes, then the segment sizes. An
    /// unregistered operation has a single nameless one, for whatever stands in its `<…>`.
    pub(crate) defaults: Box<[Option<Attribute>]>,
    /// The same, with the values that are assumed but not stored.
    implied: Box<[Option<Attribute>]>,
    pub(crate) segment_slot: Option<usize>,
    /// Whether each group of operands and results is one value, and there is no region or successor.
    /// Most operations of most programs are like that, so it is worth knowing at once.
    pub(crate) is_plain: bool,
    pub(crate) links: Vec<Link>,
    pub(crate) template: Option<Template>,
}

impl OperationInfo {
    pub(crate) fn new(ctx: &Context, name: &str, declaration: &'static Declaration) -> Self {
        let read = |text| crate::parse::parse_attribute(ctx, text).unwrap_or_else(|error| panic!("`{name}`: {error}"));
        let mut defaults: Vec<_> = declaration.attributes.iter().map(|field| field.default.map(read)).collect();
        let varying = declaration.operands.iter().filter(|field| field.arity != Arity::One).count();
        let segment_slot = (varying > 1 && !declaration.traits.contains(Traits::EVEN_GROUPS)).then_some(defaults.len());
        if segment_slot.is_some() || std::ptr::eq(declaration, &UNREGISTERED) {
            defaults.push(None);
        }
        let implied = defaults.as_slice().into();
        for (default, field) in defaults.iter_mut().zip(declaration.attributes) {
            default.take_if(|_| field.is_assumed);
        }
        Self {
            declaration,
            name: name.into(),
            defaults: defaults.into(),
            implied,
            segment_slot,
            is_plain: declaration.operands.iter().chain(declaration.results).all(|field| field.arity == Arity::One)
                && declaration.regions.len() + declaration.successors.len() == 0,
            links: Link::resolve(declaration),
            template: declaration.format.map(|format| Template::compile(declaration, format)),
        }
    }

    /// The dotted name.
    #[inline]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether a dialect declares it.
    #[inline]
    pub fn is_registered(&self) -> bool {
        !std::ptr::eq(self.declaration, &UNREGISTERED)
    }

    /// The value that the declared attribute at this position has when the text leaves it out.
    #[inline]
    pub fn implied(&self, slot: usize) -> Option<Attribute> {
        self.implied[slot]
    }

    #[inline]
    pub(crate) fn property_count(&self) -> usize {
        self.defaults.len()
    }

    #[inline]
    pub(crate) fn property_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.declaration.attributes.iter().map(|field| field.key).chain(self.segment_slot.map(|_| SEGMENT_SIZES))
    }

    pub(crate) fn property_slot(&self, name: &str) -> Option<usize> {
        // Older text spells the segment sizes in snake case, and upstream still reads that.
        let name = if name == "operand_segment_sizes" { SEGMENT_SIZES } else { name };
        self.property_names().position(|own| own == name)
    }
}

impl Borrow<str> for OperationInfo {
    fn borrow(&self) -> &str {
        &self.name
    }
}

/// A table with an entry for some kinds of operation, such as how to run or emit each.
pub struct OperationMap<T>(HashMap<usize, T>);

impl<T> OperationMap<T> {
    /// The entry for this operation's kind.
    #[inline]
    pub fn get(&self, ir: &Ir, op: Operation) -> Option<&T> {
        self.0.get(&op.declaration(ir).address())
    }

    /// The entry for a kind, which starts as the default.
    pub fn entry(&mut self, declaration: &'static Declaration) -> &mut T
    where
        T: Default,
    {
        self.0.entry(declaration.address()).or_default()
    }
}

impl<T> Default for OperationMap<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T> FromIterator<(&'static Declaration, T)> for OperationMap<T> {
    fn from_iter<I: IntoIterator<Item = (&'static Declaration, T)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(declaration, entry)| (declaration.address(), entry)).collect())
    }
}

impl Declaration {
    /// A declaration is a static, so its address is its identity.
    #[inline]
    pub(crate) fn address(&'static self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}
