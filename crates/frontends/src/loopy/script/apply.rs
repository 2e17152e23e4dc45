//! Applies the transformations whose arguments take more than a line to read, each to the kernels that it concerns.

use terrace_ir::Result;
use wildmatch::WildMatch;

use super::arguments::{Call, Names, Slabs, Words, expression};
use super::{Value, make, objects};
use crate::bail;
use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::kernel::{Instruction, Kernel, Program, Rule, Space, Tag};
use crate::loopy::syntax::Match;
use crate::loopy::transform::{Split, Staging};
use crate::loopy::variable::{Layout, Role};
use crate::python::Text;
use crate::tirx::tree::BinaryOp;

pub fn first(names: &[Name]) -> &str {
    names.first().map_or("", |name| name)
}

/// Changes each kernel that has a name, or all if that is empty. If none has it, the entry gets to say so.
pub fn all(program: &mut Program, subject: &str, mut change: impl FnMut(&mut Kernel) -> Result) -> Result {
    let (entry, is_known) = (program.entry_index(), program.kernels.iter().any(|kernel| kernel.has_name(subject)));
    let is_chosen = |(position, kernel): &(usize, &mut Kernel)| {
        subject.is_empty() || if is_known { kernel.has_name(subject) } else { *position == entry }
    };
    program.kernels.iter_mut().enumerate().filter(is_chosen).try_for_each(|(_, kernel)| change(kernel))
}

/// The same, for the instructions that a match picks.
pub fn each(
    program: &mut Program,
    call: &mut Call,
    subject: &str,
    within: &Match,
    mut change: impl FnMut(&mut Kernel, &[usize]) -> Result,
) -> Result {
    let mut has_matched = false;
    all(program, subject, |kernel| {
        let chosen = within.select(kernel);
        has_matched |= !chosen.is_empty();
        if chosen.is_empty() { Ok(()) } else { change(kernel, &chosen) }
    })?;
    if !has_matched {
        call.warn("no instruction matches, so this changes nothing");
    }
    Ok(())
}

/// The same, for a change to each of those by itself.
pub fn instructions(
    program: &mut Program,
    call: &mut Call,
    subject: &str,
    within: &Match,
    change: impl Fn(&mut Instruction),
) -> Result {
    each(program, call, subject, within, |kernel, chosen| {
        chosen.iter().for_each(|&own| change(&mut kernel.instructions[own]));
        Ok(())
    })
}

pub fn split(program: &mut Program, call: &mut Call, is_chunked: bool) -> Result {
    let (iname, length): (Name, _) =
        (call.required("split_iname")?, call.required(if is_chunked { "num_chunks" } else { "inner_length" })?);
    let names = [call.optional("outer_iname")?, call.optional("inner_iname")?];
    let tags = [call.or_default("outer_tag")?, call.or_default("inner_tag")?];
    let Slabs(slabs) = call.or_default("slabs")?;
    let split =
        Split { names, tags, slabs, is_chunked, may_be_tagged: call.optional("do_tagged_check")? == Some(false) };
    let within = call.or_default("within")?;
    each(program, call, &iname, &within, |kernel, chosen| kernel.split_iname(&iname, length, &split, chosen))
}

pub fn split_reduction(program: &mut Program, call: &mut Call, is_inward: bool) -> Result {
    let (inames, within) = (call.names("inames")?, call.or_default("within")?);
    each(program, call, first(&inames), &within, |kernel, chosen| kernel.split_reductions(&inames, is_inward, chosen))
}

pub fn tag_inames(program: &mut Program, call: &mut Call) -> Result {
    let (tags, force, may_be_unknown) =
        (call.assignments("iname_to_tag")?, call.or_default("force")?, call.or_default::<bool>("ignore_nonexistent")?);
    for (pattern, tag) in tags {
        let (tag, is_pattern) = (tag.to::<Option<Tag>>()?, pattern.contains(['*', '?']));
        all(program, if is_pattern { "" } else { &pattern }, |kernel| {
            let fitting = kernel.inames().filter(|iname| WildMatch::new(&pattern).matches(iname)).cloned().collect();
            let inames = if is_pattern || may_be_unknown { fitting } else { vec![pattern.clone()] };
            inames.iter().try_for_each(|iname| kernel.tag_iname(iname, tag, force))
        })?;
    }
    Ok(())
}

