//! The names of values and blocks, which may be used before they are defined.

use super::recovery::MAX_ERRORS;
use super::{Meaning, Parser, TokenKind};
use crate::{
    Block, Error, HashMap, HashSet, Location, OperationState, Result, SmallVec, Type, Value, Values, counted,
    did_you_mean,
};

/// A use of a value by name, whose type is not known yet.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Operand {
    /// Where the name is in the text.
    start: u32,
    end: u32,
    /// The `1` of `%name#1`.
    number: u32,
    /// Where it is.
    pub location: Location,
}

/// A short list of operands.
pub type Operands = SmallVec<[Operand; 4]>;

#[derive(Default)]
pub(super) struct Scopes<'a> {
    /// The names of the innermost isolated region.
    names: Names<'a>,
    /// Those of the isolated regions around it.
    hidden: Vec<Names<'a>>,
    regions: Vec<RegionScope<'a>>,
    /// The names defined in the open regions, in order.
    defined: Vec<&'a str>,
    /// If this is set, undefined values are gathered here instead of being reported.
    pub free_values: Option<Vec<(&'a str, Type)>>,
}

impl<'a> Scopes<'a> {
    /// Notes that the definition of a value or a block may have been skipped or misread, so that its
    /// uses prove nothing.
    pub fn excuse(&mut self, name: &'a str) {
        self.names.values.remove(name);
        self.names.excused.insert(name);
    }
}

#[derive(Default)]
struct Names<'a> {
    /// The first of the consecutive values that a name stands for, and their number.
    values: HashMap<&'a str, (Value, u32)>,
    early_uses: HashMap<(&'a str, u32), (Value, Location)>,
    /// Names that are not reported if they are undefined.
    excused: HashSet<&'a str>,
}

struct RegionScope<'a> {
    is_isolated: bool,
    first_defined: usize,
    /// Each block, with the place of its first use until it is defined.
    blocks: HashMap<&'a str, (Block, Option<Location>)>,
}

impl<'a, 'c> Parser<'a, 'c> {
    /// Whether a value's name comes next.
    #[inline]
    pub fn at_operand(&self) -> bool {
        self.token.kind == TokenKind::Value
    }

    /// Reads `%name` or `%name#1`.
    #[inline]
    pub fn operand(&mut self) -> Result<Operand> {
        let mut operand = self.value_name()?;
        if self.token.kind == TokenKind::Hash {
            operand.number =
                self.token_text()[1..].parse().map_err(|_| self.unexpected("a result number such as `#0`"))?;
            self.advance();
        }
        Ok(operand)
    }

    /// Reads any number of operands with commas between them.
    pub fn operands(&mut self) -> Result<Operands> {
        if self.at_operand() { self.separated(Self::operand) } else { Ok(Operands::new()) }
    }

    /// The value that an operand names, which must have type `ty`.
    #[inline]
    pub fn resolve(&mut self, operand: Operand, ty: Type) -> Result<Value> {
        let name = self.name_of(operand);
        let value = match self.scopes.names.values.get(name) {
            Some(&(first, count)) if operand.number < count => Value::at(first.index() + operand.number as usize),
            Some(&(_, count)) => {
                let message =
                    format!("`{name}` has {}, so there is no `#{}`", counted(count as usize, "result"), operand.number);
                return Err(self.error_at(operand.location, message));
            }
            None if self.scopes.names.excused.contains(name) => self.ir.placeholder(ty),
            None => {
                self.scopes
                    .names
                    .early_uses
                    .entry((name, operand.number))
                    .or_insert_with(|| (self.ir.placeholder(ty), operand.location))
                    .0
            }
        };
        if value.ty(self) == ty { Ok(value) } else { Err(self.type_clash(operand, ty, value)) }
    }

    /// Resolves operands with a type for each, and adds them to `state` as its next group.
    pub fn add_operands(&mut self, state: &mut OperationState, operands: &[Operand], types: &[Type]) -> Result {
        if operands.len() != types.len() {
            let message =
                format!("there are {} for {}", counted(types.len(), "type"), counted(operands.len(), "operand"));
            return Err(self.error_at(operands.first().map_or(state.location, |operand| operand.location), message));
        }
        let values: Values =
            operands.iter().zip(types).map(|(&operand, &ty)| self.resolve(operand, ty)).collect::<Result<_>>()?;
        state.add_operands(&values);
        Ok(())
    }

