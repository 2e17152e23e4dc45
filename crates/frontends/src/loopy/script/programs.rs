//! The functions and the methods that take a program.

use terrace_ir::{Diagnostic, Result, did_you_mean};

use super::arguments::{Call, Names, Step};
use super::transforms::TRANSFORMS;
use super::{Object, Shown, Value, host, make, record};
use crate::bail;
use crate::loopy::expr::Name;
use crate::loopy::kernel::{Kernel, Settings};

/// Steps that Loopy leaves to its caller, and that are always taken here.
const IMPLIED: [&str; 8] = [
    "fold_constants",
    "get_one_linearized_kernel",
    "get_one_scheduled_kernel",
    "linearize",
    "preprocess_kernel",
    "preprocess_program",
    "realize_reduction",
    "save_and_reload_temporaries",
];

/// What only describes a kernel to the code around it.
const STATISTICS: [&str; 8] = [
    "MemAccess",
    "Op",
    "Sync",
    "gather_access_footprint_bytes",
    "gather_access_footprints",
    "get_mem_access_map",
    "get_op_map",
    "get_synchronization_map",
];

pub fn call<'a>(name: &str, call: &mut Call<'_, 'a>) -> Result<Value<'a>> {
    if name.ends_with("Target") || matches!(name, "set_caching_enabled" | "auto_test_vs_ref") {
        call.arguments.clear();
        return Ok(Value::Object(Object::Host(None)));
    }
    if STATISTICS.contains(&name) {
        return Ok(host::skipped(call, None));
    }
    let transform = TRANSFORMS.iter().find(|(own, ..)| *own == name);
    let (generates, shows) = (
        matches!(name, "generate_code" | "generate_code_v2" | "generate_header"),
        matches!(name, "show_dependency_graph"),
    );
    if transform.is_none() && !generates && !shows && !IMPLIED.contains(&name) {
        let known = TRANSFORMS.iter().map(|(own, ..)| *own).chain(["make_kernel", "make_function", "generate_code_v2"]);
        return Err(Diagnostic::error(format_args!("`loopy.{name}` is not supported")).hint(did_you_mean(name, known)));
    }
    let Step(step) = call.required("kernel")?;
    if let Some((_, summary, transform)) = transform {
        let mut program = call.evaluator.library.steps[step].program.clone();
        transform(&mut program, call)?;
        return record(call.evaluator, name, summary, program, vec![step]);
    }
    call.arguments.clear();
    let library = &mut call.evaluator.library;
    if generates || shows {
        (library.used, library.shown) = (Some(step), Some(if generates { Shown::Code } else { Shown::Step(step) }));
    }
    Ok(Value::Object(if generates { Object::Code } else { Object::Program(step) }))
}

pub fn method<'a>(step: usize, name: &str, call: &mut Call<'_, 'a>) -> Result<Value<'a>> {
    match name {
        "copy" => {
            call.arguments.ignore(&["target"]);
            let (silenced, mut program) = (make::silenced(call)?, call.evaluator.library.steps[step].program.clone());
            if !silenced.is_empty() {
                program.kernels.iter_mut().for_each(|kernel| kernel.settings.silenced.clone_from(&silenced));
                return record(call.evaluator, name, "Silences some warnings.", program, vec![step]);
            }
        }
        "all_inames" => {
            return Value::list(
                call.evaluator.library.steps[step].program.entry().inames().map(|own| Value::text(own)),
            );
        }
        _ if name.starts_with("get_grid_size") => return Ok(host::skipped(call, None)),
        "executor" | "stringify" => call.arguments.clear(),
        "with_kernel" => {
            let Step(other) = call.required("kernel")?;
            let steps = &call.evaluator.library.steps;
            let (mut program, kernel) = (steps[step].program.clone(), steps[other].program.entry().clone());
            match program.kernels.iter().position(|own| own.name == kernel.name) {
                Some(_) if program.kernels.len() == 1 => return Ok(Value::Object(Object::Program(other))),
                Some(own) => program.kernels[own] = Kernel { is_entry: program.kernels[own].is_entry, ..kernel },
                None => program.kernels.push(kernel),
            }
            return record(call.evaluator, name, "Replaces one kernel of a program.", program, vec![step, other]);
        }
        "__call__" => return host::call(&Value::Object(Object::Program(step)), call),
        _ => bail!("the method `{name}` of a kernel is not supported"),
    }
    Ok(Value::Object(Object::Program(step)))
}

/// Takes options from a string of flags or from a dictionary, and says whether they ask for the generated code.
pub fn set_options(settings: &mut Settings, options: &Value) -> Result<bool> {
    let pairs: Vec<_> = match options {
        Value::Dict(items) => {
            items.pairs().map(|(name, value)| Ok((name.to::<Name>()?, value.clone()))).collect::<Result<_>>()?
        }
        _ => options.to::<Names>()?.0.into_iter().map(|name| (name, Value::Bool(true))).collect(),
    };
    let mut shows_code = false;
    for (name, value) in pairs {
        let is_on = value.truth() != Some(false) && !value.equals(&Value::text("no_check"));
        match &*name {
            "enforce_array_bounds" => settings.skips_bounds = !is_on,
            "enforce_variable_access_ordered" => settings.skips_ordering = !is_on,
            "disable_global_barriers" => settings.skips_global_barriers = is_on,
            "insert_gbarriers" => settings.inserts_global_barriers = is_on,
            "write_code" | "write_cl" => shows_code = is_on,
            _ => {}
        }
    }
    Ok(shows_code)
}
