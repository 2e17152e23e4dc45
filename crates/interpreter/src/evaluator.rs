//! Steps through blocks, and hands each operation to the function that knows its meaning.

use std::rc::Rc;
use std::sync::LazyLock;

use terrace_dialects::func::FuncOp;
use terrace_dialects::scalar::Scalar;
use terrace_host::faults;
use terrace_host::layout::MAX_CALL_DEPTH;
use terrace_ir::declare::{OperationMap, Traits};
use terrace_ir::prelude::*;
use terrace_ir::{Error, SymbolTables, sign_extend};

use crate::buffer::BufferView;
use crate::datum::{Data, Datum};
use crate::{affine, control, elementwise, memref, vector};

/// How many regions may be in progress at once, across all calls.
const MAX_REGION_DEPTH: usize = 50_000;
/// The most elements in a vector.
const MAX_VECTOR_ELEMENTS: i64 = 1 << 20;

/// Gives the results of one kind of operation.
pub type Meaning = fn(&mut Evaluator, Operation) -> Outcome;
pub type Outcome<T = Data> = Result<T, Fault>;

/// Lists meanings as `SomeOp => function`, where the function may take the view.
macro_rules! meanings {
    ($($view:ty => $meaning:expr),* $(,)?) => {
        pub const MEANINGS: &[(&terrace_ir::declare::Declaration, $crate::evaluator::Meaning)] = &[$((<$view as View>::DECLARATION, |e, op| {
            let meaning: fn(&mut Evaluator, $view) -> Outcome = $meaning;
            meaning(e, terrace_ir::declare::Wrap::wrap(op))
        })),*];
    };
}
pub(crate) use meanings;

/// Why a run stopped.
pub enum Fault {
    /// A message about the operation in progress.
    Here(String),
    Located(Error),
}

impl Fault {
    /// One of the [`faults`], with the numbers that it mentions.
    pub fn new(message: &str, values: &[i64]) -> Self {
        Self::Here(values.iter().fold(message.into(), |text: String, value| text.replacen("{}", &value.to_string(), 1)))
    }

    pub fn unless(condition: bool, message: &str, values: &[i64]) -> Outcome<()> {
        if condition { Ok(()) } else { Err(Self::new(message, values)) }
    }

    pub fn unsupported(ir: &Ir, ty: Type) -> Self {
        Self::Here(format!("values of type `{}` cannot be run", ty.display(ir)))
    }

    pub fn at(self, ir: &Ir, op: Operation) -> Error {
        match self {
            Self::Here(message) => Diagnostic::error_at(ir, op.location(ir), message),
            Self::Located(error) => error,
        }
    }
}

pub struct Evaluator<'a, 'c> {
    pub ir: &'a Ir<'c>,
    pub print: &'a mut dyn FnMut(&str),
    pub symbols: SymbolTables,
    pub globals: HashMap<Operation, Datum>,
    /// The bytes that `memref.alloca` has taken in the scopes in progress.
    pub stack_bytes: u64,
    /// The values of the function in progress.
    frame: HashMap<Value, Datum>,
    calls: u64,
    regions: usize,
    checked_types: HashSet<Type>,
}

impl<'a, 'c> Evaluator<'a, 'c> {
    pub fn new(ir: &'a Ir<'c>, print: &'a mut dyn FnMut(&str)) -> Self {
        let (symbols, globals, frame, checked_types) = Default::default();
        Self { ir, print, symbols, globals, stack_bytes: 0, frame, calls: 0, regions: 0, checked_types }
    }

    pub fn get(&self, value: Value) -> &Datum {
        &self.frame[&value]
    }

    pub fn all(&self, values: &[Value]) -> Data {
        values.iter().map(|&value| self.get(value).clone()).collect()
    }

    pub fn is_true(&self, value: Value) -> bool {
        self.get(value).bits() != 0
    }

    pub fn signed(&self, value: Value) -> i128 {
        sign_extend(self.get(value).bits(), value.ty(self.ir).width(self.ir).unwrap_or(128))
    }

    pub fn index(&self, value: Value) -> i64 {
        self.signed(value) as i64
    }

    pub fn indices(&self, values: &[Value]) -> SmallVec<[i64; 4]> {
        values.iter().map(|&value| self.index(value)).collect()
    }

