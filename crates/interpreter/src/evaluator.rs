//! Steps through blocks, keeps the values of the function in progress, and hands each operation to
//! the function that knows its meaning.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use terrace_dialects::func::FuncOp;
use terrace_host::faults;
use terrace_ir::declare::Traits;
use terrace_ir::prelude::*;
use terrace_ir::{SymbolTables, sign_extend};

use crate::datum::{Data, Datum, Format};
use crate::entry::Options;
use crate::meaning::{meaning_of, successor};
use crate::memory::{BufferView, Memory, Sizes, count};
use crate::stop::{Fault, Outcome, limit, observe};

/// Follows a run.
pub trait Watcher {
    /// `op` is about to run. A fault ends the run there.
    fn before(&mut self, e: &Evaluator, op: Operation) -> Outcome<()>;
    /// `op` has run, with everything inside it.
    fn after(&mut self, e: &Evaluator, op: Operation, results: &[Datum]);
    /// The arguments of `block` have their values.
    fn enter(&mut self, _: &Evaluator, _: Block) {}
}

pub struct Evaluator<'a, 'c> {
    pub ir: &'a Ir<'c>,
    pub print: &'a mut dyn FnMut(&str),
    pub watcher: Option<&'a RefCell<dyn Watcher + 'a>>,
    /// A tensor with fewer elements than this keeps its value after its last use.
    pub keeps_below: i64,
    pub symbols: SymbolTables,
    pub memory: Memory,
    /// The buffer of each global and of each constant that has been used.
    pub statics: HashMap<Operation, Datum>,
    /// Where the innermost structured operation is in its loops.
    pub iteration: Sizes,
    /// How often `stablehlo.rng` has run.
    pub draws: u64,
    frame: HashMap<Value, Datum>,
    last_users: HashMap<Value, Option<Operation>>,
    /// The operations that have run before.
    checked: HashSet<Operation>,
    calls: u64,
    regions: usize,
    steps: Cell<u64>,
    options: Options,
}

impl<'a, 'c> Evaluator<'a, 'c> {
    pub fn new(ir: &'a Ir<'c>, options: Options, print: &'a mut dyn FnMut(&str)) -> Self {
        let (symbols, statics, iteration, draws, frame, last_users, checked, calls, regions, steps) =
            Default::default();
        let (memory, watcher, keeps_below) = (Memory::new(options.buffer_bytes), None, 0);
        Self {
            ir,
            print,
            watcher,
            keeps_below,
            symbols,
            memory,
            statics,
            iteration,
            draws,
            frame,
            last_users,
            checked,
            calls,
            regions,
            steps,
            options,
        }
    }

    pub fn steps(&self) -> u64 {
        self.steps.get()
    }

    pub fn spend(&self, steps: u64) -> Outcome<()> {
        self.steps.set(self.steps().saturating_add(steps));
        let budget = self.options.steps.unwrap_or(u64::MAX);
        limit(self.steps() <= budget, "the run takes more than {} steps", &[budget as i64])
    }

    pub fn get(&self, value: Value) -> &Datum {
        &self.frame[&value]
    }

    /// What a value holds, unless it has been given up.
    pub fn find(&self, value: Value) -> Option<&Datum> {
        self.frame.get(&value)
    }

    /// What an operand of `user` holds. A tensor that nothing reads later is given up, so that
    /// whoever updates it next need not copy it.
    pub fn take(&mut self, user: Operation, value: Value) -> Datum {
        let ir = self.ir;
        if value.ty(ir).is_tensor(ir)
            && *self.last_users.entry(value).or_insert_with(|| last_user(ir, value)) == Some(user)
            && !matches!(self.get(value), Datum::Array(view) if count(&view.sizes) < self.keeps_below)
        {
            return self.frame.remove(&value).expect("a value is defined before it is used");
        }
        self.get(value).clone()
    }

    /// Gives up a value that nothing reads before it is defined again.
    pub fn forget(&mut self, value: Value) {
        self.frame.remove(&value);
    }

    pub fn take_all(&mut self, user: Operation, values: &[Value]) -> Data {
        values.iter().map(|&value| self.take(user, value)).collect()
    }

    /// The bits of a scalar that decides where control goes.
    pub fn selector(&self, value: Value) -> Outcome<u128> {
        observe(self.get(value).lane(0), "this branches on")
    }

    pub fn is_true(&self, value: Value) -> Outcome<bool> {
        Ok(self.selector(value)? != 0)
    }

    pub fn index(&self, value: Value) -> Outcome<i64> {
        self.index_at(value, 0)
    }

    /// One lane of a vector of integers, as an index.
    pub fn index_at(&self, value: Value, lane: usize) -> Outcome<i64> {
        let bits = observe(self.get(value).lane(lane), "an index or a size is")?;
        Ok(sign_extend(bits, value.ty(self.ir).element(self.ir).width(self.ir).unwrap_or(128)) as i64)
    }

    pub fn indices(&self, values: &[Value]) -> Outcome<Sizes> {
        values.iter().map(|&value| self.index(value)).collect()
    }

