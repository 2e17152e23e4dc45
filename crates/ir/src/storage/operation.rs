//! Reading and changing one operation's parts.

use std::fmt::Display;
use std::ops::Range;

use super::{Block, Ir, Operation, Region, Results, Use, Value, Values};
use crate::declare::{Declaration, OperationInfo, Traits, View, group_range};
use crate::{Attribute, Diagnostic, Error, IntoAttribute, Location, NamedAttribute, SmallVec, Type, Types};

impl Operation {
    /// Which operation this is.
    #[inline]
    pub fn info<'c>(self, ir: &Ir<'c>) -> &'c OperationInfo {
        ir.operations[self].info
    }

    /// What its dialect says about it.
    #[inline]
    pub fn declaration(self, ir: &Ir) -> &'static Declaration {
        self.info(ir).declaration
    }

    /// The dotted name.
    #[inline]
    pub fn name<'c>(self, ir: &Ir<'c>) -> &'c str {
        self.info(ir).name()
    }

    /// Whether it has all of these traits.
    #[inline]
    pub fn has(self, ir: &Ir, traits: Traits) -> bool {
        self.declaration(ir).traits.contains(traits)
    }

    /// Whether it is a `T`.
    #[inline]
    pub fn is<T: View>(self, ir: &Ir) -> bool {
        std::ptr::eq(self.declaration(ir), T::DECLARATION)
    }

    /// This operation as a `T`, if it is one.
    #[inline]
    pub fn cast<T: View>(self, ir: &Ir) -> Option<T> {
        self.is::<T>(ir).then(|| T::wrap(self))
    }

    /// Its implementation of an interface.
    pub fn interface<T: 'static>(self, ir: &Ir) -> Option<&'static T> {
        self.declaration(ir).interfaces.iter().find_map(|&interface| (interface as &dyn std::any::Any).downcast_ref())
    }

    /// Where it came from.
    #[inline]
    pub fn location(self, ir: &Ir) -> Location {
        ir.operations[self].location
    }

    /// The operation that was being rewritten when this one was made. It may be erased by now.
    pub fn origin(self, ir: &Ir) -> Option<Operation> {
        ir.operations[self].origin
    }

    /// An error here, whose text continues a sentence that starts with the operation's name.
    #[cold]
    pub fn error(self, ir: &Ir, message: impl Display) -> Error {
        Diagnostic::error_at(ir, self.location(ir), format_args!("`{}` {message}", self.name(ir)))
    }

    /// Every operand.
    #[inline]
    pub fn operands<'a>(self, ir: &'a Ir) -> &'a [Value] {
        &ir.operands[ir.operations[self].operands.range()]
    }

    /// The operands of an operation that is known to have `N`.
    #[inline]
    pub fn operand_array<const N: usize>(self, ir: &Ir) -> [Value; N] {
        self.operands(ir).try_into().expect("the verifier checks the number of operands")
    }

    /// The type of every operand.
    pub fn operand_types(self, ir: &Ir) -> Types {
        ir.types_of(self.operands(ir))
    }

    /// Where a declared group lies among the operands.
    #[inline]
    pub fn operand_range(self, ir: &Ir, group: usize) -> Range<usize> {
        if self.info(ir).is_plain { group..group + 1 } else { self.varying_operand_range(ir, group) }
    }

    fn varying_operand_range(self, ir: &Ir, group: usize) -> Range<usize> {
        let data = &ir.operations[self];
        let Some(slot) = data.info.segment_slot else {
            return group_range(data.info.declaration.operands, group, data.operands.len as usize);
        };
        let sizes = self.properties(ir)[slot].and_then(|sizes| sizes.as_dense_array(ir, Type::I32));
        let sizes = sizes.expect("the verifier checks the segment sizes");
        let start = sizes[..group].iter().sum::<i64>() as usize;
        start..start + sizes[group] as usize
    }

    /// The operands of a declared group.
    #[inline]
    pub fn operand_group<'a>(self, ir: &'a Ir, group: usize) -> &'a [Value] {
        &self.operands(ir)[self.operand_range(ir, group)]
    }

    /// The use that is operand `position`.
    #[inline]
    pub fn operand_use(self, ir: &Ir, position: usize) -> Use {
        debug_assert!(position < self.operands(ir).len());
        Use::at(ir.operations[self].operands.start as usize + position)
    }

    /// Every result.
    #[inline]
    pub fn results(self, ir: &Ir) -> Results {
        Results::new(ir.operations[self].results.range())
    }

    /// The result of an operation that has one.
    #[inline]
    pub fn result(self, ir: &Ir) -> Value {
        self.results(ir).get(0)
    }

    /// The type of every result.
    pub fn result_types(self, ir: &Ir) -> Types {
        self.results(ir).map(|result| result.ty(ir)).collect()
    }

    /// The results of a declared group.
    #[inline]
    pub fn result_group(self, ir: &Ir, group: usize) -> Results {
        let results = self.results(ir);
        let fields = self.declaration(ir).results;
        results.slice(if self.info(ir).is_plain { group..group + 1 } else { group_range(fields, group, results.len()) })
    }

    /// Whether no result has a use.
    #[inline]
    pub fn is_unused(self, ir: &Ir) -> bool {
        self.results(ir).all(|result| result.is_unused(ir))
    }

    /// The declared attributes, in the order of their declaration.
    #[inline]
    pub fn properties<'a>(self, ir: &'a Ir) -> &'a [Option<Attribute>] {
        let data = &ir.operations[self];
        &ir.properties[data.properties as usize..][..data.info.property_count()]
    }

    /// The attributes that the declaration does not list, sorted by name.
    #[inline]
    pub fn discardable_attributes<'c>(self, ir: &Ir<'c>) -> &'c [NamedAttribute] {
        ir.operations[self].attributes.and_then(|entries| entries.as_dictionary(ir.ctx)).unwrap_or_default()
    }

    /// The declared attributes that are set, by name.
    pub fn inherent_attributes<'c>(self, ir: &Ir<'c>) -> impl Iterator<Item = (&'c str, Attribute)> {
        let names = self.info(ir).property_names();
        names.zip(self.properties(ir)).filter_map(|(name, value)| Some((name, (*value)?)))
    }

    /// Every attribute, declared or not, sorted by name.
    pub fn attributes<'c>(self, ir: &Ir<'c>) -> SmallVec<[(&'c str, Attribute); 4]> {
        let discardable = self.discardable_attributes(ir).iter().map(|entry| (entry.name.as_str(ir.ctx), entry.value));
        let mut all: SmallVec<[_; 4]> = self.inherent_attributes(ir).chain(discardable).collect();
        crate::sort_by_key(&mut all, |&(name, _)| name);
        all
    }

    /// The attribute called `name`, declared or not.
    pub fn attribute(self, ir: &Ir, name: &str) -> Option<Attribute> {
        match self.info(ir).property_slot(name) {
            Some(slot) => self.properties(ir)[slot],
            None => ir.operations[self].attributes?.entry(ir, name),
        }
    }

    /// Every region.
    #[inline]
    pub fn regions<'a>(self, ir: &'a Ir) -> &'a [Region] {
        ir.operations[self].regions.as_slice(&ir.region_lists)
    }

    /// The blocks that it may branch to.
    #[inline]
    pub fn successors<'a>(self, ir: &'a Ir) -> &'a [Block] {
        ir.operations[self].successors.as_slice(&ir.block_lists)
    }

    /// Where the values passed to successor `index` lie among the operands, for a known branch.
    pub fn successor_operand_range(self, ir: &Ir, index: usize) -> Option<Range<usize>> {
        let declaration = self.declaration(ir);
        if let Some(custom) = declaration.successor_operands {
            return Some(custom(ir, self, index));
        }
        let name = declaration.successors.get(index)?.operands;
        Some(self.operand_range(ir, declaration.operands.iter().position(|field| field.name == name)?))
    }

    /// The values passed to successor `index`.
    pub fn successor_operands<'a>(self, ir: &'a Ir, index: usize) -> &'a [Value] {
        &self.operands(ir)[self.successor_operand_range(ir, index).unwrap_or_default()]
    }

    /// The text of this operation, for a message or a test.
    pub fn display(self, ir: &Ir) -> String {
        crate::print::print(ir, self, &crate::print::PrintOptions { local_scope: true, ..Default::default() })
    }
}

