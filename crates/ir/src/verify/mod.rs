//! The verifier: checks structure, declarations, symbols and dominance.
//!
//! Checks run from the outside in, so a hook may rely on its own declared fields and on its
//! ancestors. Isolated operations are independent, so each can report an error of its own.

mod declared;

use crate::declare::{AttributeSite, Traits};
use crate::{Block, Diagnostic, Dominance, Error, HashMap, Ir, MAX_NESTING, Operation, Result, SymbolTables, ensure};

/// After this many errors, more would only be noise.
const MAX_ERRORS: usize = 100;

/// Checks `root` and all inside it.
///
/// # Errors
/// The first error of each function, or other isolated operation, that has one, up to a hundred.
pub fn verify(ir: &Ir, root: Operation) -> Result<(), Vec<Error>> {
    let mut verifier = Verifier { ir, errors: Vec::new(), depth: 0, passed: Default::default() };
    verifier.isolated(root);
    if verifier.errors.is_empty() { Ok(()) } else { Err(verifier.errors) }
}

struct Verifier<'a, 'c> {
    ir: &'a Ir<'c>,
    errors: Vec<Error>,
    depth: usize,
    passed: declared::Passed,
}

impl Verifier<'_, '_> {
    fn isolated(&mut self, op: Operation) {
        let (ir, before) = (self.ir, self.errors.len());
        let outcome = self.operation(op).and_then(|()| match self.errors.len() == before {
            true => verify_uses(ir, op, op, &mut Dominance::default()),
            false => Ok(()),
        });
        self.errors.extend(outcome.err());
    }

    fn operation(&mut self, op: Operation) -> Result {
        let ir = self.ir;
        for &entry in op.discardable_attributes(ir) {
            if let Some(check) = ir.dialect_of(entry.name.as_str(ir)).and_then(|dialect| dialect.verify_attribute) {
                check(ir, op, AttributeSite::Operation, entry)?;
            }
        }
        if op.info(ir).is_registered() {
            declared::verify(ir, op, &mut self.passed)?;
        }
        if op.regions(ir).is_empty() {
            return Ok(());
        }
        ensure!(
            ir,
            op,
            self.depth <= MAX_NESTING,
            "is nested more than {MAX_NESTING} regions deep, which is the limit"
        );
        let before = self.errors.len();
        self.depth += 1;
        let outcome = self.regions(op);
        self.depth -= 1;
        outcome?;
        if self.errors.len() > before {
            return Ok(());
        }
        declared::verify_terminators(ir, op)?;
        if op.has(ir, Traits::SYMBOL_TABLE) {
            verify_symbol_table(ir, op)?;
        }
        op.declaration(ir).verify_regions.map_or(Ok(()), |check| check(ir, op))
    }

    fn regions(&mut self, op: Operation) -> Result {
        let ir = self.ir;
        let mut isolated = Vec::new();
        for &region in op.regions(ir) {
            let is_target = region.entry(ir).is_some_and(|entry| entry.predecessor_count(ir) > 0);
            ensure!(ir, op, !is_target, "has a branch to the entry block of its region");
            for block in region.blocks(ir) {
                if let Some(branch) =
                    block.operations(ir).find(|inner| !inner.successors(ir).is_empty() && inner.next(ir).is_some())
                {
                    return Err(branch.error(ir, "has successors, so it must end its block"));
                }
                for inner in block.operations(ir) {
                    match inner.has(ir, Traits::ISOLATED) {
                        true => isolated.push(inner),
                        false => self.operation(inner)?,
                    }
                }
                verify_block_end(ir, op, block)?;
            }
        }
        for inner in isolated {
            if self.errors.len() < MAX_ERRORS {
                self.isolated(inner);
            }
        }
        Ok(())
    }
}

fn verify_block_end(ir: &Ir, parent: Operation, block: Block) -> Result {
    let is_alone = block.is_entry(ir) && block.next(ir).is_none();
    let may_be_open = is_alone && (parent.has(ir, Traits::NO_TERMINATOR) || !parent.info(ir).is_registered());
    let Some(last) = block.last(ir) else {
        ensure!(ir, parent, may_be_open, "has an empty block, but a block needs at least a terminator");
        return Ok(());
    };
    let stays = block.successors(ir).iter().all(|next| next.parent_region(ir) == block.parent_region(ir));
    ensure!(ir, last, stays, "branches to a block of another region");
    let is_closed = last.has(ir, Traits::TERMINATOR) || !last.info(ir).is_registered();
    ensure!(
        ir,
        last,
        may_be_open || is_closed,
        "ends its block, but is not a terminator such as `func.return` or `cf.br`"
    );
    Ok(())
}

fn verify_symbol_table(ir: &Ir, table: Operation) -> Result {
    let mut defined = HashMap::default();
    for op in table.children(ir) {
        if let Some(name) = op.symbol_name(ir)
            && let Some(first) = defined.insert(name, op)
        {
            let error =
                Diagnostic::error_at(ir, op.location(ir), format_args!("the symbol `@{name}` is defined twice"));
            return Err(error.note(ir, first.location(ir), "the first definition is here"));
        }
    }
    verify_symbol_uses(ir, table, &mut SymbolTables::default())
}

fn verify_symbol_uses(ir: &Ir, parent: Operation, tables: &mut SymbolTables) -> Result {
    for op in parent.children(ir) {
        if let Some(check) = op.declaration(ir).verify_symbols {
            check(ir, op, tables)?;
        }
        if !op.regions(ir).is_empty() && !op.has(ir, Traits::SYMBOL_TABLE) {
            verify_symbol_uses(ir, op, tables)?;
        }
    }
    Ok(())
}

/// Checks that each operand inside `parent` is defined within `scope`, before its use.
fn verify_uses(ir: &Ir, scope: Operation, parent: Operation, dominance: &mut Dominance) -> Result {
    for block in parent.regions(ir).iter().flat_map(|region| region.blocks(ir)) {
        let is_reachable = dominance.is_reachable(ir, block);
        for op in block.operations(ir) {
            for (position, &operand) in op.operands(ir).iter().enumerate() {
                let is_local = operand.parent_block(ir) == Some(block);
                if !is_local && scope.has(ir, Traits::ISOLATED) && !operand.is_defined_inside(ir, scope) {
                    let error =
                        op.error(ir, format_args!("uses a value from outside `{}`, which is isolated", scope.name(ir)));
                    return Err(error.note(ir, operand.location(ir), "the value is defined here"));
                }
                if is_reachable && !dominance.is_available(ir, operand, op) {
                    let error = op.error(ir, format_args!("can be reached before its operand {position} is defined"));
                    return Err(error.note(ir, operand.location(ir), "the operand is defined here"));
                }
            }
            if !op.regions(ir).is_empty() && !op.has(ir, Traits::ISOLATED) {
                verify_uses(ir, scope, op, dominance)?;
            }
        }
    }
    Ok(())
}
