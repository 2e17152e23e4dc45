//! The calls that make a program: from text, or from other programs.

use std::collections::BTreeSet;

use terrace_ir::Result;
use terrace_polyhedra::Set;

use super::arguments::{Call, Names, Slabs, Step, Words, expression, is_auto};
use super::{Object, Value, programs, record};
use crate::bail;
use crate::loopy::create::Defaults;
use crate::loopy::expr::Name;
use crate::loopy::kernel::{Domain, Kernel, Program, Settings};
use crate::loopy::print::joined;
use crate::loopy::syntax::{Snippet, Statements};
use crate::loopy::variable::{Layout, Role};
use crate::python::Text;
use crate::tirx::tree::Dtype;

pub fn call<'a>(name: &str, call: &mut Call<'_, 'a>) -> Result<Option<Value<'a>>> {
    let (summary, program, parents) = match name {
        "make_kernel" | "make_function" => {
            let summary =
                "The kernel as it was written, with the arguments, shapes and dependencies that were inferred.";
            (summary, kernel(name == "make_kernel", call)?.into(), Vec::new())
        }
        "make_einsum" => {
            ("The kernel that sums over the indices which its result lacks.", einsum(call)?.into(), Vec::new())
        }
        "merge" => {
            let (steps, mut program) = (steps(call, "translation_units")?, Program::of(Vec::new()));
            for kernel in steps.iter().flat_map(|&step| &call.evaluator.library.steps[step].program.kernels) {
                match program.kernel(&kernel.name) {
                    Some(known) if known.loc.range() != kernel.loc.range() => {
                        bail!("two of these kernels are called `{}`", kernel.name)
                    }
                    Some(_) => {}
                    None => program.kernels.push(kernel.clone()),
                }
            }
            ("Puts kernels in one program, so that they can call each other.", program, steps)
        }
        "fuse_kernels" => {
            let (steps, Words(suffixes)) = (steps(call, "kernels")?, call.or_default("suffixes")?);
            let flow = |flow: &Value| match flow.as_sequence() {
                Some([name, from, to]) => Ok((name.to()?, from.to::<i64>()? as usize, to.to::<i64>()? as usize)),
                _ => flow.unexpected("a variable and the positions of two kernels"),
            };
            let flows = call.optional::<Value>("data_flow")?.map_or(Ok(Vec::new()), |flows| flows.iterate())?;
            let (flows, suffixes) = (
                flows.iter().map(flow).collect::<Result<Vec<_>>>()?,
                Vec::from_iter(suffixes.into_iter().map(Name::from)),
            );
            let programs: Vec<_> = steps.iter().map(|&step| &call.evaluator.library.steps[step].program).collect();
            let mut program = Program::from(Kernel::fuse(
                &Vec::from_iter(programs.iter().map(|own| own.entry())),
                &suffixes,
                &flows,
            )?);
            program.kernels.extend(
                programs
                    .iter()
                    .flat_map(|own| own.kernels.iter().filter(|kernel| kernel.name != own.entry().name))
                    .cloned(),
            );
            ("Makes one kernel of several, whose inames of one name become one loop.", program, steps)
        }
        _ => return Ok(None),
    };
    record(call.evaluator, name, summary, program, parents).map(Some)
}

fn steps(call: &mut Call, name: &str) -> Result<Vec<usize>> {
    let steps: Vec<_> = call.required::<Vec<Step>>(name)?.into_iter().map(|Step(step)| step).collect();
    if steps.is_empty() { bail!("this needs at least one kernel") } else { Ok(steps) }
}

pub fn set(snippet: &Snippet) -> Result<Set> {
    Set::parse(&snippet.text).map_err(|error| snippet.error(error.offset, error))
}

/// `C` or `F`.
pub fn order(call: &mut Call, name: &str) -> Result<Option<Layout>> {
    let layout = |order: Text| match &*order {
        "C" | "c" => Ok(Layout::RowMajor),
        "F" | "f" => Ok(Layout::ColumnMajor),
        other => bail!("an order is `C` or `F`, not `{other}`"),
    };
    call.arguments.keyword(name)?.map(layout).transpose()
}

/// `make_einsum("ij,jk->ik", ["a", "b"])`, as the call of `make_kernel` that it stands for.
fn einsum(call: &mut Call) -> Result<Kernel> {
    let (spec, names): (Text, _) = (call.required("spec")?, call.names("arg_names")?);
    let letters = |text: &str| text.trim().chars().collect::<Vec<_>>();
    let (operands, kept) = spec.split_once("->").unwrap_or_default();
    let (operands, kept) = (Vec::from_iter(operands.split(',').map(letters)), letters(kept));
    let all = BTreeSet::from_iter(operands.iter().flatten().chain(&kept));
    if !spec.contains("->") || operands.len() != names.len() || !all.iter().all(|letter| letter.is_ascii_alphabetic()) {
        bail!("this is written as in `make_einsum(\"ij,jk->ik\", [\"a\", \"b\"])`");
    }
    let factors = joined(names.iter().zip(&operands).map(|(name, own)| format!("{name}[{}]", joined(own, ","))), "*");
    let summed = joined(all.iter().filter(|letter| !kept.contains(letter)), ",");
    let value = if summed.is_empty() { factors } else { format!("sum(({summed}), {factors})") };
    let bounds = joined(all.iter().map(|letter| format!("0 <= {letter} < N{letter}")), " and ");
    let texts = [format!("{{ [{}] : {bounds} }}", joined(&all, ",")), format!("out[{}] = {value}", joined(&kept, ","))];
    call.arguments.positional = texts.iter().map(|text| Value::text(text)).collect();
    let name =
        call.arguments.named("name").unwrap_or(Value::text(&format!("einsum{}to{}_kernel", all.len(), kept.len())));
    call.arguments.keywords.push(("name".into(), name));
    kernel(true, call)
}