impl Ir<'_> {
    /// The type of each value.
    pub fn types_of(&self, values: &[Value]) -> Types {
        values.iter().map(|value| value.ty(self)).collect()
    }

    /// Sets an operation's location.
    pub fn set_location(&mut self, op: impl Into<Operation>, location: Location) {
        self.operations[op.into()].location = location;
    }

    pub(crate) fn set_origin(&mut self, op: Operation, origin: Option<Operation>) {
        self.operations[op].origin = origin;
    }

    /// Sets operand `position`.
    pub fn set_operand(&mut self, op: impl Into<Operation>, position: usize, value: Value) {
        self.set_use(op.into().operand_use(self, position), value);
    }

    /// Replaces every operand. The segment sizes, if there are any, stay as they are.
    pub fn set_operands(&mut self, op: impl Into<Operation>, values: &[Value]) {
        let op = op.into();
        self.drop_operands(op);
        self.operations[op].operands = self.push_uses(op, values);
        self.touch(op);
    }

    /// Replaces a range of operands that lies within one declared group.
    pub fn splice_operands(&mut self, op: impl Into<Operation>, group: usize, range: Range<usize>, values: &[Value]) {
        let op = op.into();
        if let Some(slot) = op.info(self).segment_slot {
            let groups = 0..op.declaration(self).operands.len();
            let mut sizes: SmallVec<[i64; 8]> =
                groups.map(|group| op.operand_range(self, group).len() as i64).collect();
            sizes[group] += values.len() as i64 - range.len() as i64;
            self.set_property(op, slot, Some(self.dense_array_attribute(Type::I32, &sizes)));
        }
        let old = op.operands(self);
        let new: Values = old[..range.start].iter().chain(values).chain(&old[range.end..]).copied().collect();
        self.set_operands(op, &new);
    }

    /// Replaces the declared group of operands called `name`.
    ///
    /// # Panics
    /// If there is no such group.
    pub fn set_operand_group(&mut self, op: impl Into<Operation>, name: &str, values: &[Value]) {
        let op = op.into();
        let group = crate::declare::position(op.declaration(self).operands, name);
        self.splice_operands(op, group, op.operand_range(self, group), values);
    }

    /// Replaces the values that a known branch passes to successor `index`.
    pub fn set_successor_operands(&mut self, op: Operation, index: usize, values: &[Value]) {
        match op.declaration(self).set_successor_operands {
            Some(custom) => custom(self, op, index, values),
            None => self.set_operand_group(op, op.declaration(self).successors[index].operands, values),
        }
    }

    /// Sets successor `index`.
    pub fn set_successor(&mut self, op: impl Into<Operation>, index: usize, block: Block) {
        let op = op.into();
        let old =
            std::mem::replace(&mut self.operations[op].successors.as_mut_slice(&mut self.block_lists)[index], block);
        self.blocks[old].edges -= 1;
        self.blocks[block].edges += 1;
        self.touch(op);
    }

    /// Sets an attribute, declared or not.
    pub fn set_attribute(&mut self, op: impl Into<Operation>, name: &str, value: impl IntoAttribute) {
        self.store_attribute(op.into(), name, Some(value.into_attribute(self)));
    }

    /// Removes an attribute; a declared one goes back to its default.
    pub fn remove_attribute(&mut self, op: impl Into<Operation>, name: &str) {
        self.store_attribute(op.into(), name, None);
    }

    /// Gives `to` the undeclared attributes of `from`, in place of its own.
    pub fn copy_discardable_attributes(&mut self, from: impl Into<Operation>, to: impl Into<Operation>) {
        self.operations[to.into()].attributes = self.operations[from.into()].attributes;
    }

    fn store_attribute(&mut self, op: Operation, name: &str, value: Option<Attribute>) {
        if let Some(slot) = op.info(self).property_slot(name) {
            return self.set_property(op, slot, value.or(op.info(self).defaults[slot]));
        }
        let name = self.identifier(name);
        let kept = op.discardable_attributes(self).iter().copied().filter(|entry| entry.name != name);
        let entries: Vec<_> = kept.chain(value.map(|value| NamedAttribute { name, value })).collect();
        self.operations[op].attributes = (!entries.is_empty()).then(|| self.dictionary_attribute(entries));
        self.touch(op);
    }

    fn set_property(&mut self, op: Operation, slot: usize, value: Option<Attribute>) {
        self.properties[self.operations[op].properties as usize + slot] = value;
        self.touch(op);
    }
}