pub fn duplicate_inames(program: &mut Program, call: &mut Call) -> Result {
    let (inames, within) = (call.names("inames")?, call.or_default("within")?);
    let given = call.optional::<Vec<Value>>("new_inames")?.unwrap_or_default();
    let given = given.iter().map(|own| {
        if let Value::None = own { Ok(vec![None]) } else { Ok(own.to::<Names>()?.0.into_iter().map(Some).collect()) }
    });
    let (names, suffix) = (given.collect::<Result<Vec<Vec<_>>>>()?.concat(), call.or_default::<Text>("suffix")?);
    if !names.is_empty() && names.len() != inames.len() {
        bail!("there must be as many `new_inames` as inames");
    }
    let tags = call.optional_assignments("tags")?;
    each(program, call, first(&inames), &within, |kernel, chosen| {
        let copies = kernel.duplicate_inames(&inames, &names, &suffix, chosen)?;
        let copy = |iname: &Name| {
            inames.iter().position(|own| own == iname).map_or(iname.clone(), |position| copies[position].clone())
        };
        tags.iter().try_for_each(|(iname, tag)| kernel.tag_iname(&copy(iname), tag.to()?, false))
    })
}

pub fn add_dtypes(program: &mut Program, call: &mut Call) -> Result {
    let named = call.arguments.keyword::<Name>("kernel_name")?;
    let entry = named.map_or(Ok(program.entry_index()), |name| program.position(&name))?;
    for (name, dtype) in call.assignments("dtype_dict")? {
        // A callee gets its types from its calls.
        let owner = program
            .kernels
            .iter()
            .position(|kernel| kernel.has_name(&name))
            .filter(|_| !program.kernels[entry].has_name(&name));
        program.kernels[owner.unwrap_or(entry)].variable_mut(&name)?.dtype = Some(dtype.to()?);
    }
    Ok(())
}

pub fn infer_dtypes(program: &mut Program, call: &mut Call) -> Result {
    call.arguments.take("expect_completion");
    let (entry, mut kernel) = (program.entry_index(), program.entry().clone());
    for name in kernel.sizes() {
        kernel
            .variables
            .entry(name)
            .and_modify(|own| own.dtype = own.dtype.or((own.role == Role::Value).then_some(kernel.index_dtype)));
    }
    kernel.infer_dtypes(program, 0).map(|()| program.kernels[entry] = kernel)
}

pub fn tag_array_axes(program: &mut Program, call: &mut Call) -> Result {
    let (names, Words(tags)) = (call.names("ary_names")?, call.required("dim_tags")?);
    let layout = objects::layout(&tags, &call.loc)?;
    let tag = |kernel: &mut Kernel, name| {
        let variable = kernel.variable_mut(name)?;
        variable.layout = layout.clone();
        variable.check_layout(name)
    };
    names.iter().try_for_each(|name| all(program, name, |kernel| tag(kernel, name)))
}

pub fn extract_subst(program: &mut Program, call: &mut Call) -> Result {
    let (name, body): (Name, _) =
        (call.required("subst_name")?, expression(&call.required("template")?, &call.loc.clone())?);
    let (Names(parameters), within) = (call.or_default("parameters")?, call.or_default("within")?);
    let subject = body.names().into_iter().find(|own| !parameters.contains(own)).unwrap_or_default();
    let rule = Rule { parameters, body, loc: call.loc.clone() };
    each(program, call, &subject, &within, |kernel, chosen| kernel.extract_rule(&name, rule.clone(), chosen))
}

/// The arguments that the three ways of keeping values share.
fn staging(call: &mut Call, sweep: Vec<Name>, [outer, id]: [&str; 2]) -> Result<Staging> {
    Ok(Staging {
        sweep,
        outer: call.optional::<Names>(outer)?.map(|names| names.0),
        tag: call.or_default("default_tag")?,
        fills_box: call.or_default("fetch_bounding_box")?,
        temporary: call.optional("temporary_name")?,
        dtype: call.optional("dtype")?,
        space: call.optional::<Space>("temporary_address_space")?.or(call.optional("temporary_scope")?),
        id: call.optional(id)?,
        loc: call.loc.clone(),
        ..Staging::default()
    })
}

