//! The names that the source gives to arguments. The IR forgets them, but knows where they stood.

use terrace_host::Signature;
use terrace_ir::{HashMap, Value};

use super::Session;

impl Session {
    /// Calls each parameter what the source calls it, such as `x` for `%x`, in place of `arr_0`.
    pub fn name_parameters(&self, signatures: &mut [Signature]) {
        let (Ok(module), [file, text]) = (self.module(self.first_ir_stage()), &self.source) else { return };
        let (ir, lines) = (&module.ir, text.lines().collect::<Vec<_>>());
        let functions: HashMap<_, _> =
            module.public_functions().into_iter().map(|own| (own.sym_name(ir), own)).collect();
        let name = |argument: Value| {
            let place = argument.location(ir).position(ir.ctx).filter(|place| place.file == *file)?;
            let rest = lines.get(place.line.checked_sub(1)? as usize)?.get(place.column.checked_sub(1)? as usize..)?;
            let name = rest.strip_prefix('%')?.split([':', ' ']).next();
            name.filter(|name| name.starts_with(char::is_alphabetic))
        };
        for signature in signatures {
            let arguments = functions.get(signature.name.as_str()).map(|function| function.body(ir).arguments(ir));
            let arguments = arguments.filter(|arguments| arguments.len() == signature.parameters.len());
            for (parameter, &argument) in signature.parameters.iter_mut().zip(arguments.unwrap_or_default()) {
                if let Some(name) = name(argument).filter(|_| parameter.name.starts_with("arr_")) {
                    parameter.name = name.into();
                }
            }
        }
    }
}
