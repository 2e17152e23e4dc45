//! Writes operations, regions and blocks.

use super::Printer;
use crate::affine::{AffineExpr, AffineMap};
use crate::{Block, HashMap, Operation, Region, SmallVec, Value};

/// What [`Printer::region`] writes besides the operations.
#[derive(Clone, Copy)]
pub struct RegionStyle {
    /// The label and arguments of the first block, if it has arguments.
    pub arguments: bool,
    /// The terminator of the first block.
    pub terminator: bool,
}

impl RegionStyle {
    /// Everything.
    pub const FULL: Self = Self { arguments: true, terminator: true };
    /// The operation's own syntax has named the arguments.
    pub const BODY: Self = Self { arguments: false, terminator: true };

    /// This style, with the terminator only if `shown`.
    pub const fn with_terminator(self, shown: bool) -> Self {
        Self { terminator: shown, ..self }
    }
}

impl Printer<'_, '_> {
    /// Writes a value's name.
    #[inline]
    pub fn value(&mut self, value: Value) -> &mut Self {
        self.names.write(&mut self.out, value, true);
        self
    }

    /// Writes names with commas between them.
    #[inline]
    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        self.list(values, |p, &value| p.value(value))
    }

    /// Writes a value's type.
    #[inline]
    pub fn type_of(&mut self, value: Value) -> &mut Self {
        self.ty(value.ty(self))
    }

    /// Writes the types of values with commas between them.
    #[inline]
    pub fn types_of(&mut self, values: &[Value]) -> &mut Self {
        self.list(values, |p, &value| p.type_of(value))
    }

    /// Writes `%name: type`, then its attributes if it has any, then its location if those are printed.
    pub fn typed_argument(&mut self, argument: Value, attributes: Option<crate::Attribute>) -> &mut Self {
        self.value(argument).text(": ").type_of(argument);
        if let Some(attributes) =
            attributes.filter(|attributes| attributes.as_dictionary(self).is_some_and(|entries| !entries.is_empty()))
        {
            self.text(" ").unvisited(|p| p.attribute(attributes));
        }
        self.trailing_location(argument.location(self), false)
    }

    /// Writes `(%a = %x, %b = %y)`.
    pub fn assignments(&mut self, arguments: &[Value], values: &[Value]) -> &mut Self {
        self.text("(")
            .list(arguments.iter().zip(values), |p, (&argument, &value)| p.value(argument).text(" = ").value(value))
            .text(")")
    }

    /// Writes `^bb1`.
    pub fn successor(&mut self, block: Block) -> &mut Self {
        let number = self.names.block(block);
        self.text("^bb").integer(number)
    }

    /// Writes a map's results, with `operands` for its dimensions and symbols: `%i + 1, symbol(%n)`.
    pub fn affine_subscripts(&mut self, map: &AffineMap, operands: &[Value]) -> &mut Self {
        self.list(&map.results, |p, expr| p.affine_expr_of_values(expr, &operands[..map.dims], &operands[map.dims..]))
    }

    /// Writes an expression with values for its dimensions and symbols.
    pub fn affine_expr_of_values(&mut self, expr: &AffineExpr, dims: &[Value], symbols: &[Value]) -> &mut Self {
        expr.write(&mut self.out, &|out, leaf| match *leaf {
            AffineExpr::Symbol(position) => {
                out.push_str("symbol(");
                self.names.write(out, symbols[position as usize], true);
                out.push(')');
            }
            _ => self.names.write(out, dims[leaf.as_dim().unwrap_or(0)], true),
        });
        self
    }

    /// Writes ` {…}` with the attributes of `op`, if any is left once those named in `written`, the
    /// segment sizes and the defaults are left out.
    #[inline]
    pub fn attributes(&mut self, op: impl Into<Operation>, written: &[&str]) -> &mut Self {
        self.remaining_attributes(op.into(), written, " ")
    }

    /// The same, after the word `attributes`.
    pub fn keyword_attributes(&mut self, op: impl Into<Operation>, written: &[&str]) -> &mut Self {
        self.remaining_attributes(op.into(), written, " attributes ")
    }

    /// Writes `{…}`.
    pub fn region(&mut self, region: Region, style: RegionStyle) -> &mut Self {
        self.blocks(region, style, false)
    }

    /// Runs `write` with every new line indented one level more.
    pub fn indented(&mut self, write: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.indent += 1;
        write(self).indent -= 1;
        self
    }

    pub(super) fn operation(&mut self, op: Operation) {
        let ir = self.ir;
        let mut results = op.results(ir);
        while let Some(leader) = results.next() {
            let size = if results.is_empty() { 1 } else { self.names.group_size(leader) };
            self.names.write(&mut self.out, leader, false);
            if size > 1 {
                results.nth(size as usize - 2);
                self.text(":").integer(size);
            }
            self.text(if results.is_empty() { " = " } else { ", " });
        }
        self.operation_without_results(op).trailing_location(op.location(ir), true);
    }

    /// Writes an operation without the names of its results before it or its location after it.
    #[inline]
    pub fn operation_without_results(&mut self, op: Operation) -> &mut Self {
        let (ir, info) = (self.ir, op.info(self.ir));
        if self.options.debug_info {
            // Upstream comes across an operation's location before anything inside it.
            self.visit(|p| _ = p.trailing_location(op.location(ir), true));
        }
        let outer = std::mem::replace(&mut self.default_dialect, info.declaration.default_dialect.unwrap_or_default());
        let short =
            info.name().strip_prefix(outer).and_then(|rest| rest.strip_prefix('.')).filter(|rest| !rest.contains('.'));
        match (self.options.generic, info.declaration.print, &info.template) {
            (false, Some(print), _) => print(self.text(short.unwrap_or(info.name())), op),
            (false, _, Some(template)) => {
                self.text(short.unwrap_or(info.name())).pieces(op, &template.pieces, &template.written)
            }
            _ => self.generic_form(op),
        }
        self.default_dialect = outer;
        self
    }

    #[inline]
    fn remaining_attributes(&mut self, op: Operation, written: &[&str], prefix: &str) -> &mut Self {
        let (ir, info) = (self.ir, op.info(self.ir));
        if op.discardable_attributes(ir).is_empty() && op.properties(ir) == &*info.defaults {
            return self;
        }
        let is_implied = |name, value| {
            info.property_slot(name)
                .is_some_and(|slot| info.segment_slot == Some(slot) || info.implied(slot) == Some(value))
        };
        let mut entries = op.attributes(ir);
        entries.retain(|&mut (name, value)| !written.contains(&name) && !is_implied(name, value));
        if entries.is_empty() { self } else { self.text(prefix).dictionary(entries) }
    }

    fn generic_form(&mut self, op: Operation) {
        let ir = self.ir;
        let visits = self.aliases.visits.len();
        self.string(op.name(ir)).text("(").values(op.operands(ir)).text(")");
        if !op.successors(ir).is_empty() {
            self.text("[").list(op.successors(ir), |p, &block| p.successor(block)).text("]");
        }
        let mut inherent: SmallVec<[_; 4]> = op.inherent_attributes(ir).collect();
        crate::sort_by_key(&mut inherent, |&(name, _)| name);
        match *op.properties(ir) {
            [Some(properties)] if !op.info(ir).is_registered() => {
                self.text(" <").unvisited(|p| p.attribute(properties)).text(">")
            }
            _ if !inherent.is_empty() => self.text(" <").dictionary(inherent).text(">"),
            _ => self,
        };
        // Upstream comes across aliases in the regions first, then in the types, then in the attributes.
        let mut has_aliases = self.aliases.visits.drain(visits..).len() > 0;
        if !op.regions(ir).is_empty() {
            self.text(" (").list(op.regions(ir), |p, &region| p.blocks(region, RegionStyle::FULL, true)).text(")");
        }
        let cached = op.declaration(ir).cached_attribute.and_then(|cached| cached(ir, op));
        let with_cached = |mut entries: SmallVec<[_; 4]>| {
            if let Some((name, value)) = cached.filter(|(name, _)| op.attribute(ir, name).is_none()) {
                entries.insert(entries.partition_point(|&(other, _)| other < name), (name, value));
            }
            entries
        };
        let stored = op.discardable_attributes(ir).iter().map(|entry| (entry.name.as_str(ir), entry.value));
        let (discardable, visits) = (with_cached(stored.collect()), self.aliases.visits.len());
        if !discardable.is_empty() {
            self.text(" ").dictionary(discardable);
        }
        has_aliases |= self.aliases.visits.drain(visits..).len() > 0;
        self.text(" : ").signature(&op.operand_types(ir), &op.result_types(ir));
        if has_aliases {
            self.visit(|p| with_cached(op.attributes(ir)).into_iter().for_each(|(_, value)| _ = p.attribute(value)));
        }
    }

    fn blocks(&mut self, region: Region, style: RegionStyle, label_empty_entry: bool) -> &mut Self {
        let ir = self.ir;
        if self.options.skip_regions {
            return self.text("{...}");
        }
        let mut predecessors = HashMap::<Block, SmallVec<[Block; 2]>>::default();
        for block in region.blocks(ir) {
            block.successors(ir).iter().for_each(|&next| predecessors.entry(next).or_default().push(block));
        }
        self.text("{");
        for block in region.blocks(ir) {
            let is_entry = block.is_entry(ir);
            if !is_entry
                || style.arguments && !block.arguments(ir).is_empty()
                || label_empty_entry && block.first(ir).is_none()
            {
                self.label(block, predecessors.get(&block).map_or(&[], |blocks| blocks));
            }
            let hidden = block.terminator(ir).filter(|_| is_entry && !style.terminator);
            self.indent += 1;
            for op in block.operations(ir).filter(|&op| Some(op) != hidden) {
                self.owner = Some(op);
                self.newline().operation(op);
            }
            self.owner = region.parent_op(ir);
            self.indent -= 1;
        }
        self.newline().text("}")
    }

    fn label(&mut self, block: Block, predecessors: &[Block]) {
        let arguments = block.arguments(self.ir);
        self.newline().successor(block).text_if(!arguments.is_empty(), "(");
        self.list(arguments, |p, &argument| p.typed_argument(argument, None))
            .text_if(!arguments.is_empty(), ")")
            .text(":");
        match predecessors.len() {
            0 => self.text_if(!block.is_entry(self), "  // no predecessors"),
            1 => self.text("  // pred: "),
            count => self.text("  // ").integer(count).text(" preds: "),
        }
        .list(predecessors, |p, &block| p.successor(block));
    }
}