    /// Resolves operands that all have type `ty`, and adds them to `state` as its next group.
    #[inline]
    pub fn add_operands_of(&mut self, state: &mut OperationState, operands: &[Operand], ty: Type) -> Result {
        for &operand in operands {
            state.operands.push(self.resolve(operand, ty)?);
        }
        state.segments.push(operands.len() as u32);
        Ok(())
    }

    /// Reads `^name`.
    pub fn successor(&mut self) -> Result<Block> {
        if self.token.kind != TokenKind::Block {
            return Err(self.missing("a block such as `^bb1`"));
        }
        let (location, name) = (self.here(), self.advance());
        let blocks = &mut self.scopes.regions.last_mut().expect("operations are read in a region").blocks;
        Ok(blocks.entry(name).or_insert_with(|| (self.ir.create_block(&[], location), Some(location))).0)
    }

    /// Reads the label of a block that is being defined; `entry` is the block if it exists already.
    pub(super) fn define_block(&mut self, entry: Option<Block>) -> Result<Block> {
        let (location, name) = (self.here(), self.token_text());
        let block = self.successor()?;
        if let Some(outliner) = &mut self.outliner {
            outliner.define(self.previous.start..self.previous.end, Meaning::Block);
        }
        let known =
            self.scopes.regions.last_mut().and_then(|region| region.blocks.get_mut(name)).expect("it was just added");
        match std::mem::replace(known, (entry.unwrap_or(block), None)) {
            (_, Some(_)) => Ok(entry.unwrap_or(block)),
            (_, None) => Err(self.error_at(location, format_args!("the block `{name}` is defined twice"))),
        }
    }

    #[inline]
    pub(super) fn value_name(&mut self) -> Result<Operand> {
        if !self.at_operand() {
            return Err(self.missing("a value such as `%x`"));
        }
        let operand =
            Operand { start: self.token.start as u32, end: self.token.end as u32, number: 0, location: self.here() };
        self.resume_at(self.token.end);
        Ok(operand)
    }