pub fn add_prefetch(program: &mut Program, call: &mut Call) -> Result {
    let (array, Names(sweep)) =
        (expression(&call.required("var_name")?, &call.loc.clone())?, call.or_default("sweep_inames")?);
    call.name_the_rest("dim_arg_names default_tag rule_name temporary_name temporary_address_space temporary_scope footprint_subscripts fetch_bounding_box fetch_outer_inames prefetch_insn_id within");
    let (Names(inames), rule, within) =
        (call.or_default("dim_arg_names")?, call.optional::<Name>("rule_name")?, call.or_default("within")?);
    let footprint = call.or_default::<Vec<Value>>("footprint_subscripts")?;
    let footprint =
        footprint.iter().map(|own| Ok(expression(own, &call.loc)?.items().to_vec())).collect::<Result<_>>()?;
    let staging = Staging { inames, footprint, ..staging(call, sweep, ["fetch_outer_inames", "prefetch_insn_id"])? };
    each(program, call, array.variable().map_or("", |name| name), &within, |kernel, chosen| {
        kernel.prefetch(&array, rule.clone(), &staging, chosen)
    })
}

pub fn precompute(program: &mut Program, call: &mut Call) -> Result {
    let (uses, Names(sweep)) =
        (expression(&call.required("subst_use")?, &call.loc.clone())?, call.or_default("sweep_inames")?);
    let (tag, used) = match uses.items().first().map(|own| (own, own.head())) {
        Some((own, Head::Tagged(tag))) => (Some(tag), &own.parts()[0]),
        Some((own, _)) => (None, own),
        None => (None, &uses),
    };
    let (Head::Variable(name) | Head::Call(name)) = used.head() else { bail!("`{uses}` is not a rule") };
    let (within, Names(inames)) =
        (call.or_default("within")?, call.arguments.keyword("precompute_inames")?.unwrap_or_default());
    let calls = uses.items().iter().map(|own| if tag.is_some() { own.parts().first().unwrap_or(own) } else { own });
    let footprint = calls.filter(|own| matches!(own.head(), Head::Call(_))).map(|own| own.parts().to_vec()).collect();
    let tags = call.optional_assignments("storage_axis_to_tag")?.into_iter().map(|(axis, tag)| Ok((axis, tag.to()?)));
    let (tags, Names(order)) = (tags.collect::<Result<_>>()?, call.or_default("storage_axes")?);
    let staging = Staging {
        inames,
        footprint,
        tags,
        order,
        ..staging(call, sweep, ["precompute_outer_inames", "compute_insn_id"])?
    };
    each(program, call, name, &within, |kernel, chosen| kernel.precompute(name, tag, &staging, chosen))
}

pub fn buffer_array(program: &mut Program, call: &mut Call) -> Result {
    let (name, Names(sweep)): (Name, _) = (call.required("var_name")?, call.or_default("buffer_inames")?);
    let copies: [Option<Expr>; 2] = [call.expression("init_expression")?, call.expression("store_expression")?];
    let within = call.or_default("within")?;
    call.name_the_rest("default_tag temporary_scope fetch_bounding_box");
    let tag = call.arguments.take("default_tag").map_or(Ok(Some(Tag::Auto)), |tag| tag.to())?;
    let staging = Staging { tag, ..staging(call, sweep, ["buffer_outer_inames", "init_insn_id"])? };
    each(program, call, &name, &within, |kernel, chosen| kernel.buffer_array(&name, copies.clone(), &staging, chosen))
}

pub fn add_barrier(program: &mut Program, call: &mut Call) -> Result {
    let (before, after, stem) =
        (call.optional::<Match>("insn_before")?, call.required("insn_after")?, call.optional::<Name>("id_based_on")?);
    call.name_the_rest("tags synchronization_kind mem_kind within_inames");
    call.arguments.ignore(&["tags", "mem_kind"]);
    let scope = call.arguments.keyword("synchronization_kind")?.unwrap_or(Space::Global);
    let (Names(inames), loc) = (call.arguments.keyword("within_inames")?.unwrap_or_default(), call.loc.clone());
    each(program, call, "", &after, |kernel, chosen| {
        let id = kernel.new_id(None, stem.as_deref().unwrap_or("barrier"))?;
        kernel.add_barrier(
            id,
            scope,
            [&before.as_ref().map_or(Vec::new(), |own| own.select(kernel)), chosen],
            inames.clone(),
            &loc,
        )
    })
}

pub fn add_nosync(program: &mut Program, call: &mut Call) -> Result {
    let scope = call.required::<Value>("scope")?;
    let scope = if scope.equals(&Value::text("any")) { None } else { Some(scope.to()?) };
    let (source, sink, is_mutual): (Match, _, bool) =
        (call.required("source")?, call.required("sink")?, call.or_default("bidirectional")?);
    call.name_the_rest("force empty_ok");
    call.arguments.ignore(&["force", "empty_ok"]);
    each(program, call, "", &sink, |kernel, sinks| {
        let sources = source.select(kernel);
        kernel.add_nosync(scope, &sources, sinks)?;
        if is_mutual { kernel.add_nosync(scope, sinks, &sources) } else { Ok(()) }
    })
}

