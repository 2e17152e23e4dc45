//! The calls that take a program and give another, with Loopy's names for their arguments.

use terrace_ir::{Diagnostic, Result, Severity, did_you_mean};
use wildmatch::WildMatch;

use super::arguments::{Call, Names, Step, Words, expression};
use super::{Object, Shown, Value, host, make, objects, record};
use crate::bail;
use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::kernel::{Kernel, Program, Rule, Settings, Space, Tag, unknown};
use crate::loopy::syntax::Match;
use crate::loopy::transform::{Split, Staging};
use crate::loopy::variable::Role;
use crate::python::{Items, Text};

type Transform = fn(&mut Program, &mut Call) -> Result;

static TRANSFORMS: [(&str, &str, Transform); 38] = [
    ("add_and_infer_dtypes", "Gives variables their types, and infers those that follow.", |program, call| {
        add_dtypes(program, call).and_then(|()| infer_dtypes(program, call))
    }),
    ("add_barrier", "Puts a barrier between some instructions and others.", add_barrier),
    ("add_dependency", "Makes some instructions wait for others.", |program, call| {
        let (later, earlier): (Match, Text) = (call.required("insn_match")?, call.required("depends_on")?);
        let earlier = if earlier.contains(':') { Match::parse(&earlier)? } else { Match::id(&earlier) };
        each(program, call, "", &later, |kernel, chosen| kernel.add_dependencies(chosen, &earlier.select(kernel)))
    }),
    ("add_dtypes", "Gives variables their types.", add_dtypes),
    (
        "add_inames_for_unused_hw_axes",
        "Runs instructions on the hardware axes that they leave out.",
        |program, call| {
            let within = call.or_default("within")?;
            each(program, call, "", &within, |kernel, chosen| Ok(kernel.fill_hardware_axes(chosen)))
        },
    ),
    ("add_inames_to_insn", "Puts instructions within more inames.", |program, call| {
        let (inames, within) = (call.names("inames")?, call.required("insn_match")?);
        each(program, call, "", &within, |kernel, chosen| {
            inames.iter().try_for_each(|iname| kernel.check_iname(iname).map(drop))?;
            Ok(chosen.iter().for_each(|&own| kernel.instructions[own].inames.extend(inames.clone())))
        })
    }),
    ("add_nosync", "Declares that some instructions need no barrier between them.", add_nosync),
    ("add_prefetch", "Copies the part of an array that some inames sweep into a temporary.", add_prefetch),
    ("assignment_to_subst", "Computes a variable where it is read, in place of storing it.", |program, call| {
        let (name, Names(extra)): (Name, _) = (call.required("lhs_name")?, call.or_default("extra_arguments")?);
        let (within, keeps) = (call.or_default("within")?, call.or_default("force_retain_argument")?);
        each(program, call, &name, &within, |kernel, chosen| kernel.assignment_to_rule(&name, &extra, keeps, chosen))
    }),
    ("assume", "Adds to what is known of the parameters.", |program, call| {
        let set = call.required("assumptions").and_then(|text| make::set(&call.snippet(text)))?;
        all(program, &set.variables().first().cloned().unwrap_or_default(), |kernel| kernel.assume(&set))
    }),
    ("buffer_array", "Works on a copy of a part of an array, and then stores that back.", buffer_array),
    ("chunk_iname", "Cuts an iname into a fixed number of runs.", |program, call| split(program, call, true)),
    ("duplicate_inames", "Gives some instructions loops of their own.", duplicate_inames),
    ("expand_subst", "Replaces each use of a rule by its body.", |program, call| {
        let within = call.or_default("within")?;
        each(program, call, "", &within, |kernel, chosen| {
            kernel
                .expand_rules_in(chosen, &kernel.rules.keys().cloned().collect())
                .map(|()| kernel.remove_unused_rules())
        })
    }),
    ("extract_subst", "Makes a rule of an expression, wherever that occurs.", extract_subst),
    ("fix_parameters", "Replaces parameters by their values.", |program, call| {
        let values = std::mem::take(&mut call.arguments.keywords);
        values.iter().try_for_each(|(name, value)| {
            all(program, name, |kernel| kernel.fix_parameter(name, &expression(value, &call.loc)?))
        })
    }),
    ("infer_unknown_types", "Infers the types that follow from those that are known.", infer_dtypes),
    ("inline_callable_kernel", "Replaces the calls of a kernel by its instructions.", |program, call| {
        let name: Name = call.required("function_name")?;
        let callee = program
            .kernel(&name)
            .ok_or_else(|| unknown("kernel", &name, program.kernels.iter().map(|own| &own.name)))?
            .clone();
        program.kernels.retain(|kernel| kernel.name != name);
        if program.kernels.is_empty() || callee.is_entry && !program.entry().is_entry {
            bail!("`{name}` is the kernel that is run, so it cannot be inlined");
        }
        program.kernels.iter_mut().try_for_each(|kernel| kernel.inline(&callee, &|_| true))
    }),
    ("join_inames", "Makes one iname of several.", |program, call| {
        let (inames, name) = (call.names("inames")?, call.optional::<Name>("new_iname")?);
        let (tag, within) = (call.or_default("tag")?, call.or_default("within")?);
        each(program, call, first(&inames), &within, |kernel, chosen| {
            kernel.join_inames(&inames, name.clone(), tag, chosen)
        })
    }),
    ("precompute", "Computes the values of a rule once, into a temporary.", precompute),
    ("prioritize_loops", "Says in which order loops nest, the outermost first.", |program, call| {
        let order = call.names("loop_priority")?;
        all(program, first(&order), |kernel| kernel.prioritize_loops(order.clone()))
    }),
    ("remove_instructions", "Removes instructions.", |program, call| {
        let Words(ids) = call.required("insn_ids")?;
        let chosen = ids
            .iter()
            .map(|id| if id.contains(':') { Match::parse(id) } else { Ok(Match::id(id)) })
            .collect::<Result<_>>()?;
        each(program, call, "", &Match::Any(chosen), |kernel, chosen| Ok(kernel.remove_instructions(chosen)))
    }),
    ("remove_unused_inames", "Removes the inames that nothing uses.", |program, call| {
        let given = call.optional::<Names>("inames")?;
        all(program, "", |kernel| {
            kernel.remove_unused_inames(
                &given.as_ref().map_or_else(|| kernel.inames().cloned().collect(), |own| own.0.clone()),
            )
        })
    }),
    ("rename_iname", "Renames an iname, or joins its loop with that of another.", |program, call| {
        let (old, new): (Name, Name) = (call.required("old_iname")?, call.required("new_iname")?);
        let (may_exist, within, keeps_tag) =
            (call.or_default("existing_ok")?, call.or_default("within")?, call.optional("preserve_tags")?);
        each(program, call, &old, &within, |kernel, chosen| {
            kernel.rename_iname(&old, &new, may_exist, keeps_tag, chosen)
        })
    }),
    ("set_argument_order", "Puts the arguments in another order.", |program, call| {
        let names = call.names("arg_names")?;
        all(program, first(&names), |kernel| {
            names.iter().try_for_each(|name| kernel.variable(name).map(drop))?;
            Ok(kernel.arguments.sort_by_key(|name| names.iter().position(|own| own == name).unwrap_or(names.len())))
        })
    }),
    ("set_array_axis_names", "Names the axes of arrays.", |program, call| {
        let (arrays, names) = (call.names("ary_names")?, call.names("dim_names")?);
        arrays.iter().try_for_each(|name| {
            all(program, name, |kernel| kernel.variable_mut(name).map(|own| own.axis_names = names.clone()))
        })
    }),
    ("set_instruction_priority", "Says which instructions go first, where there is a choice.", |program, call| {
        let (within, priority) = (call.required("insn_match")?, call.required("priority")?);
        each(program, call, "", &within, |kernel, chosen| {
            Ok(chosen.iter().for_each(|&own| kernel.instructions[own].priority = priority))
        })
    }),
    (
        "set_options",
        "Sets options, of which only those that turn a check off change anything here.",
        |program, call| {
            let named =
                Items::new(call.arguments.keywords.drain(..).flat_map(|(name, value)| [Value::text(&name), value]))?;
            for options in call.arguments.rest::<Value>()?.into_iter().chain([Value::Dict(named)]) {
                for kernel in &mut program.kernels {
                    if set_options(&mut kernel.settings, &options)? {
                        call.evaluator.library.shown = Some(Shown::Code);
                    }
                }
            }
            Ok(())
        },
    ),
    ("set_temporary_address_space", "Says where temporaries live.", |program, call| {
        let (names, space) = (call.names("temp_var_names")?, call.required("address_space")?);
        let place = |kernel: &mut Kernel, name| match kernel.variable_mut(name)? {
            variable if variable.role == Role::Temporary => Ok(variable.space = Some(space)),
            _ => bail!("`{name}` is not a temporary"),
        };
        names.iter().try_for_each(|name| all(program, name, |kernel| place(kernel, name)))
    }),
    ("split_iname", "Makes an outer and an inner iname of one.", |program, call| split(program, call, false)),
    ("split_reduction_inward", "Reduces over some inames first, and then over the rest.", |program, call| {
        split_reduction(program, call, true)
    }),
    ("split_reduction_outward", "Reduces over the other inames first, and then over these.", |program, call| {
        split_reduction(program, call, false)
    }),
    ("tag_array_axes", "Says how the axes of arrays lie in memory.", tag_array_axes),
    ("tag_data_axes", "Says how the axes of arrays lie in memory.", tag_array_axes),
    ("tag_inames", "Says how inames run: unrolled, as vectors, or on groups and work items.", tag_inames),
    ("tag_instructions", "Gives instructions a tag to be matched by.", |program, call| {
        let (tag, within): (Name, _) = (call.required("new_tag")?, call.or_default("within")?);
        each(program, call, "", &within, |kernel, chosen| {
            Ok(chosen.iter().for_each(|&own| kernel.instructions[own].tags.push(tag.clone())))
        })
    }),
    ("make_reduction_inames_unique", "Gives each instruction's reductions inames of their own.", |program, _| {
        all(program, "", Kernel::separate_reductions)
    }),
    ("untag_inames", "Makes an iname a plain loop again.", |program, call| {
        let iname: Name = call.required("iname_to_untag")?;
        call.arguments.clear();
        all(program, &iname, |kernel| kernel.tag_iname(&iname, None, true))
    }),
];