    /// The numbers of a list that mixes values and constants.
    pub fn mixed(&self, items: &[FoldResult]) -> SmallVec<[i64; 4]> {
        let number = |item: &FoldResult| match *item {
            FoldResult::Value(value) => self.index(value),
            FoldResult::Constant(constant) => constant.as_integer(self.ir).unwrap_or(0),
        };
        items.iter().map(number).collect()
    }

    pub fn view(&self, value: Value) -> Rc<BufferView> {
        let Datum::MemRef(view) = self.get(value) else { unreachable!("a value of memref type holds a view") };
        view.clone()
    }

    pub fn call(&mut self, function: FuncOp, arguments: &[Datum]) -> Outcome {
        if function.is_external(self.ir) {
            return Err(Fault::Here(format!("`@{}` has no body to run", function.sym_name(self.ir))));
        }
        Fault::unless(self.calls <= MAX_CALL_DEPTH, faults::CALLS_TOO_DEEP, &[MAX_CALL_DEPTH as i64])?;
        let (caller, stack_bytes) = (std::mem::take(&mut self.frame), self.stack_bytes);
        self.calls += 1;
        let results = self.region(function.body(self.ir), arguments)?;
        (self.frame, self.stack_bytes, self.calls) = (caller, stack_bytes, self.calls - 1);
        Ok(results)
    }

    /// Runs a region, and returns the operands of the terminator that leaves it.
    pub fn region(&mut self, region: Region, arguments: &[Datum]) -> Outcome {
        let ir = self.ir;
        let Some(mut block) = region.entry(ir) else { return Ok(Data::new()) };
        Fault::unless(
            self.regions < MAX_REGION_DEPTH,
            "more than {} regions are in progress",
            &[MAX_REGION_DEPTH as i64],
        )?;
        self.regions += 1;
        let mut arguments = Data::from(arguments);
        loop {
            self.frame.extend(block.arguments(ir).iter().copied().zip(arguments));
            for op in block.operations(ir).filter(|op| op.successors(ir).is_empty()) {
                let results = self.operation(op).map_err(|fault| Fault::Located(fault.at(ir, op)))?;
                self.frame.extend(op.results(ir).zip(results));
            }
            let Some((branch, index)) = block.terminator(ir).and_then(|op| Some((op, control::successor(self, op)?)))
            else {
                self.regions -= 1;
                return Ok(self.all(block.yielded(ir)));
            };
            (block, arguments) = (branch.successors(ir)[index], self.all(branch.successor_operands(ir, index)));
        }
    }

    fn operation(&mut self, op: Operation) -> Outcome {
        static TABLE: LazyLock<OperationMap<Meaning>> = LazyLock::new(|| {
            [control::MEANINGS, elementwise::MEANINGS, affine::MEANINGS, memref::MEANINGS, vector::MEANINGS]
                .concat()
                .into_iter()
                .collect()
        });
        let ir = self.ir;
        op.results(ir).try_for_each(|result| self.check_type(result.ty(ir)))?;
        match (TABLE.get(ir, op), op.interface::<Scalar>(ir)) {
            (Some(meaning), _) => meaning(self, op),
            (_, Some(scalar)) => elementwise::apply(self, op, scalar),
            _ if op.has(ir, Traits::TERMINATOR) => Ok(Data::new()),
            _ => Err(Fault::Here(format!("`{}` cannot be run", op.name(ir)))),
        }
    }

    /// Every value is made by some operation or given by the host, so checking results keeps out
    /// all that a [`Datum`] cannot hold.
    fn check_type(&mut self, ty: Type) -> Outcome<()> {
        let ir = self.ir;
        let inner = if ty.is_memref(ir) { ty.element(ir) } else { ty };
        let is_vector = || {
            inner.is_vector(ir)
                && !inner.is_scalable(ir)
                && inner.element_count(ir).is_some_and(|count| count <= MAX_VECTOR_ELEMENTS)
        };
        let is_numeric = || Scalar::supports(ir, if is_vector() { inner.element(ir) } else { inner });
        if self.checked_types.insert(ty) && !is_numeric() && ty.as_function(ir).is_none() {
            Err(Fault::unsupported(ir, ty))
        } else {
            Ok(())
        }
    }
}
