//! The rules of calls and of transfers to and from the host.

use terrace_ir::declare::prelude::*;

use super::control::member_type;
use super::*;
use crate::stablehlo::*;

/// The version of the calling convention whose configuration is a dictionary, and not a string.
const TYPED_FFI: i64 = 4;

pub fn custom_call(ir: &Ir, op: CustomCallOp) -> Checked<Types> {
    let (version, inputs, results) = (op.api_version(ir), op.operand_types(ir), op.result_types(ir));
    need!((0..=TYPED_FFI).contains(&version), "needs an `api_version` from 0 to {TYPED_FFI}");
    if let Some(config) = op.backend_config(ir) {
        let fits =
            if version == TYPED_FFI { config.as_dictionary(ir).is_some() } else { Bytes::get(ir, config).is_some() };
        need!(
            fits,
            "needs its `backend_config` to be a dictionary if its `api_version` is {TYPED_FFI}, and else a string"
        );
    }
    let whole = if let [only] = results[..] { only } else { ir.ty(TypeKind::Tuple(results.clone())) };
    match (op.operand_layouts(ir), op.result_layouts(ir)) {
        (None, None) => {}
        (Some(of_inputs), Some(of_results)) => {
            layouts(ir, "operand_layouts", of_inputs, &inputs)?;
            layouts(
                ir,
                "result_layouts",
                of_results,
                if let TypeKind::Tuple(members) = whole.kind(ir) { members } else { &results },
            )?;
        }
        _ => return Err("needs layouts for both its operands and its results, or for neither".into()),
    }
    for alias in op.output_operand_aliases(ir) {
        let follow = |ty, path: &[i64]| path.iter().try_fold(ty, |ty, &index| member_type(ir, ty, index));
        let input = inputs.get(alias.operand_index as usize).and_then(|&ty| follow(ty, alias.operand_tuple_indices));
        need!(
            input.is_some() && input == follow(whole, alias.output_tuple_indices),
            "needs each alias to join an operand and a result of one type"
        );
    }
    Ok(results)
}

fn layouts(ir: &Ir, name: &str, layouts: &[Attribute], types: &[Type]) -> Checked {
    expect_length(name, layouts.len(), types.len())?;
    for (layout, &ty) in layouts.iter().zip(types) {
        need!(!matches!(ty.kind(ir), TypeKind::Tuple(_)), "cannot give a tuple a layout");
        let expected = ir.tensor_type(&[ty.rank(ir) as i64], Type::INDEX);
        let order = layout.as_dense(ir).filter(|order| order.ty == expected);
        let order =
            order.ok_or_else(|| format!("needs a `{}` as the layout of `{}`", expected.display(ir), ty.display(ir)))?;
        dimensions(name, &order.iter(ir).map(|bits| bits as i64).collect::<Shape>(), ty.rank(ir))?;
    }
    Ok(())
}

pub fn composite(ir: &Ir, op: CompositeOp) -> Checked<Types> {
    let is_word = |word: &str| {
        word.starts_with(char::is_alphanumeric) && word.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c))
    };
    let name = op.composite_name(ir);
    need!(
        name.contains('.') && name.starts_with(char::is_alphabetic) && name.split('.').all(is_word),
        "needs a name such as `namespace.operation`"
    );
    Ok(op.result_types(ir))
}

pub fn verify_decomposition(ir: &Ir, op: CompositeOp, symbols: &mut SymbolTables) -> Result {
    let name = op.decomposition(ir);
    let function = symbols.lookup(ir, *op, name).and_then(|function| function.cast::<crate::func::FuncOp>(ir));
    let function =
        function.ok_or_else(|| op.error(ir, format_args!("is spelled out by `@{name}`, which is not a function")))?;
    let (expected, found) = (ir.function_type(&op.operand_types(ir), &op.result_types(ir)), function.function_type(ir));
    ensure!(
        ir,
        op,
        expected == found,
        "needs `@{name}` to have the type `{}`, not `{}`",
        expected.display(ir),
        found.display(ir)
    );
    Ok(())
}

/// The results are tensors and then a token.
fn received(ir: &Ir, op: Operation) -> Checked<Types> {
    let types = op.result_types(ir);
    let is_ordered = types
        .split_last()
        .is_some_and(|(&last, rest)| is_token(ir, last) && rest.iter().all(|ty| ty.has_static_shape(ir)));
    need!(is_ordered, "needs its results to be tensors of known shape and then one token");
    Ok(types)
}

pub fn infeed(ir: &Ir, op: InfeedOp) -> Checked<Types> {
    let types = received(ir, *op)?;
    if let Some(layouts) = op.layout(ir) {
        expect_length("layout", layouts.len(), types.len() - 1)?;
        let is_layout = |layout: &Attribute| {
            layout.as_array(ir).is_some_and(|order| order.iter().all(|at| at.as_integer(ir).is_some()))
        };
        need!(layouts.iter().all(is_layout), "needs each layout to be an array of integers");
    }
    Ok(types)
}

/// Checks that a channel is one between devices, or else of the kind that leads to or from the `host`.
fn channel(handle: ChannelHandle, is_host_transfer: bool, host: i64) -> Checked {
    let expected = if is_host_transfer { host } else { 1 };
    need!(handle.kind == expected, "needs a channel of type {expected}, not {}", handle.kind);
    Ok(())
}

pub fn send(ir: &Ir, op: SendOp) -> Checked<Types> {
    channel(op.channel_handle(ir), op.is_host_transfer(ir), 2)?;
    Ok(smallvec![token_type(ir)])
}

pub fn recv(ir: &Ir, op: RecvOp) -> Checked<Types> {
    channel(op.channel_handle(ir), op.is_host_transfer(ir), 3)?;
    received(ir, *op)
}