    #[inline]
    pub(super) fn name_of(&self, operand: Operand) -> &'a str {
        &self.source.text[operand.start as usize..operand.end as usize]
    }

    /// Whether two operands name the same value.
    pub fn is_same_value(&self, a: Operand, b: Operand) -> bool {
        a.number == b.number && self.name_of(a) == self.name_of(b)
    }

    /// Makes a name stand for `count` consecutive values.
    #[inline]
    pub(super) fn define(&mut self, operand: Operand, first: Value, count: u32) -> Result {
        let name = self.name_of(operand);
        if let Some((earlier, _)) = self.scopes.names.values.insert(name, (first, count)) {
            let error = self.error_at(operand.location, format_args!("`{name}` is defined twice"));
            return Err(error.note(self, earlier.location(self), "the first definition is here"));
        }
        self.scopes.defined.push(name);
        if let Some(outliner) = &mut self.outliner {
            outliner.define(operand.start as usize..operand.end as usize, Meaning::Value(first, count));
        }
        for number in 0..if self.scopes.names.early_uses.is_empty() { 0 } else { count } {
            let Some((placeholder, used)) = self.scopes.names.early_uses.remove(&(name, number)) else { continue };
            let value = Value::at(first.index() + number as usize);
            if value.ty(self) != placeholder.ty(self) {
                let (defined, expected) = (value.ty(self).display(self), placeholder.ty(self).display(self));
                let error = self.error_at(operand.location, format_args!("`{name}` is defined with type `{defined}`"));
                return Err(error.note(self, used, format_args!("but it is used here as `{expected}`")));
            }
            self.ir.replace_uses(placeholder, value);
        }
        Ok(())
    }

    /// Checks that nothing has used the name of an argument that a region's header introduces.
    pub(super) fn expect_unused(&mut self, operand: Operand) -> Result {
        let name = self.name_of(operand);
        let Some((_, used)) = self.scopes.names.early_uses.remove(&(name, 0)) else { return Ok(()) };
        let error = self.error_at(operand.location, format_args!("`{name}` exists only inside this region"));
        Err(error.note(self, used, "but it is used here"))
    }

    pub(super) fn enter_region(&mut self, is_isolated: bool) {
        if let Some(outliner) = &mut self.outliner {
            outliner.enter(self.previous.start);
        }
        let scopes = &mut self.scopes;
        if is_isolated {
            scopes.hidden.push(std::mem::take(&mut scopes.names));
        }
        scopes.regions.push(RegionScope {
            is_isolated,
            first_defined: scopes.defined.len(),
            blocks: HashMap::default(),
        });
    }

    /// Closes the innermost region. If all of it was read, the names that it never defined are reported.
    pub(super) fn leave_region(&mut self, is_complete: bool) {
        let region = self.scopes.regions.pop().expect("a region is open");
        if let Some(outliner) = &mut self.outliner {
            outliner.leave(if is_complete && self.depth > 0 { self.previous.start } else { self.token.start });
        }
        let is_complete = is_complete && !self.has_given_up();
        if is_complete && region.blocks.values().any(|(_, used)| used.is_some()) {
            self.report_undefined_blocks(&region);
        }
        if region.is_isolated {
            if is_complete && !self.scopes.names.early_uses.is_empty() {
                self.report_undefined_values();
            }
            self.scopes.names = self.scopes.hidden.pop().expect("an isolated region is open");
            self.scopes.defined.truncate(region.first_defined);
        }
        for name in self.scopes.defined.drain(region.first_defined..) {
            self.scopes.names.values.remove(name);
        }
    }

    #[cold]
    fn report_undefined_blocks(&mut self, region: &RegionScope<'a>) {
        let uses = region.blocks.iter().filter_map(|(&name, &(_, used))| Some((name, (), used?)));
        for (name, (), used) in self.unexcused(uses).into_iter().take(MAX_ERRORS) {
            let defined = region.blocks.iter().filter(|(_, (_, used))| used.is_none()).map(|(name, _)| name);
            let error = self.error_at(used, format_args!("there is no block `{name}` in this region"));
            self.recovery.errors.push(error.hint(did_you_mean(name, defined)));
        }
    }

    #[cold]
    fn report_undefined_values(&mut self) {
        let uses = self.scopes.names.early_uses.iter().map(|(&(name, _), &(value, used))| (name, value.ty(self), used));
        for (name, ty, used) in self.unexcused(uses) {
            match &mut self.scopes.free_values {
                Some(values) => values.push((name, ty)),
                None if self.recovery.undefined.len() < MAX_ERRORS => {
                    self.recovery.undefined.push(self.undefined_value(name, used))
                }
                None => {}
            }
        }
    }

    /// The uses of names that are not excused, in the order of the text.
    fn unexcused<T>(&self, uses: impl Iterator<Item = (&'a str, T, Location)>) -> Vec<(&'a str, T, Location)> {
        let mut uses: Vec<_> = uses.filter(|(name, ..)| !self.scopes.names.excused.contains(name)).collect();
        uses.sort_by_cached_key(|(.., used)| used.position(self).map(|position| (position.line, position.column)));
        uses
    }

    fn undefined_value(&self, name: &str, used: Location) -> Error {
        let is_outside = self.scopes.hidden.iter().any(|names| names.values.contains_key(name));
        let outside =
            is_outside.then(|| "it is defined further out, but this region is isolated from there".to_string());
        let hint = outside.or_else(|| did_you_mean(name, self.scopes.names.values.keys()));
        self.error_at(used, format_args!("`{name}` is not defined here")).hint(hint)
    }

    #[cold]
    fn type_clash(&self, operand: Operand, expected: Type, value: Value) -> Error {
        let (name, actual) = (self.name_of(operand), value.ty(self).display(self));
        let error = self.error_at(
            operand.location,
            format_args!("`{name}` is used as `{}`, but has type `{actual}`", expected.display(self)),
        );
        match self.scopes.names.early_uses.get(&(name, operand.number)) {
            Some(&(_, used)) => error.note(self, used, "it has that type in this earlier use"),
            None => error.note(self, value.location(self), "it is defined here"),
        }
    }
}