/// Steps that Loopy leaves to its caller, and that are always taken here.
const IMPLIED: [&str; 7] = [
    "get_one_linearized_kernel",
    "get_one_scheduled_kernel",
    "linearize",
    "preprocess_kernel",
    "preprocess_program",
    "realize_reduction",
    "save_and_reload_temporaries",
];

pub fn call<'a>(name: &str, call: &mut Call<'_, 'a>) -> Result<Value<'a>> {
    if name.ends_with("Target") || matches!(name, "set_caching_enabled" | "auto_test_vs_ref") {
        call.arguments.clear();
        return Ok(Value::Object(Object::Host(None)));
    }
    let transform = TRANSFORMS.iter().find(|(own, ..)| *own == name);
    let (generates, shows) =
        (matches!(name, "generate_code" | "generate_code_v2"), matches!(name, "show_dependency_graph"));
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
        "copy" => call.arguments.ignore(&["target"]),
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

fn first(names: &[Name]) -> &str {
    names.first().map_or("", |name| name)
}

/// Changes each kernel that has a name, or all if that is empty. If none has it, the entry gets to say so.
fn all(program: &mut Program, subject: &str, mut change: impl FnMut(&mut Kernel) -> Result) -> Result {
    let (entry, is_known) = (program.entry_index(), program.kernels.iter().any(|kernel| kernel.has_name(subject)));
    let is_chosen = |(position, kernel): &(usize, &mut Kernel)| {
        subject.is_empty() || if is_known { kernel.has_name(subject) } else { *position == entry }
    };
    program.kernels.iter_mut().enumerate().filter(is_chosen).try_for_each(|(_, kernel)| change(kernel))
}

/// The same, for the instructions that a match picks.
fn each(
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
        call.evaluator.remark(
            Severity::Warning,
            call.evaluator.call_range,
            "no instruction matches, so this changes nothing",
        );
    }
    Ok(())
}

