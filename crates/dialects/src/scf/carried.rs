//! The syntax of the values that a loop carries: `iter_args(%sum = %zero) -> (f32)`.

use terrace_ir::declare::prelude::*;

/// The arguments of a loop's body that come after its counters, and their first values.
pub(crate) struct Carried {
    arguments: SmallVec<[Argument; 4]>,
    initial: Operands,
}

impl Carried {
    /// Reads the list that `word` starts, if there is one, and the result types.
    pub fn parse(p: &mut Parser, state: &mut OperationState, word: &str) -> Result<Self> {
        let (mut arguments, initial) = if p.eat(word) { p.assignments()? } else { Default::default() };
        state.result_types = p.arrow_types()?;
        let (carried, results) = (arguments.len(), state.result_types.len());
        if carried != results {
            let message =
                format!("this loop carries {}, but has {}", counted(carried, "value"), counted(results, "result"));
            return Err(p.error_at(state.location, message));
        }
        arguments.iter_mut().zip(&state.result_types).for_each(|(argument, &ty)| argument.ty = ty);
        Ok(Self { arguments, initial })
    }

    /// Adds the first values as the next group of operands, and reads the body.
    pub fn parse_body<'c>(
        mut self,
        p: &mut Parser<'_, 'c>,
        state: &mut OperationState<'c>,
        counters: impl IntoIterator<Item = Argument>,
    ) -> Result {
        self.arguments.insert_many(0, counters);
        p.region(state, &self.arguments)?;
        p.add_operands(state, &self.initial, &state.result_types.clone())
    }
}

/// Writes the list after a space and `word`, unless it is empty.
pub(crate) fn print_carried(p: &mut Printer, word: &str, arguments: &[Value], initial: &[Value]) {
    if !initial.is_empty() {
        p.text(" ").text(word).assignments(arguments, initial).text(" -> (").types_of(initial).text(")");
    }
}