/// The patterns of the warnings that a call silences.
pub fn silenced(call: &mut Call) -> Result<Vec<String>> {
    let Words(lists) = call.arguments.keyword("silenced_warnings")?.unwrap_or_default();
    Ok(lists.iter().flat_map(|own| own.split(';')).map(|own| own.trim().into()).collect())
}

fn kernel(is_entry: bool, call: &mut Call) -> Result<Kernel> {
    let domains: Vec<Text> = call.required("domains")?;
    let domain = |text| {
        let snippet = call.snippet(text);
        let parsed =
            terrace_polyhedra::Domain::parse(&snippet.text).map_err(|error| snippet.error(error.offset, error))?;
        Ok(Domain { inames: parsed.dimensions, set: parsed.set })
    };
    let mut domains = domains.into_iter().map(domain).collect::<Result<Vec<_>>>()?;
    domains.retain(|domain| !domain.inames.is_empty());
    let mut statements = Statements::default();
    for item in call.required::<Value>("instructions")?.one_or_many() {
        match item {
            Value::Object(Object::Instruction(draft)) => statements.drafts.push((**draft).clone()),
            _ => statements.read(&call.snippet(item.to().or_else(|_| item.unexpected("instructions"))?))?,
        }
    }
    let mut declared =
        call.optional::<Value>("kernel_data")?.map_or(vec![Value::Ellipsis], |data| data.one_or_many().to_vec());
    if let Some(Value::Dict(temporaries)) = call.arguments.keyword("temporary_variables")? {
        declared.extend(temporaries.pairs().map(|(_, declaration)| declaration.clone()));
    }
    let assumptions =
        call.arguments.keyword::<Text>("assumptions")?.map_or(Ok(Set::universe()), |text| set(&call.snippet(text)))?;
    let settings = Settings { silenced: silenced(call)?, ..Settings::default() };
    let (instructions, arguments, variables, rules, tags, slabs, priorities, former) = Default::default();
    let mut kernel = Kernel {
        name: call.arguments.keyword("name")?.unwrap_or("loopy_kernel".into()),
        index_dtype: call.arguments.keyword("index_dtype")?.unwrap_or(Dtype::INT32),
        loc: call.loc.clone(),
        is_entry,
        domains,
        assumptions,
        instructions,
        arguments,
        variables,
        rules,
        tags,
        slabs,
        priorities,
        former,
        settings,
    };
    if !kernel.index_dtype.is_index() {
        bail!("`index_dtype` must be int32 or int64");
    }
    let mut defaults = Defaults {
        guesses: false,
        is_sequential: call.arguments.keyword("seq_dependencies")?.unwrap_or(false),
        layout: order(call, "default_order")?.unwrap_or(Layout::RowMajor),
        has_offset: call.arguments.keyword::<Value>("default_offset")?.is_some_and(|offset| is_auto(&offset)),
    };
    let listed = declare(&mut kernel, &declared, &mut defaults)?;
    let mut kernel = kernel.create(statements, &defaults)?;
    kernel.order_arguments(&listed);
    if let Some(Value::Dict(fixed)) = call.arguments.keyword("fixed_parameters")? {
        fixed
            .pairs()
            .try_for_each(|(name, value)| kernel.fix_parameter(&name.to()?, &expression(value, &call.loc)?))?;
    }
    for Names(order) in call.arguments.keyword::<Vec<Names>>("loop_priority")?.unwrap_or_default() {
        kernel.prioritize_loops(order)?;
    }
    if let Some(options) = call.arguments.keyword::<Value>("options")? {
        programs::set_options(&mut kernel.settings, &options)?;
    }
    for (iname, counts) in call.optional_assignments("iname_slab_increments")? {
        kernel.check_iname(&iname)?;
        kernel.slabs.insert(iname, counts.to::<Slabs>()?.0);
    }
    // What a preamble defines is refused where it is used.
    call.arguments.ignore(&["lang_version", "preambles", "tags", "target"]);
    Ok(kernel)
}

/// Adds the variables of a list, and returns all that it names, in order.
fn declare(kernel: &mut Kernel, list: &[Value], defaults: &mut Defaults) -> Result<Vec<Name>> {
    let mut listed = Vec::new();
    for item in list {
        let Value::Object(Object::Variables(variables)) = item else {
            let Words(names) = if let Value::Ellipsis = item {
                Words::default()
            } else {
                item.to().or_else(|_| item.unexpected("an argument or `...`"))?
            };
            listed.extend(names.into_iter().map(Name::from));
            defaults.guesses = true;
            continue;
        };
        for (name, variable) in variables.iter() {
            if kernel.variables.insert(name.clone(), variable.clone()).is_some() {
                bail!("the name `{name}` is declared twice");
            }
            kernel.arguments.extend((variable.role != Role::Temporary).then(|| name.clone()));
            listed.push(name.clone());
        }
    }
    Ok(listed)
}