    /// The numbers of a list that mixes values and constants.
    pub fn mixed(&self, items: &[FoldResult]) -> Outcome<Sizes> {
        let number = |item: &FoldResult| match *item {
            FoldResult::Value(value) => self.index(value),
            FoldResult::Constant(constant) => Ok(constant.as_integer(self.ir).unwrap_or(0)),
        };
        items.iter().map(number).collect()
    }

    /// The buffer of a memref or a tensor.
    pub fn view(&self, value: Value) -> Outcome<Rc<BufferView>> {
        self.get(value).clone().into_view()
    }

    pub fn call(&mut self, function: FuncOp, arguments: Data) -> Outcome<Data> {
        if function.is_external(self.ir) {
            if function.sym_name(self.ir) == terrace_host::CLOCK && function.signature(self.ir) == (&[], &[Type::F64]) {
                return Ok(smallvec![Datum::Scalar(Ok(self
                    .options
                    .clock
                    .map_or(0.0, |clock| clock())
                    .to_bits()
                    .into()))]);
            }
            return Err(Fault::unsupported(format_args!("`@{}` has no body, so it", function.sym_name(self.ir))));
        }
        limit(self.calls <= self.options.call_depth, faults::CALLS_TOO_DEEP, &[self.options.call_depth as i64])?;
        let caller = std::mem::take(&mut self.frame);
        self.calls += 1;
        let results = self.region(function.body(self.ir), arguments)?;
        (self.frame, self.calls) = (caller, self.calls - 1);
        Ok(results)
    }

    /// Runs a region, and returns the operands of the terminator that leaves it.
    pub fn region(&mut self, region: Region, mut arguments: Data) -> Outcome<Data> {
        let ir = self.ir;
        let Some(mut block) = region.entry(ir) else { return Ok(Data::new()) };
        let depth = self.options.region_depth;
        limit(self.regions < depth, "more than {} regions are in progress", &[depth as i64])?;
        let stack = self.memory.stack_height();
        self.regions += 1;
        let exit = loop {
            self.frame.extend(block.arguments(ir).iter().copied().zip(arguments));
            self.watcher.inspect(|watcher| watcher.borrow_mut().enter(self, block));
            for op in block.operations(ir) {
                let results = self.operation(op).map_err(|fault| fault.at(op))?;
                self.watcher.inspect(|watcher| watcher.borrow_mut().after(self, op, &results));
                self.frame.extend(op.results(ir).zip(results));
            }
            let last = block.terminator(ir);
            let Some(branch) = last.filter(|last| !last.successors(ir).is_empty()) else { break last };
            let index = successor(self, branch).map_err(|fault| fault.at(branch))?;
            (block, arguments) =
                (branch.successors(ir)[index], self.take_all(branch, branch.successor_operands(ir, index)));
        };
        self.regions -= 1;
        if let Some(scope) = region.parent_op(ir).filter(|op| op.has(ir, Traits::ALLOCATION_SCOPE)) {
            self.memory.unwind(stack, scope);
        }
        Ok(exit.map(|exit| self.take_all(exit, exit.operands(ir))).unwrap_or_default())
    }

    fn operation(&mut self, op: Operation) -> Outcome<Data> {
        let ir = self.ir;
        self.watcher.map_or(Ok(()), |watcher| watcher.borrow_mut().before(self, op))?;
        self.spend(1)?;
        let meaning = meaning_of(ir, op).ok_or_else(|| Fault::unsupported(format_args!("`{}`", op.name(ir))))?;
        // Every value is made by an operation or given by the host, so this keeps out all that a `Datum` cannot hold.
        if self.checked.insert(op) {
            let mut types = op.results(ir).map(|result| result.ty(ir)).filter(|&ty| holds_numbers(ir, ty));
            types.try_for_each(|ty| Format::of(ir, ty).map(drop))?;
        }
        meaning(self, op)
    }
}

impl Datum {
    pub fn into_view(self) -> Outcome<Rc<BufferView>> {
        match self {
            Self::Array(view) => Ok(view),
            Self::Scalar(Err(origin)) => Err(Fault::observing(origin, "a memref or a tensor is")),
            _ => unreachable!("a memref or a tensor holds a view, or is poison"),
        }
    }
}

/// Functions, tuples and tokens have no [`Format`].
fn holds_numbers(ir: &Ir, ty: Type) -> bool {
    !matches!(
        ty.kind(ir),
        TypeKind::Function { .. } | TypeKind::Tuple(_) | TypeKind::Dialect { name: "stablehlo.token", .. }
    )
}

/// The operation in the value's own block that uses it once, after all its other uses.
fn last_user(ir: &Ir, value: Value) -> Option<Operation> {
    let block = value.parent_block(ir);
    let in_block =
        |user: Operation| [user].into_iter().chain(user.ancestors(ir)).find(|op| op.parent_block(ir) == block);
    let users: Vec<_> = value.users(ir).map(in_block).collect::<Option<_>>()?;
    let last = users.iter().copied().reduce(|last, user| if last.is_before(ir, user) { user } else { last })?;
    (users.iter().filter(|&&user| user == last).count() == 1).then_some(last)
}
