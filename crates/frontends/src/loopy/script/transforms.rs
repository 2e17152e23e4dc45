//! Each transformation's name and summary, and how its arguments are read. Those have Loopy's names and order.

use terrace_ir::Result;

use super::apply::*;
use super::arguments::{Call, Names, Words, expression};
use super::programs::set_options;
use super::{Shown, Value, make};
use crate::bail;
use crate::loopy::expr::Name;
use crate::loopy::kernel::{Kernel, Program};
use crate::loopy::syntax::Match;

use crate::python::{Items, Text};

type Transform = fn(&mut Program, &mut Call) -> Result;

pub static TRANSFORMS: &[(&str, &str, Transform)] = &[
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
            each(program, call, "", &within, Kernel::fill_hardware_axes)
        },
    ),
    ("add_inames_to_insn", "Puts instructions within more inames.", |program, call| {
        let (inames, within) = (call.names("inames")?, call.required("insn_match")?);
        inames.iter().try_for_each(|iname| all(program, iname, |kernel| kernel.check_iname(iname).map(drop)))?;
        instructions(program, call, first(&inames), &within, |own| own.inames.extend(inames.clone()))
    }),
    ("add_nosync", "Declares that some instructions need no barrier between them.", add_nosync),
    ("add_padding", "Rounds the stride of an array's axis up to a multiple.", |program, call| {
        let (name, axis, multiple): (Name, _, _) =
            (call.required("variable")?, call.required("axis")?, call.required("align_bytes")?);
        all(program, &name, |kernel| kernel.pad_axis(&name, axis, multiple))
    }),
    ("add_prefetch", "Copies the part of an array that some inames sweep into a temporary.", add_prefetch),
    ("affine_map_inames", "Puts new inames in the place of old ones, as for skewing a loop.", affine_map_inames),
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
    ("fix_parameters", "Replaces parameters by their values.", fix_parameters),
    ("infer_unknown_types", "Infers the types that follow from those that are known.", infer_dtypes),
    ("inline_callable_kernel", "Replaces the calls of a kernel by its instructions.", |program, call| {
        let name: Name = call.required("function_name")?;
        let callee = program.kernels.remove(program.position(&name)?);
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
    ("make_reduction_inames_unique", "Gives each instruction's reductions inames of their own.", |program, call| {
        let (inames, within) = (call.optional::<Names>("inames")?, call.or_default("within")?);
        each(program, call, "", &within, |kernel, chosen| {
            kernel.separate_reductions(inames.as_ref().map(|own| &own.0[..]), chosen)
        })
    }),
    ("precompute", "Computes the values of a rule once, into a temporary.", precompute),
    ("prioritize_loops", "Says in which order loops nest, the outermost first.", |program, call| {
        let order = call.names("loop_priority")?;
        all(program, first(&order), |kernel| kernel.prioritize_loops(order.clone()))
    }),
    ("privatize_temporaries_with_inames", "Gives temporaries an element for each value of some inames.", privatize),
    ("remove_instructions", "Removes instructions.", |program, call| {
        let Words(ids) = call.required("insn_ids")?;
        let chosen = ids
            .iter()
            .map(|id| if id.contains(':') { Match::parse(id) } else { Ok(Match::id(id)) })
            .collect::<Result<_>>()?;
        each(program, call, "", &Match::Any(chosen), |kernel, chosen| {
            kernel.remove_instructions(chosen);
            Ok(())
        })
    }),
    ("remove_unused_arguments", "Removes the arguments that nothing uses.", |program, _| {
        all(program, "", Kernel::remove_unused_arguments)
    }),
    ("remove_unused_inames", "Removes the inames that nothing uses.", |program, call| {
        let given = call.optional::<Names>("inames")?;
        all(program, "", |kernel| {
            kernel.remove_unused_inames(
                &given.as_ref().map_or_else(|| kernel.inames().cloned().collect(), |own| own.0.clone()),
            )
        })
    }),
    ("rename_argument", "Renames an argument.", |program, call| {
        let (old, new): (Name, Name) = (call.required("old_name")?, call.required("new_name")?);
        let may_exist = call.or_default("existing_ok")?;
        all(program, &old, |kernel| kernel.rename_argument(&old, &new, may_exist))
    }),
    ("rename_callable", "Renames a kernel, and the calls of it.", rename_callable),
    ("rename_iname", "Renames an iname, or joins its loop with that of another.", |program, call| {
        rename_inames(program, call, "old_iname")
    }),
    ("rename_inames", "Joins the loops of several inames, under one name.", |program, call| {
        rename_inames(program, call, "old_inames")
    }),
    ("set_argument_order", "Puts the arguments in another order.", |program, call| {
        let names = call.names("arg_names")?;
        all(program, first(&names), |kernel| {
            names.iter().try_for_each(|name| kernel.variable(name).map(drop))?;
            kernel.order_arguments(&names);
            Ok(())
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
        instructions(program, call, "", &within, |own| own.priority = priority)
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
    ("set_temporary_address_space", "Says where temporaries live.", set_address_space),
    ("set_temporary_scope", "Says where temporaries live.", set_address_space),
    ("simplify_indices", "Writes subscripts in their simplest form.", |program, _| {
        all(program, "", |kernel| kernel.simplify_subscripts(&|_| true))
    }),
    ("split_array_axis", "Makes an outer and an inner axis of one of an array.", split_array_axis),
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
        instructions(program, call, "", &within, |own| own.tags.push(tag.clone()))
    }),
    ("to_batched", "Runs the kernel for each of a batch of arguments.", |program, call| {
        let count = expression(&call.required("nbatches")?, &call.loc.clone())?;
        let (varying, stem) = (call.names("batch_varying_args")?, call.optional::<Name>("batch_iname_prefix")?);
        call.arguments.take("sequential");
        all(program, first(&varying), |kernel| kernel.batch(&count, &varying, stem.as_deref().unwrap_or("ibatch")))
    }),
    ("untag_inames", "Makes an iname a plain loop again.", |program, call| {
        let iname: Name = call.required("iname_to_untag")?;
        call.arguments.clear();
        all(program, &iname, |kernel| kernel.tag_iname(&iname, None, true))
    }),
];