pub fn rename_inames(program: &mut Program, call: &mut Call, subject: &str) -> Result {
    let (old, new): (_, Name) = (call.names(subject)?, call.required("new_iname")?);
    let (may_exist, within) = (call.or_default::<bool>("existing_ok")?, call.or_default("within")?);
    let keeps_tag = call.optional("preserve_tags")?.unwrap_or(true);
    call.arguments.take("raise_on_domain_mismatch");
    old.iter().enumerate().try_for_each(|(position, old)| {
        each(program, call, old, &within, |kernel, chosen| {
            kernel.rename_iname(old, &new, may_exist || position > 0, keeps_tag, chosen)
        })
    })
}

pub fn rename_callable(program: &mut Program, call: &mut Call) -> Result {
    let (old, new): (Name, Name) = (call.required("old_name")?, call.required("new_name")?);
    if program.kernel(&new).is_some() {
        bail!("there is a kernel `{new}` already");
    }
    let position = program.position(&old)?;
    program.kernels[position].name = new.clone();
    let mut rename = |expr: Expr| {
        Ok(if *expr.head() == Head::Call(old.clone()) {
            Expr::new(Head::Call(new.clone()), expr.parts().to_vec())
        } else {
            expr
        })
    };
    all(program, "", |kernel| kernel.rewrite_everywhere(&mut rename))
}

pub fn fix_parameters(program: &mut Program, call: &mut Call) -> Result {
    if call.optional::<Match>("within")?.is_some() {
        bail!("a parameter can only be fixed for all the instructions");
    }
    for (name, value) in std::mem::take(&mut call.arguments.keywords) {
        if program.kernels.iter().any(|kernel| kernel.has_name(&name)) {
            all(program, &name, |kernel| kernel.fix_parameter(&name, &expression(&value, &call.loc)?))?;
        } else {
            call.warn(format_args!("there is no parameter `{name}`, so its value changes nothing"));
        }
    }
    Ok(())
}

pub fn affine_map_inames(program: &mut Program, call: &mut Call) -> Result {
    let (old, new, given) =
        (call.names("old_inames")?, call.names("new_inames")?, call.required::<Vec<Value>>("equations")?);
    let equation = |equation: &Value| {
        let sides: Vec<_> = match equation {
            Value::Text(text) => text.split('=').map(Value::text).collect(),
            _ => equation.iterate()?,
        };
        let [left, right] = &sides[..] else { bail!("an equation is written as in `k = i + j`") };
        Ok(expression(left, &call.loc)?.binary(BinaryOp::Sub, expression(right, &call.loc)?))
    };
    let equations = given.iter().map(equation).collect::<Result<Vec<_>>>()?;
    all(program, first(&old), |kernel| kernel.map_inames(&old, &new, &equations))
}

pub fn split_array_axis(program: &mut Program, call: &mut Call) -> Result {
    let (names, axis, length) = (call.names("array_names")?, call.required("axis_nr")?, call.required("count")?);
    call.name_the_rest("order");
    let is_inner_first = make::order(call, "order")? == Some(Layout::ColumnMajor);
    names.iter().try_for_each(|name| all(program, name, |kernel| kernel.split_axis(name, axis, length, is_inner_first)))
}

pub fn privatize(program: &mut Program, call: &mut Call) -> Result {
    let (inames, given) = (call.names("privatizing_inames")?, call.optional::<Names>("only_var_names")?);
    all(program, first(&inames), |kernel| {
        inames.iter().try_for_each(|iname| kernel.check_iname(iname).map(drop))?;
        let is_chosen = |name: &&Name| given.as_ref().is_none_or(|given| given.0.contains(name));
        let names: Vec<_> = kernel.temporaries().filter(is_chosen).cloned().collect();
        kernel.expand_readers(&names, &Vec::from_iter(0..kernel.instructions.len()))?;
        names.iter().try_for_each(|name| kernel.privatize(name, &inames))
    })
}

pub fn set_address_space(program: &mut Program, call: &mut Call) -> Result {
    let (names, space) = (call.names("temp_var_names")?, call.required("address_space")?);
    let place = |kernel: &mut Kernel, name| match kernel.variable_mut(name)? {
        variable if variable.role == Role::Temporary => {
            variable.space = Some(space);
            Ok(())
        }
        _ => bail!("`{name}` is not a temporary"),
    };
    names.iter().try_for_each(|name| all(program, name, |kernel| place(kernel, name)))
}
