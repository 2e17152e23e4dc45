//! The body of one function: its locals, its statements and its branches.
//!
//! A pure value that is used once, in its own block, is left on the stack: it is computed where
//! it is used. The others live in locals, which a block hands back when it is done with them.
//! A load that only fills lanes is put off likewise, since engines do not fuse the two themselves.

use terrace_dialects::cf::CondBranchOp;
use terrace_dialects::func::FuncOp;
use terrace_dialects::machine::{Class, LoadOp, Opcode};
use terrace_ir::prelude::*;
use wasm_encoder::{BlockType, Encode, Function, Instruction, InstructionSink, ValType};

use crate::control::{Scope, Structure};
use crate::module::{Features, Symbols};

/// How deep the expression that is left on the stack may be.
const MAX_DEPTH: usize = 8;
/// How many operations a load may be put off past.
const MAX_DELAY: usize = 256;
/// The most locals that engines let a function have.
const MAX_LOCALS: usize = 50_000;

pub fn value_type(class: Class) -> ValType {
    match class {
        Class::I1 | Class::I32 => ValType::I32,
        Class::I64 => ValType::I64,
        Class::F32 => ValType::F32,
        Class::F64 => ValType::F64,
        _ => ValType::V128,
    }
}

/// Ascending offsets, each with the operation that the code from there on was made from.
pub type Marks = Vec<(usize, Option<Operation>)>;

/// The body, the length of the code that it ends in, and the marks within that code.
pub fn encode_function(
    ir: &Ir,
    function: FuncOp,
    symbols: &Symbols,
    features: Features,
) -> Result<(Function, usize, Marks)> {
    let (structure, parameters) = (Structure::new(ir, function.body(ir)), function.body(ir).arguments(ir));
    let (code, types, spare, places, depths) = Default::default();
    let mut body = Body {
        ir,
        symbols,
        features,
        function,
        structure: &structure,
        code,
        types,
        spare,
        places,
        open: Vec::new(),
        depths,
        next_block: 0,
        marks: Marks::new(),
    };
    for &block in &structure.order {
        block.arguments(ir).iter().try_for_each(|&argument| body.allocate(argument, false).map(drop))?;
    }
    body.blocks()?;
    ensure!(ir, function, body.types.len() <= MAX_LOCALS, "needs more than {MAX_LOCALS} variables, which is the limit");
    let mut encoded = Function::new_with_locals_types(body.types.split_off(parameters.len()));
    let length = body.code.len();
    encoded.raw(body.code);
    Ok((encoded, length, body.marks))
}

/// Where a value is.
#[derive(Clone, Copy)]
enum Place {
    /// In a local, which is free again after this many more uses, if that is known.
    Local(u32, Option<usize>),
    /// Not computed yet; its expression is this deep.
    Deferred(usize),
}

pub struct Body<'a, 'c> {
    pub ir: &'a Ir<'c>,
    pub symbols: &'a Symbols<'c>,
    pub features: Features,
    function: FuncOp,
    structure: &'a Structure,
    code: Vec<u8>,
    types: Vec<ValType>,
    spare: Vec<u32>,
    places: HashMap<Value, Place>,
    open: Vec<Scope>,
    /// How many scopes are around each open one, by its target's position and whether it is a loop.
    depths: HashMap<(usize, bool), usize>,
    /// The local that says where the table leads.
    next_block: u32,
    marks: Marks,
}

