//! Passes over the tree. Those of [`LOWERING`] remove what has no counterpart in the IR.

mod barriers;
mod blocks;
mod buffers;
mod dependence;
mod private;
mod reductions;
mod threads;
mod unroll;
mod vectorize;

use terrace_ir::{Diagnostic, Error, HashSet, Result, Severity};

pub use self::barriers::{SPLIT_AT_BARRIERS, barrier};
pub use self::blocks::LOWER_BLOCKS;
pub(super) use self::buffers::PLACEABLE;
pub use self::threads::BIND_THREADS;
pub use self::unroll::UNROLL_LOOPS;
pub use self::vectorize::VECTORIZE_LOOPS;
use super::operators;
use super::tree::{Any, Expr, ForKind, Function, Module, Stmt, StmtKind, Var};

/// A change to the body of each function.
pub struct Pass {
    /// Its name.
    pub name: &'static str,
    /// What it does.
    pub summary: &'static str,
    /// Whether a statement calls for it.
    pub is_needed: fn(&Stmt) -> bool,
    /// The new body of a function that has such a statement.
    pub run: fn(&Stmt) -> Result<Stmt>,
}

/// The passes that come before the translation to the IR, in order.
pub static LOWERING: [&Pass; 5] = [&LOWER_BLOCKS, &BIND_THREADS, &SPLIT_AT_BARRIERS, &VECTORIZE_LOOPS, &UNROLL_LOOPS];

impl Pass {
    /// The module after the pass, unless nothing in it calls for that.
    ///
    /// # Errors
    /// If the pass fails.
    pub fn apply(&self, module: &Module) -> Result<Option<Module>> {
        let is_needed = |function: &Function| function.body.any(&mut |stmt| (self.is_needed)(stmt));
        let change = |function: &Function| {
            let body = if is_needed(function) {
                Stmt::sequence([(self.run)(&function.body)?])?
            } else {
                function.body.clone()
            };
            Ok(Function { body, ..function.clone() })
        };
        module
            .functions
            .iter()
            .any(|(_, function)| is_needed(function))
            .then(|| module.map_functions(change))
            .transpose()
    }
}

/// Runs passes in order.
///
/// # Errors
/// The first that a pass gives.
pub fn run_passes(module: &Module, passes: &[&Pass]) -> Result<Module> {
    passes.iter().try_fold(module.clone(), |module, pass| Ok(pass.apply(&module)?.unwrap_or(module)))
}

/// The annotation in which a pass says why it has left a loop alone.
const DECLINED: &str = "terrace.declined";

/// A remark on each loop of a lowered module that could not be vectorized or unrolled as it asked.
pub fn remarks(module: &Module) -> Vec<Error> {
    let (mut remarks, mut places) = (Vec::new(), HashSet::default());
    let mut visit = |stmt: &Stmt| {
        let StmtKind::For { kind, annotations, body, .. } = stmt.kind() else { return };
        let message = match (kind, annotations.get(DECLINED)) {
            (_, Some(Any::Text(reason))) => reason,
            (ForKind::Unrolled, _) if body.leaves_loop() => "this loop is not unrolled, since it may be left early",
            (ForKind::Unrolled, _) => "this loop is not unrolled, since its length is not a constant",
            _ => return,
        };
        if places.insert(stmt.loc().range().cloned()) {
            let remark = Diagnostic::error(message).at(stmt.loc().position());
            remarks.push(Box::new(Diagnostic { severity: Severity::Remark, ..*remark }));
        }
    };
    module.functions.iter().for_each(|(_, function)| function.body.for_each(&mut visit));
    remarks
}

/// A region that runs its body once for each of some threads.
pub(super) struct Launch<'s> {
    pub thread: &'s str,
    pub var: &'s Var,
    pub extent: &'s Expr,
    pub body: &'s Stmt,
}

impl<'s> Launch<'s> {
    pub fn of(stmt: &'s Stmt) -> Option<Self> {
        match stmt.kind() {
            StmtKind::Region { op, args, body_params, body, .. }
                if op.as_operator()?.name == operators::LAUNCH_THREAD.name =>
            {
                Some(Self {
                    thread: args[0].as_str().unwrap_or_default(),
                    var: &body_params[0],
                    extent: &args[1],
                    body,
                })
            }
            _ => None,
        }
    }

    /// Whether its threads share memory and meet at barriers.
    pub fn is_in_block(&self) -> bool {
        self.thread.starts_with("threadIdx")
    }
}

/// The tensor that a statement allocates.
fn allocated(stmt: &Stmt) -> Option<&Var> {
    match stmt.kind() {
        StmtKind::Bind { var, value } => value.as_call_of(&operators::ALLOC_TENSOR).map(|_| var),
        _ => None,
    }
}

fn mentions(stmt: &Stmt, var: &Var) -> bool {
    stmt.any_expr(|expr| expr.is(var))
}