fn split(program: &mut Program, call: &mut Call, is_chunked: bool) -> Result {
    let (iname, length): (Name, _) =
        (call.required("split_iname")?, call.required(if is_chunked { "num_chunks" } else { "inner_length" })?);
    let names = [call.optional("outer_iname")?, call.optional("inner_iname")?];
    let tags = [call.or_default("outer_tag")?, call.or_default("inner_tag")?];
    let Ok(slabs) = call.optional::<Vec<i64>>("slabs")?.map_or(Ok([0, 0]), TryInto::try_into) else {
        bail!("`slabs` is a pair of counts")
    };
    let split =
        Split { names, tags, slabs, is_chunked, may_be_tagged: call.optional("do_tagged_check")? == Some(false) };
    let within = call.or_default("within")?;
    each(program, call, &iname, &within, |kernel, chosen| kernel.split_iname(&iname, length, &split, chosen))
}

fn split_reduction(program: &mut Program, call: &mut Call, is_inward: bool) -> Result {
    let (inames, within) = (call.names("inames")?, call.or_default("within")?);
    each(program, call, first(&inames), &within, |kernel, chosen| kernel.split_reductions(&inames, is_inward, chosen))
}

fn tag_inames(program: &mut Program, call: &mut Call) -> Result {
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

fn duplicate_inames(program: &mut Program, call: &mut Call) -> Result {
    let (inames, within) = (call.names("inames")?, call.or_default("within")?);
    let given = call.optional::<Vec<Value>>("new_inames")?.unwrap_or_default();
    let given = given.iter().map(|own| {
        if let Value::None = own { Ok(vec![None]) } else { Ok(own.to::<Names>()?.0.into_iter().map(Some).collect()) }
    });
    let (names, suffix) = (given.collect::<Result<Vec<Vec<_>>>>()?.concat(), call.or_default::<Text>("suffix")?);
    if !names.is_empty() && names.len() != inames.len() {
        bail!("there must be as many `new_inames` as inames");
    }
    let has_tags = !call.arguments.positional.is_empty()
        || call.arguments.keywords.iter().any(|(name, value)| &**name == "tags" && !matches!(value, Value::None));
    let tags = if has_tags { call.assignments("tags")? } else { Vec::new() };
    call.arguments.ignore(&["tags"]);
    each(program, call, first(&inames), &within, |kernel, chosen| {
        let copies = kernel.duplicate_inames(&inames, &names, &suffix, chosen)?;
        let copy = |iname: &Name| {
            inames.iter().position(|own| own == iname).map_or(iname.clone(), |position| copies[position].clone())
        };
        tags.iter().try_for_each(|(iname, tag)| kernel.tag_iname(&copy(iname), tag.to()?, false))
    })
}

fn add_dtypes(program: &mut Program, call: &mut Call) -> Result {
    let entry = program.entry_index();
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

fn infer_dtypes(program: &mut Program, call: &mut Call) -> Result {
    call.arguments.ignore(&["expect_completion"]);
    let (entry, mut kernel) = (program.entry_index(), program.entry().clone());
    for name in kernel.sizes() {
        kernel
            .variables
            .entry(name)
            .and_modify(|own| own.dtype = own.dtype.or((own.role == Role::Value).then_some(kernel.index_dtype)));
    }
    kernel.infer_dtypes(program, 0).map(|()| program.kernels[entry] = kernel)
}

fn tag_array_axes(program: &mut Program, call: &mut Call) -> Result {
    let (names, Words(tags)) = (call.names("ary_names")?, call.required("dim_tags")?);
    let layout = objects::layout(&tags, &call.loc)?;
    let tag = |kernel: &mut Kernel, name| {
        let variable = kernel.variable_mut(name)?;
        variable.layout = layout.clone();
        variable.check_layout(name)
    };
    names.iter().try_for_each(|name| all(program, name, |kernel| tag(kernel, name)))
}

fn extract_subst(program: &mut Program, call: &mut Call) -> Result {
    let (name, body): (Name, _) =
        (call.required("subst_name")?, expression(&call.required("template")?, &call.loc.clone())?);
    let (Names(parameters), within) = (call.or_default("parameters")?, call.or_default("within")?);
    let subject = body.names().into_iter().find(|own| !parameters.contains(own)).unwrap_or_default();
    let rule = Rule { parameters, body, loc: call.loc.clone() };
    each(program, call, &subject, &within, |kernel, chosen| kernel.extract_rule(&name, rule.clone(), chosen))
}

/// The arguments that the three ways of keeping values share.
fn staging(call: &mut Call, sweep: Vec<Name>, [outer, id]: [&str; 2]) -> Result<Staging> {
    call.arguments.ignore(&["storage_axes", "footprint_subscripts"]);
    Ok(Staging {
        sweep,
        outer: call.optional::<Names>(outer)?.map(|names| names.0),
        inames: Vec::new(),
        tag: call.or_default("default_tag")?,
        fills_box: call.or_default("fetch_bounding_box")?,
        temporary: call.optional("temporary_name")?,
        dtype: call.optional("dtype")?,
        space: call.optional::<Space>("temporary_address_space")?.or(call.optional("temporary_scope")?),
        id: call.optional(id)?,
        loc: call.loc.clone(),
    })
}

fn add_prefetch(program: &mut Program, call: &mut Call) -> Result {
    let (array, Names(sweep)) =
        (expression(&call.required("var_name")?, &call.loc.clone())?, call.or_default("sweep_inames")?);
    let (Names(inames), tag) = (call.or_default("dim_arg_names")?, call.or_default("default_tag")?);
    let (rule, within) = (call.optional::<Name>("rule_name")?, call.arguments.keyword("within")?.unwrap_or_default());
    let staging = Staging { inames, tag, ..staging(call, sweep, ["fetch_outer_inames", "prefetch_insn_id"])? };
    each(program, call, array.variable().map_or("", |name| name), &within, |kernel, chosen| {
        kernel.prefetch(&array, rule.clone(), &staging, chosen)
    })
}

fn precompute(program: &mut Program, call: &mut Call) -> Result {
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
    let staging = Staging { inames, ..staging(call, sweep, ["precompute_outer_inames", "compute_insn_id"])? };
    each(program, call, name, &within, |kernel, chosen| kernel.precompute(name, tag, &staging, chosen))
}

fn buffer_array(program: &mut Program, call: &mut Call) -> Result {
    let (name, Names(sweep)): (Name, _) = (call.required("var_name")?, call.or_default("buffer_inames")?);
    let copies: [Option<Expr>; 2] = [call.expression("init_expression")?, call.expression("store_expression")?];
    let within = call.or_default("within")?;
    let tag = call.arguments.take("default_tag").map_or(Ok(Some(Tag::Auto)), |tag| tag.to())?;
    let staging = Staging { tag, ..staging(call, sweep, ["buffer_outer_inames", "init_insn_id"])? };
    each(program, call, &name, &within, |kernel, chosen| kernel.buffer_array(&name, copies.clone(), &staging, chosen))
}

fn add_barrier(program: &mut Program, call: &mut Call) -> Result {
    let (before, after, stem) =
        (call.optional::<Match>("insn_before")?, call.required("insn_after")?, call.optional::<Name>("id_based_on")?);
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

fn add_nosync(program: &mut Program, call: &mut Call) -> Result {
    let scope = call.required::<Value>("scope")?;
    let scope = if scope.equals(&Value::text("any")) { None } else { Some(scope.to()?) };
    let (source, sink, is_mutual): (Match, _, bool) =
        (call.required("source")?, call.required("sink")?, call.or_default("bidirectional")?);
    call.arguments.ignore(&["force", "empty_ok"]);
    each(program, call, "", &sink, |kernel, sinks| {
        let sources = source.select(kernel);
        kernel.add_nosync(scope, &sources, sinks)?;
        if is_mutual { kernel.add_nosync(scope, sinks, &sources) } else { Ok(()) }
    })
}