impl Body<'_, '_> {
    pub fn code(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.code)
    }

    pub fn emit(&mut self, instruction: &Instruction) {
        instruction.encode(&mut self.code);
    }

    pub fn class(&self, value: Value) -> Result<Class> {
        Class::of(self.ir, value.defining_op(self.ir).unwrap_or(*self.function), value.ty(self.ir))
    }

    /// Puts values on the stack.
    pub fn push(&mut self, values: &[Value]) -> Result {
        for &value in values {
            match self.places.get_mut(&value).expect("a value is defined before it is used") {
                Place::Deferred(_) => {
                    let op = value.defining_op(self.ir).expect("only results are deferred");
                    let user = self.mark(Some(op));
                    self.operation(op)?;
                    self.mark(user);
                }
                &mut Place::Local(local, _) => {
                    self.code().local_get(local);
                    self.skip(value);
                }
            }
        }
        Ok(())
    }

    /// Counts a use of a value without putting it on the stack.
    pub fn skip(&mut self, value: Value) {
        let ir = self.ir;
        if let Some(Place::Local(local, uses)) = self.places.get_mut(&value) {
            *uses = uses.map(|uses| uses - 1);
            self.spare.extend((*uses == Some(0)).then_some(*local));
        } else {
            value.defining_op(ir).iter().flat_map(|op| op.operands(ir)).for_each(|&operand| self.skip(operand));
        }
    }

    /// The `T` that gives a value, if that is not computed yet, so that its user may do the work of both.
    pub fn deferred<T: View>(&self, value: Value) -> Option<T> {
        value.defined_by(self.ir).filter(|_| matches!(self.places.get(&value), Some(Place::Deferred(_))))
    }

    /// A local of its own, for code that needs a value twice.
    pub fn scratch(&mut self, ty: ValType) -> u32 {
        self.types.push(ty);
        self.types.len() as u32 - 1
    }

    /// Says whose the code is from here on, and returns whose it was.
    fn mark(&mut self, op: Option<Operation>) -> Option<Operation> {
        let previous = self.marks.last().and_then(|&(_, previous)| previous);
        self.marks.push((self.code.len(), op));
        previous
    }

    fn allocate(&mut self, value: Value, is_short_lived: bool) -> Result<u32> {
        let ty = value_type(self.class(value)?);
        let reusable =
            self.spare.iter().rposition(|&local| self.types[local as usize] == ty).filter(|_| is_short_lived);
        let local = reusable.map(|index| self.spare.remove(index)).unwrap_or_else(|| self.scratch(ty));
        self.places.insert(value, Place::Local(local, is_short_lived.then(|| value.uses(self.ir).count())));
        Ok(local)
    }

    fn blocks(&mut self) -> Result {
        let (structure, mut scopes) = (self.structure, self.structure.scopes.iter().peekable());
        for (position, &block) in structure.order.iter().enumerate() {
            while let Some(&scope) = scopes.next_if(|scope| scope.start == position) {
                self.emit(&if scope.is_loop {
                    Instruction::Loop(BlockType::Empty)
                } else {
                    Instruction::Block(BlockType::Empty)
                });
                self.depths
                    .insert((if scope.is_loop { scope.start } else { scope.end }, scope.is_loop), self.open.len());
                self.open.push(scope);
            }
            if position == 0 && structure.dispatches {
                let next_block = self.scratch(ValType::I32);
                self.next_block = next_block;
                self.code().local_get(next_block).br_table(0..structure.order.len() as u32, 0);
                self.close_scopes(0);
            }
            for op in block.operations(self.ir) {
                self.mark(Some(op));
                self.statement(op, position)?;
            }
            self.mark(None);
            self.close_scopes(position + 1);
        }
        self.code().unreachable().end();
        Ok(())
    }

    fn close_scopes(&mut self, end: usize) {
        while self.open.pop_if(|scope| scope.end == end).is_some() {
            self.code().end();
        }
    }

    fn statement(&mut self, op: Operation, position: usize) -> Result {
        let (ir, opcode) = (self.ir, Opcode::of(self.ir, op)?);
        let is_local = |value: Value| value.users(ir).all(|user| user.parent_block(ir) == op.parent_block(ir));
        let depth = |operand| if let Some(&Place::Deferred(depth)) = self.places.get(operand) { depth } else { 0 };
        let depth = 1 + op.operands(ir).iter().map(depth).max().unwrap_or(0);
        match (opcode, op.cast::<CondBranchOp>(ir)) {
            (_, Some(branch)) => self.branch(branch, position)?,
            (Opcode::Jump, _) => self.edge(op, 0, position, 0)?,
            (Opcode::Load, _) if only_fills_lanes(ir, op) => {
                _ = self.places.insert(op.result(ir), Place::Deferred(depth))
            }
            _ if op.results(ir).len() == 1
                && (opcode == Opcode::Constant && !op.result(ir).ty(ir).is_vector(ir)
                    || op.is_pure(ir)
                        && depth <= MAX_DEPTH
                        && !op.operands(ir).iter().any(|&operand| self.deferred::<LoadOp>(operand).is_some())
                        && op.result(ir).has_one_use(ir)
                        && is_local(op.result(ir))) =>
            {
                self.places.insert(op.result(ir), Place::Deferred(depth));
            }
            _ => {
                self.operation(op)?;
                for result in op.results(ir).to_values().into_iter().rev() {
                    let local = self.allocate(result, is_local(result))?;
                    self.code().local_set(local);
                }
            }
        }
        Ok(())
    }

    /// One edge is taken inside an `if` and the other after it. An edge to the next block goes second, as it needs no branch.
    fn branch(&mut self, op: CondBranchOp, position: usize) -> Result {
        let taken = usize::from(
            self.structure.positions[&op.true_dest(self.ir)] == position + 1
                && op.true_dest(self.ir) != op.false_dest(self.ir),
        );
        self.push(&[op.condition(self.ir)])?;
        if taken == 1 {
            self.code().i32_eqz();
        }
        match self.label(self.structure.positions[&op.successors(self.ir)[taken]], position) {
            Some(label) if self.may_pass_early(op, taken) => {
                self.pass_arguments(*op, taken)?;
                self.code().br_if(label);
            }
            _ => {
                self.code().if_(BlockType::Empty);
                self.edge(*op, taken, position, 1)?;
                self.code().end();
            }
        }
        self.edge(*op, 1 - taken, position, 0)
    }

    /// Whether the arguments of an edge may be set even if it is not taken, as in a loop of one block whose old values
    /// are not needed after it. Cranelift computes a value where it is first needed, so this keeps the loop in one piece.
    fn may_pass_early(&self, op: CondBranchOp, taken: usize) -> bool {
        let (ir, target) = (self.ir, op.successors(self.ir)[taken]);
        let is_inside = |user: Operation| user.parent_block(ir) == Some(target);
        let is_kept = |value: &Value| {
            value.argument_of(ir) != Some(target) && matches!(self.places.get(value), Some(Place::Local(..)))
        };
        target.arguments(ir).is_empty()
            || is_inside(*op)
                && target.arguments(ir).iter().all(|argument| argument.users(ir).all(is_inside))
                && op.successor_operands(ir, 1 - taken).iter().all(is_kept)
    }

    fn pass_arguments(&mut self, op: Operation, index: usize) -> Result {
        let (ir, successor) = (self.ir, op.successors(self.ir)[index]);
        self.push(op.successor_operands(ir, index))?;
        for argument in successor.arguments(ir).iter().rev() {
            let Place::Local(local, _) = self.places[argument] else { unreachable!("arguments have locals") };
            self.code().local_set(local);
        }
        Ok(())
    }

    /// Sets the successor's arguments and goes there, from inside `ifs` more scopes.
    fn edge(&mut self, op: Operation, index: usize, position: usize, ifs: u32) -> Result {
        self.pass_arguments(op, index)?;
        let (target, next_block, outermost) =
            (self.structure.positions[&op.successors(self.ir)[index]], self.next_block, self.open.len() as u32);
        match self.label(target, position) {
            _ if target == position + 1 && ifs == 0 => {}
            Some(label) => _ = self.code().br(label + ifs),
            None => _ = self.code().i32_const(target as i32).local_set(next_block).br(outermost - 1 + ifs),
        }
        Ok(())
    }

    /// The label that leads to the block at `target`, unless the way there is through the table.
    fn label(&self, target: usize, position: usize) -> Option<u32> {
        let depth = self
            .depths
            .get(&(target, target <= position))
            .filter(|_| target > position || !self.structure.dispatches)?;
        Some((self.open.len() - 1 - depth) as u32)
    }
}

/// Whether a load's one user is a splat or an insertion, with nothing that writes between the two.
fn only_fills_lanes(ir: &Ir, load: Operation) -> bool {
    let value = load.result(ir);
    let is_whole_number =
        !value.ty(ir).is_vector(ir) && value.ty(ir) != Type::I1 && load.attribute(ir, "bytes").is_none();
    let user = value.users(ir).next().filter(|_| is_whole_number && value.has_one_use(ir));
    user.filter(|&user| matches!(Opcode::of(ir, user), Ok(Opcode::Splat | Opcode::InsertLane))).is_some_and(|user| {
        let following = std::iter::successors(Some(load), |op| op.next(ir)).take(MAX_DELAY);
        following.take_while(|op| op.is::<LoadOp>(ir) || op.is_pure(ir)).any(|op| op == user)
    })
}
